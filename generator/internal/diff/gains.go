package diff

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// gains reports what the same policy gives each role now and did not before. A
// gain is additive where the role has it only as one of the default roles.
func (c *comparison) gains() {
	if c.Policy == nil {
		return
	}
	roles := c.Policy.RoleNames()
	for _, tool := range c.after.Tools {
		roles = append(roles, without(tool.Roles, roles)...)
	}
	tools, before, after := toolsOf(c.before), resourcesOf(c.before), resourcesOf(c.after)
	for _, role := range roles {
		grants := c.Policy.Grants([]string{role})
		usual := (&policy.Policy{Extends: c.Policy.Extends}).Grants([]string{role})
		add := func(change Change, expected bool) {
			change.Role, change.where = role, "role "+role
			if expected {
				change.Class = Additive
			}
			c.add(change)
		}
		for _, tool := range c.after.Tools {
			if mayUse(grants, tool, after) && !mayUse(grants, tools[tool.Name], before) {
				add(Change{
					Tool: tool.Name, Rule: roleGainsTool, File: toolFile(tool.Name),
					Message: role + " gains the " + string(tool.Effect) + " tool " + tool.Name,
				}, mayUse(usual, tool, after))
			}
		}
		for _, r := range c.after.Resources {
			if gained := without(actions(grants, r), actions(grants, before[r.Name])); len(gained) > 0 {
				add(Change{
					Path: r.Name, Rule: roleGainsRecords, File: resourceFile(r),
					Message: role + " may now " + strings.Join(gained, ", ") + " records of " + r.Name,
				}, len(without(gained, actions(usual, r))) == 0)
			}
		}
	}
}

func mayUse(g policy.Grants, tool *spec.Tool, resources map[string]*spec.Resource) bool {
	if tool == nil || !g.Tool(tool) {
		return false
	}
	r := resources[tool.Binding.Itemtype]
	return r == nil || tool.Binding.Action == "" || slices.Contains(actions(g, r), string(tool.Binding.Action))
}

func actions(g policy.Grants, r *spec.Resource) (allowed []string) {
	if r == nil {
		return nil
	}
	access := g.Records(r)
	for _, action := range []spec.Action{spec.ActRead, spec.ActCreate, spec.ActUpdate, spec.ActDelete} {
		if access.Allows(action) {
			allowed = append(allowed, string(action))
		}
	}
	return allowed
}
