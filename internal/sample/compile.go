package sample

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func (f *formulas) compile(s *schema.Schema) term {
	if s == nil {
		return f.always
	}
	if s.Never {
		return f.never
	}
	t, ok := f.compiled[s]
	if !ok {
		t = f.all(slices.Concat(f.scalarRules(s), f.listRules(s), f.objectRules(s), f.combinators(s), f.unevaluated(s))...)
		f.compiled[s] = t
	}
	return t
}

func (f *formulas) compileAll(list []*schema.Schema) []term {
	terms := make([]term, len(list))
	for i, s := range list {
		terms[i] = f.compile(s)
	}
	return terms
}

func (f *formulas) scalarRules(s *schema.Schema) []term {
	rules := f.sizes(schema.String, s.MinLength, s.MaxLength)
	if s.Type.Has(schema.Number) {
		rules = append(rules, f.is(s.Type|schema.Integer))
	} else if s.Type != 0 {
		rules = append(rules, f.is(s.Type))
	}
	if s.Enum != nil {
		rules = append(rules, f.among(s.Enum))
	}
	if s.Const != nil {
		rules = append(rules, f.among([]any{*s.Const}))
	}
	if s.Pattern != "" {
		rules = append(rules, f.matches(s.Pattern))
	}
	if validate.Asserts(s.Format) {
		rules = append(rules, f.term(nodeKey{op: opFormat, types: schema.String, text: s.Format}))
	}
	for _, bound := range []struct {
		op        op
		limit     json.Number
		exclusive bool
	}{
		{opAtLeast, s.Minimum, false}, {opAtMost, s.ExclusiveMinimum, true},
		{opAtMost, s.Maximum, false}, {opAtLeast, s.ExclusiveMaximum, true},
		{opMultiple, s.MultipleOf, false},
	} {
		limit := jsonvalue.Rat(bound.limit)
		if limit == nil || bound.op == opMultiple && limit.Sign() <= 0 {
			continue
		}
		t := f.term(nodeKey{op: bound.op, types: numbers, text: limit.RatString()})
		t.number = limit
		if bound.exclusive {
			t = f.unless(numbers, t)
		}
		rules = append(rules, t)
	}
	return rules
}

func (f *formulas) sizes(types schema.Types, least, most *int) []term {
	var rules []term
	if least != nil {
		rules = append(rules, f.size(types, *least))
	}
	if most != nil && *most < math.MaxInt {
		rules = append(rules, f.unless(types, f.size(types, *most+1)))
	}
	return rules
}

func (f *formulas) listRules(s *schema.Schema) []term {
	rules := append(f.sizes(schema.Array, s.MinItems, s.MaxItems), f.items(len(s.PrefixItems), f.compile(s.Items)))
	for i, item := range s.PrefixItems {
		rules = append(rules, f.item(i, f.compile(item)))
	}
	if s.UniqueItems {
		rules = append(rules, f.term(nodeKey{op: opUnique, types: schema.Array}))
	}
	if s.Contains == nil {
		return rules
	}
	least := 1
	if s.MinContains != nil {
		least = *s.MinContains
	}
	if least > 0 {
		rules = append(rules, f.count(f.compile(s.Contains), 0, least))
	}
	if s.MaxContains != nil && *s.MaxContains < math.MaxInt {
		rules = append(rules, f.unless(schema.Array, f.count(f.compile(s.Contains), 0, *s.MaxContains+1)))
	}
	return rules
}

func (f *formulas) objectRules(s *schema.Schema) []term {
	rules := f.sizes(schema.Object, s.MinProperties, s.MaxProperties)
	for _, name := range s.Required {
		rules = append(rules, f.has(name))
	}
	for _, name := range jsonvalue.Keys(s.Properties) {
		rules = append(rules, f.member(name, f.compile(s.Properties[name])))
	}
	for _, expr := range jsonvalue.Keys(s.PatternProperties) {
		rules = append(rules, f.members(f.matches(expr), f.compile(s.PatternProperties[expr])))
	}
	if s.AdditionalProperties != nil {
		rules = append(rules, f.members(not(f.either(f.named(jsonvalue.Keys(s.Properties)), f.patterned(s))), f.compile(s.AdditionalProperties)))
	}
	if s.PropertyNames != nil {
		rules = append(rules, f.members(not(f.compile(s.PropertyNames)), f.never))
	}
	for _, name := range jsonvalue.Keys(s.DependentRequired) {
		for _, needed := range s.DependentRequired[name] {
			rules = append(rules, f.either(not(f.has(name)), f.has(needed)))
		}
	}
	for _, name := range jsonvalue.Keys(s.DependentSchemas) {
		rules = append(rules, f.either(f.unless(schema.Object, f.has(name)), f.compile(s.DependentSchemas[name])))
	}
	return rules
}

// patterned admits the names that the patternProperties of s speak of.
func (f *formulas) patterned(s *schema.Schema) term {
	var options []term
	for _, expr := range jsonvalue.Keys(s.PatternProperties) {
		options = append(options, f.matches(expr))
	}
	return f.either(options...)
}

func (f *formulas) combinators(s *schema.Schema) []term {
	rules := f.compileAll(s.AllOf)
	if s.Ref != "" {
		rules = append(rules, f.term(nodeKey{op: opRef, text: s.Ref}))
	}
	if len(s.AnyOf) > 0 {
		rules = append(rules, f.either(f.compileAll(s.AnyOf)...))
	}
	if len(s.OneOf) > 0 {
		branches := f.compileAll(s.OneOf)
		var options []term
		for i := range branches {
			alone := negations(branches)
			alone[i] = branches[i]
			options = append(options, f.all(alone...))
		}
		rules = append(rules, f.either(options...))
	}
	if s.Not != nil {
		rules = append(rules, not(f.compile(s.Not)))
	}
	if s.If != nil {
		test := f.compile(s.If)
		rules = append(rules, f.either(not(test), f.compile(s.Then)), f.either(test, f.compile(s.Else)))
	}
	return rules
}
