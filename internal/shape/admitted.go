package shape

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A step leads from an object or a list to a place inside it.
type step struct {
	from schema.Types
	// binds returns the subschema that every value there must meet, or nil.
	binds func(*schema.Schema) *schema.Schema
	// mentions returns those that some value there may have to meet.
	mentions func(*schema.Schema) []*schema.Schema
}

var toItems = step{
	from: schema.Array,
	binds: func(s *schema.Schema) *schema.Schema {
		if s.PrefixItems != nil {
			return nil
		}
		return s.Items
	},
	mentions: func(s *schema.Schema) []*schema.Schema {
		return append([]*schema.Schema{s.Items, s.Contains, s.UnevaluatedItems}, s.PrefixItems...)
	},
}

var toExtra = step{
	from: schema.Object,
	binds: func(s *schema.Schema) *schema.Schema {
		if len(s.PatternProperties) > 0 {
			return nil
		}
		return s.AdditionalProperties
	},
	mentions: func(s *schema.Schema) []*schema.Schema {
		all := []*schema.Schema{s.AdditionalProperties, s.UnevaluatedProperties}
		for _, pattern := range jsonvalue.Keys(s.PatternProperties) {
			all = append(all, s.PatternProperties[pattern])
		}
		return all
	},
}

func toField(name string) step {
	binds := func(s *schema.Schema) *schema.Schema { return cmp.Or(s.Properties[name], toExtra.binds(s)) }
	return step{schema.Object, binds, func(s *schema.Schema) []*schema.Schema {
		all := []*schema.Schema{cmp.Or(s.Properties[name], s.AdditionalProperties)}
		for _, pattern := range jsonvalue.Keys(s.PatternProperties) {
			if matches, _ := regexp.MatchString(pattern, name); matches {
				all = append(all, s.PatternProperties[pattern])
			}
		}
		return all
	}}
}

func (b *builder) admittedInside(s *Shape) inside {
	in := inside{fields: map[string]*Shape{}, items: b.admittedShape(s, toItems)}
	for _, p := range s.parts {
		for name := range p.Properties {
			if in.fields[name] == nil {
				in.fields[name] = b.admittedShape(s, toField(name))
			}
		}
	}
	if extra := b.admittedShape(s, toExtra); extra.Types != 0 {
		in.extra = extra
	}
	return in
}

// admittedShape takes its types from what binds every value. The schemas that only
// mention the place still name its members, and those withheld from it.
func (b *builder) admittedShape(s *Shape, to step) *Shape {
	bound := b.bound(s, to)
	var others []*schema.Schema
	for _, p := range s.parts {
		others = append(others, to.mentions(p.Schema)...)
	}
	others = distinct(slices.DeleteFunc(others, func(other *schema.Schema) bool { return other == bound || other != nil && other.Never }))
	if bound == nil && others == nil {
		return anything
	}
	return b.shape(part{cmp.Or(bound, anything.Schema), true}, others)
}

// otherType stands for a schema that admits no value from which a step could lead.
var otherType = schema.False()

// bound returns the schema that every value at the end of a step must meet, or nil.
func (b *builder) bound(s *Shape, to step) *schema.Schema {
	if !s.Types.Has(to.from) {
		return nil
	}
	return schema.Fold[*schema.Schema]{
		Own: func(part *schema.Schema) *schema.Schema {
			if !part.OwnTypes().Has(to.from) {
				return otherType
			}
			return to.binds(part)
		},
		All: func(parts []*schema.Schema) *schema.Schema {
			if slices.Contains(parts, otherType) {
				return otherType
			}
			return b.allOf(parts)
		},
		Any: func(branches []*schema.Schema) *schema.Schema {
			branches = slices.DeleteFunc(branches, func(branch *schema.Schema) bool { return branch == otherType })
			if len(branches) == 0 {
				return otherType
			}
			return b.anyOf(branches)
		},
	}.Of(s.Schema, b.defs)
}
