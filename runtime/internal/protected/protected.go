// Package protected makes a server an OAuth protected resource: it publishes the
// metadata of RFC 9728 and words the challenges that point to it. It may import
// runtime, wiring and cli, and needs no store.
package protected

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

const metadataPath = "/.well-known/oauth-protected-resource"

// Scopes lists every scope, mildest first. Each is a tool's effect.
func Scopes() []string {
	return []string{string(spec.Read), string(spec.Write), string(spec.Destructive)}
}

// Effects returns the effects that scopes name or include. It is never nil.
func Effects(scopes []string) []spec.Effect {
	all := []spec.Effect{spec.Read, spec.Write, spec.Destructive}
	for len(all) > 0 && !slices.Contains(scopes, string(all[len(all)-1])) {
		all = all[:len(all)-1]
	}
	return all
}

// ScopeNames is the reverse of Effects.
func ScopeNames(effects []spec.Effect) []string {
	names := make([]string, len(effects))
	for i, effect := range effects {
		names[i] = string(effect)
	}
	return names
}

// A Resource is a server as OAuth clients address it.
type Resource struct {
	Name string
	// Public is the public URL's origin, and empty for a server on loopback.
	Public    string
	Endpoints []string
}

// Of describes the server that cfg will make.
func Of(cfg *runtime.Config) (*Resource, error) {
	server, err := cfg.Contracts.Server()
	if err != nil {
		return nil, err
	}
	res := &Resource{Name: server.Name}
	for _, endpoint := range server.Endpoints {
		res.Endpoints = append(res.Endpoints, endpoint.Path)
	}
	if cfg.PublicURL != "" {
		public, err := url.Parse(cfg.PublicURL)
		if err != nil {
			return nil, err
		}
		res.Public = origin(public)
	}
	return res, nil
}

// origin is the canonical spelling of a URL's scheme, host and port.
func origin(u *url.URL) string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}

// IsSecure reports whether a secret may travel to a URL.
func IsSecure(u *url.URL) bool {
	return u.Scheme == "https" && u.Hostname() != "" || u.Scheme == "http" && runtime.IsLoopback(u.Host)
}

// Origin is where the request's sender reaches the server. Without a public URL
// it is the loopback name in use, so that it equals what the person typed; any
// other Host is the sender's own claim, and is never repeated.
func (res *Resource) Origin(r *http.Request) string {
	asked := &url.URL{Scheme: "http", Host: r.Host}
	if !runtime.IsLoopback(r.Host) {
		asked.Host = "localhost"
	}
	return cmp.Or(res.Public, origin(asked))
}

// EndpointOf returns the endpoint that an MCP request is for.
func EndpointOf(r *http.Request) string { return strings.TrimSuffix(r.URL.Path, "/") }

// Endpoint returns the endpoint that a resource indicator names under the
// origin at, or "" when it names the whole server. It is not ok for any other URL.
func (res *Resource) Endpoint(at, indicator string) (path string, ok bool) {
	u, err := url.Parse(indicator)
	if err != nil || u.User != nil || u.RawQuery != "" || u.Fragment != "" || origin(u) != at {
		return "", false
	}
	path = strings.TrimSuffix(u.Path, "/")
	return path, path == "" || slices.Contains(res.Endpoints, path)
}

// Protect has the server that cfg makes send OAuth challenges.
func (res *Resource) Protect(cfg *runtime.Config) error {
	w := wiring.Of(cfg)
	if w.Challenge != nil {
		return errors.New("a server has one authorization server; give either --oauth or --oauth-issuer")
	}
	if public, _ := url.Parse(cfg.PublicURL); res.Public != "" && (!IsSecure(public) || strings.Trim(public.Path, "/") != "") {
		return fmt.Errorf("OAuth needs a public URL of the form https://host, with no path; %s is not", cfg.PublicURL)
	}
	w.Challenge = &wiring.Challenge{Header: res.challenge, InResult: wantsChallengeInResult}
	return nil
}

func (res *Resource) challenge(r *http.Request, endpoint, problem string, needed []spec.Effect) string {
	// A first sign-in asks for everything, and the person narrows it. A step-up
	// repeats the milder scopes, which some hosts would otherwise drop.
	scopes, params := Scopes(), ""
	switch problem {
	case "insufficient_scope":
		scopes = ScopeNames(Effects(ScopeNames(needed)))
		params = `error="insufficient_scope", error_description="This tool needs more access than was granted", `
	case "invalid_token":
		params = `error="invalid_token", error_description="The token is wrong, expired or revoked; link the account again", `
	}
	return fmt.Sprintf(`Bearer %sresource_metadata=%q, scope=%q`, params, res.Origin(r)+metadataPath+endpoint, strings.Join(scopes, " "))
}

// wantsChallengeInResult recognises ChatGPT, which documents step-up only as a
// tool result. Claude and the official clients act only on HTTP 403.
func wantsChallengeInResult(r *http.Request) bool {
	return strings.HasPrefix(r.UserAgent(), "openai-mcp")
}

// Mount publishes the metadata of the server and of each endpoint. An empty
// issuer is the server itself.
func (res *Resource) Mount(mux *http.ServeMux, issuer string) {
	for _, path := range append([]string{""}, res.Endpoints...) {
		mux.HandleFunc(metadataPath+path, func(w http.ResponseWriter, r *http.Request) {
			auth.ProtectedResourceMetadataHandler(&oauthex.ProtectedResourceMetadata{
				Resource:               res.Origin(r) + path,
				ResourceName:           res.Name,
				AuthorizationServers:   []string{cmp.Or(issuer, res.Origin(r))},
				ScopesSupported:        Scopes(),
				BearerMethodsSupported: []string{"header"},
			}).ServeHTTP(w, r)
		})
	}
}
