package gateway

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"slices"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joeaccess"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// accountID is the attribute that ties a kept identity to one user's record, so that it
// does not pass to a later user of the same name.
const accountID = "id"

// A binding says whose an agent token is. JOE has no call that tells, so without
// an operator's word any holder of a token could sign in under an admin's name.
type binding struct {
	User string `json:"user"`
	ID   string `json:"id"`
}

func (g *Gateway) bindingKey(token string) string {
	key := g.key.Derive("joe agent token " + token)
	return hex.EncodeToString(key[:])
}

// Bind records, on an operator's word, that an agent token is this user's. From
// then on SignIn accepts it.
func (g *Gateway) Bind(ctx context.Context, user, token string) error {
	account, err := signIn(ctx, g.as(joeclient.Credential{Token: token}), user)
	if err != nil {
		return err
	}
	return g.bindings.Update(ctx, g.bindingKey(token), func(row *table.Row[binding]) error {
		row.Value = binding{user, account.ID}
		return nil
	})
}

// Secret names what people sign in with.
func (g *Gateway) Secret(ctx context.Context) string {
	name, err := g.secret.get(ctx, time.Minute, func(ctx context.Context, _ *string) (*string, error) {
		tokens, err := g.instance.TakesTokens(ctx)
		if tokens {
			return new("JOE agent token"), err
		}
		return new("JOE password"), err
	})
	if err != nil {
		return "JOE agent token or password"
	}
	return *name
}

// SignIn accepts an agent token that is bound to the user or, where JOE has the
// legacy route, the user's password.
func (g *Gateway) SignIn(ctx context.Context, user, secret string) (runtime.Identity, error) {
	if user == "" || secret == "" {
		return runtime.Identity{}, refusal("signing in to JOE needs a user's name and their agent token or password")
	}
	credential := joeclient.Credential{Token: secret}
	row, err := g.bindings.Get(ctx, g.bindingKey(secret))
	if errors.Is(err, stores.ErrNotFound) {
		credential = joeclient.Credential{User: user, Password: secret}
	} else if err != nil {
		return runtime.Identity{}, err
	}
	bound := row.Value
	anothers := refusal("this agent token is bound to another user")
	if credential.Token != "" && bound.User != user {
		return runtime.Identity{}, anothers
	}
	account, err := signIn(ctx, g.as(credential), user)
	if err != nil {
		return runtime.Identity{}, err
	}
	if credential.Token != "" && bound.ID != account.ID {
		return runtime.Identity{}, anothers
	}
	return runtime.Identity{User: user, Roles: account.Roles, Attributes: map[string][]string{accountID: {account.ID}}, Credential: g.seal(user, credential)}, nil
}

func signIn(ctx context.Context, client joestore.Client, user string) (joestore.Account, error) {
	account, err := client.Account(ctx, user)
	if err == nil || errors.Is(err, joestore.ErrNoAccount) {
		if guarded := client.CheckGuarded(ctx); guarded != nil {
			err = joestore.Explain(guarded)
		}
	}
	switch {
	case errors.Is(err, joeclient.ErrOpen):
		return account, runtime.Errorf(runtime.UpstreamError, "%v", err)
	case errors.Is(err, joeclient.ErrNoRoute) && client.Token == "":
		return account, refusal("JOE takes no passwords at this address; check it, or set " + joeclient.TokenVariable + " to the user's agent token")
	case errors.Is(err, joeclient.ErrNoRoute):
		return account, refusal("JOE takes no agent tokens at this address; check it or, before JOE 0.11, unset " + joeclient.TokenVariable + " and give the user's password")
	}
	return account, refused(err, user)
}

// refused tells JOE's "no" from its silence, which must not sign anyone out.
func refused(err error, user string) error {
	switch {
	case errors.Is(err, joeclient.ErrRejected):
		return refusal(fmt.Sprintf("JOE rejected the credential of %q", user))
	case errors.Is(err, joestore.ErrNoAccount):
		return refusal(err.Error())
	}
	return err
}

// Refresh gives an identity the role that JOE had for it at most AccountAge ago. When JOE
// cannot tell, the person has no access meanwhile.
func (g *Gateway) Refresh(ctx context.Context, id runtime.Identity) (runtime.Identity, error) {
	account, err := g.account(ctx, id)
	if err != nil {
		return runtime.Identity{}, err
	}
	id.Roles = account.Roles
	return id, nil
}

func (g *Gateway) user(ctx context.Context, id runtime.Identity) (joeaccess.User, error) {
	account, err := g.account(ctx, id)
	return joeaccess.User{ID: account.ID, Apps: account.Apps, Schemas: account.Schemas, Items: account.Items}, err
}

func (g *Gateway) account(ctx context.Context, id runtime.Identity) (joestore.Account, error) {
	return g.accounts.get(ctx, id, g.AccountAge, func(ctx context.Context) (account joestore.Account, err error) {
		client, err := g.clientOf(id)
		if err == nil {
			account, err = client.Account(ctx, id.User)
		}
		if err == nil && !slices.Equal(id.Attributes[accountID], []string{account.ID}) {
			err = refusal("another JOE user now has this name")
		}
		err = refused(err, id.User)
		if errors.Is(err, runtime.ErrUnauthenticated) {
			g.logger.WarnContext(ctx, "a user has no access", "user", id.User, "reason", err.Error())
		}
		return account, err
	})
}
