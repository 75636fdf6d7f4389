package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

// New builds a server from a copy of config. Serve it with an [net/http.Server], or
// with [Server.Run].
//
// It fails, and says what to add, if the config has no authenticator, if the policy
// names a tool that does not exist, or if a built-in tool lacks the part that answers
// it. Contracts are read and compiled on first use.
func New(config *Config) (*Server, error) {
	if config.Authenticate == nil {
		return nil, errors.New("the server has no authenticator; set Config.Authenticate")
	}
	s := new(Server)
	var coreErr, hostsErr error
	s.core, coreErr = newCore(new(*config), s.ToolsChanged)
	s.hosts, hostsErr = newHosts(config)
	if err := errors.Join(errors.Join(config.errs...), config.Limits.check(), coreErr, hostsErr); err != nil {
		return nil, err
	}
	if err := s.core.check(); err != nil {
		return nil, err
	}
	var draining context.Context
	draining, s.drain = context.WithCancel(context.Background())
	open := new(sessions)
	for _, path := range s.core.contract.Endpoints {
		e := &endpoint{Endpoint: path, core: s.core, hosts: s.hosts, sessions: open, draining: draining}
		if err := e.setUp(); err != nil {
			return nil, err
		}
		s.endpoints = append(s.endpoints, e)
	}
	return s, nil
}

func newCore(config *Config, toolsChanged func()) (*core, error) {
	contract, err := config.Contracts.Server()
	if err != nil {
		return nil, err
	}
	resources, err := config.Contracts.Resources()
	if err != nil {
		return nil, err
	}
	c := &core{config: config, wiring: wiring.Of(config), contract: contract}
	c.views = &view.Views{
		Policy: config.Policy, Defs: config.Contracts.Def, List: c.listEntry,
		Resources: map[string]*spec.Resource{}, Roles: map[string]bool{},
	}
	for _, r := range resources {
		c.views.Resources[r.Name] = r
	}
	roles := slices.Concat(config.Policy.RoleNames(), contract.Roles)
	for _, tool := range config.added {
		roles = append(roles, tool.Roles...)
	}
	for _, role := range roles {
		c.views.Roles[role] = true
	}
	c.tools, err = newCatalog(config, toolsChanged)
	return c, err
}

// check finds what would otherwise fail each call.
func (c *core) check() error {
	var diags spec.Diagnostics
	c.config.Policy.CheckTools(c.tools.names, c.wiring.Discover != nil, &diags)
	if err := diags.Err(); err != nil || c.wiring.Incomplete {
		return err
	}
	errs := []error{c.tools.checkBackends(c.contract.Bindings)}
	for _, check := range c.wiring.Checks {
		errs = append(errs, check())
	}
	// To give the generated New no Handlers is a choice, so this stops nothing.
	if missing := slices.DeleteFunc(slices.Clone(c.contract.Handlers), c.tools.hasHandler); len(missing) > 0 {
		c.config.Logger.Warn("these tools have no handler, and answer unsupported; give the generated New its Handlers", "tools", strings.Join(missing, ", "))
	}
	return errors.Join(errs...)
}

func (e *endpoint) setUp() error {
	if len(e.Toolsets) > 0 {
		e.only = map[string]bool{}
	}
	for _, toolset := range e.Toolsets {
		for _, name := range e.contract.Toolsets[toolset] {
			e.only[name] = true
		}
	}
	capabilities := &mcp.ServerCapabilities{
		Tools:     &mcp.ToolCapabilities{ListChanged: e.config.Stateful},
		Prompts:   &mcp.PromptCapabilities{},
		Resources: &mcp.ResourceCapabilities{},
	}
	for _, name := range e.wiring.Extensions {
		capabilities.AddExtension(name, map[string]any{})
	}
	e.sdk = mcp.NewServer(
		&mcp.Implementation{Name: e.contract.Name, Version: cmp.Or(e.config.Version, e.contract.Version, "0.0.0")},
		&mcp.ServerOptions{
			Instructions: cmp.Or(e.config.Instructions, e.contract.Instructions),
			Capabilities: capabilities,
			SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { *c = sdk.Private },
		})
	e.addPrompts()
	tools, err := sdk.ToolsAddedBy(e.sdk, slices.Concat(e.config.Extend, e.wiring.Extend))
	if err != nil {
		return err
	}
	if len(tools) > 0 {
		return fmt.Errorf("a function in Config.Extend adds %s to the SDK's server, whose own tools are never served; use runtime.AddTool", strings.Join(tools, ", "))
	}
	e.sdk.AddReceivingMiddleware(e.middleware)
	e.handlers = sdk.NewHandlers(e.sdk, e.config.Limits.BodyBytes, e.config.Limits.SessionTime)
	return nil
}
