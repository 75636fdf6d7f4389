package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/joinery-mcp/joinery/internal/parts"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime/internal/redact"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A catalog finds a server's tools: those of its contracts, those added from Go,
// and those that a part discovers at run time.
type catalog struct {
	config *Config
	// names lists, sorted, the first two kinds, and known is their set.
	names []string
	known map[string]bool
	added map[string]*spec.Tool
	live  atomic.Pointer[wiring.LiveTools]
	// changed is called when the discovered tools change.
	changed func()
}

func newCatalog(config *Config, changed func()) (*catalog, error) {
	c := &catalog{config: config, names: config.Contracts.ToolNames(), known: map[string]bool{}, added: map[string]*spec.Tool{}, changed: changed}
	var errs []error
	for _, tool := range config.added {
		if slices.Contains(c.names, tool.Name) {
			errs = append(errs, fmt.Errorf("tool %q is added twice; give one another name", tool.Name))
		}
		c.names, c.added[tool.Name] = append(c.names, tool.Name), tool
	}
	slices.Sort(c.names)
	for _, name := range c.names {
		c.known[name] = true
	}
	for _, name := range jsonvalue.Keys(config.handlers) {
		if !c.known[name] {
			errs = append(errs, fmt.Errorf("there is no tool %q to handle; %s", name, suggest.Hint(name, c.names)))
		}
	}
	return c, errors.Join(errs...)
}

// contractOf returns nil when there is no such tool.
func (c *catalog) contractOf(ctx context.Context, name string) (*spec.Tool, error) {
	if tool := c.added[name]; tool != nil {
		return tool, nil
	}
	if !c.known[name] {
		for _, tool := range c.discover(ctx) {
			if tool.Name == name {
				return tool, nil
			}
		}
		return nil, nil
	}
	tool, err := c.config.Contracts.Tool(name)
	if err != nil {
		return nil, err
	}
	if custom := c.config.handlers[name]; tool.Binding.Kind == spec.BindForward && (custom == nil || custom.handler == nil && custom.wraps == nil) {
		c.discover(ctx)
		if live := c.live.Load(); live != nil {
			return cmp.Or(live.Newer[name], tool), nil
		}
	}
	return tool, nil
}

// discover returns the tools that only a part knows, or its last good answer.
func (c *catalog) discover(ctx context.Context) []*spec.Tool {
	discover := wiring.Of(c.config).Discover
	if discover == nil {
		return nil
	}
	live, err := discover(ctx)
	if err != nil {
		c.config.Logger.WarnContext(ctx, "cannot read the live tools", "error", redact.Log(err.Error()))
		live = c.live.Load()
	} else if old := c.live.Swap(live); old != nil && old != live {
		c.changed()
	}
	if live == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(live.Tools), func(t *spec.Tool) bool { return c.known[t.Name] })
}

// ownDefs returns the definitions that came with a discovered contract, and nil for
// any other.
func (c *catalog) ownDefs(tool *spec.Tool) schema.Lookup {
	if live := c.live.Load(); live != nil && (!c.known[tool.Name] || live.Newer[tool.Name] == tool) {
		return live.Defs.Get
	}
	return nil
}

func (c *catalog) hasHandler(name string) bool {
	custom := c.config.handlers[name]
	return custom != nil && custom.handler != nil
}

// checkBackends names the built-in tools that nothing would answer. It reads the
// contracts only when a part is missing.
func (c *catalog) checkBackends(kinds []spec.BindingKind) error {
	var errs []error
	for _, kind := range kinds {
		var link, install []string
		for _, part := range parts.For(kind) {
			if wiring.Of(c.config).Backends[part.Binding] == nil {
				link, install = append(link, part.Package+".Part"), append(install, part.Install)
			}
		}
		if link == nil {
			continue
		}
		unanswered, err := c.builtIn(kind)
		if len(unanswered) > 0 {
			err = fmt.Errorf("nothing answers %s; give cli.Main %s (without the command line, call %s), or leave these tools out in joinery.yaml",
				strings.Join(unanswered, ", "), strings.Join(link, " and "), strings.Join(install, " and "))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// builtIn lists the tools of one kind that have no handler of the user's.
func (c *catalog) builtIn(kind spec.BindingKind) (names []string, err error) {
	for _, name := range c.names {
		if c.hasHandler(name) {
			continue
		}
		tool, err := c.config.Contracts.Tool(name)
		if err != nil {
			return nil, err
		}
		if tool.Binding.Kind == kind {
			names = append(names, name)
		}
	}
	return names, nil
}
