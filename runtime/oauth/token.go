package oauth

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/grant"
	"github.com/joinery-mcp/joinery/runtime/internal/oauthclient"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
)

// tokenEndpoints answers the token and revocation requests that op has parsed.
type tokenEndpoints struct {
	op.UnimplementedServer
	*Server
}

// opClient is a client as op sees it. The rest of op.Client is about ID tokens,
// which this server never issues.
type opClient struct {
	op.Client
	known oauthclient.Client
}

func (c opClient) GetID() string               { return c.known.ID }
func (c opClient) RedirectURIs() []string      { return c.known.RedirectURIs }
func (c opClient) AuthMethod() oidc.AuthMethod { return oidc.AuthMethod(c.known.AuthMethod) }
func (opClient) GrantTypes() []oidc.GrantType  { return grantTypes }
func (opClient) DevMode() bool                 { return false }

// ApplicationType lets a loopback redirect use any port. All others match exactly.
func (opClient) ApplicationType() op.ApplicationType { return op.ApplicationTypeNative }

func (t tokenEndpoints) VerifyClient(ctx context.Context, r *op.Request[op.ClientCredentials]) (op.Client, error) {
	known, err := t.clients.Known(ctx, r.Data.ClientID)
	if _, unknown := errors.AsType[*oauthclient.Refusal](err); err != nil && !unknown {
		return nil, unavailable(err)
	}
	if err != nil || !known.AcceptsSecret(r.Data.ClientSecret) {
		return nil, op.NewStatusError(oidc.ErrInvalidClient().WithDescription("the client is unknown, or its secret is wrong"), http.StatusUnauthorized)
	}
	return opClient{known: known}, nil
}

func (t tokenEndpoints) CodeExchange(ctx context.Context, r *op.ClientRequest[oidc.AccessTokenRequest]) (*op.Response, error) {
	return t.respond(t.grants.Exchange(ctx, r.Data.Code, func(g grant.Grant) (grant.Terms, error) {
		challenge := &oidc.CodeChallenge{Challenge: g.Challenge, Method: oidc.CodeChallengeMethodS256}
		if r.Data.RedirectURI != g.RedirectURI || !oidc.VerifyCodeChallenge(challenge, r.Data.CodeVerifier) {
			return grant.Terms{}, oidc.ErrInvalidGrant().WithDescription("the redirect_uri or code_verifier is not that of the authorization request")
		}
		return t.terms(ctx, g, r.Client, r.Data.Resource, nil)
	}))
}

func (t tokenEndpoints) RefreshToken(ctx context.Context, r *op.ClientRequest[oidc.RefreshTokenRequest]) (*op.Response, error) {
	return t.respond(t.grants.Rotate(ctx, r.Data.RefreshToken, func(g grant.Grant) (grant.Terms, error) {
		return t.terms(ctx, g, r.Client, r.Data.Resource, r.Data.Scopes)
	}))
}

func (t tokenEndpoints) Revocation(ctx context.Context, r *op.ClientRequest[oidc.RevocationRequest]) (*op.Response, error) {
	if err := t.grants.RevokeToken(ctx, r.Data.Token, r.Client.GetID()); err != nil {
		return nil, unavailable(err)
	}
	return op.NewResponse(struct{}{}), nil
}

// terms narrows a grant to what a token request asks for, and checks that the
// person's account still stands.
func (t tokenEndpoints) terms(ctx context.Context, g grant.Grant, c op.Client, indicators, scopes []string) (grant.Terms, error) {
	terms := grant.Terms{Scopes: g.Identity.Scopes, Expires: time.Now().Add(t.tokenTime)}
	if c.GetID() != g.ClientID {
		return terms, grant.ErrInvalid
	}
	if asked := protected.Effects(scopes); len(asked) > 0 && len(asked) < len(terms.Scopes) {
		terms.Scopes = asked
	}
	asked, refusal := t.audience(op.IssuerFromContext(ctx), indicators)
	if refusal != nil {
		return terms, refusal
	}
	terms.Audience = slices.DeleteFunc(asked, func(url string) bool { return !slices.Contains(g.Audience, url) })
	if len(terms.Audience) == 0 {
		return terms, oidc.ErrInvalidGrant().WithDescription("the grant is for another resource; link the account again")
	}
	_, err := t.config.Directory.Refresh(ctx, g.Identity)
	return terms, err
}

func (t tokenEndpoints) respond(tokens grant.Tokens, err error) (*op.Response, error) {
	if refusal, ok := errors.AsType[*oidc.Error](err); ok {
		return nil, refusal
	}
	switch {
	case errors.Is(err, grant.ErrInvalid), errors.Is(err, grant.ErrReused):
		return nil, oidc.ErrInvalidGrant().WithDescription("%s; link the account again", err)
	case errors.Is(err, runtime.ErrUnauthenticated):
		return nil, oidc.ErrInvalidGrant().WithDescription("the sign-in behind this grant is no longer accepted; link the account again")
	case err != nil:
		return nil, unavailable(err)
	}
	return op.NewResponse(&oidc.AccessTokenResponse{
		AccessToken: tokens.Access, TokenType: oidc.BearerToken, ExpiresIn: uint64(t.tokenTime / time.Second),
		RefreshToken: tokens.Refresh, Scope: protected.ScopeNames(tokens.Scopes),
	}), nil
}
