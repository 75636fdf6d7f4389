// Package issuer accepts the JWT access tokens of an existing identity provider. Give
// [Part] to cli.Main. A program without the command line calls [New], then
// [runtime.New], then [Verifier.Mount].
//
// It needs no store, and may import runtime, cli, protected and the JWT libraries.
package issuer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/MicahParks/keyfunc/v3"
	"github.com/golang-jwt/jwt/v5"
	"github.com/modelcontextprotocol/go-sdk/auth"
	"golang.org/x/time/rate"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
)

const (
	defaultUserClaim   = "sub"
	defaultRolesClaim  = "roles"
	defaultTenantClaim = "tenant"

	fetchTimeout = 10 * time.Second
	clockSkew    = 30 * time.Second
	// An unknown key id fetches the keys again, but a stream of them does so
	// only this often.
	refetchEvery = 10 * time.Second
	refreshEvery = 15 * time.Minute
)

// Only asymmetric methods: a published key must never serve as a shared secret.
var methods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}

// Options name a provider and say how to read its tokens. Only URL must be set. A claim
// is a name, or a dotted path such as realm_access.roles.
type Options struct {
	// URL is the provider's issuer: the iss of its tokens.
	URL string
	// Audience replaces the default: the URL of the endpoint or of the server.
	Audience string
	// UserClaim, RolesClaim and TenantClaim are sub, roles and tenant when empty.
	UserClaim, RolesClaim, TenantClaim string
	// AttributeClaims become the identity's attributes, under the same names.
	AttributeClaims []string
	// RoleMap, unless empty, turns the roles claim's values into roles, and drops the rest.
	RoleMap map[string]string
	// IgnoreScopes is for a provider that cannot issue this server's scopes.
	IgnoreScopes bool
}

// A Verifier checks one provider's tokens. Make one with [New].
type Verifier struct {
	options  Options
	resource *protected.Resource
	keys     keyfunc.Keyfunc
	parser   *jwt.Parser
	config   *runtime.Config
}

// New has cfg accept a provider's tokens, beside any that cfg.Authenticate accepts
// already. Set cfg.PublicURL first, unless the server stays on loopback. Then give cfg
// to [runtime.New], and call [Verifier.Mount].
//
// New fetches the provider's metadata and keys, and fails if it cannot. It keeps the
// keys fresh until ctx ends, so ctx should last as long as the server.
func New(ctx context.Context, cfg *runtime.Config, o Options) (*Verifier, error) {
	res, err := protected.Of(cfg)
	if err != nil {
		return nil, err
	}
	if err := res.Protect(cfg); err != nil {
		return nil, err
	}
	o.UserClaim = cmp.Or(o.UserClaim, defaultUserClaim)
	o.RolesClaim = cmp.Or(o.RolesClaim, defaultRolesClaim)
	o.TenantClaim = cmp.Or(o.TenantClaim, defaultTenantClaim)
	v := &Verifier{options: o, resource: res, config: cfg}
	if err := v.discover(ctx); err != nil {
		return nil, fmt.Errorf("cannot use the issuer %s: %w", o.URL, err)
	}
	cfg.Authenticate = cfg.Authenticate.Or(v.authenticate)
	return v, nil
}

// Mount publishes, under /.well-known, the metadata that sends clients to the provider.
// mux must answer at the root of the host.
func (v *Verifier) Mount(_ *runtime.Server, mux *http.ServeMux) { v.resource.Mount(mux, v.options.URL) }

func (v *Verifier) discover(ctx context.Context) error {
	client := &http.Client{Timeout: fetchTimeout}
	metadata, err := auth.GetAuthServerMetadata(ctx, v.options.URL, client)
	if err != nil {
		return err
	}
	if metadata == nil {
		return errors.New("it publishes neither OAuth nor OpenID metadata; give the exact iss of its tokens")
	}
	if keys, err := url.Parse(metadata.JWKSURI); err != nil || !protected.IsSecure(keys) {
		return errors.New("its metadata has no https jwks_uri")
	}
	// The provider's own spelling decides about a trailing slash.
	v.options.URL = metadata.Issuer
	v.parser = jwt.NewParser(jwt.WithValidMethods(methods), jwt.WithIssuer(metadata.Issuer),
		jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew), jwt.WithJSONNumber())
	v.keys, err = keyfunc.NewDefaultOverrideCtx(ctx, []string{metadata.JWKSURI}, keyfunc.Override{
		Client:                    client,
		NoErrorReturnFirstHTTPReq: new(false),
		RefreshInterval:           refreshEvery,
		RefreshUnknownKID:         rate.NewLimiter(rate.Every(refetchEvery), 2),
		RateLimitWaitMax:          3 * time.Second,
	})
	return err
}

func (v *Verifier) authenticate(r *http.Request) (runtime.Identity, error) {
	token := runtime.BearerToken(r)
	if strings.Count(token, ".") != 2 {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	id, err := v.verify(r, token)
	if err != nil {
		v.config.Logger.InfoContext(r.Context(), "refused a JWT", "reason", err.Error())
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	return id, nil
}

func (v *Verifier) verify(r *http.Request, token string) (runtime.Identity, error) {
	claims := jwt.MapClaims{}
	if _, err := v.parser.ParseWithClaims(token, claims, v.keys.KeyfuncCtx(r.Context())); err != nil {
		return runtime.Identity{}, err
	}
	audiences := values(claims, "aud")
	if !slices.ContainsFunc(audiences, func(audience string) bool { return v.acceptsAudience(r, audience) }) {
		return runtime.Identity{}, fmt.Errorf("its audience is %q, not %q", audiences, cmp.Or(v.options.Audience, v.resource.Origin(r)+r.URL.Path))
	}
	return v.identify(r.Context(), claims)
}

func (v *Verifier) acceptsAudience(r *http.Request, audience string) bool {
	if v.options.Audience != "" {
		return audience == v.options.Audience
	}
	endpoint, ok := v.resource.Endpoint(v.resource.Origin(r), audience)
	return ok && (endpoint == "" || endpoint == protected.EndpointOf(r))
}
