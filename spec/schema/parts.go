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
		seen, stopped := map[*Schema]bool{}, false
		var visit func(always bool, parts ...*Schema)
		visit = func(always bool, parts ...*Schema) {
			for _, s := range parts {
				if wasAlways, met := seen[s]; s == nil || stopped || wasAlways || met && !always {
					continue
				}
				seen[s] = always
				stopped = !yield(s, always)
				if s.Ref != "" && defs != nil {
					visit(always, defs(s.Ref))
				}
				if follow&Lists != 0 {
					visit(false, s.Items)
				}
				visit(always, s.AllOf...)
				if follow&Unions != 0 {
					visit(false, s.AnyOf...)
					visit(false, s.OneOf...)
				}
				if follow&Lists != 0 {
					visit(false, s.PrefixItems...)
				}
				if follow&Outcomes != 0 {
					visit(false, s.Then, s.Else)
				}
				if follow&Dependents != 0 {
					for _, name := range jsonvalue.Keys(s.DependentSchemas) {
						visit(false, s.DependentSchemas[name])
					}
				}
				if follow&Tests != 0 {
					visit(false, s.If, s.Not)
				}
			}
		}
		visit(true, s)
	}
}
