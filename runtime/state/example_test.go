package state_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

func ExampleTokens() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "state.db"))
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()
	tokens := state.Tokens{State: db.State()}

	secret, token, err := tokens.Create(ctx, runtime.Identity{User: "ann", Roles: []string{"editor"}}, "laptop", state.DefaultTokenTTL)
	if err != nil {
		log.Panic(err)
	}
	id, _ := tokens.Check(ctx, secret)
	fmt.Println(id.User, id.Roles)

	_ = tokens.Revoke(ctx, token.ID)
	_, err = tokens.Check(ctx, secret)
	fmt.Println(err)
	// Output:
	// ann [editor]
	// the credential is missing, wrong, expired or revoked
}
