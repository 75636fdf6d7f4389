package sqlite_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// A program without the command line opens the file itself. What one process
// stores there, here a bearer token, the next one finds.
func ExampleOpen() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "shop.db")

	db, err := sqlite.Open(ctx, path)
	if err != nil {
		panic(err)
	}
	secret, _, err := state.Tokens{State: db.State()}.Create(ctx, runtime.Identity{User: "ann", Roles: []string{"editor"}}, "laptop", time.Hour)
	if err != nil {
		panic(err)
	}
	if err := db.Close(); err != nil {
		panic(err)
	}

	reopened, err := sqlite.Open(ctx, path)
	if err != nil {
		panic(err)
	}
	defer reopened.Close()
	id, err := state.Tokens{State: reopened.State()}.Check(ctx, secret)
	fmt.Println(id.User, id.Roles, err)
	// Output: ann [editor] <nil>
}
