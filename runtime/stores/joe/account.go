package joe

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

var (
	// ErrNoAccount says that not exactly one live user has the name.
	ErrNoAccount = errors.New("JOE has no such user")
	// ErrOpen says that an instance checks no credential, so that a sign-in proves nothing.
	ErrOpen = errors.New("this JOE accepts a wrong credential, so anyone could act as any of its users; turn on its authentication")
)

// An Account is what a user's record says about their rights.
type Account struct {
	ID, Name string
	Roles    []string
	// Each list that is not empty limits what the user may reach.
	Apps, Schemas, Items []string
}

// Account reads a user's record from storage.
func (c Client) Account(ctx context.Context, name string) (Account, error) {
	found, _, err := c.search(ctx, search{itemtype: "user", filter: and(on("name", "$eq", name), live), limit: leastCap})
	if f, ok := errors.AsType[*fault](err); ok && f.status == http.StatusForbidden {
		f.problem = rejected
		err = f.public()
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

// CheckGuarded returns ErrOpen if JOE accepts a wrong credential of the client's
// kind. Call it once the right one has worked: then any refusal will do.
func (c Client) CheckGuarded(ctx context.Context) error {
	wrong := Credential{User: c.User, Password: rand.Text()}
	if c.Token != "" {
		wrong = Credential{Token: rand.Text()}
	}
	_, err := c.instance.As(wrong).call(ctx, "listSchemas", nil)
	switch {
	case err == nil:
		return ErrOpen
	case slices.Contains([]problem{rejected, refused, redirected, foreign}, problemIn(err)):
		return nil
	}
	return err
}

// TakesTokens reports whether the instance has /mcp/v2.
func (in *Instance) TakesTokens(ctx context.Context) (bool, error) {
	_, err := in.As(Credential{Token: rand.Text()}).call(ctx, "listSchemas", nil)
	if problem := problemIn(err); err == nil || problem == rejected || problem == refused || problem == noRoute {
		return problem != noRoute, nil
	}
	return false, err
}
