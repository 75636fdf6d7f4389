package gocode

import (
	"encoding/json"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A place is a schema, with where the contracts hold it.
type place struct {
	*schema.Schema
	// in is the function of package typed that finds the root: InDef, InInput or InOutput.
	in, root, pointer string
	// types is what the schemas around this one leave possible.
	types schema.Types
}

func (p place) child(s *schema.Schema, step schema.Step, types schema.Types) place {
	return place{s, p.in, p.root, p.pointer + step.String(), types}
}

func (p place) list(keyword string, schemas []*schema.Schema) []place {
	var places []place
	for i, s := range schemas {
		places = append(places, p.child(s, schema.Step{Keyword: keyword, Key: strconv.Itoa(i), Keyed: true}, p.types))
	}
	return places
}

// narrow sets p.types to what p itself admits, null aside.
func (b *builder) narrow(p place) place {
	p.types &= p.Admits(b.defs.Get) &^ schema.Null
	return p
}

// branches returns those of a union's branches that admit more than null.
func (b *builder) branches(p place) []place {
	all := p.list("oneOf", p.OneOf)
	if all == nil {
		all = p.list("anyOf", p.AnyOf)
	}
	for i := range all {
		all[i] = b.narrow(all[i])
	}
	return slices.DeleteFunc(all, func(branch place) bool { return branch.types == 0 })
}

// unwrap looks through the combinators that only refine one schema, or add null to it.
func (b *builder) unwrap(p place) place {
	p = b.narrow(p)
	if p.Ref != "" || ownShape(p.Schema) {
		return p
	}
	if branches := b.branches(p); len(branches) == 1 {
		return b.unwrap(branches[0])
	} else if len(branches) > 1 {
		return p
	}
	for _, part := range p.list("allOf", p.AllOf) {
		if hasShape(part.Schema) {
			return b.unwrap(part)
		}
	}
	return p
}

func ownShape(s *schema.Schema) bool {
	return len(s.Properties) > 0 || s.AdditionalProperties != nil || s.Items != nil || s.Enum != nil || s.Const != nil
}

func hasShape(s *schema.Schema) bool {
	return s.Ref != "" || ownShape(s) || slices.ContainsFunc(slices.Concat(s.AllOf, s.AnyOf, s.OneOf), hasShape)
}

// split returns each JSON type among types; a number takes the integers in.
func split(types schema.Types) []schema.Types {
	var each []schema.Types
	for _, t := range []schema.Types{schema.Object, schema.Array, schema.String, schema.Integer | schema.Number, schema.Boolean} {
		if types.Has(t) {
			each = append(each, types&t)
		}
	}
	return each
}

// classify decides the kind of an unwrapped place that is no reference.
func (b *builder) classify(p place) kind {
	switch several := len(split(p.types)) > 1; {
	case p.types == 0, p.types == schema.Any&^schema.Null && !hasShape(p.Schema):
		return kindRaw
	case several, b.byBranches(p) && p.types.Has(schema.Object|schema.Array):
		return kindUnion
	case p.types == schema.Array:
		return kindSlice
	case p.types == schema.Object && (len(p.Properties) > 0 || keepsNoOthers(p.Schema)):
		return kindStruct
	case p.types == schema.Object && otherMembers(p.Schema) != nil:
		return kindMap
	case p.types == schema.Object:
		return kindObject
	case b.members(p) != nil && (p.types == schema.String || b.scalar(p) == "int64"):
		return kindEnum
	}
	return kindScalar
}

// byBranches reports whether a union's variants are its branches, and not its JSON types.
func (b *builder) byBranches(p place) bool {
	return !ownShape(p.Schema) && slices.ContainsFunc(b.branches(p), func(branch place) bool { return hasShape(branch.Schema) })
}

// keepsNoOthers reports whether an object can hold only the properties that s itself declares.
func keepsNoOthers(s *schema.Schema) bool {
	evaluatesMore := s.Ref != "" || s.If != nil || len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(s.DependentSchemas) > 0
	return s.Closed() && len(s.PatternProperties) == 0 && (s.AdditionalProperties != nil || !evaluatesMore)
}

// otherMembers returns the one schema of all undeclared members, with its step, if that says anything.
func otherMembers(s *schema.Schema) *schema.Step {
	other := s.AdditionalProperties
	switch {
	case other == nil || other.IsTrue():
		return nil
	case len(s.PatternProperties) == 0:
		return &schema.Step{Keyword: "additionalProperties"}
	case len(s.PatternProperties) == 1 && other.Never:
		return &schema.Step{Keyword: "patternProperties", Key: jsonvalue.Keys(s.PatternProperties)[0], Keyed: true}
	}
	return nil
}

// members lists the values that p names, from its branches if need be.
func (b *builder) members(p place) []any {
	all := p.Enum
	if p.Const != nil {
		all = []any{*p.Const}
	}
	if all == nil {
		for _, branch := range b.branches(p) {
			branch.Schema = branch.Resolve(b.defs.Get)
			all = append(all, b.members(branch)...)
		}
	}
	var members []any
	for _, v := range all {
		if p.types.Has(schema.TypeOf(v)) {
			members = append(members, v)
		}
	}
	return members
}

func (b *builder) scalar(p place) string {
	switch p.types {
	case schema.String:
		return "string"
	case schema.Boolean:
		return "bool"
	case schema.Integer:
		return b.integer(p)
	}
	return number
}

// integer returns int64 unless the schema speaks of integers beyond it.
func (b *builder) integer(p place) string {
	least, most := new(big.Rat), new(big.Rat)
	unsigned := p.Format == "uint64"
	note := func(n json.Number) {
		if r := jsonvalue.Rat(n); r != nil && r.Cmp(least) < 0 {
			least = r
		} else if r != nil && r.Cmp(most) > 0 {
			most = r
		}
	}
	p.Walk(func(s *schema.Schema) {
		note(s.Minimum)
		note(s.Maximum)
		note(s.ExclusiveMinimum)
		note(s.ExclusiveMaximum)
	})
	members := b.members(p)
	for _, member := range members {
		note(member.(json.Number))
	}
	bounded := members != nil || (p.Minimum != "" || p.ExclusiveMinimum != "") && (unsigned || p.Maximum != "" || p.ExclusiveMaximum != "")
	switch {
	case !unsigned && least.Cmp(big.NewRat(math.MinInt64, 1)) >= 0 && most.Cmp(big.NewRat(math.MaxInt64, 1)) <= 0:
		return "int64"
	case bounded && least.Sign() == 0 && most.Cmp(new(big.Rat).SetUint64(math.MaxUint64)) <= 0:
		return "uint64"
	}
	return number
}
