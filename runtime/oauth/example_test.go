package oauth_test

import (
	"context"
	"log"
	"net/http"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// This embeds OAuth and the console in a program that has its own accounts.
func Example() {
	var (
		cfg           *runtime.Config // from the generated New
		db            stores.DB       // such as from sqlite.Open
		checkPassword func(user, password string) (role string, ok bool)
	)
	cfg.PublicURL = "https://mcp.example.com"
	cfg.Directory = account.Func(func(_ context.Context, user, password string) (runtime.Identity, error) {
		role, ok := checkPassword(user, password)
		if !ok {
			return runtime.Identity{}, runtime.ErrUnauthenticated
		}
		return runtime.Identity{User: user, Roles: []string{role}}, nil
	})
	// The console makes tokens and shows the audit trail.
	cfg.Authenticate, cfg.Audit = state.Tokens{State: db.State()}.Authenticate, state.Audit{State: db.State()}.Append

	linking, err := oauth.New(cfg, db.State(), oauth.Options{})
	if err != nil {
		log.Fatal(err)
	}
	pages, err := console.New(cfg, db.State(), console.Options{})
	if err != nil {
		log.Fatal(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", server)
	linking.Mount(server, mux)
	pages.Mount(server, mux)
	log.Fatal(http.ListenAndServe("127.0.0.1:8765", mux))
}
