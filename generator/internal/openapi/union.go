package openapi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// discriminated returns a raw union whose branches require the value that its
// discriminator maps to them. Otherwise nothing would tell a caller that value.
func (r *reader) discriminated(raw *schema.Schema) *schema.Schema {
	if len(raw.OneOf) == 0 || r.discriminators[raw.OneOf[0]] == nil {
		return raw
	}
	discriminator := r.discriminators[raw.OneOf[0]]
	property := discriminator.Get("propertyName").Str()
	raw = raw.Copy()
	raw.OneOf = slices.Clone(raw.OneOf)
	for i, branch := range raw.OneOf {
		tag := &schema.Schema{Type: schema.String}
		for _, entry := range discriminator.Get("mapping").Members() {
			if branch.Ref != "" && (entry.Text == branch.Ref || strings.HasSuffix(entry.Text, "/"+branch.Ref)) {
				tag.Enum = append(tag.Enum, entry.Key)
			}
		}
		own := r.resolve(cmp.Or(r.resolve(branch).Properties[property], new(schema.Schema)))
		if tag.Enum != nil && own.Enum == nil && cmp.Or(own.Type, schema.String).Has(schema.String) {
			raw.OneOf[i] = &schema.Schema{
				Title: branch.Ref, AllOf: []*schema.Schema{branch},
				Properties: map[string]*schema.Schema{property: tag}, Required: []string{property},
			}
		}
	}
	return raw
}

func asAnyOf(s *schema.Schema) {
	if s.AnyOf == nil {
		s.AnyOf = s.OneOf
	} else if s.OneOf != nil {
		s.AllOf = append(s.AllOf, &schema.Schema{AnyOf: s.OneOf})
	}
	s.OneOf = nil
}

// disjoint reports whether it is plain that no value fits two branches.
func (r *reader) disjoint(branches []*schema.Schema) bool {
	apart := func(a, b *schema.Schema) bool {
		return !numeric(cmp.Or(a.Type, schema.Any)).Has(numeric(cmp.Or(b.Type, schema.Any))) ||
			a.Enum != nil && b.Enum != nil && !slices.ContainsFunc(a.Enum, func(v any) bool { return contains(b.Enum, v) })
	}
	// Once objects are closed, a member that only one declares tells them apart too.
	tells := func(a, b *schema.Schema) bool {
		return slices.ContainsFunc(a.Required, func(name string) bool {
			if b.Properties[name] == nil {
				return len(b.Properties) > 0 && (b.AdditionalProperties == nil || b.AdditionalProperties.Never)
			}
			return a.Properties[name] != nil && apart(r.resolve(a.Properties[name]), r.resolve(b.Properties[name]))
		})
	}
	var earlier []*schema.Schema
	for _, branch := range branches {
		a := r.resolve(branch)
		if slices.ContainsFunc(earlier, func(b *schema.Schema) bool { return !apart(a, b) && !tells(a, b) && !tells(b, a) }) {
			return false
		}
		earlier = append(earlier, a)
	}
	return true
}

// restoreTags gives the objects in a reply's unions their enums of one back:
// those say which branch a value is.
func (r *reader) restoreTags() {
	for _, branches := range r.unions {
		var objects []*schema.Schema
		for _, branch := range branches {
			if object := r.present(branch); object.Properties != nil {
				objects = append(objects, object)
			}
		}
		for _, object := range objects {
			for _, property := range object.Properties {
				if r.tags[property] && len(objects) > 1 && property.Type == schema.String && property.Enum == nil {
					property.Enum, property.Examples = property.Examples, nil
				}
			}
		}
	}
}
