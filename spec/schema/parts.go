package schema

import (
	"iter"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Follow says which keywords [Schema.Parts] follows, beside "$ref" and allOf.
type Follow uint8

// The keywords whose subschemas apply to some values only.
const (
	Unions     Follow = 1 << iota // anyOf and oneOf
	Outcomes                      // then and else
	Dependents                    // dependentSchemas
	Tests                         // if and not
	Lists                         // items and prefixItems, for those to whom a list stands for its items

	// InPlace is every keyword that speaks of the value itself.
	InPlace = Unions | Outcomes | Dependents | Tests
)

// Parts yields s and the schemas that speak of the same value, outer ones first,
// each with whether every value must meet it. A schema comes once, or twice if it
// is first met as one that only some values must meet, so cycles end and shared
// definitions cost nothing more. A nil s has no parts, and a nil defs no definitions.
func (s *Schema) Parts(defs Lookup, follow Follow) iter.Seq2[*Schema, bool] {
	return func(yield func(*Schema, bool) bool) {
		w := walker{defs, follow, yield, map[*Schema]bool{}}
		w.visit(s, true)
	}
}

type walker struct {
	defs   Lookup
	follow Follow
	yield  func(*Schema, bool) bool
	// seen tells whether a schema has come as one that every value must meet.
	seen map[*Schema]bool
}

// visit reports whether to go on.
func (w *walker) visit(s *Schema, always bool) bool {
	if wasAlways, met := w.seen[s]; s == nil || wasAlways || met && !always {
		return true
	}
	w.seen[s] = always
	skips := func(keywords Follow) bool { return w.follow&keywords == 0 }
	return w.yield(s, always) &&
		(s.Ref == "" || w.defs == nil || w.visit(w.defs(s.Ref), always)) &&
		(skips(Lists) || w.visit(s.Items, false)) &&
		w.visitAll(s.AllOf, always) &&
		(skips(Unions) || w.visitAll(s.AnyOf, false) && w.visitAll(s.OneOf, false)) &&
		(skips(Lists) || w.visitAll(s.PrefixItems, false)) &&
		(skips(Outcomes) || w.visit(s.Then, false) && w.visit(s.Else, false)) &&
		(skips(Dependents) || w.visitAll(s.dependents(), false)) &&
		(skips(Tests) || w.visit(s.If, false) && w.visit(s.Not, false))
}

func (w *walker) visitAll(parts []*Schema, always bool) bool {
	for _, part := range parts {
		if !w.visit(part, always) {
			return false
		}
	}
	return true
}

func (s *Schema) dependents() (schemas []*Schema) {
	for _, name := range jsonvalue.Keys(s.DependentSchemas) {
		schemas = append(schemas, s.DependentSchemas[name])
	}
	return schemas
}
