package joestore

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// ErrNoAccount says that not exactly one live user has the name.
var ErrNoAccount = errors.New("JOE has no such user")

// An Account is what a user's record says about their rights.
type Account struct {
	ID, Name string
	Roles    []string
	// Each list that is not empty limits what the user may reach.
	Apps, Schemas, Items []string
}

// Account reads a user's record from storage.
func (c Client) Account(ctx context.Context, name string) (Account, error) {
	found, _, err := c.search(ctx, search{itemtype: "user", filter: and(on("name", "$eq", name), live), limit: safeLimit})
	if f, ok := errors.AsType[*joeclient.Fault](err); ok && f.Status == http.StatusForbidden {
		f.Problem = joeclient.Rejected
		err = Explain(f)
	}
	if err != nil {
		return Account{}, err
	}
	found = slices.DeleteFunc(found, func(user object) bool { return user["name"] != name || query.Deleted(user) })
	if len(found) != 1 {
		return Account{}, fmt.Errorf("%w: %d live users are named %q", ErrNoAccount, len(found), name)
	}
	list := func(field string) (values []string) {
		for _, v := range (query.Field{Path: field, Kind: query.Text}).Values(found[0]) {
			values = append(values, text(v))
		}
		return values
	}
	account := Account{ID: idOf(found[0]), Name: name, Roles: list("role"), Apps: list("apps"), Schemas: list("schemas"), Items: list("items")}
	for _, field := range []string{"apps", "schemas", "items"} {
		// A list that is not understood must not pass for one that limits nothing.
		if (query.Field{Path: field}).Exists().Match(found[0]) && len(list(field)) == 0 {
			return Account{}, unexpected("search", "the %q of user %q is not a list of names or ids", field, name)
		}
	}
	return account, nil
}
