package gateway_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/gateway"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// This does what "serve --joe URL" does, in a program without the command line. Nothing is
// asked of JOE until someone signs in.
func Example() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "state.db"))
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()
	var key state.Key // a program gets it from state.KeyFromEnv
	g, err := gateway.New(db.State(), key, gateway.Options{URL: "https://joe.example.com"})
	if err != nil {
		log.Panic(err)
	}
	defer g.Close()

	cfg := joe.New(nil, g.Install, joetools.Install)
	cfg.Authenticate = state.Tokens{State: db.State()}.Authenticate // of identities from g.SignIn
	if err := errors.Join(records.Install(cfg, g.Records(), db.State(), g.Catalog), records.Start(ctx, cfg)); err != nil {
		log.Panic(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		log.Panic(err)
	}

	fmt.Println(server.Paths())
	// Output: [/mcp /mcp/v2]
}
