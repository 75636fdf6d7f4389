package runtime

import (
	"context"
	"slices"
	"strings"
)

// A Guard lets a call through by returning nil. Put it on one tool with [GuardTool], or
// on all with [GuardAll]; [Require] makes one from a function.
type Guard func(ctx context.Context, id Identity) error

// Require refuses, with the message, each caller for whom ok is false.
func Require(message string, ok func(context.Context, Identity) bool) Guard {
	return func(ctx context.Context, id Identity) error {
		if ok(ctx, id) {
			return nil
		}
		return Errorf(Forbidden, "%s", message)
	}
}

// SignedIn refuses anonymous callers.
func SignedIn() Guard {
	return Require("this tool needs a signed-in user", func(_ context.Context, id Identity) bool { return id.User != "" })
}

// HasTenant refuses callers who belong to no tenant.
func HasTenant() Guard {
	return Require("this tool needs a caller who belongs to a tenant", func(_ context.Context, id Identity) bool { return id.Tenant != "" })
}

// InTenant refuses callers outside one tenant.
func InTenant(tenant string) Guard {
	return Require("this tool is not for your tenant", func(_ context.Context, id Identity) bool {
		return id.Tenant != "" && id.Tenant == tenant
	})
}

// AnyRole refuses callers who hold none of these roles globally.
func AnyRole(roles ...string) Guard {
	return Require("this tool needs one of the roles "+strings.Join(roles, ", "), func(_ context.Context, id Identity) bool {
		return holdsAny(id.Roles, roles)
	})
}

// AnyTenantRole refuses callers who hold none of these roles within their tenant.
func AnyTenantRole(roles ...string) Guard {
	return Require("this tool needs, within your tenant, one of the roles "+strings.Join(roles, ", "), func(_ context.Context, id Identity) bool {
		return id.Tenant != "" && holdsAny(id.TenantRoles, roles)
	})
}

func holdsAny(held, wanted []string) bool {
	return slices.ContainsFunc(held, func(role string) bool { return slices.Contains(wanted, role) })
}

// All passes when every guard does, and fails as the first that does not.
func All(guards ...Guard) Guard {
	return func(ctx context.Context, id Identity) error {
		for _, g := range guards {
			if err := g(ctx, id); err != nil {
				return err
			}
		}
		return nil
	}
}

// Any passes when some guard does, and otherwise fails as the first.
func Any(first Guard, others ...Guard) Guard {
	return func(ctx context.Context, id Identity) error {
		err := first(ctx, id)
		if err == nil || slices.ContainsFunc(others, func(g Guard) bool { return g(ctx, id) == nil }) {
			return nil
		}
		return err
	}
}
