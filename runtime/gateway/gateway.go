// Package gateway puts a server in front of a live JOE instance: its records, its schemas,
// its users and its own tools. Each person acts as their own JOE user.
//
// Give [Part] to cli.Main, beside records.Part and joetools.Part, and serve with --joe. A
// program without the command line calls [New] and [Gateway.Install].
//
// It may import runtime, cli, plan, state, stores, and JOE's formats, client and store.
package gateway

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joeaccess"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

// Options name an instance, and bound what is asked of it.
type Options struct {
	// URL is where the instance is.
	URL string
	// Timeout is how long JOE may take over one read or one save. Zero is 10 seconds.
	Timeout time.Duration
	// Budget is the most records that one query may read from JOE. Zero is 25,000.
	Budget int
	// AnyInstance has the compiled forwarded tools take their parameters and results
	// from the live manifest. Their effects and roles stay as they were compiled.
	AnyInstance bool
}

func (o Options) check() error {
	const leastBudget = 1000
	switch {
	case o.Timeout <= 0 || o.Timeout > plan.Grace: // a record's lease must outlast its save
		return fmt.Errorf("--joe-timeout must be more than zero and at most %s", plan.Grace)
	case o.Budget < leastBudget:
		return fmt.Errorf("--joe-budget must be at least %d", leastBudget)
	}
	return nil
}

// A Gateway is a server's link to one instance, and its [runtime.Directory]. Set its fields
// before first use.
type Gateway struct {
	// AccountAge is how long a user's role and lists are taken on trust.
	AccountAge time.Duration
	// SchemaAge is how long the schemas and tools are, before they are read again.
	SchemaAge time.Duration

	instance    *joeclient.Instance
	records     *joestore.Records
	anyInstance bool
	// bindings is keyed by the keyed hash of each agent token.
	bindings table.Table[binding]
	key      state.Key
	logger   *slog.Logger
	accounts accounts
	schemas  reloaded[schemas]
	tools    reloaded[tools]
	secret   reloaded[string]
}

// New returns the gateway to an instance, without calling it. It keeps in st which agent
// token is whose, and encrypts people's credentials with key. Call [Gateway.Install] next,
// and [Gateway.Close] at the end.
func New(st stores.State, key state.Key, o Options) (*Gateway, error) {
	o.Timeout, o.Budget = cmp.Or(o.Timeout, joeclient.DefaultTimeout), cmp.Or(o.Budget, joestore.DefaultBudget)
	instance, err := joeclient.Open(o.URL)
	if err := errors.Join(err, o.check()); err != nil {
		return nil, err
	}
	g := &Gateway{
		AccountAge: 15 * time.Second, SchemaAge: 3 * time.Second,
		instance: instance, anyInstance: o.AnyInstance, key: key, logger: slog.Default(),
		bindings: table.Table[binding]{State: st, Kind: "joe-binding"},
	}
	g.records = joestore.NewRecords(g.client, st)
	instance.Timeout, g.records.Budget = o.Timeout, o.Budget
	return g, nil
}

// Install has a server take its users from JOE, in place of any other directory, and
// forward JOE's own tools. If the server has records, give [Gateway.Records] and
// [Gateway.Catalog] to records.Install: with any other store it does not start.
func (g *Gateway) Install(config *runtime.Config) {
	g.logger = cmp.Or(config.Logger, g.logger)
	config.Directory = g
	joeaccess.InstallWith(config, g.user)
	w := wiring.Of(config)
	w.Backends[spec.BindForward] = g.forward
	w.Discover = func(ctx context.Context) (*wiring.LiveTools, error) {
		if config.Policy == nil && config.Decide == nil && !g.anyInstance {
			return nil, nil // nothing could name a new tool
		}
		return g.discover(ctx, config.Contracts)
	}
	w.Checks = append(w.Checks, func() error {
		if store := wiring.Shared[partapi.Records](w).Store; store != nil && store != g.Records() {
			return errors.New("the server stands in front of JOE, but would write records to another store; use records.Part, or give records.Install the gateway's Records")
		}
		return nil
	})
}

// Records returns the instance as a store, which acts as the caller of each context.
func (g *Gateway) Records() stores.Records { return g.records }

// Close ends the idle connections to the instance.
func (g *Gateway) Close() error {
	g.instance.Close()
	return nil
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
	return joestore.Client{Client: g.instance.As(credential)}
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
