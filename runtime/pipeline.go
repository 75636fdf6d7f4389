package runtime

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// run is the path of a tool that the caller named.
func (c *call) run(ctx context.Context, tool *spec.Tool, args map[string]any) (any, error) {
	c.tool, c.caller.toolName = tool, tool.Name
	if err := c.mayUse(ctx, tool); err != nil {
		return nil, err
	}
	if !c.caller.HasScope(tool.Effect) {
		return nil, LacksScope(tool.Effect)
	}
	t := c.narrowed(tool)
	nulls, err := c.checkInput(t, args)
	if err != nil {
		return nil, err
	}
	c.wired.Nulls = nulls
	if err := c.guard(ctx, t); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.started = true
	return c.handler(t)(ctx, args)
}

// callNested runs a tool, or with next only the rest of its handler, for a
// typed caller inside another handler.
func callNested(ctx context.Context, name string, next rawHandler, in, out any) error {
	c := callFrom(ctx)
	if c == nil {
		return fmt.Errorf("%s was called outside a request; use Server.As", name)
	}
	tool, err := c.tools.contractOf(ctx, name)
	if tool == nil {
		return cmp.Or(err, fmt.Errorf("there is no tool %q", name))
	}
	t := c.narrowed(tool)
	value, err := jsonvalue.From(in)
	if err != nil {
		return err
	}
	input, err := t.InputChecker()
	if err != nil {
		return err
	}
	args, _ := input.Empty(value).(map[string]any)
	if _, err := c.checkInput(t, args); err != nil {
		return err
	}
	if next == nil {
		if err := c.guard(ctx, t); err != nil {
			return err
		}
		next, ctx = c.handler(t), c.nested().in(ctx)
	}
	if value, err = next(ctx, args); err != nil {
		return err
	}
	return jsonvalue.Into(value, out)
}

func (c *call) guard(ctx context.Context, t *view.Tool) error {
	guards := c.config.guards
	if custom := c.config.handlers[t.Name]; custom != nil {
		guards = slices.Concat(guards, custom.guards)
	}
	return All(guards...)(ctx, c.caller.Identity)
}

// handler returns the tool's handler inside its wrappers. Its output, and that
// of each layer, meets the contract.
func (c *call) handler(t *view.Tool) rawHandler {
	custom := cmp.Or(c.config.handlers[t.Name], new(customized))
	h := c.builtIn(t)
	if custom.handler != nil {
		h = c.strict(t, custom.handler)
	}
	for _, wrap := range custom.wraps {
		h = c.strict(t, wrap(h))
	}
	return h
}

// strict holds a hand-written handler to its contract.
func (c *call) strict(t *view.Tool, h rawHandler) rawHandler {
	return func(ctx context.Context, args map[string]any) (any, error) {
		output, err := t.OutputChecker()
		if err != nil {
			return nil, err
		}
		value, err := h(ctx, args)
		if err != nil {
			return nil, err
		}
		value = output.Settle(value)
		faults := output.Check(value)
		if faults == nil {
			return value, nil
		}
		err = fmt.Errorf("the output of %s breaks its contract: %v", t.Name, faults[0])
		if object, ok := value.(map[string]any); ok && c.wired.Marks.Committed.Load() {
			c.logError(ctx, err)
			return c.fit(output, object), nil
		}
		return nil, err
	}
}

// builtIn returns the handler of the tool's binding.
func (c *call) builtIn(t *view.Tool) rawHandler {
	return func(ctx context.Context, args map[string]any) (any, error) {
		backend := c.wiring.Backends[t.Binding.Kind]
		if backend == nil {
			return nil, Errorf(Unsupported, "%s has no handler on this server", t.Name)
		}
		output, err := t.OutputChecker()
		if err != nil {
			return nil, err
		}
		value, err := backend(ctx, t.Whole, sourceNames(args, t.Binding.Arguments))
		if err != nil {
			return nil, err
		}
		if t.Binding.Result != "" {
			value = map[string]any{t.Binding.Result: value}
		}
		object, ok := value.(map[string]any)
		if !ok {
			object = map[string]any{}
			if value != nil {
				c.caller.Warn("the result is not the object that the contract describes, and is left out")
			}
		}
		return c.fit(output, object), nil
	}
}

func sourceNames(args map[string]any, renamed map[string]string) map[string]any {
	if len(renamed) == 0 {
		return args
	}
	out := make(map[string]any, len(args))
	for name, value := range args {
		if original, ok := renamed[name]; ok {
			name = original
		}
		out[name] = value
	}
	return out
}
