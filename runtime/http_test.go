package runtime_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestEveryRevisionListsAndCalls(t *testing.T) {
	config := threeTools(t)
	config.Version, config.Instructions = "1.2.3", "Be brief."
	_, url := listen(t, config)
	for _, revision := range []string{"2024-11-05", "2025-03-26", "2025-06-18", legacy, modern} {
		t.Run(revision, func(t *testing.T) {
			session := connect(t, url, "ann:viewer", revision, nil)

			listed, listErr := session.ListTools(t.Context(), nil)
			result, callErr := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "echo", Arguments: object{"a": "b"}})

			if err := errors.Join(listErr, callErr); err != nil {
				t.Fatal(err)
			}
			opened := session.InitializeResult()
			equal(t, opened.ProtocolVersion+" "+opened.ServerInfo.Version+" "+opened.Instructions, revision+" 1.2.3 Be brief.")
			equal(t, len(listed.Tools), 1)
			equal(t, listed.CacheScope, "private")
			equal(t, encode(result.StructuredContent), `{"a":"b"}`)
		})
	}
}

func TestAllFourHintsAreWrittenOut(t *testing.T) {
	_, url := listen(t, threeTools(t))

	got := send(t, http.MethodPost, url, list)

	contains(t, got.body, `"annotations":{"readOnlyHint":false,"destructiveHint":false,"idempotentHint":false,"openWorldHint":true}`)
}

func TestRequestsThatAreRefusedAtTheDoor(t *testing.T) {
	config := threeTools(t)
	config.Limits.BodyBytes = 10_000
	_, url := listen(t, config)
	for name, c := range map[string]struct {
		body    string
		headers []string
		status  int
		says    string
	}{
		"no token":       {list, []string{"Authorization", ""}, 401, "missing"},
		"wrong token":    {list, []string{"Authorization", "Bearer wrong"}, 401, "wrong"},
		"foreign origin": {list, []string{"Origin", "https://other.example"}, 403, "Origin"},
		"null origin":    {list, []string{"Origin", "null"}, 403, "Origin"},
		"foreign host":   {list, []string{"Host", "other.example"}, 403, "--public-url"},
		"batch":          {" [" + list + "]", nil, 400, "batches"},
		"broken JSON":    {`{"jsonrpc"`, nil, 400, `"code":-32700`},
		"empty body":     {"", nil, 400, `"code":-32700`},
		"large body":     {call("echo", `{"a":"`+strings.Repeat("x", 10_000)+`"}`), nil, 413, "body size limit of 10000"},
		"deep body":      {call("echo", strings.Repeat("[", 4000)+strings.Repeat("]", 4000)), nil, 400, "nesting limit of 64"},
	} {
		t.Run(name, func(t *testing.T) {
			got := send(t, http.MethodPost, url, c.body, c.headers...)

			equal(t, got.status, c.status)
			contains(t, got.body, c.says)
			equal(t, strings.HasPrefix(got.header.Get("WWW-Authenticate"), "Bearer"), c.status == http.StatusUnauthorized)
		})
	}
}

func TestThePublicHostAndListedOriginsAreAccepted(t *testing.T) {
	config := threeTools(t)
	config.PublicURL, config.Origins = "https://mcp.example.com", []string{"https://app.example.com"}
	_, url := listen(t, config)

	proxied := send(t, http.MethodPost, url, list, "Host", "mcp.example.com", "Origin", "https://mcp.example.com")
	preflight := send(t, http.MethodOptions, url, "", "Authorization", "", "Origin", "https://app.example.com",
		"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "authorization,content-type")
	listed := send(t, http.MethodPost, url, list, "Origin", "https://app.example.com")

	equal(t, proxied.status, http.StatusOK)
	equal(t, preflight.status, http.StatusNoContent)
	equal(t, preflight.header.Get("Access-Control-Allow-Origin"), "https://app.example.com")
	equal(t, preflight.header.Get("Access-Control-Allow-Headers"), "authorization,content-type")
	equal(t, listed.header.Get("Access-Control-Allow-Origin"), "https://app.example.com")
	contains(t, listed.header.Get("Access-Control-Expose-Headers"), "Mcp-Session-Id")
	equal(t, send(t, http.MethodPost, url, list, "Host", "other.example").status, http.StatusForbidden)
}

func TestTheBodyNamesTheToolNotTheHeader(t *testing.T) {
	_, url := listen(t, threeTools(t))

	got := send(t, http.MethodPost, url, call("purge", `{}`), "Mcp-Method", "tools/call", "Mcp-Name", "echo")

	contains(t, got.body, `"code":"forbidden"`)
}

func TestAnAuthenticatorThatFailsIsNotARefusal(t *testing.T) {
	config := threeTools(t)
	config.Authenticate = func(*http.Request) (runtime.Identity, error) { return runtime.Identity{}, errors.New("db is down") }
	_, url := listen(t, config)

	got := send(t, http.MethodPost, url, list)

	equal(t, got.status, http.StatusServiceUnavailable)
	lacks(t, got.body, "db")
}

func TestAnonymousIsNotAUserAndNotForProxies(t *testing.T) {
	config := threeTools(t).With(runtime.GuardTool(save, runtime.SignedIn()))
	config.Authenticate = runtime.Anonymous(runtime.Identity{User: "ignored", Roles: []string{"editor"}})
	_, url := listen(t, config)

	lacks(t, send(t, http.MethodPost, url, call("echo", `{}`)).body, "isError")
	contains(t, send(t, http.MethodPost, url, call("save", `{}`)).body, "signed-in")
	equal(t, send(t, http.MethodPost, url, list, "X-Forwarded-For", "192.0.2.1").status, http.StatusUnauthorized)
}

func TestACachedAuthenticatorSeesOnlyItsKey(t *testing.T) {
	var asked atomic.Int32
	config := threeTools(t).With(runtime.Handle(echo, func(ctx context.Context, _ object) (object, error) {
		return object{"is": runtime.CallerFrom(ctx).User + "@" + runtime.CallerFrom(ctx).Tenant}, nil
	}))
	config.Authenticate = runtime.Authenticator(func(r *http.Request) (runtime.Identity, error) {
		asked.Add(1)
		return runtime.Identity{User: r.Header.Get("X-Key") + r.Header.Get("X-Other"), Tenant: r.Header.Get("X-Org"), Roles: []string{"viewer"}}, nil
	}).Cached(2, time.Hour, "x-key", "x-org")
	_, url := listen(t, config)
	who := func(org string) string {
		return send(t, http.MethodPost, url, call("echo", `{}`), "X-Key", "ann", "X-Org", org, "X-Other", "!").body
	}

	for _, org := range []string{"a", "a", "b", "a"} {
		contains(t, who(org), `"is":"ann@`+org+`"`)
	}
	equal(t, asked.Load(), 2)
	for _, org := range []string{"c", "a", "b", "c"} {
		who(org)
	}
	equal(t, asked.Load() > 3, true) // three identities do not fit
}

func TestOneIdentityAtItsRateLimitDoesNotStopAnother(t *testing.T) {
	config := threeTools(t)
	config.Limits.Rate = 0.001
	_, url := listen(t, config)

	first, second := send(t, http.MethodPost, url, call("echo", `{}`)), send(t, http.MethodPost, url, call("echo", `{}`))

	lacks(t, first.body, "rate_limited")
	contains(t, second.body, `"code":"rate_limited"`)
	contains(t, send(t, http.MethodPost, url, list).body, "rate limit")
	lacks(t, send(t, http.MethodPost, url, call("echo", `{}`), "Authorization", "Bearer bob:viewer").body, "rate_limited")
}

func TestTheServerMountsInAnApplication(t *testing.T) {
	config := threeTools(t)
	log := logOf(config)
	server, _ := listen(t, config)
	mux := http.NewServeMux()
	mux.Handle("/api/agents", server.Endpoint("/mcp"))
	app := httptest.NewServer(runtime.LogAccess(config.Logger, mux))

	got := send(t, http.MethodPost, app.URL+"/api/agents?key=secret", call("echo", `{"a": "secret"}`), "X-Request-Id", "r-1")
	app.Close()

	equal(t, got.header.Get("X-Request-Id"), "r-1")
	contains(t, log.String(), "request=r-1 path=/api/agents status=200 user=ann method=tools/call tool=echo outcome=ok")
	lacks(t, log.String(), "secret")
}
