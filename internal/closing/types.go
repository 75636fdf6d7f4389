package closing

import (
	"cmp"
	"slices"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// meant returns the types that s admits once it is closed. A schema that names
// no type, but describes members or items, means an object or a list: any other
// value would pass all of its checks unseen.
func (c *closer) meant(s *schema.Schema) schema.Types {
	types, known := c.types[s]
	if !known {
		flat := c.flatten(s)
		types = flat.Admits(c.source.Get)
		if types == schema.Any && flat.Type == 0 {
			types = cmp.Or(c.implied(flat), types)
		}
		c.types[s] = types
	}
	return types
}

func (c *closer) implied(s *schema.Schema) schema.Types {
	types, other := schema.Any, s.AdditionalProperties
	if len(s.Properties) > 0 || other != nil && !other.Never && !other.IsTrue() {
		types &= schema.Object
	}
	if s.Items != nil {
		types &= schema.Array
	}
	for _, union := range [][]*schema.Schema{s.AnyOf, s.OneOf} {
		var branches schema.Types
		for _, branch := range union {
			branches |= c.meant(branch)
		}
		if union != nil {
			types &= branches
		}
	}
	return types
}

// typed returns s with the type that it means, unless it admits no more already.
func typed(s *schema.Schema, meant, admitted schema.Types) *schema.Schema {
	if meant == admitted {
		return s
	}
	s = s.Copy()
	s.Type = meant
	if meant.Has(schema.Number) {
		s.Type &^= schema.Integer
	}
	return s
}

// dependsOnUntyped reports whether a union needs a branch to admit more than the
// branch means: for a type that the union names, or to tie with another in a oneOf.
func (c *closer) dependsOnUntyped(s *schema.Schema) bool {
	needed := s.Type
	if s.OneOf != nil {
		needed = c.meant(s)
	} else {
		for _, branch := range s.AnyOf {
			needed &^= c.meant(branch)
		}
	}
	return slices.ContainsFunc(slices.Concat(s.AnyOf, s.OneOf), func(branch *schema.Schema) bool {
		return needed.Has(branch.Admits(c.source.Get) &^ c.meant(branch))
	})
}
