package policy

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/text/glob"
	"github.com/joinery-mcp/joinery/spec"
)

// Grants is what a set of roles may do together.
type Grants struct{ roles []held }

type held struct {
	*Role
	name     string
	defaults bool
}

// Grants combines the given roles.
func (p *Policy) Grants(roles []string) Grants {
	var g Grants
	for _, name := range roles {
		role := new(Role)
		if p != nil && p.Roles[name] != nil {
			role = p.Roles[name]
		}
		g.roles = append(g.roles, held{role, name, p.keepsDefaults()})
	}
	return g
}

// Tool reports whether some role has the tool. Row and field rules cannot reach
// inside a forwarded tool, so a pattern gives one only to its default roles.
func (g Grants) Tool(tool *spec.Tool) bool {
	return slices.ContainsFunc(g.roles, func(role held) bool {
		usual := slices.Contains(tool.Roles, role.name)
		has := usual && role.defaults
		for _, entry := range role.Tools {
			pattern, negated := cutNegation(entry)
			if !glob.Match(pattern, tool.Name) {
				continue
			}
			if negated {
				return false
			}
			has = has || usual || pattern == tool.Name || tool.Binding.Kind != spec.BindForward
		}
		return has
	})
}

func cutNegation(entry string) (string, bool) { return strings.CutPrefix(entry, "!") }

// NeedsApproval reports whether any of the roles needs approval for such work.
func (g Grants) NeedsApproval(work Approval) bool {
	return slices.ContainsFunc(g.roles, func(role held) bool { return slices.Contains(role.Approval, work) })
}

// Records returns what the roles may do to one itemtype.
func (g Grants) Records(r *spec.Resource) Access {
	access := Access{resource: r}
	for _, role := range g.roles {
		if rule := role.rule(r); len(rule.Allow) > 0 {
			access.rules = append(access.rules, rule)
		}
	}
	return access
}

var defaultActions = map[string][]spec.Action{
	spec.Viewer: {spec.ActRead},
	spec.Editor: {spec.ActRead, spec.ActCreate, spec.ActUpdate},
	spec.Admin:  {spec.ActRead, spec.ActCreate, spec.ActUpdate, spec.ActDelete},
	spec.Super:  {spec.ActRead, spec.ActCreate, spec.ActUpdate, spec.ActDelete},
}

// rule lays the role's rule for an itemtype over its rule for every itemtype.
// The actions and rows that it states replace the others; hidden and locked fields add up.
func (role held) rule(r *spec.Resource) Rule {
	var rule Rule
	if role.defaults {
		rule.Allow = defaultActions[role.name]
	}
	rule = rule.under(role.Records[Every])
	rule.Show = nil
	if r.JOE && (r.Name == "setting" || r.Name == "_history") {
		rule.Allow = nil
	} else if r.JOE && r.Name == "user" {
		rule.Allow = slices.DeleteFunc(slices.Clone(rule.Allow), func(a spec.Action) bool { return a != spec.ActRead })
	}
	return rule.under(role.Records[r.Name])
}

func (r Rule) under(top *Rule) Rule {
	if top == nil {
		return r
	}
	merged := *top
	if merged.Allow == nil {
		merged.Allow = r.Allow
		if len(r.Allow) == 0 {
			merged.Allow = []spec.Action{spec.ActRead}
		}
	}
	if merged.Where == nil {
		merged.Where = r.Where
	} else if merged.Where.Is(source.Object) && len(merged.Where.Members()) == 0 {
		merged.Where = nil
	}
	merged.Hide, merged.Lock = slices.Concat(r.Hide, top.Hide), slices.Concat(r.Lock, top.Lock)
	merged.undeclared = slices.Concat(r.undeclared, top.Show)
	return merged
}
