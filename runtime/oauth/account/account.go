// Package account gives OAuth and the console their people. [Accounts] keeps local
// accounts in the store, and is what both use while [runtime.Config.Directory] is nil.
// [Func] signs people in to accounts that a program has already.
//
// It may import runtime, cli, stores, table and prompt.
package account

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// minPassword is the least number of characters in a password.
const minPassword = 8

// versionAttribute is the attribute that ties an identity to one version of its account.
const versionAttribute = "account"

// ErrExists is how [Accounts.Add] says that the name is taken.
var ErrExists = errors.New("there is already such a user")

type account struct {
	Identity runtime.Identity `json:"identity"`
	Password passwordHash     `json:"password"`
}

// Accounts is a [runtime.Directory] in the store. Get it from [New]. It keeps only a
// hash of each password.
type Accounts struct{ table table.Table[account] }

// New returns the accounts in state, which must not be nil. Make the first with
// [Accounts.Add].
func New(state stores.State) Accounts {
	return Accounts{table.Table[account]{State: state, Kind: "account"}}
}

// Add makes an account for id.User, with id's roles and tenant but not its attributes.
// The password needs at least 8 characters.
//
// If the name is taken, Add returns [ErrExists] unless replace is set. Replacing an
// account ends its sessions, its linked assistants and the tokens that it made in the
// console.
func (a Accounts) Add(ctx context.Context, id runtime.Identity, password string, replace bool) error {
	if id.User == "" || id.User != strings.TrimSpace(id.User) || strings.ContainsFunc(id.User, unicode.IsControl) {
		return errors.New("an account needs a name that can be typed: no control character, and no space at either end")
	}
	if utf8.RuneCountInString(password) < minPassword {
		return fmt.Errorf("a password needs at least %d characters", minPassword)
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return err
	}
	attributes := map[string][]string{}
	maps.Copy(attributes, id.Attributes)
	attributes[versionAttribute] = []string{rand.Text()}
	id.Attributes = attributes
	return a.table.Update(ctx, id.User, func(row *table.Row[account]) error {
		if row.Version != 0 && !replace {
			return ErrExists
		}
		row.Value = account{id, hash}
		return nil
	})
}

// Remove ends an account, and all that replacing it would. It returns
// [stores.ErrNotFound] if there is none.
func (a Accounts) Remove(ctx context.Context, user string) error { return a.table.Delete(ctx, user) }

// List returns the accounts, sorted by name.
func (a Accounts) List(ctx context.Context) ([]runtime.Identity, error) {
	rows, err := a.table.List(ctx, "")
	ids := make([]runtime.Identity, len(rows))
	for i, row := range rows {
		ids[i] = row.Value.Identity
	}
	return ids, err
}

// Secret implements [runtime.Directory].
func (Accounts) Secret(context.Context) string { return "password" }

// SignIn returns the account's identity, or [runtime.ErrUnauthenticated]. An unknown
// name takes as long as a wrong password.
func (a Accounts) SignIn(ctx context.Context, user, password string) (runtime.Identity, error) {
	row, err := a.table.Get(ctx, user)
	if errors.Is(err, stores.ErrNotFound) {
		row.Value.Password = newPasswordHash()
	} else if err != nil {
		return runtime.Identity{}, err
	}
	if err := row.Value.Password.check(ctx, password); err != nil {
		return runtime.Identity{}, err
	}
	return row.Value.Identity, nil
}

// Refresh returns [runtime.ErrUnauthenticated] once id's account is removed or
// replaced. An identity that came from no account, such as an operator's token, passes
// as it is.
func (a Accounts) Refresh(ctx context.Context, id runtime.Identity) (runtime.Identity, error) {
	if id.Attributes[versionAttribute] == nil {
		return id, nil
	}
	row, err := a.table.Get(ctx, id.User)
	if err != nil && !errors.Is(err, stores.ErrNotFound) {
		return runtime.Identity{}, err
	}
	if !slices.Equal(id.Attributes[versionAttribute], row.Value.Identity.Attributes[versionAttribute]) {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	return id, nil
}

// Func is a [runtime.Directory] made of a function that checks a password, and refuses
// with [runtime.ErrUnauthenticated]. Set it as [runtime.Config.Directory]. The identity
// that it returns holds until the link is revoked; implement Directory itself to keep
// roles current.
type Func func(ctx context.Context, user, password string) (runtime.Identity, error)

// Secret implements [runtime.Directory].
func (Func) Secret(context.Context) string { return "password" }

// SignIn implements [runtime.Directory].
func (f Func) SignIn(ctx context.Context, user, password string) (runtime.Identity, error) {
	return f(ctx, user, password)
}

// Refresh implements [runtime.Directory].
func (Func) Refresh(_ context.Context, id runtime.Identity) (runtime.Identity, error) { return id, nil }
