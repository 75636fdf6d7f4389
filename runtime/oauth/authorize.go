package oauth

import (
	"cmp"
	"embed"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/grant"
	"github.com/joinery-mcp/joinery/runtime/internal/oauthclient"
	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
	"github.com/joinery-mcp/joinery/runtime/internal/signin"
	"github.com/joinery-mcp/joinery/runtime/internal/throttle"
	"github.com/joinery-mcp/joinery/spec"
)

//go:embed consent.html
var files embed.FS

var (
	consentPage = page.Parse[consent](files, "consent.html")
	s256        = regexp.MustCompile(`^[A-Za-z0-9_-]{43}$`)
)

// A consent is an authorization request from a known client, with a redirect URI
// of that client's. It stays in the page's URL, and is checked anew at each step.
type consent struct {
	Client   oauthclient.Client
	Redirect *url.URL
	Scopes   []spec.Effect
	Person   signin.Visitor

	query    url.Values
	audience []string
}

// Name is what the client calls itself.
func (c consent) Name() string { return cmp.Or(c.Client.Name, "An unnamed application") }

// Local reports whether the code goes to a program on the person's own device.
func (c consent) Local() bool {
	return c.Redirect.Scheme != "https" || runtime.IsLoopback(c.Redirect.Host)
}

// Destination is where the code goes.
func (c consent) Destination() string { return c.Redirect.Scheme + "://" + c.Redirect.Host }

// Widest is the most that the client asks for.
func (c consent) Widest() spec.Effect { return c.Scopes[len(c.Scopes)-1] }

func (s *Server) authorize(w http.ResponseWriter, r *http.Request) {
	c, err := s.findClient(r)
	if err != nil {
		s.cannotLink(w, r, err)
		return
	}
	if refusal := s.readRequest(r, c); refusal != nil {
		s.refuse(w, r, c, refusal)
		return
	}
	if r.PostFormValue("action") == "deny" {
		s.refuse(w, r, c, oidc.ErrAccessDenied())
		return
	}
	visitor, ok := s.gate.Admit(w, r, "Sign in to link "+cmp.Or(c.Client.Name, "an application")+" to your account.")
	if !ok {
		return
	}
	c.Person = visitor
	chosen := slices.Index(c.Scopes, spec.Effect(r.PostFormValue("access")))
	if r.PostFormValue("action") != "allow" || chosen < 0 {
		consentPage.Write(w, http.StatusOK, page.Frame{Server: s.resource.Name, Title: "Link an assistant"}, *c)
		return
	}
	c.Scopes = c.Scopes[:chosen+1]
	code, err := s.allow(r, c)
	if err != nil {
		s.cannotLink(w, r, err)
		return
	}
	s.sendBack(w, r, c, op.CodeResponseType{Code: code, State: c.query.Get("state")})
}

// findClient checks what must hold before the browser may be sent anywhere.
func (s *Server) findClient(r *http.Request) (*consent, error) {
	query := r.URL.Query()
	known, err := s.clients.Current(r.Context(), query.Get("client_id"), func() error { return s.admitClient(r) })
	if err != nil {
		return nil, err
	}
	uri := query.Get("redirect_uri")
	if oauthclient.UnsafeRedirect(uri) || op.ValidateAuthReqRedirectURI(opClient{known: known}, uri, oidc.ResponseTypeCode) != nil {
		return nil, &oauthclient.Refusal{Description: "the redirect_uri is not one that this client has declared"}
	}
	redirect, err := url.Parse(uri)
	return &consent{Client: known, Redirect: redirect, query: query}, err
}

// readRequest checks the rest, and fills in the scopes and the audience.
func (s *Server) readRequest(r *http.Request, c *consent) *oidc.Error {
	query := c.query
	for name, values := range query {
		if len(values) > 1 && name != "resource" {
			return oidc.ErrInvalidRequest().WithDescription("a parameter is repeated")
		}
	}
	switch {
	case query.Get("response_type") != string(oidc.ResponseTypeCode):
		return &oidc.Error{ErrorType: "unsupported_response_type", Description: "response_type must be code"}
	case query.Get("code_challenge_method") != string(oidc.CodeChallengeMethodS256) || !s256.MatchString(query.Get("code_challenge")):
		return oidc.ErrInvalidRequest().WithDescription("a code_challenge with code_challenge_method S256 is required")
	case query.Has("request") || query.Has("request_uri"):
		return oidc.ErrRequestNotSupported()
	case query.Get("prompt") == oidc.PromptNone:
		return oidc.ErrInteractionRequired()
	}
	// Hosts add scopes of their own, such as offline_access, or name none at all.
	c.Scopes = protected.Effects(strings.Fields(query.Get("scope")))
	if len(c.Scopes) == 0 {
		c.Scopes = protected.Effects(protected.Scopes())
	}
	var refusal *oidc.Error
	c.audience, refusal = s.audience(s.resource.Origin(r), query["resource"])
	return refusal
}

// audience lists the endpoints that resource indicators name; none names them all.
func (s *Server) audience(origin string, indicators []string) ([]string, *oidc.Error) {
	named := map[string]bool{"": len(indicators) == 0}
	for _, indicator := range indicators {
		endpoint, ok := s.resource.Endpoint(origin, indicator)
		if !ok {
			return nil, oidc.ErrInvalidTarget().WithDescription("resource must be the URL of an MCP endpoint of this server")
		}
		named[endpoint] = true
	}
	var audience []string
	for _, endpoint := range s.resource.Endpoints {
		if named[""] || named[endpoint] {
			audience = append(audience, s.resource.Public+endpoint)
		}
	}
	return audience, nil
}

func (s *Server) allow(r *http.Request, c *consent) (code string, _ error) {
	if err := s.clients.Keep(r.Context(), c.Client); err != nil {
		return "", err
	}
	id := c.Person.Identity
	id.Scopes, id.Client = c.Scopes, c.Name()+" ("+cmp.Or(c.Client.Publisher(), c.Redirect.Hostname(), c.Redirect.Scheme)+")"
	code, err := s.grants.Start(r.Context(), grant.Grant{
		Identity: id, ClientID: c.Client.ID, ClientName: c.Name(),
		RedirectURI: c.query.Get("redirect_uri"), Challenge: c.query.Get("code_challenge"), Audience: c.audience,
	})
	if err == nil {
		s.server.Record(r.Context(), c.Person.AuditEntry("assistant link", id.Client, string(c.Widest())))
	}
	return code, err
}

func (s *Server) refuse(w http.ResponseWriter, r *http.Request, c *consent, refusal *oidc.Error) {
	refusal.State = c.query.Get("state")
	s.sendBack(w, r, c, refusal)
}

func (s *Server) sendBack(w http.ResponseWriter, r *http.Request, c *consent, response any) {
	to, err := op.AuthResponseURLWithIssuer(c.query.Get("redirect_uri"), oidc.ResponseTypeCode, oidc.ResponseModeQuery,
		response, oidc.NewEncoder(), s.resource.Origin(r))
	if err != nil {
		s.cannotLink(w, r, err)
		return
	}
	http.Redirect(w, r, to, http.StatusSeeOther)
}

func (s *Server) cannotLink(w http.ResponseWriter, r *http.Request, err error) {
	status, message := http.StatusServiceUnavailable, "the server has a fault just now; try again shortly"
	if refusal, ok := errors.AsType[*oauthclient.Refusal](err); ok {
		status, message = http.StatusBadRequest, refusal.Description
	} else if throttle.SetRetryAfter(w, err) {
		status, message = http.StatusTooManyRequests, err.Error()
	}
	s.config.Logger.WarnContext(r.Context(), "cannot link an assistant", "error", err)
	page.Problem(w, status, page.Frame{Server: s.resource.Name}, "This assistant cannot be linked", message)
}
