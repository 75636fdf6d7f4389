package oauth_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/grant"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// callback returns a redirect URI at which a browser finds a page.
func callback(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "Back in the client") }))
	t.Cleanup(server.Close)
	return server.URL + "/callback"
}

func revokeAll(t *testing.T, state stores.State, user string) {
	t.Helper()
	grants, err := grant.New(state).Of(t.Context(), runtime.Identity{User: user})
	if err != nil || len(grants) == 0 {
		t.Fatal(grants, err)
	}
	for _, g := range grants {
		if err := grant.New(state).End(t.Context(), g.ID); err != nil {
			t.Fatal(err)
		}
	}
}

// An assistant is the go-sdk's OAuth client, with a person at a browser.
type assistant struct {
	*mcp.ClientSession
	handler *auth.AuthorizationCodeHandler
	// atConsent is what the person does on the server's pages; nil walks away.
	atConsent func()
}

func link(t *testing.T, b *webtest.Browser, client *http.Client, endpoint string, atConsent func()) *assistant {
	t.Helper()
	a := &assistant{atConsent: atConsent}
	var err error
	a.handler, err = auth.NewAuthorizationCodeHandler(&auth.AuthorizationCodeHandlerConfig{
		Client: client,
		DynamicClientRegistrationConfig: &auth.DynamicClientRegistrationConfig{
			Metadata: &oauthex.ClientRegistrationMetadata{ClientName: "Go assistant", RedirectURIs: []string{callback(t)}},
		},
		AuthorizationCodeFetcher: func(_ context.Context, args *auth.AuthorizationArgs) (*auth.AuthorizationResult, error) {
			if a.atConsent == nil {
				return nil, errAskedToSignIn
			}
			b.Open(args.URL)
			a.atConsent()
			back, err := url.Parse(b.URL())
			if err != nil {
				return nil, err
			}
			return &auth.AuthorizationResult{Code: back.Query().Get("code"), State: back.Query().Get("state"), Iss: back.Query().Get("iss")}, nil
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	a.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).
		Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: endpoint, HTTPClient: client, OAuthHandler: a.handler}, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

var errAskedToSignIn = errors.New("asked to sign in")

func (a *assistant) call(t *testing.T, tool string, arguments map[string]any) map[string]any {
	t.Helper()
	result, err := a.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		t.Fatal(err)
	}
	if result.IsError {
		t.Fatal(result.Content[0].(*mcp.TextContent).Text)
	}
	return result.StructuredContent.(map[string]any)
}

func (a *assistant) refreshToken(t *testing.T) string {
	t.Helper()
	source, _ := a.handler.TokenSource(t.Context())
	token, err := source.Token()
	if err != nil {
		t.Fatal(err)
	}
	return token.RefreshToken
}

func TestTheGoClientLinksStepsUpRefreshesAndIsRevoked(t *testing.T) {
	b, state := webtest.NewBrowser(t), webtest.State(t)
	// The client refreshes a token that has ten seconds or less to live.
	server := serve(t, state, oauth.Options{TokenTime: 10 * time.Second})
	a := link(t, b, http.DefaultClient, server.URL+"/mcp", func() {
		b.SignIn("ada", webtest.Password)
		b.Sees("Go assistant", "a program on this device")
		b.Inspect("consent-local")
		b.Click(`[value="read"]`)
		b.Follow(`[value="allow"]`)
	})
	first, steppedUp := a.refreshToken(t), false

	if got := a.call(t, "whoami", nil)["user"]; got != "ada" || a.refreshToken(t) == first {
		t.Errorf("called as %v, or did not refresh", got)
	}

	a.atConsent = func() { steppedUp = true; b.Follow(`[value="allow"]`) }
	if got := a.call(t, "save_note", nil)["user"]; got != "ada" || !steppedUp {
		t.Errorf("wrote as %v, or without a step-up", got)
	}

	a.atConsent = nil
	revokeAll(t, state, "ada")
	if _, err := a.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"}); !errors.Is(err, errAskedToSignIn) {
		t.Errorf("after revocation: %v", err)
	}
}

func TestTheTypeScriptClientsLinkRefreshAndAreRevoked(t *testing.T) {
	b, state := webtest.NewBrowser(t), webtest.State(t)
	server := serve(t, state, oauth.Options{})
	for _, major := range []string{"v1", "v2"} {
		script := testenv.Script(t, "testdata/link.mjs", major, server.URL+"/mcp", callback(t))
		script.Stderr = os.Stderr
		in, _ := script.StdinPipe() // fails only once the script has started
		out, _ := script.StdoutPipe()
		if err := script.Start(); err != nil {
			t.Fatal(err)
		}
		lines := bufio.NewScanner(out)
		expect := func(want string) {
			t.Helper()
			lines.Scan()
			if lines.Text() != want {
				t.Fatalf("%s said %q, want %q", major, lines.Text(), want)
			}
		}

		lines.Scan()
		b.Open(lines.Text())
		if major == "v1" {
			b.SignIn("eve", webtest.Password)
		}
		b.Follow(`[value="allow"]`)
		fmt.Fprintln(in, b.URL())

		expect("eve")
		expect("eve after a refresh")
		expect("revoke")
		revokeAll(t, state, "eve")
		fmt.Fprintln(in)
		expect("asked to sign in")
		if err := script.Wait(); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheConformanceSuiteAcceptsTheAuthorizationServer(t *testing.T) {
	testenv.Long(t)
	f, _ := start(t)

	out := testenv.Output(t, testenv.Node(t, "node_modules/@modelcontextprotocol/conformance/dist/index.js",
		"authorization", "--url", f.URL, "--scenario", "authorization-server-metadata-endpoint"))

	t.Log(out)
	if !strings.Contains(out, " 0 failed") {
		t.Error("a check failed")
	}
}
