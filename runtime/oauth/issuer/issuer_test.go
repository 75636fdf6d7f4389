package issuer_test

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/oauth/issuer"
	"github.com/joinery-mcp/joinery/spec"
)

// A provider is an identity provider on loopback, and a server that trusts it.
type provider struct {
	*oauthtest.Flow
	t      *testing.T
	issuer string
	// kid names the one key that is published.
	kid atomic.Value
	log bytes.Buffer
}

func key(kid string) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(fmt.Appendf(nil, "%32s", kid))
}

func start(t *testing.T, o issuer.Options, options ...runtime.Option) *provider {
	t.Helper()
	p := &provider{t: t}
	p.kid.Store("first")
	mux := http.NewServeMux()
	mux.HandleFunc("/realm/.well-known/openid-configuration", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer":"http://%s/realm","jwks_uri":"http://%[1]s/keys"}`, r.Host)
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		kid := p.kid.Load().(string)
		fmt.Fprintf(w, `{"keys":[{"kty":"OKP","crv":"Ed25519","kid":%q,"x":%q}]}`, kid, base64.RawURLEncoding.EncodeToString(key(kid)[32:]))
	})
	idp := httptest.NewServer(mux)
	t.Cleanup(idp.Close)
	p.issuer, o.URL = idp.URL+"/realm", idp.URL+"/realm"

	cfg := webtest.Config(t).With(options...)
	cfg.Logger = slog.New(slog.NewTextHandler(&p.log, nil))
	verifier, err := issuer.New(t.Context(), cfg, o)
	if err != nil {
		t.Fatal(err)
	}
	p.Flow = oauthtest.New(t, "", "", webtest.Serve(t, cfg, verifier.Mount).URL)
	return p
}

// sign returns a right token, but for the changes; nil removes a claim.
func (p *provider) sign(method jwt.SigningMethod, key any, kid string, changes jwt.MapClaims) string {
	claims := jwt.MapClaims{
		"iss": p.issuer, "aud": p.URL + "/mcp", "exp": time.Now().Add(time.Hour).Unix(),
		"sub": "ada", "roles": []string{"editor"}, "scope": "openid write",
	}
	maps.Copy(claims, changes)
	maps.DeleteFunc(claims, func(_ string, value any) bool { return value == nil })
	token := jwt.NewWithClaims(method, claims)
	token.Header["kid"] = kid
	signed, err := token.SignedString(key)
	if err != nil {
		p.t.Fatal(err)
	}
	return signed
}

func (p *provider) token(changes jwt.MapClaims) string {
	kid := p.kid.Load().(string)
	return p.sign(jwt.SigningMethodEdDSA, key(kid), kid, changes)
}

func TestARightTokenCallsAsItsUserAndIsAuditedToTheLog(t *testing.T) {
	p := start(t, issuer.Options{})

	reply := p.Call(p.token(jwt.MapClaims{"tenant": 7, "azp": "assistant"}), "save_note", "{}")

	p.Want(reply, http.StatusOK, `"user":"ada"`)
	p.Want(p.Get("/.well-known/oauth-protected-resource/mcp"), http.StatusOK, `"authorization_servers":["`+p.issuer+`"]`)
	if want := "user=ada roles=[editor] tenant=7 client=assistant tool=save_note"; !strings.Contains(p.log.String(), want) {
		t.Errorf("the log lacks %q: %s", want, &p.log)
	}
}

func TestWrongTokensAreRefused(t *testing.T) {
	p := start(t, issuer.Options{})
	for name, token := range map[string]string{
		"audience":        p.token(jwt.MapClaims{"aud": "https://other.test/mcp"}),
		"other endpoint":  p.token(jwt.MapClaims{"aud": p.URL + "/mcp/v2"}),
		"no audience":     p.token(jwt.MapClaims{"aud": nil}),
		"issuer":          p.token(jwt.MapClaims{"iss": "https://other.test"}),
		"expired":         p.token(jwt.MapClaims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"no expiry":       p.token(jwt.MapClaims{"exp": nil}),
		"not yet valid":   p.token(jwt.MapClaims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"no user":         p.token(jwt.MapClaims{"sub": nil}),
		"several tenants": p.token(jwt.MapClaims{"tenant": []string{"a", "b"}}),
		"signature":       p.sign(jwt.SigningMethodEdDSA, key("another"), "first", nil),
		"unsigned":        p.sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "first", nil),
		"shared secret":   p.sign(jwt.SigningMethodHS256, []byte(key("first")[32:]), "first", nil),
		"nonsense":        "a.b.c",
	} {
		reply := p.Call(token, "whoami", "{}")

		if reply.Status != http.StatusUnauthorized || strings.Contains(p.log.String(), token) {
			t.Errorf("%s: status %d, log %s", name, reply.Status, &p.log)
		}
	}
}

func TestKeysRotate(t *testing.T) {
	p := start(t, issuer.Options{})
	old := p.token(nil)
	p.Want(p.Call(old, "whoami", "{}"), http.StatusOK)

	p.kid.Store("second")

	p.Want(p.Call(p.token(nil), "whoami", "{}"), http.StatusOK)
	p.Want(p.Call(old, "whoami", "{}"), http.StatusUnauthorized)
}

func TestScopesNarrowRoles(t *testing.T) {
	p := start(t, issuer.Options{})

	p.Want(p.Call(p.token(jwt.MapClaims{"scope": "read"}), "save_note", "{}"), http.StatusForbidden)
	p.Want(p.Call(p.token(jwt.MapClaims{"scope": "openid"}), "whoami", "{}"), http.StatusForbidden)
	p.Want(p.Call(p.token(jwt.MapClaims{"scope": nil, "scp": []string{"read"}}), "save_note", "{}"), http.StatusForbidden)
	p.Want(p.Call(p.token(jwt.MapClaims{"scope": nil}), "save_note", "{}"), http.StatusOK, `"user":"ada"`)
	p.Want(p.Call(p.token(jwt.MapClaims{"scope": "destructive"}), "delete_note", "{}"), http.StatusOK, "forbidden")
}

func TestClaimsAreMapped(t *testing.T) {
	p := start(t, issuer.Options{
		Audience: "api://notes", UserClaim: "https://corp.test/email", RolesClaim: "realm_access.roles",
		RoleMap: map[string]string{"Writers": "editor"}, IgnoreScopes: true,
	})
	token := p.token(jwt.MapClaims{
		"aud": []string{"other", "api://notes"}, "https://corp.test/email": "ada@corp.test", "scope": "openid",
		"realm_access": map[string]any{"roles": []string{"Writers", "admin"}},
	})

	p.Want(p.Call(token, "save_note", "{}"), http.StatusOK, `"user":"ada@corp.test"`)
	p.Want(p.Call(token, "delete_note", "{}"), http.StatusOK, "forbidden")
}

func TestOnlyTheNamedClaimsBecomeAttributes(t *testing.T) {
	echo := runtime.AddTool(spec.Tool{Name: "echo", Effect: spec.Read}, func(ctx context.Context, _ struct{}) (webtest.Note, error) {
		return webtest.Note{Text: fmt.Sprint(runtime.CallerFrom(ctx).Attributes)}, nil
	})
	p := start(t, issuer.Options{AttributeClaims: []string{"org.sites", "level"}}, echo)

	token := p.token(jwt.MapClaims{"org": map[string]any{"sites": []string{"a", "b"}}, "level": 3, "dept": "x"})

	p.Want(p.Call(token, "echo", "{}"), http.StatusOK, `"map[level:[3] org.sites:[a b]]"`)
}

func TestNoRoleIsLoggedWithTheReason(t *testing.T) {
	for _, c := range []struct {
		roles   any
		roleMap map[string]string
		want    string
	}{
		{nil, nil, "the token has no claim"},
		{"staff", nil, "the policy has the roles"},
		{"staff", map[string]string{"Writers": "editor"}, "--oauth-role-map names none"},
	} {
		p := start(t, issuer.Options{RoleMap: c.roleMap})

		p.Want(p.Call(p.token(jwt.MapClaims{"roles": c.roles}), "whoami", "{}"), http.StatusOK, "forbidden")

		if !strings.Contains(p.log.String(), c.want) {
			t.Errorf("the log lacks %q: %s", c.want, &p.log)
		}
	}
}

func TestAnIssuerWithoutMetadataStopsTheStart(t *testing.T) {
	empty := httptest.NewServer(http.NotFoundHandler())
	defer empty.Close()

	_, err := issuer.New(t.Context(), webtest.Config(t), issuer.Options{URL: empty.URL})

	if err == nil || !strings.Contains(err.Error(), "publishes neither") {
		t.Errorf("error %v", err)
	}
}
