package runtime

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
)

// An Identity is who calls.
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
	// Attributes holds whatever else the authenticator or directory knows.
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

// ErrUnauthenticated is how an Authenticator or a Directory refuses a caller,
// who gets 401. Any other error is logged and gives 503.
var ErrUnauthenticated = errors.New("the credential is missing, wrong, expired or revoked")

// An Authenticator turns a request into an identity.
type Authenticator func(*http.Request) (Identity, error)

// Or tries next for requests that a refuses. A nil a refuses all.
func (a Authenticator) Or(next Authenticator) Authenticator {
	if a == nil {
		return next
	}
	return func(r *http.Request) (Identity, error) {
		id, err := a(r)
		if errors.Is(err, ErrUnauthenticated) {
			return next(r)
		}
		return id, err
	}
}

// BearerToken returns the request's bearer token, or "".
func BearerToken(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// A Directory is where people's accounts live, such as a JOE instance.
type Directory interface {
	// Secret names what a person signs in with, such as "password".
	Secret(ctx context.Context) string
	// SignIn checks a person's secret, and returns the identity to keep with
	// their token or grant.
	SignIn(ctx context.Context, user, secret string) (Identity, error)
	// Refresh brings a kept identity up to date. It runs on every request.
	Refresh(ctx context.Context, id Identity) (Identity, error)
}
