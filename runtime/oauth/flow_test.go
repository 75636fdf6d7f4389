package oauth_test

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

func serve(t *testing.T, state stores.State, o oauth.Options, options ...runtime.Option) *httptest.Server {
	t.Helper()
	cfg := webtest.Config(t).With(options...)
	server, err := oauth.New(cfg, state, o)
	if err != nil {
		t.Fatal(err)
	}
	return webtest.Serve(t, cfg, server.Mount)
}

// start returns ada's flow on a new server, with a registered client.
func start(t *testing.T, options ...runtime.Option) (*oauthtest.Flow, stores.State) {
	t.Helper()
	state := webtest.State(t)
	f := oauthtest.New(t, "ada", webtest.Password, serve(t, state, oauth.Options{}, options...).URL)
	f.Register("Test assistant")
	return f, state
}

func publicURL(url string) runtime.Option { return func(c *runtime.Config) { c.PublicURL = url } }

func TestDiscoveryStartsAtThe401(t *testing.T) {
	f, _ := start(t)

	reply := f.Send("/mcp/v2", "", "tools/list", "{}")

	f.Want(reply, http.StatusUnauthorized)
	want := `Bearer resource_metadata="` + f.URL + `/.well-known/oauth-protected-resource/mcp/v2", scope="read write destructive"`
	if got := reply.Header.Get("WWW-Authenticate"); got != want {
		t.Errorf("challenge %s, want %s", got, want)
	}
	f.Want(f.Get("/.well-known/oauth-protected-resource/mcp/v2"), http.StatusOK, `"resource":"`+f.URL+`/mcp/v2"`, `"authorization_servers":["`+f.URL+`"]`)
	f.Want(f.Get("/.well-known/oauth-authorization-server"), http.StatusOK, `"issuer":"`+f.URL+`"`, `"code_challenge_methods_supported":["S256"]`,
		`"client_id_metadata_document_supported":true`, `"authorization_response_iss_parameter_supported":true`, `"none"`)
}

func TestAForeignHostIsNeverRepeated(t *testing.T) {
	f, _ := start(t)
	request := f.Request()
	f.URL = "http://rebound.test"

	metadata, page := f.Get("/.well-known/oauth-authorization-server"), f.Get(request)

	if strings.Contains(metadata.Body, "rebound") {
		t.Errorf("the metadata repeats the Host: %s", metadata.Body)
	}
	f.Want(page, http.StatusForbidden, "--public-url")
}

func TestAFlowCrossesReplicasAndSurvivesARestart(t *testing.T) {
	state := webtest.State(t)
	one, two := serve(t, state, oauth.Options{}), serve(t, state, oauth.Options{})
	f := oauthtest.New(t, "ada", webtest.Password, one.URL, two.URL)
	f.Register("Test assistant")
	code := f.Allow(f.Request(), "write")

	one.Close()
	two.Close()
	f.Replicas = []string{serve(t, state, oauth.Options{}).URL, serve(t, state, oauth.Options{}).URL}
	tokens := f.Refresh(f.Exchange(code).Member("refresh_token"))

	f.Want(f.Call(tokens.Member("access_token"), "save_note", "{}"), http.StatusOK, `"user":"ada"`)
	if tokens.Header.Get("Cache-Control") != "no-store" || tokens.Member("scope") != "read write" {
		t.Errorf("tokens came as %v", tokens)
	}
}

func TestABadClientOrRedirectIsNeverRedirectedTo(t *testing.T) {
	f, _ := start(t)
	for _, change := range [][]string{
		{"client_id", "unknown"}, {"client_id", ""}, {"redirect_uri", ""},
		{"redirect_uri", "https://other.test/callback"}, {"redirect_uri", oauthtest.RedirectURI + "/more"},
		{"redirect_uri", oauthtest.RedirectURI + "?x=1"}, {"redirect_uri", "https://assistant.test:444/callback"},
		{"redirect_uri", "http://127.0.0.1/callback"},
	} {
		reply := f.Get(f.Request(change...))

		if reply.Status != http.StatusBadRequest || reply.Header.Get("Location") != "" {
			t.Errorf("%q: status %d, location %q", change, reply.Status, reply.Header.Get("Location"))
		}
	}
}

func TestRefusalsReturnWithStateAndIssuer(t *testing.T) {
	f, _ := start(t)
	for _, c := range []struct {
		reply oauthtest.Reply
		want  string
	}{
		{f.Get(f.Request("code_challenge", "")), "invalid_request"},
		{f.Get(f.Request("code_challenge_method", "plain")), "invalid_request"},
		{f.Get(f.Request("code_challenge_method", "")), "invalid_request"},
		{f.Get(f.Request() + "&scope=read"), "invalid_request"},
		{f.Get(f.Request("response_type", "token")), "unsupported_response_type"},
		{f.Get(f.Request("resource", "https://other.test/mcp")), "invalid_target"},
		{f.Get(f.Request("resource", f.URL+"/elsewhere")), "invalid_target"},
		{f.Get(f.Request("prompt", "none")), "interaction_required"},
		{f.Post(f.Request(), url.Values{"action": {"deny"}}), "access_denied"},
	} {
		got := c.reply.Redirect()

		if got.Get("error") != c.want || got.Get("state") != "a b&c" || got.Get("iss") != f.URL || got.Has("code") {
			t.Errorf("sent back %v, want the error %s", got, c.want)
		}
	}
}

func TestACodeNeedsItsClientRedirectVerifierAndResource(t *testing.T) {
	f, _ := start(t)
	other := oauthtest.New(t, "eve", webtest.Password, f.URL)
	other.Register("Another")
	code := f.Allow(f.Request(), "read")

	for _, change := range [][]string{
		{"code_verifier", other.Verifier}, {"code_verifier", ""}, {"redirect_uri", "https://other.test/callback"},
		{"client_id", other.ClientID}, {"code", code + "x"}, {"code", "nonsense"}, {"resource", f.URL + "/mcp/v2"},
	} {
		f.Want(f.Exchange(code, change...), http.StatusBadRequest, "invalid_grant")
	}
	f.Want(f.Exchange(code, "resource", "https://other.test/mcp"), http.StatusBadRequest, "invalid_target")
	f.Want(f.Exchange(code, "client_id", "unknown"), http.StatusUnauthorized, "invalid_client")
	f.Want(f.Exchange(code, "grant_type", "client_credentials"), http.StatusBadRequest)
	f.Want(f.Refresh(code), http.StatusBadRequest, "invalid_grant")
	f.Want(f.Call(code, "whoami", "{}"), http.StatusUnauthorized)
	f.Want(f.Exchange(code, "resource", strings.Replace(f.URL, "http", "HTTP", 1)+"/mcp/"), http.StatusOK, "access_token")
}

func TestAReusedCodeEndsTheGrant(t *testing.T) {
	f, _ := start(t)
	code := f.Allow(f.Request(), "read")
	access := f.Exchange(code).Member("access_token")
	f.Want(f.Exchange(code, "code_verifier", "a bystander's guess"), http.StatusBadRequest)
	f.Want(f.Call(access, "whoami", "{}"), http.StatusOK)

	f.Want(f.Exchange(code), http.StatusBadRequest, "invalid_grant")

	f.Want(f.Call(access, "whoami", "{}"), http.StatusUnauthorized)
}

func TestAReusedRefreshTokenEndsTheGrant(t *testing.T) {
	f, _ := start(t)
	access, first := f.Link("read")
	newest := f.Refresh(f.Refresh(first).Member("refresh_token"))
	f.Want(f.Refresh(access), http.StatusBadRequest, "invalid_grant")
	f.Want(f.Call(newest.Member("refresh_token"), "whoami", "{}"), http.StatusUnauthorized)
	f.Want(f.Call(access, "whoami", "{}"), http.StatusOK)

	f.Want(f.Refresh(first), http.StatusBadRequest, "invalid_grant")

	f.Want(f.Refresh(newest.Member("refresh_token")), http.StatusBadRequest, "invalid_grant")
	f.Want(f.Call(newest.Member("access_token"), "whoami", "{}"), http.StatusUnauthorized)
}

func TestOnlyOneOfRacingExchangesWins(t *testing.T) {
	f, _ := start(t)
	code, statuses := f.Allow(f.Request(), "read"), make([]int, 8)

	var racers sync.WaitGroup
	for i := range statuses {
		racers.Go(func() { statuses[i] = f.Exchange(code).Status })
	}
	racers.Wait()

	slices.Sort(statuses)
	if statuses[0] != http.StatusOK || statuses[1] != http.StatusBadRequest || statuses[7] != http.StatusBadRequest {
		t.Errorf("statuses %v, want one 200 and the rest 400", statuses)
	}
}

func TestATokenIsOnlyForItsAudience(t *testing.T) {
	f, state := start(t, publicURL("https://one.test"))
	f.URL = "https://one.test"
	other := oauthtest.New(t, "ada", webtest.Password, serve(t, state, oauth.Options{}, publicURL("https://two.test")).URL)

	access, _ := f.Link("read")
	everywhere := f.Exchange(f.Allow(f.Request("resource", "", "scope", ""), "read")).Member("access_token")

	f.Want(f.Send("/mcp", access, "tools/list", "{}"), http.StatusOK)
	f.Want(f.Send("/mcp/v2", access, "tools/list", "{}"), http.StatusUnauthorized)
	f.Want(f.Send("/mcp/v2", everywhere, "tools/list", "{}"), http.StatusOK)
	other.Want(other.Send("/mcp", everywhere, "tools/list", "{}"), http.StatusUnauthorized)
}

func TestAnAccessTokenExpires(t *testing.T) {
	f := oauthtest.New(t, "ada", webtest.Password, serve(t, webtest.State(t), oauth.Options{TokenTime: time.Nanosecond}).URL)
	access, refresh := f.Link("read")

	reply := f.Call(access, "whoami", "{}")

	if got := reply.Header.Get("WWW-Authenticate"); reply.Status != http.StatusUnauthorized || !strings.Contains(got, `error="invalid_token"`) {
		t.Errorf("status %d, challenge %s", reply.Status, got)
	}
	f.Want(f.Refresh(refresh), http.StatusOK)
}

func TestOnlyItsClientRevokesAGrant(t *testing.T) {
	f, _ := start(t)
	other := oauthtest.New(t, "eve", webtest.Password, f.URL)
	other.Register("Another")
	for _, byRefreshToken := range []bool{true, false} {
		access, refresh := f.Link("read")
		token := map[bool]string{true: refresh, false: access}[byRefreshToken]
		other.Want(other.Revoke(token), http.StatusOK)
		f.Want(f.Revoke("nonsense"), http.StatusOK)
		f.Want(f.Call(access, "whoami", "{}"), http.StatusOK)

		f.Want(f.Revoke(token), http.StatusOK)

		f.Want(f.Call(access, "whoami", "{}"), http.StatusUnauthorized)
		f.Want(f.Refresh(refresh), http.StatusBadRequest, "invalid_grant")
	}
}

func TestStepUpInEachHostsWay(t *testing.T) {
	f, _ := start(t)
	access, _ := f.Link("read")

	claude := f.Call(access, "save_note", "{}")
	f.Header.Set("User-Agent", "openai-mcp/1.0.0")
	chatGPT := f.Call(access, "save_note", "{}")

	f.Want(claude, http.StatusForbidden)
	challenge := claude.Header.Get("WWW-Authenticate")
	for _, want := range []string{`error="insufficient_scope"`, `error_description="`, `scope="read write"`, `resource_metadata="` + f.URL} {
		if !strings.Contains(challenge, want) {
			t.Errorf("the challenge %s lacks %s", challenge, want)
		}
	}
	inResult, _ := json.Marshal([]string{challenge})
	f.Want(chatGPT, http.StatusOK, `"isError":true`, `"mcp/www_authenticate":`+string(inResult))
	f.Want(f.Send("/mcp", access, "tools/list", "{}"), http.StatusOK, `"securitySchemes":[{"type":"oauth2","scopes":["write"]}]`)
}

func TestScopesOnlyNarrow(t *testing.T) {
	f, _ := start(t)
	f.User = "eve"
	full, refresh := f.Link("destructive")
	_, readRefresh := f.Link("read")

	narrowed := f.Refresh(refresh, "scope", "read").Member("access_token")
	widened := f.Refresh(readRefresh, "scope", "read write").Member("access_token")
	unasked := f.Post(f.Request("scope", "read"), url.Values{"action": {"allow"}, "access": {"write"}})

	f.Want(f.Call(full, "delete_note", "{}"), http.StatusOK, `"isError":true`, "forbidden")
	f.Want(f.Call(narrowed, "save_note", "{}"), http.StatusForbidden)
	f.Want(f.Call(widened, "save_note", "{}"), http.StatusForbidden)
	f.Want(unasked, http.StatusOK, "Read only")
}

func TestConsentNeedsASessionAndAPostFromThisSite(t *testing.T) {
	f, _ := start(t)
	allow := url.Values{"action": {"allow"}, "access": {"read"}}
	f.Want(f.Post(f.Request(), allow), http.StatusUnauthorized, "signed out")
	f.SignIn(f.Request())

	f.Want(f.Post(f.Request(), allow, "Sec-Fetch-Site", "cross-site"), http.StatusForbidden)
	f.Want(f.Post(f.Request(), allow, "Sec-Fetch-Site", "same-site"), http.StatusForbidden)
	f.Want(f.Post(f.Request(), allow, "Origin", "https://other.test"), http.StatusForbidden)
	f.Want(f.Get(f.Request()+"&"+allow.Encode()), http.StatusOK, "asks to act as")
	f.Want(f.Post(f.Request(), allow, "Origin", f.URL), http.StatusSeeOther)
}

func TestSignInIsRateLimitedAcrossReplicas(t *testing.T) {
	f, state := start(t)
	f.Replicas = append(f.Replicas, serve(t, state, oauth.Options{}).URL)
	f.Password = "wrong"
	for range 10 {
		f.Want(f.SignIn(f.Request()), http.StatusUnauthorized, "do not match")
	}

	f.Password = webtest.Password
	limited := f.SignIn(f.Request())
	f.Header.Set("X-Forwarded-For", "198.51.100.7")
	fromElsewhere := f.SignIn(f.Request())

	if limited.Status != http.StatusTooManyRequests || limited.Header.Get("Retry-After") == "" {
		t.Errorf("status %d, headers %v", limited.Status, limited.Header)
	}
	f.Want(fromElsewhere, http.StatusSeeOther)
}

func TestRegistration(t *testing.T) {
	f, _ := start(t)
	register := func(body string) oauthtest.Reply { return f.Do(http.MethodPost, "/oauth/register", body) }
	for _, uri := range []string{"javascript:alert(1)", "http://assistant.test/cb", "https://assistant.test/#x", "https://a@assistant.test/", "/cb", "data:text/html,x", `https://\u0430ssistant.test/`} {
		f.Want(register(`{"redirect_uris":["`+uri+`"]}`), http.StatusBadRequest, "invalid_redirect_uri")
	}
	f.Want(register(`{}`), http.StatusBadRequest, "invalid_redirect_uri")
	f.Want(register(`{"client_name":"`+strings.Repeat("x", 1<<15)+`"}`), http.StatusBadRequest, "16 KiB")

	editor := register(`{"client_id":"mine","redirect_uris":["cursor://anysphere.cursor-mcp/oauth/callback","http://localhost/callback"]}`)
	f.ClientID = editor.Member("client_id")
	anyPort := []string{"redirect_uri", "http://localhost:50123/callback"}
	code := f.Allow(f.Request(anyPort...), "read")

	if f.ClientID == "mine" {
		t.Error("a client chose its own id")
	}
	f.Want(f.Exchange(code, anyPort...), http.StatusUnauthorized, "invalid_client")
	f.Want(f.Exchange(code, append(anyPort, "client_secret", editor.Member("client_secret"))...), http.StatusOK)
}

func TestRegistrationIsRateLimited(t *testing.T) {
	f, _ := start(t)
	for range 29 {
		f.Register("Again")
	}

	f.Want(f.Do(http.MethodPost, "/oauth/register", "{}"), http.StatusTooManyRequests)
}

func TestReplacingAnAccountEndsItsLinksAndSessions(t *testing.T) {
	f, state := start(t)
	access, refresh := f.Link("read")

	if err := account.New(state).Add(t.Context(), runtime.Identity{User: "ada"}, "another password", true); err != nil {
		t.Fatal(err)
	}

	f.Want(f.Call(access, "whoami", "{}"), http.StatusUnauthorized)
	f.Want(f.Refresh(refresh), http.StatusBadRequest, "invalid_grant")
	f.Want(f.Get(f.Request()), http.StatusOK, `name="password"`)
}

// flaky is a directory that can be down.
type flaky struct {
	account.Func
	down *atomic.Bool
}

func (d flaky) Refresh(_ context.Context, id runtime.Identity) (runtime.Identity, error) {
	if d.down.Load() {
		return id, errors.New("secret detail")
	}
	return id, nil
}

func TestAFunctionSignsInAndAnOutageSpendsNothing(t *testing.T) {
	directory := flaky{down: new(atomic.Bool), Func: func(_ context.Context, user, _ string) (runtime.Identity, error) {
		return runtime.Identity{User: user + "@corp", Roles: []string{"viewer"}}, nil
	}}
	f, _ := start(t, func(c *runtime.Config) { c.Directory = directory })
	_, refresh := f.Link("read")

	directory.down.Store(true)
	outage := f.Refresh(refresh)
	directory.down.Store(false)

	if outage.Status != http.StatusServiceUnavailable || strings.Contains(outage.Body, "secret") {
		t.Errorf("the outage gave %v", outage)
	}
	f.Want(f.Call(f.Refresh(refresh).Member("access_token"), "whoami", "{}"), http.StatusOK, "ada@corp")
}

func TestTheStoreHoldsNoSecret(t *testing.T) {
	f, state := start(t)
	cookie := f.SignIn(f.Request()).Header.Get("Set-Cookie")
	session, _, _ := strings.Cut(cookie[strings.Index(cookie, "=")+1:], ";")
	access, refresh := f.Link("read")
	secrets := slices.Concat([]string{webtest.Password, session}, strings.Split(access, "_")[2:], strings.Split(refresh, "_")[2:])

	kinds, err := state.Kinds(t.Context())
	if err != nil || !slices.Contains(kinds, "grant") {
		t.Fatal(kinds, err)
	}
	for _, kind := range kinds {
		entries, err := state.List(t.Context(), stores.Range{Kind: kind, Limit: 100})
		if err != nil {
			t.Fatal(err)
		}
		text, _ := json.Marshal(entries)
		if slices.ContainsFunc(secrets, func(secret string) bool { return strings.Contains(string(text), secret) }) {
			t.Errorf("a secret is in %s", text)
		}
	}
}

func TestAnUnsafePublicURLIsRefused(t *testing.T) {
	for _, url := range []string{"http://mcp.test", "https://mcp.test/mcp"} {
		if _, err := oauth.New(webtest.Config(t).With(publicURL(url)), nil, oauth.Options{}); err == nil {
			t.Errorf("%s was accepted", url)
		}
	}
}
