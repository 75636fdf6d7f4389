package openapi

import (
	"cmp"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// annotate copies what from says to people, where it says something.
func annotate(s, from *schema.Schema) {
	s.Title, s.Description = cmp.Or(from.Title, s.Title), cmp.Or(from.Description, s.Description)
	s.Default = cmp.Or(from.Default, s.Default)
	if from.Examples != nil {
		s.Examples = from.Examples
	}
	s.Deprecated, s.ReadOnly, s.WriteOnly = s.Deprecated || from.Deprecated, s.ReadOnly || from.ReadOnly, s.WriteOnly || from.WriteOnly
}

// constraints returns s without its annotations and its type.
func constraints(s *schema.Schema) *schema.Schema {
	c := s.Copy()
	c.Title, c.Description, c.Default, c.Examples = "", "", nil, nil
	c.Deprecated, c.ReadOnly, c.WriteOnly, c.Type = false, false, false, 0
	return c
}

func onlyAnnotates(s *schema.Schema) bool { return constraints(s).IsTrue() }

// resolve returns what a raw schema says, through references and with allOf merged.
func (r *reader) resolve(s *schema.Schema) *schema.Schema {
	for seen := []string{}; ; {
		s, _ = r.merge(s)
		if s.Ref == "" || slices.Contains(seen, s.Ref) {
			return s
		}
		seen, s = append(seen, s.Ref), r.raw(s.Ref)
	}
}

// merge makes one raw schema of an allOf, and names the definitions that it took
// in. A reference that is only annotated stays a reference.
func (r *reader) merge(s *schema.Schema) (merged *schema.Schema, inlined []string) {
	if s.AllOf == nil {
		return s, nil
	}
	var parts []*schema.Schema
	var collect func(s *schema.Schema, inline bool)
	collect = func(s *schema.Schema, inline bool) {
		own := s.Copy()
		own.AllOf = nil
		if inline && s.Ref != "" {
			own.Ref = ""
			if !slices.Contains(inlined, s.Ref) {
				inlined = append(inlined, s.Ref)
				collect(r.asBase(s.Ref), true)
			}
		}
		for _, part := range s.AllOf {
			collect(part, inline)
		}
		parts = append(parts, own)
	}
	collect(s, false)
	ref := ""
	for _, part := range parts {
		rest := part.Copy()
		rest.Ref = ""
		if !onlyAnnotates(rest) || part.Ref != "" && ref != "" && part.Ref != ref {
			parts, ref = nil, ""
			collect(s, true)
			break
		}
		ref = cmp.Or(ref, part.Ref)
	}
	merged = join(parts)
	if ref != "" {
		merged.Ref, merged.Type = ref, 0
	}
	// What lets null in, beside or among the parts, is meant for the whole.
	if s.Type.Has(schema.Null) || slices.ContainsFunc(parts, func(part *schema.Schema) bool { return part.Type == nullable }) {
		merged.Type = cmp.Or(merged.Type, nullable) | schema.Null
	}
	return merged, inlined
}

// asBase returns a definition as others inherit it: without the discriminator's
// list of those others.
func (r *reader) asBase(name string) *schema.Schema {
	base := r.raw(name)
	heir := func(branch *schema.Schema) bool {
		return branch.Ref != "" && slices.ContainsFunc(r.raw(branch.Ref).AllOf, func(part *schema.Schema) bool { return part.Ref == name })
	}
	if slices.ContainsFunc(base.OneOf, heir) || slices.ContainsFunc(base.AnyOf, heir) {
		base = base.Copy()
		base.OneOf, base.AnyOf = nil, nil
	}
	return base
}

// join merges parts. Where they contradict each other, the author took allOf
// for inheritance, so the later part wins.
func join(parts []*schema.Schema) *schema.Schema {
	s := new(schema.Schema)
	var rests []*schema.Schema
	for _, part := range parts {
		rest := constraints(part)
		rest.Ref, rest.Enum, rest.Properties, rest.Required, rest.Items, rest.AdditionalProperties, rest.UnevaluatedProperties = "", nil, nil, nil, nil, nil, nil
		rest.Format = ""
		if !rest.IsTrue() {
			rests = append(rests, rest)
		}
	}
	if rests != nil {
		s = rests[0]
		if len(rests) > 1 {
			s.AllOf = rests[1:]
		}
	}
	for _, part := range parts {
		annotate(s, part)
		if part.Type != 0 && part.Type != nullable {
			common := numeric(cmp.Or(s.Type, schema.Any)) & numeric(part.Type)
			s.Type = part.Type
			if common&^schema.Null != 0 {
				s.Type = common
			}
			if s.Type.Has(schema.Number) {
				s.Type &^= schema.Integer
			}
		}
		if shared := slices.DeleteFunc(slices.Clone(part.Enum), func(v any) bool { return !contains(s.Enum, v) }); len(shared) > 0 {
			s.Enum = shared
		} else if part.Enum != nil {
			s.Enum = part.Enum
		}
		for name, property := range part.Properties {
			if s.Properties == nil {
				s.Properties = map[string]*schema.Schema{}
			}
			s.Properties[name] = both(s.Properties[name], property)
		}
		s.Format, s.Items, s.Required = cmp.Or(part.Format, s.Format), both(s.Items, part.Items), append(s.Required, part.Required...)
		// A closed part would refuse its neighbours' members; the whole is closed later.
		for _, open := range []*schema.Schema{part.AdditionalProperties, part.UnevaluatedProperties} {
			if open != nil && !open.Never {
				s.AdditionalProperties = open
			}
		}
	}
	return s
}

func both(a, b *schema.Schema) *schema.Schema {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return &schema.Schema{AllOf: []*schema.Schema{a, b}}
}

// numeric spells out that a number may be an integer.
func numeric(t schema.Types) schema.Types {
	if t.Has(schema.Number) {
		return t | schema.Integer
	}
	return t
}

func contains(values []any, v any) bool {
	return slices.ContainsFunc(values, func(other any) bool { return jsonvalue.Equal(v, other) })
}
