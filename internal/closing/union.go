package closing

import (
	"slices"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// closesBranches reports whether s is a union, and nothing else, whose branches
// can each be closed alone.
func (c *closer) closesBranches(s *schema.Schema) bool {
	if (s.AnyOf == nil) == (s.OneOf == nil) || len(s.Properties)+len(s.PatternProperties)+len(s.DependentSchemas)+len(s.AllOf) > 0 ||
		s.AdditionalProperties != nil || sealed(s) || hasItems(s) || s.If != nil || c.dependsOnUntyped(s) {
		return false
	}
	admitted := s.Admits(c.source.Get)
	var objects, arrays []*schema.Schema
	for _, branch := range slices.Concat(s.AnyOf, s.OneOf) {
		types := branch.Admits(c.source.Get) & admitted
		if types.Has(schema.Object) {
			objects = append(objects, branch)
		}
		if types.Has(schema.Array) {
			arrays = append(arrays, branch)
		}
	}
	if s.AnyOf != nil && !slices.ContainsFunc(objects, func(branch *schema.Schema) bool { return branch.Ref == "" }) {
		// Named alternatives are whole objects, not parts of one.
		return true
	}
	if s.OneOf != nil && len(arrays) > 1 &&
		slices.ContainsFunc(c.gather([]claim{{Schema: s}}), func(cl claim) bool { return hasItems(cl.Schema) }) {
		return false
	}
	for i, a := range objects {
		for _, b := range objects[:i] {
			if !c.disjoint(a, b) {
				return false
			}
		}
	}
	return true
}

// disjoint reports whether it is certain that no object fits both a and b.
func (c *closer) disjoint(a, b *schema.Schema) bool {
	a, b = c.flatten(a), c.flatten(b)
	return c.excludes(a, b) || c.excludes(b, a)
}

func (c *closer) excludes(a, b *schema.Schema) bool {
	if a.Never || a.Type != 0 && !a.Type.Has(schema.Object) {
		return true
	}
	for _, name := range a.Required {
		if b.Properties[name] == nil && b.PatternProperties == nil && b.AdditionalProperties != nil && b.AdditionalProperties.Never {
			return true
		}
		tags, others := c.values(a.Properties[name]), c.values(b.Properties[name])
		if tags != nil && others != nil && !slices.ContainsFunc(tags, func(tag any) bool { return contains(others, tag) }) {
			return true
		}
	}
	overlaps := func(branch *schema.Schema) bool { return !c.spend() || !c.disjoint(branch, b) }
	return a.OneOf != nil && !slices.ContainsFunc(a.OneOf, overlaps) || a.AnyOf != nil && !slices.ContainsFunc(a.AnyOf, overlaps)
}

func (c *closer) union(s *schema.Schema, others []claim) *schema.Schema {
	own := s.Copy()
	own.AnyOf, own.OneOf = nil, nil
	others = append([]claim{{Schema: own}}, others...)
	return s.Map(func(step schema.Step, child *schema.Schema) *schema.Schema {
		if step.Keyword == "anyOf" || step.Keyword == "oneOf" {
			return c.close(child, others)
		}
		return c.exact(child)
	})
}
