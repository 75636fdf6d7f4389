package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// mask returns what the view's roles may not read, or write, of the itemtype that
// s speaks of.
func (v *View) mask(s *schema.Schema) *resource.Mask {
	access := v.Access(cmp.Or(s.Writes, s.Reads))
	if s.Writes != "" {
		return &resource.Mask{Hides: access.Locked, Named: access.Named()}
	}
	return &resource.Mask{Hides: access.Hidden, Named: access.Named()}
}

// redactor returns the Redactor of one tool's schemas.
func (v *View) redactor(tool *spec.Tool, defs schema.Lookup) *resource.Redactor {
	return resource.NewRedactor(defs, func(s *schema.Schema) *resource.Mask {
		for part := range tool.Input.Parts(defs, schema.InPlace) {
			if part == s {
				return renamed(v.mask(s), tool.Binding.Arguments)
			}
		}
		return v.mask(s)
	})
}

// renamed makes a mask know the arguments that were renamed for hosts. Fields gives
// the field behind each.
func renamed(mask *resource.Mask, fields map[string]string) *resource.Mask {
	named := slices.Clone(mask.Named)
	for argument, field := range fields {
		for _, path := range mask.Named {
			if resource.Within(path, field) {
				named = append(named, argument+path[len(field):])
			}
		}
	}
	return &resource.Mask{Named: named, Hides: func(path string) bool {
		first, _, _ := strings.Cut(path, ".")
		return mask.Hides(cmp.Or(fields[first], first) + path[len(first):])
	}}
}
