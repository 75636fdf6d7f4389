package account_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// A program without the "user" command adds its accounts itself. OAuth and the
// console then sign people in as shown here.
func ExampleAccounts() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "accounts.db"))
	if err != nil {
		panic(err)
	}
	defer db.Close()

	accounts := account.New(db.State())
	if err := accounts.Add(ctx, runtime.Identity{User: "ann", Roles: []string{"editor"}}, "correct horse", false); err != nil {
		panic(err)
	}

	ann, err := accounts.SignIn(ctx, "ann", "correct horse")
	fmt.Println(ann.User, ann.Roles, err)

	if err := accounts.Remove(ctx, "ann"); err != nil {
		panic(err)
	}
	_, err = accounts.Refresh(ctx, ann)
	fmt.Println("signed out:", errors.Is(err, runtime.ErrUnauthenticated))
	// Output:
	// ann [editor] <nil>
	// signed out: true
}
