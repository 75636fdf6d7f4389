package oauth_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// checkPassword stands for your program's own accounts.
func checkPassword(_ context.Context, user, password string) (runtime.Identity, error) {
	if user != "ann" || password != "correct horse" {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	return runtime.Identity{User: user, Roles: []string{"editor"}}, nil
}

// This embeds OAuth and the console in a program that has its own accounts.
func Example() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(context.Background(), filepath.Join(dir, "helpdesk.db"))
	if err != nil {
		panic(err)
	}
	defer db.Close()

	cfg := helpdesk.New(nil)
	cfg.PublicURL = "https://mcp.example.com"
	cfg.Directory = account.Func(checkPassword)
	// The console makes tokens and shows the audit trail.
	cfg.Authenticate, cfg.Audit = state.Tokens{State: db.State()}.Authenticate, state.Audit{State: db.State()}.Append
	linking, err := oauth.New(cfg, db.State(), oauth.Options{})
	if err != nil {
		panic(err)
	}
	pages, err := console.New(cfg, db.State(), console.Options{})
	if err != nil {
		panic(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		panic(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", server)
	linking.Mount(server, mux)
	pages.Mount(server, mux)
	site := httptest.NewServer(mux)
	defer site.Close()

	// An assistant calls without a token, and learns where its person can sign in.
	refusal, err := http.Post(site.URL+"/mcp", "application/json", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`))
	if err != nil {
		panic(err)
	}
	defer refusal.Body.Close()
	fmt.Println(refusal.Status)

	discovery, err := http.Get(site.URL + "/.well-known/oauth-authorization-server")
	if err != nil {
		panic(err)
	}
	defer discovery.Body.Close()
	var metadata struct {
		SignIn string `json:"authorization_endpoint"`
	}
	if err := json.NewDecoder(discovery.Body).Decode(&metadata); err != nil {
		panic(err)
	}
	fmt.Println(metadata.SignIn)
	// Output:
	// 401 Unauthorized
	// https://mcp.example.com/oauth/authorize
}
