package closing

import (
	"fmt"
	"maps"
	"slices"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Open returns s with one object declared open: the one that the properties in
// path lead to, through any lists and unions. Other users of a definition on
// the way keep it as it is. The schemas must have passed Check.
func Open(s *schema.Schema, path []string, defs schema.Defs) (*schema.Schema, error) {
	return newCloser(defs).open(s, path)
}

func (c *closer) open(s *schema.Schema, path []string) (*schema.Schema, error) {
	c.depth++
	defer func() { c.depth-- }()
	if !c.spend() {
		return nil, c.err
	}
	s = c.flatten(s).Copy()
	var err error
	switch {
	case len(path) > 0 && s.Properties[path[0]] != nil:
		s.Properties = maps.Clone(s.Properties)
		s.Properties[path[0]], err = c.open(s.Properties[path[0]], path[1:])
	case s.Items != nil:
		s.Items, err = c.open(s.Items, path)
	case s.Properties == nil && s.AnyOf != nil:
		s.AnyOf, err = c.openBranches(s.AnyOf, path)
	case s.Properties == nil && s.OneOf != nil:
		s.OneOf, err = c.openBranches(s.OneOf, path)
	case len(path) > 0:
		err = fmt.Errorf("there is no property %q; %s", path[0], suggest.Hint(path[0], jsonvalue.Keys(s.Properties)))
	case !s.Admits(c.source.Get).Has(schema.Object):
		err = fmt.Errorf("the value is %s; name an object", s.Admits(c.source.Get))
	case s.AdditionalProperties == nil || s.AdditionalProperties.Never:
		s.AdditionalProperties, s.UnevaluatedProperties = new(schema.Schema), nil
	}
	return s, err
}

// openBranches fails only when the path fits no branch.
func (c *closer) openBranches(branches []*schema.Schema, path []string) ([]*schema.Schema, error) {
	var last error
	opened, fits := slices.Clone(branches), false
	for i, branch := range branches {
		if s, err := c.open(branch, path); err != nil {
			last = err
		} else {
			opened[i], fits = s, true
		}
	}
	if !fits {
		return nil, last
	}
	return opened, nil
}
