package runtime

import (
	"context"
	"slices"

	"github.com/joinery-mcp/joinery/spec"
)

// An Identity is who calls. An [Authenticator] makes it, and a handler finds it in its [Caller].
type Identity struct {
	// User is empty for an anonymous caller, who passes no "is signed in" check.
	User   string   `json:"user,omitempty"`
	Roles  []string `json:"roles,omitempty"`
	Tenant string   `json:"tenant,omitempty"`
	// TenantRoles are held within Tenant only. The policy counts them with Roles.
	TenantRoles []string `json:"tenantRoles,omitempty"`
	// Client names the token or application in use, for the audit trail.
	Client string `json:"client,omitempty"`
	// Scopes, unless nil, narrows what the roles allow to tools of these effects.
	// A scope includes the milder ones.
	Scopes []spec.Effect `json:"scopes,omitzero"`
	// Attributes holds whatever else the authenticator or directory knows, for your
	// guards and handlers. It grants and limits nothing by itself.
	Attributes map[string][]string `json:"attributes,omitempty"`
	// Credential is the person's own upstream credential, encrypted.
	Credential []byte `json:"credential,omitempty"`
}

// AllRoles returns the roles that the policy counts, sorted.
func (id Identity) AllRoles() []string {
	roles := slices.Clone(id.Roles)
	if id.Tenant != "" {
		roles = append(roles, id.TenantRoles...)
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}

// HasScope reports whether the scopes reach tools of this effect.
func (id Identity) HasScope(effect spec.Effect) bool {
	order := []spec.Effect{spec.Read, spec.Write, spec.Destructive}
	return id.Scopes == nil || slices.ContainsFunc(id.Scopes, func(scope spec.Effect) bool {
		return slices.Index(order, scope) >= slices.Index(order, effect)
	})
}

// A Directory is where people's accounts live. Set one as [Config.Directory].
type Directory interface {
	// Secret names what a person signs in with, such as "password".
	Secret(ctx context.Context) string
	// SignIn checks a person's secret, and returns the identity to keep with
	// their token or grant.
	SignIn(ctx context.Context, user, secret string) (Identity, error)
	// Refresh brings a kept identity up to date. It runs on every request.
	Refresh(ctx context.Context, id Identity) (Identity, error)
}
