// Package gateway puts a server in front of a live JOE instance: its records,
// its schemas, its users and its own tools. Each person acts as their own JOE
// user. It may import runtime, cli, plan, state, stores, the JOE store and the light
// parts of spec.
package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

// A Gateway is a server's link to one instance. It is a runtime.Directory, and
// its Catalog method is a stores.Catalog. Set its fields before first use.
type Gateway struct {
	Instance *joeclient.Instance
	Records  *joestore.Records
	// AccountAge is how long a user's role and lists are taken on trust.
	AccountAge time.Duration
	// SchemaAge is how long the schemas and tools are, before they are read again.
	SchemaAge time.Duration
	// AnyInstance has the compiled forwarded tools take their parameters and results
	// from the live manifest. Their effects and roles stay as they were compiled.
	AnyInstance bool

	state    stores.State
	key      state.Key
	logger   *slog.Logger
	accounts accounts
	schemas  reloaded[schemas]
	tools    reloaded[tools]
	secret   reloaded[string]
}

// New returns the gateway to the instance at an address. It keeps in st which
// agent token is whose, and encrypts people's credentials with key.
func New(address string, st stores.State, key state.Key) (*Gateway, error) {
	instance, err := joeclient.Open(address)
	if err != nil {
		return nil, err
	}
	g := &Gateway{Instance: instance, AccountAge: 15 * time.Second, SchemaAge: 3 * time.Second, state: st, key: key, logger: slog.Default()}
	g.Records = joestore.NewRecords(g.client, st)
	return g, nil
}

// Install has a server take its users from JOE, and forward JOE's own tools.
func (g *Gateway) Install(config *runtime.Config) {
	g.logger = cmp.Or(config.Logger, g.logger)
	config.Directory = g
	config.Backends[spec.BindForward] = g.forward
	config.Discover = func(ctx context.Context) (*runtime.LiveTools, error) {
		if config.Policy == nil && config.Decide == nil && !g.AnyInstance {
			return nil, nil // nothing could name a new tool
		}
		return g.discover(ctx, config.Contracts)
	}
}

// client calls JOE as the person whose request ctx belongs to. There is no shared
// key to fall back on.
func (g *Gateway) client(ctx context.Context) (joestore.Client, error) {
	caller := runtime.CallerFrom(ctx)
	if caller == nil {
		return joestore.Client{}, fmt.Errorf("%w: JOE answers only for a person who has signed in", stores.ErrUnavailable)
	}
	return g.clientOf(caller.Identity)
}

func (g *Gateway) as(credential joeclient.Credential) joestore.Client {
	return joestore.Client{Client: g.Instance.As(credential)}
}

// sealedFor keeps a credential from serving under another name.
func sealedFor(user string) string { return "joe credential of " + user }

func (g *Gateway) seal(user string, credential joeclient.Credential) []byte {
	plain, _ := json.Marshal(credential) // it holds only text
	return g.key.Seal(sealedFor(user), plain)
}

func (g *Gateway) clientOf(id runtime.Identity) (joestore.Client, error) {
	if len(id.Credential) == 0 {
		return joestore.Client{}, refusal(`this token is not linked to a JOE user; make one with "token create --joe URL"`)
	}
	var credential joeclient.Credential
	plain, err := g.key.Open(sealedFor(id.User), id.Credential)
	if err == nil {
		err = json.Unmarshal(plain, &credential)
	}
	if err != nil {
		return joestore.Client{}, refusal(err.Error())
	}
	return g.as(credential), nil
}

// A refusal is a runtime.ErrUnauthenticated with a reason for the operator.
type refusal string

func (r refusal) Error() string { return string(r) }
func (refusal) Unwrap() error   { return runtime.ErrUnauthenticated }
