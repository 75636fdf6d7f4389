package generator

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// hideWriteOnly hides each writeOnly field of an itemtype by its path. Below a recursion
// or a map one has paths without end, and since it would show, it is an error.
func (r *reading) hideWriteOnly(res *spec.Resource, c *config.Resource) {
	var refused []string
	refuse := func(s *schema.Schema, path string) {
		if !slices.Contains(refused, path) && holdsWriteOnly(s, res.Defs, map[string]bool{}) {
			refused = append(refused, path)
		}
	}
	var walk func(s *schema.Schema, path string, open []string)
	walk = func(s *schema.Schema, path string, open []string) {
		switch {
		case s == nil || resource.Within(path, res.Hidden...):
			return
		case s.WriteOnly && path != "":
			r.diags.Warnf(res.Pos, "RESOURCE_WRITE_ONLY", "%s.%s is writeOnly, so it is hidden, and no tool can write it either; set it in a hook", res.Name, path)
			res.Hidden = append(res.Hidden, path)
			return
		case slices.Contains(open, s.Ref):
			refuse(res.Defs(s.Ref), path)
		case s.Ref != "":
			walk(res.Defs(s.Ref), path, append(open, s.Ref))
		}
		for step, child := range s.Children() {
			switch step.Keyword {
			case "properties":
				walk(child, resource.Join(path, step.Key), open)
			case "additionalProperties", "patternProperties", "unevaluatedProperties":
				refuse(child, path)
			default:
				walk(child, path, open)
			}
		}
	}
	walk(res.Schema, "", nil)
	for _, path := range refused {
		if !resource.Within(path, slices.Concat(res.Hidden, c.HideFields)...) && !slices.ContainsFunc(strings.Split(path, "."), policy.IsCredential) {
			r.diags.Errorf(c.Node.PosOf("schema"), "RESOURCE_WRITE_ONLY_NESTED", "%s holds a writeOnly field in a recursion or a map, where no path can hide it; "+
				"move the field, name it like a credential, or put the field around it in hideFields", strings.TrimSuffix(res.Name+"."+path, "."))
		}
	}
}

// holdsWriteOnly passes over fields named like credentials, which are hidden at any depth.
func holdsWriteOnly(s *schema.Schema, defs schema.Lookup, seen map[string]bool) bool {
	if s == nil {
		return false
	}
	for step, child := range s.Children() {
		if (step.Keyword != "properties" || !policy.IsCredential(step.Key)) && holdsWriteOnly(child, defs, seen) {
			return true
		}
	}
	if s.WriteOnly || s.Ref == "" || seen[s.Ref] {
		return s.WriteOnly
	}
	seen[s.Ref] = true
	return holdsWriteOnly(defs(s.Ref), defs, seen)
}
