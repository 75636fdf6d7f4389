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
	barred := decision.Deny != "" || s.restriction.Closes(v.Resource) || !s.key.handwritten && slices.Contains(v.Withheld, action)
	rows.allowed = !barred && (decision.Grant || v.access.Allows(action))
	if rows.allowed {
		rows.where, rows.err = s.rows(v, action, decision)
	}
	rows.match = rows.where.Matcher()
	s.scopes[permit{v, action}] = rows
	return rows
}

// rows joins every rule on rows: the policy's, Decide's, tenancy and the restriction's.
func (s *Session) rows(v *view, action spec.Action, decision runtime.Decision) (query.Expr, error) {
	var rules []query.Expr
	if filters, all := v.access.Rows(action); !all && !decision.Grant {
		var ofRoles []query.Expr
		for _, filter := range filters {
			if where, err := parseRule(v.itemtype, filter.Value(), s.variables()); err == nil {
				ofRoles = append(ofRoles, where)
			}
		}
		rules = append(rules, query.Any(ofRoles...))
	}
	if decision.Where != nil {
		var where query.Expr
		filter, err := jsonvalue.From(decision.Where)
		if err == nil {
			where, err = parseRule(v.itemtype, filter, s.variables())
		}
		if err != nil {
			// The text may name hidden fields, so it is for the log alone.
			return query.Any(), fmt.Errorf("the filter that Decide gave for %s: %s", v.Name, err.Error())
		}
		rules = append(rules, where)
	}
	if v.TenantField != "" {
		rules = append(rules, v.field(v.TenantField).OneOf(s.caller.Tenant))
	}
	return query.All(append(rules, s.restriction.Rows(v.Resource)...)...), nil
}

// variables returns what a rule's "$user" and "$tenant" stand for.
func (s *Session) variables() map[string][]string {
	variables := map[string][]string{"$user": nil, "$tenant": nil}
	if s.caller.User != "" {
		variables["$user"] = append([]string{s.caller.User}, s.restriction.Aliases()...)
	}
	if s.caller.Tenant != "" {
		variables["$tenant"] = []string{s.caller.Tenant}
	}
	return variables
}

// unrestricted is the restriction on a server in which no part sets one.
type unrestricted struct{}

func (unrestricted) Closes(*spec.Resource) bool       { return false }
func (unrestricted) Rows(*spec.Resource) []query.Expr { return nil }
func (unrestricted) Aliases() []string                { return nil }

func anys[T any](list []T) []any {
	values := make([]any, len(list))
	for i, member := range list {
		values[i] = member
	}
	return values
}
