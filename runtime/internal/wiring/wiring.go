// Package wiring is the contract between package runtime and its parts, which
// users' programs do not see. Parts fill a config's [Wiring], and the call path
// reads it. It lies below runtime, so it may import only spec and the SDK; package
// partapi adds what needs the runtime's types.
package wiring

import (
	"context"
	"net/http"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Wiring is what parts have added to one server. Each field, and each backend,
// belongs to one part.
type Wiring struct {
	// Backends holds the built-in handlers, by the kind of binding that they serve.
	Backends map[spec.BindingKind]Backend
	// Incomplete lets the server start without a backend that its contracts need.
	// It is for servers that no client reaches.
	Incomplete bool
	// Checks run when the server is built. An error stops it.
	Checks []func() error
	// Discover returns tools that appear at run time. It runs with the caller's
	// context on each list and on each call that is not answered here, and
	// returns the same pointer until they change.
	Discover func(context.Context) (*LiveTools, error)
	// Extend adds resources and methods to each SDK server, and Extensions names the
	// protocol extensions among them.
	Extend     []func(*mcp.Server)
	Extensions []string
	// Observe wraps every tool call, for traces and metrics. The function that it
	// returns gets the tool that ran, which in search listing is the inner one, and
	// the code of its failure, or "".
	Observe func(context.Context, *mcp.CallToolRequest) (context.Context, func(tool, failure string))
	// Challenge makes the server an OAuth resource.
	Challenge *Challenge
	// UnknownMethod returns advice for a request in a protocol other than MCP, which
	// is then refused, or "".
	UnknownMethod func(r *http.Request, body []byte) string

	shared map[reflect.Type]any
}

// A Holder is embedded in runtime.Config under an unexported name. It gives the
// config a Wiring that only [Of] can reach.
type Holder struct{ wiring Wiring }

func (h *Holder) get() *Wiring { return &h.wiring }

// New returns a Holder of nothing.
func New() Holder {
	return Holder{Wiring{Backends: map[spec.BindingKind]Backend{}, shared: map[reflect.Type]any{}}}
}

// Of returns the wiring of a *runtime.Config.
func Of(config interface{ get() *Wiring }) *Wiring { return config.get() }

// Shared returns the server's one value of type T, made on first use. It is how a
// part's options, set-up and handlers find each other.
func Shared[T any](w *Wiring) *T {
	if Lookup[T](w) == nil {
		w.shared[reflect.TypeFor[T]()] = new(T)
	}
	return Lookup[T](w)
}

// Lookup is [Shared] for a server that runs: it returns nil if there is no value.
func Lookup[T any](w *Wiring) *T {
	value, _ := w.shared[reflect.TypeFor[T]()].(*T)
	return value
}

// A Backend answers the tools of one kind of binding. Its arguments are valid
// under the caller's view. Its result is open JSON that the backend gives up:
// the runtime fits it to the contract, in place.
type Backend func(ctx context.Context, tool *spec.Tool, args map[string]any) (any, error)

// LiveTools are contracts that were read at run time.
type LiveTools struct {
	Tools []*spec.Tool
	// Newer holds, by name, what takes the place of forwarded tools of the
	// contracts. One with a handler or a wrapper in Go stays as it was compiled.
	Newer map[string]*spec.Tool
	Defs  schema.Defs
}

// A Challenge words an OAuth resource's refusals.
type Challenge struct {
	// Header returns WWW-Authenticate for a request to an endpoint. The problem
	// is "", "invalid_token" or "insufficient_scope".
	Header func(r *http.Request, endpoint, problem string, scopes []spec.Effect) string
	// InResult reports whether this client wants a step-up as a tool result, not
	// as HTTP 403.
	InResult func(r *http.Request) bool
}
