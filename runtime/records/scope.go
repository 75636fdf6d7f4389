package records

import (
	"fmt"
	"slices"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

type permit struct {
	view   *view
	action spec.Action
}

// A scope is the rows of one itemtype on which the caller may do one action.
type scope struct {
	allowed bool
	// reason is Config.Decide's, when it denies.
	reason string
	where  query.Expr
	match  func(map[string]any) bool
	// err is a fault in Config.Decide's filter. The scope then holds no rows.
	err error
}

func (s *Session) scope(v *view, action spec.Action) *scope {
	rows := s.scopes[permit{v, action}]
	if rows != nil {
		return rows
	}
	decision := s.decide(v.Name, action)
	rows = &scope{reason: decision.Deny, where: query.Any()}
	barred := decision.Deny != "" || v.JOE && s.listOmits("schemas", v.Name) || !s.key.handwritten && slices.Contains(v.Withheld, action)
	rows.allowed = !barred && (decision.Grant || v.access.Allows(action))
	if rows.allowed {
		rows.where, rows.err = s.rows(v, action, decision)
	}
	rows.match = rows.where.Matcher()
	s.scopes[permit{v, action}] = rows
	return rows
}

// listOmits reports whether one of the lists that limit a JOE user leaves a name out.
func (s *Session) listOmits(list, name string) bool {
	names := s.caller.Attributes[list]
	return len(names) > 0 && !slices.Contains(names, name)
}

// rows joins every rule on rows: the policy's, Decide's, tenancy and JOE's own.
func (s *Session) rows(v *view, action spec.Action, decision runtime.Decision) (query.Expr, error) {
	var rules []query.Expr
	if filters, all := v.access.Rows(action); !all && !decision.Grant {
		var ofRoles []query.Expr
		for _, filter := range filters {
			if where, err := parseRule(v.itemtype, filter.Value(), s.caller.Identity); err == nil {
				ofRoles = append(ofRoles, where)
			}
		}
		rules = append(rules, query.Any(ofRoles...))
	}
	if decision.Where != nil {
		var where query.Expr
		filter, err := jsonvalue.From(decision.Where)
		if err == nil {
			where, err = parseRule(v.itemtype, filter, s.caller.Identity)
		}
		if err != nil {
			// The text may name hidden fields, so it is for the log alone.
			return query.Any(), fmt.Errorf("the filter that Decide gave for %s: %s", v.Name, err.Error())
		}
		rules = append(rules, where)
	}
	if v.TenantField != "" {
		rules = append(rules, oneOf(v.field(v.TenantField), s.caller.Tenant))
	}
	if items := s.caller.Attributes["items"]; v.JOE && len(items) > 0 {
		rules = append(rules, oneOf(query.ID, items...))
	}
	if roles := s.caller.AllRoles(); v.JOE && !slices.Contains(roles, spec.Admin) && !slices.Contains(roles, spec.Super) {
		protected, members := query.Field{Path: "_protected", Kind: query.Bool}, query.Field{Path: "members", Kind: query.Text}
		rules = append(rules, query.Any(query.Negate(protected.Is(true)), oneOf(members, userNames(s.caller.Identity)...)))
	}
	return query.All(rules...), nil
}

// userNames lists what records call a user: JOE's hold the id, others the name.
func userNames(id runtime.Identity) []string {
	if id.User == "" {
		return nil
	}
	return append([]string{id.User}, id.Attributes["id"]...)
}

func oneOf(f query.Field, texts ...string) query.Expr {
	if e := f.Is(anys(texts)...); len(e.Values) > 0 {
		return e
	}
	return query.Any()
}

func anys[T any](list []T) []any {
	values := make([]any, len(list))
	for i, member := range list {
		values[i] = member
	}
	return values
}
