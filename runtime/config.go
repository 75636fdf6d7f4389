package runtime

import (
	"context"
	"io/fs"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// Config is a server before it starts. Get one from a generated package's New, set
// its fields or apply options with [Config.With], then give it to [New] or to
// cli.Main. Only Authenticate must be set, and cli.Main does that.
type Config struct {
	// Contracts and Skill are the generated files. Skill holds skills/<name>/SKILL.md.
	Contracts *spec.Contracts
	Skill     fs.FS
	// Version and Instructions replace those of the contracts.
	Version, Instructions string

	// Authenticate says who sent a request. Without it there is no server.
	Authenticate Authenticator
	// Directory, if set, signs people in, and refreshes every authenticated identity.
	Directory Directory
	// Policy is nil for the default roles.
	Policy *policy.Policy
	// Decide, if set, states the rules that a policy file cannot.
	Decide func(context.Context, Question) Decision
	// Approver holds work for a person to approve, where the policy asks for it.
	// While it is nil, such work is refused.
	Approver Approver

	// Extend adds resources and methods to the SDK's server of each endpoint. Their
	// handlers find the caller with [CallerFrom]. A tool added there would never be
	// served, so [New] refuses it: use [AddTool].
	Extend []func(*mcp.Server)

	// Limits starts as [DefaultLimits].
	Limits Limits
	// Stateful gives clients of the revisions before 2026-07-28 sessions.
	Stateful bool
	// PublicURL is where clients reach the server. When it is set, only its host
	// and loopback names are accepted as Host.
	PublicURL string
	// Origins are the browser origins, beside the server's own, that may call.
	Origins []string
	// Audit keeps the audit trail, which otherwise goes to Logger.
	Audit func(context.Context, AuditEntry) error
	// Logger starts as [slog.Default].
	Logger *slog.Logger

	wired
	handlers map[string]*customized
	guards   []Guard
	added    []*spec.Tool
	prompts  []prompt
	errs     []error
}

// wired is what the subpackages add to a config, through wiring.Of.
type wired = wiring.Holder

// rawHandler is a handler on open JSON. The arguments are valid.
type rawHandler func(ctx context.Context, args map[string]any) (any, error)

// customized is what options have done to one tool.
type customized struct {
	handler rawHandler
	wraps   []func(rawHandler) rawHandler
	guards  []Guard
}

type prompt struct {
	spec.Prompt
	render func(ctx context.Context, args map[string]any) ([]*mcp.PromptMessage, error)
}

// NewConfig starts a Config from generated files. A generated package's New calls it.
func NewConfig(contracts *spec.Contracts, skill fs.FS) *Config {
	return &Config{
		Contracts: contracts,
		Skill:     skill,
		Limits:    DefaultLimits(),
		Logger:    slog.Default(),
		wired:     wiring.New(),
		handlers:  map[string]*customized{},
	}
}

// An Option changes a [Config]. Pass it to a generated package's New, or to [Config.With].
type Option func(*Config)

// With applies options in order, and returns c.
func (c *Config) With(options ...Option) *Config {
	for _, option := range options {
		option(c)
	}
	return c
}
