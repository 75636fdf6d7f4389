package shape

import (
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec/schema"
)

// unnamed says which members, beside its fields, an object's schema describes.
type unnamed struct {
	all      bool
	patterns []*regexp.Regexp
}

// unnamedOf finds the members of a map or a free-form object. To name some fields
// and merely allow others does not describe those.
func unnamedOf(s *Shape, in inside) unnamed {
	var u unnamed
	for _, p := range s.parts {
		u.all = u.all || p.AdditionalProperties != nil && !p.AdditionalProperties.Never && !p.AdditionalProperties.IsTrue()
		for pattern := range p.PatternProperties {
			if compiled, err := regexp.Compile(pattern); err == nil {
				u.patterns = append(u.patterns, compiled)
			}
		}
	}
	u.all = u.all || len(in.fields) == 0 && u.patterns == nil
	return u
}

func (s *Shape) describedMember(name string) *Shape {
	in := s.in()
	if field := in.fields[name]; field != nil {
		return field
	}
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(name) }
	if in.unnamed.all || slices.Contains(s.Required, name) || slices.ContainsFunc(in.unnamed.patterns, matches) {
		return in.extra
	}
	return nil
}

// Describes reports whether a shape from [Declared] speaks of the place at a dotted
// path: as a field, as a member of a map, or as part of a free-form value.
func (s *Shape) Describes(path string) bool {
	for range nestedLists {
		if s == anything || s.describesInObject(path) {
			return true
		}
		// A schema that only fails to rule a list out describes no items.
		if !s.Types.Has(schema.Array) || s.Items() == anything && !s.Is(schema.Array) {
			break
		}
		s = s.Items()
	}
	return false
}

func (s *Shape) describesInObject(path string) bool {
	name, rest, nested := strings.Cut(path, ".")
	if member := s.describedMember(name); member != nil {
		if !nested || member.Describes(rest) {
			return true
		}
	}
	if !nested {
		return false
	}
	// A field's own name may hold dots.
	for dotted, field := range s.Fields() {
		if len(dotted) > len(name) && strings.HasPrefix(path, dotted) {
			if rest := path[len(dotted):]; rest == "" || rest[0] == '.' && field.Describes(rest[1:]) {
				return true
			}
		}
	}
	return false
}
