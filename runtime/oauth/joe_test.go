package oauth_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/gateway"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

const agentToken = "ann-agent-token"

var joeServer = webtest.Program{
	Config: func(testing.TB) *runtime.Config { return joe.New(nil) },
	Parts:  []cli.Part{sqlite.Part, gateway.Part, records.Part, joetools.Part, oauth.Part, console.Part},
}

// startJOE returns a stand-in instance with one task, and the id of its user ann.
func startJOE(t *testing.T, routes joetest.Routes) (instance *joetest.JOE, ann string) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("JOINERY_SECRET_KEY", strings.Repeat("ab", 32))
	instance = joetest.Start(t, joetest.Options{Routes: routes})
	instance.Define("task", joetest.Summary("name", "priority:number"))
	instance.Seed(joetest.Object{"_id": "t1", "itemtype": "task", "name": webtest.Markup, "priority": 1})
	return instance, instance.AddUser(joetest.User{Name: "ann", Role: "editor", Token: agentToken, Password: webtest.Password})
}

// behindProxy puts a TLS proxy that keeps the Host header before a server. It
// returns the proxy's address, and a client that reaches nothing else.
func behindProxy(t *testing.T, server string) (string, *http.Client) {
	t.Helper()
	target, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	proxy := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(target))
	t.Cleanup(proxy.Close)
	address, transport := proxy.Listener.Addr().String(), proxy.Client().Transport.(*http.Transport)
	transport.TLSClientConfig.ServerName = "example.com" // the name on httptest's certificate
	transport.DialContext = func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", address)
	}
	return address, proxy.Client()
}

func TestLinkAndApproveBehindAProxyInFrontOfJOE(t *testing.T) {
	instance, _ := startJOE(t, joetest.OnlyV2)
	t.Setenv("JOINERY_JOE_TOKEN", agentToken)
	joeServer.Run(t, "token create --user ann --joe "+instance.URL, "", "jnr_")
	t.Setenv("JOINERY_JOE_TOKEN", "")
	if err := os.WriteFile("policy.yaml", []byte("{version: 1, extends: defaults, roles: {editor: {approval: [plan]}}}"), 0o600); err != nil {
		t.Fatal(err)
	}
	server, log := joeServer.Serve(t, "--oauth --public-url https://mcp.test --policy policy.yaml --joe "+instance.URL)
	proxy, client := behindProxy(t, server)
	b := webtest.NewBrowser(t, "mcp.test "+proxy)

	a := link(t, b, client, "https://mcp.test/mcp/v2", func() {
		b.Sees("JOE agent token")
		b.SignIn("ann", agentToken)
		b.Follow(`[value="allow"]`)
	})
	plan := map[string]any{"steps": []any{map[string]any{"action": "update", "id": "t1", "set": map[string]any{"priority": 2, "name": "Renamed"}}}}
	plan["digest"] = a.call(t, "previewChanges", plan)["digest"]
	held, err := a.CallTool(t.Context(), &mcp.CallToolParams{Name: "applyChanges", Arguments: plan})
	if err != nil || !held.IsError || len(instance.History()) > 0 {
		t.Fatalf("the plan was not held: %v, %v", held, err)
	}
	b.Open(regexp.MustCompile(`https://mcp.test/console/approvals/\w+`).FindString(held.Content[0].(*mcp.TextContent).Text))
	b.Sees("priority", "Renamed", "<marquee>")
	b.Inspect("review-plan")
	b.Follow(`[value="approve"]`)
	a.call(t, "applyChanges", plan)

	if saves := instance.History(); len(saves) != 1 || saves[0].User != "ann" || saves[0].Record["name"] != "Renamed" {
		t.Errorf("JOE's history is %v", saves)
	}
	for _, call := range instance.Calls() {
		if call.User == "ann" && call.Authorization != "Bearer "+agentToken {
			t.Errorf("JOE was sent %q", call.Authorization)
		}
	}
	if leak := log.Find(`(` + agentToken + `|j(?:at|rt|ac)_\w+)`); leak != "" {
		t.Errorf("the log holds %s", leak)
	}
	b.Open("https://mcp.test/console")
	b.Sees("https://mcp.test/mcp", "ChatGPT")
	b.Inspect("connect-public")
	b.Follow(`nav [href$="/access"]`)
	b.Follow(`[value="revoke-grant"]`)
	a.atConsent = nil
	if _, err := a.ListTools(t.Context(), nil); !errors.Is(err, errAskedToSignIn) {
		t.Errorf("after revocation: %v", err)
	}
}

func TestAnUnboundAgentTokenSignsNobodyIn(t *testing.T) {
	instance, _ := startJOE(t, joetest.OnlyV2)
	server, _ := joeServer.Serve(t, "--oauth --joe "+instance.URL)
	f := oauthtest.New(t, "ann", agentToken, server)

	f.Want(f.SignIn("/console"), http.StatusUnauthorized, "do not match")
	f.Want(f.Call(agentToken, "listSchemas", "{}"), http.StatusUnauthorized)
}

func TestAPasswordThatJOELaterRejectsAsksToLinkAgain(t *testing.T) {
	instance, ann := startJOE(t, joetest.OnlyLegacy)
	server, _ := joeServer.Serve(t, "--oauth --joe "+instance.URL)
	f := oauthtest.New(t, "ann", webtest.Password, server)
	access, refresh := f.Link("read")
	f.Want(f.Call(access, "getObject", `{"_id":"t1"}`), http.StatusOK, `"priority":1`)
	f.Want(f.Call(access, "saveObject", `{"object":{"itemtype":"task","name":"x"}}`), http.StatusForbidden)

	instance.Edit(ann, joetest.Object{"password": "changed in JOE"})
	instance.Sync()
	restarted, _ := joeServer.Serve(t, "--oauth --joe "+instance.URL) // has not just heard JOE accept it
	f.Replicas = []string{restarted}

	f.Want(f.Call(access, "getObject", `{"_id":"t1"}`), http.StatusUnauthorized)
	f.Want(f.Refresh(refresh), http.StatusBadRequest, "invalid_grant", "link the account again")
	f.Want(f.Get(f.Request()), http.StatusOK, "JOE password")
	f.Password = "changed in JOE"
	access, _ = f.Link("read")
	f.Want(f.Call(access, "getObject", `{"_id":"t1"}`), http.StatusOK, `"priority":1`)
}

func TestADeleteInsideAPlanStepsUpInEachHostsWay(t *testing.T) {
	instance, ann := startJOE(t, joetest.OnlyLegacy)
	instance.Edit(ann, joetest.Object{"role": "admin"})
	server, _ := joeServer.Serve(t, "--oauth --joe "+instance.URL)
	f := oauthtest.New(t, "ann", webtest.Password, server)
	access, _ := f.Link("write")
	member := func(reply oauthtest.Reply, name string) string {
		return regexp.MustCompile(`"` + name + `":("[^"]+")`).FindStringSubmatch(reply.Body)[1]
	}
	steps := `{"steps":[{"action":"delete","id":"t1","expected_revision":` + member(f.Call(access, "getObject", `{"_id":"t1"}`), "_rev") + `}]`
	apply := steps + `,"digest":` + member(f.Call(access, "previewChanges", steps+"}"), "digest") + "}"

	claude := f.Call(access, "applyChanges", apply)
	f.Header.Set("User-Agent", "openai-mcp/1.0.0")
	chatGPT := f.Call(access, "applyChanges", apply)

	f.Want(claude, http.StatusForbidden)
	f.Want(chatGPT, http.StatusOK, `"isError":true`, "mcp/www_authenticate", "insufficient_scope")
	if challenge := claude.Header.Get("WWW-Authenticate"); !strings.Contains(challenge, `scope="read write destructive"`) || len(instance.History()) > 0 {
		t.Errorf("the challenge is %s, after %d saves", challenge, len(instance.History()))
	}
}
