package records

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// checkPolicy reports, as spec.Diagnostics, each itemtype, field and row rule of
// a policy that the itemtypes do not bear out.
func checkPolicy(p *policy.Policy, resources []*spec.Resource) error {
	if p == nil {
		return nil
	}
	var diags spec.Diagnostics
	var names []string
	var all []*itemtype
	for _, r := range resources {
		names, all = append(names, r.Name), append(all, newItemtype(r))
	}
	for _, role := range p.Roles {
		for name, rule := range role.Records {
			switch i := slices.Index(names, name); {
			case name == policy.Every:
				checkRule(rule, all, &diags)
			case i >= 0:
				checkRule(rule, all[i:i+1], &diags)
			default:
				diags.Errorf(policy.PosOf(role.Node, "records", name), "POLICY_UNKNOWN_ITEMTYPE", "there is no itemtype %q; %s", name, suggest.Hint(name, names))
			}
		}
	}
	return diags.Err()
}

// warnOfLostFields logs each hide that no schema declares. If its field was renamed, the
// new name is hidden from nobody.
func (c *catalog) warnOfLostFields(ctx context.Context, cfg *runtime.Config) {
	if cfg.Policy == nil {
		return
	}
	for roleName, role := range cfg.Policy.Roles {
		for name, rule := range role.Records {
			for _, path := range rule.Hide {
				declares := func(r *spec.Resource) bool {
					return (name == policy.Every || name == r.Name) && c.itemtypes[r.Name].declares(path)
				}
				if !slices.ContainsFunc(c.resources, declares) {
					cfg.Logger.WarnContext(ctx, "the policy hides a field that no schema declares; if it was renamed, hide its new name too", "role", roleName, "itemtype", name, "field", path)
				}
			}
		}
	}
}

// checkRule wants each part of a rule to suit at least one of its itemtypes.
func checkRule(rule *policy.Rule, itemtypes []*itemtype, diags *spec.Diagnostics) {
	p := newParser()
	p.variables = map[string][]string{"$user": nil, "$tenant": nil}
	for _, t := range itemtypes {
		p.use(t, t.declares)
		if rule.Where != nil {
			p.filter(rule.Where.Value())
		}
	}
	for key, paths := range map[string][]string{"hide": rule.Hide, "lock": rule.Lock, "show": rule.Show} {
		for i, path := range paths {
			pos := policy.PosOf(rule.Node, key, strconv.Itoa(i))
			switch {
			case slices.ContainsFunc(itemtypes, func(t *itemtype) bool { return resource.Owned(t.Resource, path) }):
				diags.Errorf(pos, "POLICY_SERVER_FIELD", "the server owns %q, which every reader sees and nobody sets; remove it", path)
			case slices.ContainsFunc(itemtypes, func(t *itemtype) bool { return t.declares(path) }):
			case key == "lock":
				diags.Errorf(pos, "POLICY_UNKNOWN_FIELD", "there is no field %q; %s", path, suggest.Hint(path, p.fields()))
			case key == "hide" || !policy.IsCredential(path):
				// Records may hold a field that no schema declares.
				if hint := resource.Misspelt(path, paths, p.fields()); hint != "" {
					diags.Errorf(pos, "POLICY_UNKNOWN_FIELD", "there is no field %q; %s", path, hint)
				}
			}
		}
	}
	if e, ok := errors.AsType[*runtime.Error](p.finish()); ok {
		pos := policy.PosOf(rule.Node, "where")
		if len(e.Diagnostics) > 0 {
			pos = policy.PosOf(rule.Node, "where", e.Diagnostics[0].Field)
		}
		diags.Errorf(pos, "POLICY_WHERE", "%s", e.Message)
	}
}
