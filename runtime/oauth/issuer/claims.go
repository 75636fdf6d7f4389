package issuer

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
)

// identify maps verified claims to an identity.
func (v *Verifier) identify(ctx context.Context, claims map[string]any) (runtime.Identity, error) {
	o := v.options
	users, tenants := values(claims, o.UserClaim), values(claims, o.TenantClaim)
	if len(users) != 1 || users[0] == "" {
		return runtime.Identity{}, fmt.Errorf("its claim %q names no user", o.UserClaim)
	}
	if len(tenants) > 1 {
		return runtime.Identity{}, fmt.Errorf("its claim %q names several tenants", o.TenantClaim)
	}
	id := runtime.Identity{User: users[0], Tenant: strings.Join(tenants, "")}
	if clients := append(values(claims, "client_id"), values(claims, "azp")...); len(clients) > 0 {
		id.Client = clients[0]
	}
	if !o.IgnoreScopes && (claims["scope"] != nil || claims["scp"] != nil) {
		scopes := append(values(claims, "scope"), values(claims, "scp")...)
		id.Scopes = protected.Effects(strings.Fields(strings.Join(scopes, " ")))
	}
	if o.AttributeClaims != nil {
		id.Attributes = map[string][]string{}
	}
	for _, name := range o.AttributeClaims {
		id.Attributes[name] = values(claims, name)
	}

	claimed := values(claims, o.RolesClaim)
	for _, name := range claimed {
		if len(o.RoleMap) > 0 {
			name = o.RoleMap[name]
		}
		if name != "" {
			id.Roles = append(id.Roles, name)
		}
	}
	if reason := v.whyNoRole(claimed, id.Roles); reason != "" {
		v.config.Logger.WarnContext(ctx, "an identity maps to no role", "user", id.User, "reason", reason)
	}
	return id, nil
}

func (v *Verifier) whyNoRole(claimed, roles []string) string {
	known := v.config.Policy.RoleNames()
	switch {
	case len(claimed) == 0:
		return fmt.Sprintf("the token has no claim %q; see --oauth-roles-claim", v.options.RolesClaim)
	case len(roles) == 0:
		return fmt.Sprintf("--oauth-role-map names none of %q", claimed)
	case !slices.ContainsFunc(roles, func(role string) bool { return slices.Contains(known, role) }):
		return fmt.Sprintf("the policy has the roles %q, and none of %q; see --oauth-role-map", known, roles)
	}
	return ""
}

// values returns the strings and numbers of a claim. The whole name is tried
// before a path, since some providers name claims by URL.
func values(claims map[string]any, name string) []string {
	claim, ok := claims[name]
	if !ok {
		for i, c := range name {
			if c != '.' {
				continue
			}
			if inner, ok := claims[name[:i]].(map[string]any); ok {
				return values(inner, name[i+1:])
			}
		}
	}
	items, ok := claim.([]any)
	if !ok {
		items = []any{claim}
	}
	var texts []string
	for _, item := range items {
		switch item := item.(type) {
		case string:
			texts = append(texts, item)
		case json.Number:
			texts = append(texts, item.String())
		}
	}
	return texts
}
