package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Mask returns the mask of an itemtype under a policy, which may be nil. Hides is
// the Hidden or the Locked of some roles' [policy.Access] to it.
func Mask(p *policy.Policy, r *spec.Resource, hides func(path string) bool) *resource.Mask {
	mask := &resource.Mask{Hides: hides, Named: slices.Concat(r.Hidden, r.ReadOnly)}
	if p == nil {
		return mask
	}
	for _, role := range p.Roles {
		for _, name := range []string{policy.Every, r.Name} {
			if rule := role.Records[name]; rule != nil {
				mask.Named = slices.Concat(mask.Named, rule.Hide, rule.Lock, rule.Show)
			}
		}
	}
	return mask
}

// mask returns what the view's roles may not read, or write, of the itemtype that
// s speaks of.
func (v *View) mask(s *schema.Schema) *resource.Mask {
	r := v.all.resource(cmp.Or(s.Writes, s.Reads))
	access := v.Grants.Records(r)
	if s.Writes != "" {
		return Mask(v.all.Policy, r, access.Locked)
	}
	return Mask(v.all.Policy, r, access.Hidden)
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
