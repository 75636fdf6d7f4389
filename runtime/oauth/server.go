// Package oauth is the built-in authorization server, with which a person links an
// assistant to their account by pasting one URL. Give [Part] to cli.Main. A program
// without the command line calls [New], then [runtime.New], then [Server.Mount].
//
// A server that only accepts an existing provider's tokens links package issuer
// instead, and so neither zitadel/oidc nor a store.
//
// This package may import runtime, cli, stores, its subpackages and zitadel/oidc.
package oauth

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/rs/cors"
	httphelper "github.com/zitadel/oidc/v3/pkg/http"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/grant"
	"github.com/joinery-mcp/joinery/runtime/internal/oauthclient"
	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
	"github.com/joinery-mcp/joinery/runtime/internal/signin"
	"github.com/joinery-mcp/joinery/runtime/internal/throttle"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	authorizePath = "/oauth/authorize"
	tokenPath     = "/oauth/token"
	revokePath    = "/oauth/revoke"
	registerPath  = "/oauth/register"

	defaultTokenTime = 15 * time.Minute
)

var (
	grantTypes    = []oidc.GrantType{oidc.GrantTypeCode, oidc.GrantTypeRefreshToken}
	responseTypes = []oidc.ResponseType{oidc.ResponseTypeCode}
	authMethods   = []oidc.AuthMethod{oauthclient.Public, oauthclient.SecretBasic, oauthclient.SecretPost}
)

// Options adjust a [Server]. The zero Options are right for most.
type Options struct {
	// TokenTime is how long an access token lasts. Zero means 15 minutes.
	TokenTime time.Duration
}

// A Server is an authorization server for one MCP server. Make one with [New]. It keeps
// everything in the store, so any replica can take any step of a flow.
type Server struct {
	config    *runtime.Config
	server    *runtime.Server
	resource  *protected.Resource
	state     stores.State
	gate      *signin.Gate
	clients   *oauthclient.Clients
	grants    grant.Grants
	tokenTime time.Duration
}

// New returns an authorization server, and has cfg accept its tokens beside any that
// cfg.Authenticate accepts already. Set cfg.PublicURL first, unless the server stays on
// loopback. Then give cfg to [runtime.New], and the result to [Server.Mount].
//
// Clients, grants and sessions are kept in state, which must not be nil. People sign in
// to cfg.Directory or, if that is nil, to the local accounts of package account.
func New(cfg *runtime.Config, state stores.State, o Options) (*Server, error) {
	res, err := protected.Of(cfg)
	if err != nil {
		return nil, err
	}
	if err := res.Protect(cfg); err != nil {
		return nil, err
	}
	s := &Server{
		config: cfg, resource: res, state: state, gate: signin.New(cfg, res, state),
		clients: oauthclient.New(state, oauthclient.Network{}), grants: grant.New(state), tokenTime: cmp.Or(o.TokenTime, defaultTokenTime),
	}
	cfg.Authenticate = cfg.Authenticate.Or(func(r *http.Request) (runtime.Identity, error) {
		return s.grants.Identify(r.Context(), runtime.BearerToken(r), res.Public+protected.EndpointOf(r))
	})
	return s, nil
}

// Mount adds the metadata under /.well-known, and the pages and endpoints under /oauth.
// mux must answer at the root of the host. Add server to it yourself.
func (s *Server) Mount(server *runtime.Server, mux *http.ServeMux) {
	s.server = server
	s.resource.Mount(mux, "")
	pages := page.Guard(server, s.resource, oauthclient.MaxBytes, http.HandlerFunc(s.authorize))
	mux.Handle("GET "+authorizePath, pages)
	mux.Handle("POST "+authorizePath, pages)

	tokens := op.RegisterServer(tokenEndpoints{Server: s},
		op.Endpoints{Token: op.NewEndpoint(tokenPath), Revocation: op.NewEndpoint(revokePath)},
		op.WithServerCORSOptions(nil), op.WithHTTPMiddleware(op.NewIssuerInterceptor(s.resource.Origin).Handler))
	mux.Handle(tokenPath, forClients(http.MethodPost, tokens.ServeHTTP))
	mux.Handle(revokePath, forClients(http.MethodPost, tokens.ServeHTTP))
	mux.Handle(registerPath, forClients(http.MethodPost, s.register))
	mux.Handle(oidc.AuthorizationServerMetadataEndpoint, forClients(http.MethodGet, s.metadata))
}

// forClients wraps an endpoint that reads no cookie, which a client in any web
// page may therefore call.
func forClients(method string, next http.HandlerFunc) http.Handler {
	return cors.AllowAll().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if r.Method != method {
			w.Header().Set("Allow", method)
			httphelper.MarshalJSONWithStatus(w, oidc.ErrInvalidRequest().WithDescription("use %s", method), http.StatusMethodNotAllowed)
			return
		}
		// A secret in a URL ends up in logs, so only the body counts.
		r.URL.RawQuery, r.Body = "", http.MaxBytesReader(w, r.Body, oauthclient.MaxBytes)
		next(w, r)
	}))
}

func (s *Server) metadata(w http.ResponseWriter, r *http.Request) {
	issuer := s.resource.Origin(r)
	httphelper.MarshalJSON(w, &oidc.DiscoveryConfiguration{
		Issuer:                                     issuer,
		AuthorizationEndpoint:                      issuer + authorizePath,
		TokenEndpoint:                              issuer + tokenPath,
		RevocationEndpoint:                         issuer + revokePath,
		RegistrationEndpoint:                       issuer + registerPath,
		ScopesSupported:                            protected.Scopes(),
		ResponseTypesSupported:                     []string{string(oidc.ResponseTypeCode)},
		ResponseModesSupported:                     []string{string(oidc.ResponseModeQuery)},
		GrantTypesSupported:                        grantTypes,
		CodeChallengeMethodsSupported:              []oidc.CodeChallengeMethod{oidc.CodeChallengeMethodS256},
		TokenEndpointAuthMethodsSupported:          authMethods,
		RevocationEndpointAuthMethodsSupported:     authMethods,
		ClientIDMetadataDocumentSupported:          true,
		AuthorizationResponseIssParameterSupported: true,
		ResourceIndicatorsSupported:                true,
	})
}

// admitClient bounds the clients that strangers can make this server store or fetch.
func (s *Server) admitClient(r *http.Request) error {
	address := throttle.Address(r)
	return throttle.Take(r.Context(), s.state,
		throttle.Limit{Key: "clients this minute from " + address, Max: 30, Per: time.Minute},
		throttle.Limit{Key: "clients today from " + address, Max: 500, Per: 24 * time.Hour})
}

type registration struct {
	oauthclient.Metadata
	Secret        string              `json:"client_secret,omitempty"`
	SecretExpires *int                `json:"client_secret_expires_at,omitempty"`
	Issued        int64               `json:"client_id_issued_at"`
	GrantTypes    []oidc.GrantType    `json:"grant_types"`
	ResponseTypes []oidc.ResponseType `json:"response_types"`
}

func (s *Server) register(w http.ResponseWriter, r *http.Request) {
	reply, err := s.registration(r)
	switch refusal, refused := errors.AsType[*oauthclient.Refusal](err); {
	case refused:
		httphelper.MarshalJSONWithStatus(w, refusal, http.StatusBadRequest)
	case throttle.SetRetryAfter(w, err):
		httphelper.MarshalJSONWithStatus(w, oauthclient.Refusal{Code: "too_many_requests", Description: err.Error()}, http.StatusTooManyRequests)
	case err != nil:
		op.WriteError(w, r, unavailable(err), nil)
	default:
		httphelper.MarshalJSONWithStatus(w, reply, http.StatusCreated)
	}
}

func (s *Server) registration(r *http.Request) (registration, error) {
	reply := registration{Issued: time.Now().Unix(), GrantTypes: grantTypes, ResponseTypes: responseTypes}
	if err := s.admitClient(r); err != nil {
		return reply, err
	}
	body, err := io.ReadAll(r.Body)
	if err != nil || json.Unmarshal(body, &reply.Metadata) != nil {
		return reply, &oauthclient.Refusal{Code: "invalid_client_metadata", Description: "send client metadata as a JSON object of at most 16 KiB"}
	}
	reply.Metadata, reply.Secret, err = s.clients.Register(r.Context(), reply.Metadata)
	if reply.Secret != "" {
		reply.SecretExpires = new(0) // never
	}
	return reply, err
}

// unavailable keeps a fault's text for the log, and tells the client to keep its tokens.
func unavailable(err error) error {
	return op.NewStatusError(oidc.ErrServerError().WithDescription("try again shortly").WithParent(err), http.StatusServiceUnavailable)
}
