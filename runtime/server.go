package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Server answers MCP for one set of contracts. It is an http.Handler.
type Server struct {
	config    Config
	contract  *spec.Server
	public    *url.URL
	endpoints []*endpoint

	// names lists the tools of the contracts and those added from Go, and known
	// is their set.
	names     []string
	known     map[string]bool
	added     map[string]*spec.Tool
	live      atomic.Pointer[LiveTools]
	resources map[string]*spec.Resource
	roles     map[string]bool
	views     view.Views

	rates    rates
	sessions sessions
	// draining ends when Drain is called.
	draining context.Context
	drain    context.CancelFunc
}

// New checks the config and builds a server. Contracts are read and compiled on
// first use.
func New(config *Config) (*Server, error) {
	if config.Authenticate == nil {
		return nil, errors.New("the server has no authenticator; set Config.Authenticate")
	}
	contract, err := config.Contracts.Server()
	if err != nil {
		return nil, err
	}
	resources, err := config.Contracts.Resources()
	if err != nil {
		return nil, err
	}
	s := &Server{
		config: *config, contract: contract, names: config.Contracts.ToolNames(),
		known: map[string]bool{}, added: map[string]*spec.Tool{}, resources: map[string]*spec.Resource{}, roles: map[string]bool{},
	}
	s.draining, s.drain = context.WithCancel(context.Background())
	s.views = view.Views{Policy: config.Policy, Defs: config.Contracts.Def, Resources: s.resources, Roles: s.roles, List: s.listEntry}
	for _, r := range resources {
		s.resources[r.Name] = r
	}
	for _, role := range slices.Concat(config.Policy.RoleNames(), contract.Roles) {
		s.roles[role] = true
	}
	if err := errors.Join(errors.Join(config.errs...), config.Limits.check(), s.registerTools(), s.parsePublicURL()); err != nil {
		return nil, err
	}
	var diags spec.Diagnostics
	if config.Policy.CheckTools(s.names, config.Discover != nil, &diags); diags.Err() != nil {
		return nil, diags.Err()
	}
	for _, e := range contract.Endpoints {
		s.endpoints = append(s.endpoints, s.newEndpoint(e))
	}
	return s, nil
}

func (s *Server) registerTools() error {
	var errs []error
	for _, tool := range s.config.added {
		if slices.Contains(s.names, tool.Name) {
			errs = append(errs, fmt.Errorf("tool %q is added twice; give one another name", tool.Name))
		}
		s.names, s.added[tool.Name] = append(s.names, tool.Name), tool
		for _, role := range tool.Roles {
			s.roles[role] = true
		}
	}
	slices.Sort(s.names)
	for _, name := range s.names {
		s.known[name] = true
	}
	for _, name := range jsonvalue.Keys(s.config.handlers) {
		if !s.known[name] {
			errs = append(errs, fmt.Errorf("there is no tool %q to handle; %s", name, suggest.Hint(name, s.names)))
		}
	}
	return errors.Join(errs...)
}

func (s *Server) parsePublicURL() (err error) {
	if s.config.PublicURL == "" {
		return nil
	}
	s.public, err = url.Parse(s.config.PublicURL)
	if err != nil || s.public.Host == "" || s.public.Scheme != "http" && s.public.Scheme != "https" {
		return errors.New("the public URL is not of the form https://host")
	}
	return nil
}

// Info returns what contracts/server.json holds, which the caller must not change.
func (s *Server) Info() *spec.Server { return s.contract }

// Paths lists the endpoints' URL paths. The first is the main one.
func (s *Server) Paths() []string {
	paths := make([]string, len(s.endpoints))
	for i, e := range s.endpoints {
		paths[i] = e.Path
	}
	return paths
}

// Tools returns the contracts of the tools that id may use on any endpoint.
// Their schemas are not narrowed: Describe gives what id may see of one.
func (s *Server) Tools(ctx context.Context, id Identity) ([]*spec.Tool, error) {
	ctx = s.As(ctx, id)
	return (&endpoint{server: s}).usable(ctx, CallerFrom(ctx))
}

// Describe returns a tool's entry in tools/list, as id meets it.
func (s *Server) Describe(ctx context.Context, id Identity, name string) (json.RawMessage, error) {
	ctx = s.As(ctx, id)
	tool, err := s.contractOf(ctx, name)
	if tool == nil {
		return nil, cmp.Or[error](err, Errorf(NotFound, "there is no such tool"))
	}
	if err := CallerFrom(ctx).mayUse(ctx, tool); err != nil {
		return nil, err
	}
	return CallerFrom(ctx).viewed(tool).Listed()
}

// Run serves the main endpoint to one client, as id, until either side ends:
// over stdio with &mcp.StdioTransport{}.
func (s *Server) Run(ctx context.Context, transport mcp.Transport, id Identity) error {
	return s.endpoints[0].sdk.Run(context.WithValue(ctx, originKey{}, &origin{id: id, refresh: true}), transport)
}

// ToolsChanged tells the clients of a stateful server to list its tools again,
// as after a change in what Config.Decide answers.
func (s *Server) ToolsChanged() {
	for _, e := range s.endpoints {
		// The SDK sends the notice when a tool is added. Its own list is never served.
		e.sdk.AddTool(&mcp.Tool{Name: "changed", InputSchema: map[string]any{"type": "object"}}, nil)
	}
}

// Drain ends open streams, so that an http.Server can shut down once the calls
// in flight have finished.
func (s *Server) Drain() { s.drain() }

// contractOf returns a tool of the contracts, one added from Go or a live one,
// or nil.
func (s *Server) contractOf(ctx context.Context, name string) (*spec.Tool, error) {
	if s.known[name] {
		if tool := s.added[name]; tool != nil {
			return tool, nil
		}
		tool, err := s.config.Contracts.Tool(name)
		if custom := s.config.handlers[name]; err == nil && tool.Binding.Kind == spec.BindForward && (custom == nil || custom.handler == nil && custom.wraps == nil) {
			s.liveTools(ctx)
			if live := s.live.Load(); live != nil {
				tool = cmp.Or(live.Newer[name], tool)
			}
		}
		return tool, err
	}
	for _, tool := range s.liveTools(ctx) {
		if tool.Name == name {
			return tool, nil
		}
	}
	return nil, nil
}

// liveTools keeps the last good answer when Discover fails.
func (s *Server) liveTools(ctx context.Context) []*spec.Tool {
	if s.config.Discover == nil {
		return nil
	}
	live, err := s.config.Discover(ctx)
	if err != nil {
		s.config.Logger.WarnContext(ctx, "cannot read the live tools", "error", redact(err.Error()))
		live = s.live.Load()
	} else if old := s.live.Swap(live); old != nil && old != live {
		s.ToolsChanged()
	}
	return slices.DeleteFunc(slices.Clone(cmp.Or(live, new(LiveTools)).Tools), func(t *spec.Tool) bool { return s.known[t.Name] })
}
