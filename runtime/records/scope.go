package records

import (
	"errors"
	"fmt"
	"slices"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/stores"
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
	// err is a fault in Config.Decide's filter, or a failure to look up what a rule
	// names. The scope then holds no rows.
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
			where, err := s.parseRule(v.itemtype, filter.Value())
			if err != nil && !isInvalid(err) {
				return query.Any(), err
			}
			ofRoles = append(ofRoles, where)
		}
		rules = append(rules, query.Any(slices.DeleteFunc(ofRoles, never)...))
	}
	if decision.Where != nil {
		var where query.Expr
		filter, err := jsonvalue.From(decision.Where)
		if err == nil {
			where, err = s.parseRule(v.itemtype, filter)
		}
		if err != nil {
			// The text may name hidden fields, so it is for the log alone.
			return query.Any(), fmt.Errorf("the filter that Decide gave for %s: %s", v.Name, err.Error())
		}
		rules = append(rules, where)
	}
	restricted, err := s.restriction.Rows(v.Resource, func() ([]string, error) { return s.forRules.signingIn(userItemtype) })
	if err != nil {
		return query.Any(), err
	}
	return query.All(append(rules, s.ofTenant(v), restricted)...), nil
}

// isInvalid tells a rule that no longer fits its schema from a store that failed.
func isInvalid(err error) bool {
	e, ok := errors.AsType[*runtime.Error](err)
	return ok && e.Code == runtime.InvalidArguments
}

// ofTenant holds for the rows that are shared, or belong to the caller's tenant.
func (s *Session) ofTenant(v *view) query.Expr {
	if v.TenantField == "" {
		return query.All()
	}
	return v.field(v.TenantField).OneOf(s.caller.Tenant)
}

// variables returns what a rule's variables stand for.
func (s *Session) variables() map[string][]string {
	variables := map[string][]string{userVariable: {s.caller.User}, tenantVariable: {s.caller.Tenant}}
	for name, values := range s.caller.Attributes {
		variables[attributesPrefix+name] = values
	}
	return variables
}

// unrestricted is the restriction on a server in which no part sets one.
type unrestricted struct{}

func (unrestricted) Closes(*spec.Resource) bool                               { return false }
func (unrestricted) Aliases() []string                                        { return nil }
func (unrestricted) Suits(*spec.Resource, spec.Reference, stores.Record) bool { return true }

func (unrestricted) Rows(*spec.Resource, func() ([]string, error)) (query.Expr, error) {
	return query.All(), nil
}

func (unrestricted) Initial(*spec.Resource, spec.Reference, partapi.Find) (string, error) {
	return "", nil
}

func anys[T any](list []T) []any {
	values := make([]any, len(list))
	for i, member := range list {
		values[i] = member
	}
	return values
}
