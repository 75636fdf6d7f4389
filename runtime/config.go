package runtime

import (
	"context"
	"io/fs"
	"log/slog"
	"net/http"
	"reflect"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Config is a server before it starts. Generated code makes one; options, the
// command line and optional parts add to it; New turns it into a Server.
type Config struct {
	Contracts *spec.Contracts
	// Skill holds skills/<name>/SKILL.md.
	Skill fs.FS
	// Version and Instructions replace those of the contracts.
	Version, Instructions string

	// Authenticate is required: without it there is no server.
	Authenticate Authenticator
	// Directory, if set, refreshes every authenticated identity.
	Directory Directory
	// Challenge, if set, makes the server an OAuth resource.
	Challenge *Challenge
	// Policy is nil for the default roles.
	Policy *policy.Policy
	// Decide states the rules that a policy file cannot.
	Decide func(context.Context, Question) Decision
	// Approver holds work for a person to approve, where the policy asks for it.
	Approver Approver

	// Backends holds the built-in handlers, by the kind of binding they serve.
	Backends map[spec.BindingKind]Backend
	// Discover returns tools that appear at run time. It runs with the caller's
	// context on each list and on each call that is not answered here, and
	// returns the same pointer until they change.
	Discover func(context.Context) (*LiveTools, error)
	// Extend adds resources and methods to each SDK server. Their handlers find
	// the caller with CallerFrom.
	Extend []func(*mcp.Server)
	// Extensions names the protocol extensions that Extend provides.
	Extensions []string
	// Observe wraps every tool call, for traces and metrics. The function that it
	// returns gets the tool that ran, which in search listing is the inner one.
	Observe func(context.Context, *mcp.CallToolRequest) (context.Context, func(tool string, outcome Code))

	Limits Limits
	// Stateful gives clients of the revisions before 2026-07-28 sessions.
	Stateful bool
	// PublicURL is where clients reach the server. When it is set, only its host
	// and loopback names are accepted as Host.
	PublicURL string
	// Origins are the browser origins, beside the server's own, that may call.
	Origins []string
	// Audit keeps the audit trail, which otherwise goes to Logger.
	Audit  func(context.Context, AuditEntry) error
	Logger *slog.Logger

	handlers map[string]*customized
	guards   []Guard
	added    []*spec.Tool
	prompts  []prompt
	shared   map[reflect.Type]any
	errs     []error
}

// An Option changes a Config.
type Option func(*Config)

// NewConfig starts a Config from generated files.
func NewConfig(contracts *spec.Contracts, skill fs.FS) *Config {
	return &Config{
		Contracts: contracts,
		Skill:     skill,
		Backends:  map[spec.BindingKind]Backend{},
		Limits:    DefaultLimits(),
		Logger:    slog.Default(),
		handlers:  map[string]*customized{},
		shared:    map[reflect.Type]any{},
	}
}

// With applies options in order, and returns c.
func (c *Config) With(options ...Option) *Config {
	for _, option := range options {
		option(c)
	}
	return c
}

// Shared returns the config's one value of type T, made on first use. It is how
// an optional part's options, set-up and handlers find each other.
func Shared[T any](c *Config) *T {
	key := reflect.TypeFor[T]()
	if c.shared[key] == nil {
		c.shared[key] = new(T)
	}
	return c.shared[key].(*T)
}

// SharedFrom returns that value inside a request, or nil if there is none.
func SharedFrom[T any](ctx context.Context) *T {
	c := CallerFrom(ctx)
	if c == nil {
		return nil
	}
	value, _ := c.server.config.shared[reflect.TypeFor[T]()].(*T)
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

// A Question asks Config.Decide about a tool, or about an action on an itemtype.
type Question struct {
	Identity Identity
	// Tool is empty when Itemtype and Action are set.
	Tool     string
	Itemtype string
	Action   spec.Action
}

// A Decision answers a Question. The zero Decision leaves it to the policy.
type Decision struct {
	// Grant allows what the policy does not.
	Grant bool
	// Deny, unless empty, refuses, and is the reason that the caller reads.
	Deny string
	// Where is a filter, as in a policy file, that rows must also match.
	Where map[string]any
}

// An Approver returns nil once a person has approved the request, and until
// then an ApprovalRequired error that says where to do so.
type Approver func(context.Context, ApprovalRequest) error

// An ApprovalRequest is work that waits for a person.
type ApprovalRequest struct {
	// Digest names exactly this work, for this caller.
	Digest  string
	Summary string
	Changes []Change
}

// A Change is one line of the diff that a person approves.
type Change struct {
	Action   string `json:"action"`
	Itemtype string `json:"itemtype,omitempty"`
	ID       string `json:"id"`
	Label    string `json:"label,omitempty"`
	// Before and After hold the fields that change, as open JSON.
	Before map[string]any `json:"before,omitempty"`
	After  map[string]any `json:"after,omitempty"`
}

// A Challenge words an OAuth resource's refusals.
type Challenge struct {
	// Header returns WWW-Authenticate for a request to an endpoint. The problem
	// is "", "invalid_token" or "insufficient_scope".
	Header func(r *http.Request, endpoint, problem string, scopes []spec.Effect) string
	// InResult reports whether this client wants a step-up as a tool result, not
	// as HTTP 403.
	InResult func(r *http.Request, id Identity) bool
}
