package records

import (
	"context"
	"slices"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/history"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/spec"
)

// disclose keeps tenants apart in a record's history. An entry is not visible if an
// import has since given the id to another itemtype or tenant, and it does not name
// another tenant's user or client.
func (s *Session) disclose(ctx context.Context, v *view, id string, e history.Entry) (shown history.Entry, visible bool, err error) {
	if e.Itemtype != v.Name {
		return e, false, nil
	}
	if e.Tenant == nil {
		if e.Tenant, err = s.auditedTenant(ctx, id, e); err != nil {
			return e, false, err
		}
	}
	foreign := s.hasTenants()
	if e.Tenant != nil {
		foreign = *e.Tenant != "" && *e.Tenant != s.caller.Tenant
	}
	if foreign {
		e.User, e.Client = "", ""
	}
	switch {
	case v.TenantField == "":
		return e, true, nil
	case e.Owners != nil:
		return e, slices.Contains(e.Owners, s.caller.Tenant), nil
	}
	// A tool writes only to its caller's records, but an import writes to anyone's.
	return e, !foreign && e.Tool != history.Import, nil
}

func (s *Session) hasTenants() bool {
	return s.caller.Tenant != "" || slices.ContainsFunc(s.catalog.resources, func(r *spec.Resource) bool { return r.TenantField != "" })
}

// auditedTenant finds the writer's tenant, for an entry that does not say, in the
// audit entry that was stored with it. It returns nil if that is gone.
func (s *Session) auditedTenant(ctx context.Context, id string, e history.Entry) (*string, error) {
	// searched bounds the entries of other calls that may lie in between.
	const searched = 500
	passed := 0
	for audit, err := range (state.Audit{State: s.state}).Since(ctx, e.Time) {
		if err != nil || passed == searched {
			return nil, err
		}
		if audit.User == e.User && audit.Client == e.Client && audit.Tool == e.Tool && audit.Outcome == runtime.OK &&
			!audit.Time.Before(e.Time) && slices.Contains(audit.Targets, target(e.Itemtype, id)) {
			return &audit.Tenant, nil
		}
		passed++
	}
	return nil, nil
}
