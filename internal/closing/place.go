package closing

import (
	"cmp"
	"maps"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// place closes a schema whose parts are merged, and then what lies inside it.
func (c *closer) place(s *schema.Schema, others []claim, root bool) *schema.Schema {
	if s.Never || s.Enum != nil || s.Const != nil {
		return c.exact(s)
	}
	if !root && c.closesBranches(s) {
		return c.union(s, others)
	}
	s = typed(s, c.meant(s), s.Admits(c.source.Get))
	own := c.gather([]claim{{Schema: s}})
	all := slices.Concat(own, others)
	closes := s.AdditionalProperties == nil && s.UnevaluatedProperties == nil &&
		(root || slices.ContainsFunc(own, declaresProperties)) && !slices.ContainsFunc(all, declaresOpen) &&
		s.Admits(c.source.Get).Has(schema.Object)
	if closes {
		s = c.lift(s, all)
	}
	closed := s.Map(func(step schema.Step, child *schema.Schema) *schema.Schema {
		switch step.Keyword {
		case "properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "items", "prefixItems", "unevaluatedItems":
			mine := func(cl claim) bool { return cl.Schema == child || !cl.test && slices.Contains(child.AnyOf, cl.Schema) }
			return c.close(child, slices.DeleteFunc(inside(all, step), mine))
		}
		return c.exact(child)
	})
	if closes {
		closed.AdditionalProperties = schema.False()
	}
	return closed
}

// lift declares in s the properties that only its branches or the others mention.
func (c *closer) lift(s *schema.Schema, claims []claim) *schema.Schema {
	if len(claims) == 1 && claims[0].Schema == s && hasAll(s.Properties, s.Required) && s.DependentRequired == nil && s.DependentSchemas == nil {
		return s
	}
	s = s.Copy()
	own := s.Properties
	s.Properties = map[string]*schema.Schema{}
	maps.Copy(s.Properties, own)
	for _, name := range names(claims) {
		if own[name] == nil {
			s.Properties[name] = c.lifted(name, claims)
		}
	}
	for _, cl := range claims {
		s.Reads, s.Writes, s.Within = cmp.Or(s.Reads, cl.Reads), cmp.Or(s.Writes, cl.Writes), cmp.Or(s.Within, cl.Within)
		for pattern := range cl.PatternProperties {
			if s.PatternProperties[pattern] == nil {
				s.PatternProperties = bothMaps(s.PatternProperties, map[string]*schema.Schema{pattern: {}})
			}
		}
	}
	return s
}

func hasAll(properties map[string]*schema.Schema, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return properties[name] == nil })
}

// lifted admits what any declaration of a property admits.
func (c *closer) lifted(name string, claims []claim) *schema.Schema {
	var declarations []*schema.Schema
	seen := map[string]bool{}
	for _, cl := range claims {
		s := cl.Properties[name]
		if s == nil || s.Never {
			continue
		}
		if cl.test || s.Admits(c.source.Get) == schema.Any && c.gather([]claim{{Schema: s}}) == nil {
			return &schema.Schema{Description: s.Description}
		}
		bare := s.Copy()
		bare.Title, bare.Description, bare.Examples = "", "", nil
		if key := text(bare); !seen[key] {
			seen[key], declarations = true, append(declarations, s)
		}
	}
	switch len(declarations) {
	case 0:
		return new(schema.Schema)
	case 1:
		return declarations[0]
	}
	either := &schema.Schema{AnyOf: declarations}
	var members []any
	for _, s := range declarations {
		values := c.values(s)
		if values == nil {
			return either
		}
		for _, v := range values {
			if !contains(members, v) {
				members = append(members, v)
			}
		}
	}
	return &schema.Schema{Type: either.Admits(c.source.Get), Enum: members}
}

// values lists every value that s can admit, or is nil.
func (c *closer) values(s *schema.Schema) []any {
	if s == nil {
		return nil
	}
	s = c.flatten(s)
	if s.Const != nil {
		return []any{*s.Const}
	}
	return s.Enum
}

func contains(values []any, v any) bool {
	return slices.ContainsFunc(values, func(member any) bool { return jsonvalue.Equal(member, v) })
}
