package runtime

import (
	"context"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Handler answers one tool. Its input has passed the tool's contract, and so must
// its output. Return an [*Error] for the caller to read; any other error is logged.
type Handler[In, Out any] func(context.Context, In) (Out, error)

// A Tool is the typed name of one contract, for [Handle], [Wrap], [GuardTool] and [Call].
// Generated code declares one for each tool.
//
// It has no methods because Go would compile each for every tool, which for a
// thousand tools takes half a minute and gigabytes.
type Tool[In, Out any] struct{ Name string }

// Handle gives the tool its handler, in place of any built-in one.
func Handle[In, Out any](t Tool[In, Out], h Handler[In, Out]) Option {
	return customize(t.Name, func(c *customized) { c.handler = untyped(h) })
}

// Wrap runs w around the tool's handler, which w calls as next.
func Wrap[In, Out any](t Tool[In, Out], w func(ctx context.Context, in In, next Handler[In, Out]) (Out, error)) Option {
	return wrap(t.Name, func(next rawHandler) rawHandler {
		return untyped(func(ctx context.Context, in In) (Out, error) {
			return w(ctx, in, func(ctx context.Context, in In) (out Out, err error) {
				err = callNested(ctx, t.Name, next, in, &out)
				return out, err
			})
		})
	})
}

// GuardTool adds checks that run after validation and before the handler.
func GuardTool[In, Out any](t Tool[In, Out], guards ...Guard) Option {
	return customize(t.Name, func(c *customized) { c.guards = append(c.guards, guards...) })
}

// GuardAll adds checks to every tool, which run before the tool's own. They also guard
// prompts, resources and instructions, where [Caller.ToolName] is empty.
func GuardAll(guards ...Guard) Option {
	return func(c *Config) { c.guards = append(c.guards, guards...) }
}

// Call runs the tool from inside another handler, as the same caller. The outer
// tool's permission stands in for this one's; validation, guards and the
// caller's rules on records still apply.
func Call[In, Out any](ctx context.Context, t Tool[In, Out], in In) (out Out, err error) {
	err = callNested(ctx, t.Name, nil, in, &out)
	return out, err
}

func customize(name string, change func(*customized)) Option {
	return func(c *Config) {
		if c.handlers[name] == nil {
			c.handlers[name] = new(customized)
		}
		change(c.handlers[name])
	}
}

func wrap(name string, w func(rawHandler) rawHandler) Option {
	return customize(name, func(c *customized) { c.wraps = append(c.wraps, w) })
}

// untyped is the one adapter between typed handlers and open JSON.
func untyped[In, Out any](h Handler[In, Out]) rawHandler {
	return func(ctx context.Context, args map[string]any) (any, error) {
		var in In
		if err := decodeArguments(args, &in); err != nil {
			return nil, err
		}
		out, err := h(ctx, in)
		if err != nil {
			return nil, err
		}
		return jsonvalue.From(out)
	}
}
