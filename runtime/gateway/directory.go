package gateway

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// bindingKind holds a binding under the keyed hash of each agent token.
const bindingKind = "joe-binding"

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
	key := g.bindingKey(token)
	old, err := g.state.Get(ctx, bindingKind, key)
	if err != nil && !errors.Is(err, stores.ErrNotFound) {
		return err
	}
	value, _ := json.Marshal(binding{user, account.ID}) // it holds only text
	return g.state.Put(ctx, stores.Entry{Kind: bindingKind, Key: key, Value: value, Version: old.Version})
}

// Secret names what people sign in with.
func (g *Gateway) Secret(ctx context.Context) string {
	name, err := g.secret.get(ctx, time.Minute, func(ctx context.Context, _ *string) (*string, error) {
		tokens, err := g.Instance.TakesTokens(ctx)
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
	var bound binding
	credential := joeclient.Credential{User: user, Password: secret}
	entry, err := g.state.Get(ctx, bindingKind, g.bindingKey(secret))
	if err == nil {
		credential, err = joeclient.Credential{Token: secret}, json.Unmarshal(entry.Value, &bound)
	}
	if err != nil && !errors.Is(err, stores.ErrNotFound) {
		return runtime.Identity{}, err
	}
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
	return withAccount(runtime.Identity{User: user, Credential: g.seal(user, credential)}, account), nil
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

func withAccount(id runtime.Identity, account joestore.Account) runtime.Identity {
	attributes := map[string][]string{}
	maps.Copy(attributes, id.Attributes)
	maps.Copy(attributes, map[string][]string{"id": {account.ID}, "apps": account.Apps, "schemas": account.Schemas, "items": account.Items})
	maps.DeleteFunc(attributes, func(_ string, values []string) bool { return len(values) == 0 })
	id.Roles, id.Attributes = account.Roles, attributes
	return id
}

// Refresh gives an identity the role and lists that JOE had for it at most
// AccountAge ago. When JOE cannot tell, the person has no access meanwhile.
func (g *Gateway) Refresh(ctx context.Context, id runtime.Identity) (runtime.Identity, error) {
	account, err := g.accounts.get(ctx, id, g.AccountAge, func(ctx context.Context) (account joestore.Account, err error) {
		client, err := g.clientOf(id)
		if err == nil {
			account, err = client.Account(ctx, id.User)
		}
		if ids := id.Attributes["id"]; err == nil && (len(ids) != 1 || ids[0] != account.ID) {
			err = refusal("another JOE user now has this name")
		}
		if err = refused(err, id.User); errors.Is(err, runtime.ErrUnauthenticated) {
			g.logger.WarnContext(ctx, "a user has no access", "user", id.User, "reason", err.Error())
		}
		return account, err
	})
	if err != nil {
		return runtime.Identity{}, err
	}
	return withAccount(id, account), nil
}

// accounts remembers JOE's last answer for each kept credential, refusals included.
type accounts struct {
	reads   singleflight.Group
	mu      sync.Mutex
	answers map[string]answer
	swept   time.Time
}

type answer struct {
	account joestore.Account
	err     error
	asked   time.Time
}

func (a *accounts) get(ctx context.Context, id runtime.Identity, age time.Duration, read func(context.Context) (joestore.Account, error)) (joestore.Account, error) {
	key := id.User + "\x00" + string(id.Credential)
	a.mu.Lock()
	kept := a.answers[key]
	a.mu.Unlock()
	if time.Since(kept.asked) < age {
		return kept.account, kept.err
	}
	select {
	case <-ctx.Done():
		return joestore.Account{}, ctx.Err()
	case result := <-a.reads.DoChan(key, func() (any, error) {
		fresh := answer{asked: time.Now()}
		fresh.account, fresh.err = read(context.WithoutCancel(ctx))
		if fresh.err == nil || errors.Is(fresh.err, runtime.ErrUnauthenticated) {
			a.keep(key, fresh, age)
		}
		return fresh.account, fresh.err
	}):
		return result.Val.(joestore.Account), result.Err
	}
}

func (a *accounts) keep(key string, fresh answer, age time.Duration) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.answers == nil {
		a.answers = map[string]answer{}
	}
	if time.Since(a.swept) > age {
		maps.DeleteFunc(a.answers, func(_ string, old answer) bool { return time.Since(old.asked) > age })
		a.swept = time.Now()
	}
	a.answers[key] = fresh
}
