package runtime

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// strict holds a hand-written handler to its contract.
func (c *Caller) strict(t *view.Tool, h rawHandler) rawHandler {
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
		if object, ok := value.(map[string]any); ok && c.hasCommitted() {
			c.server.logError(ctx, err)
			return c.fit(output, object), nil
		}
		return nil, err
	}
}

// builtIn returns the handler of the tool's binding.
func (c *Caller) builtIn(t *view.Tool) rawHandler {
	return func(ctx context.Context, args map[string]any) (any, error) {
		backend := c.server.config.Backends[t.Binding.Kind]
		if backend == nil {
			return nil, Errorf(Unsupported, "%s %s", t.Name, lacking(t.Binding.Kind))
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
			if object = map[string]any{}; value != nil {
				c.Warn("the result is not the object that the contract describes, and is left out")
			}
		}
		return c.fit(output, object), nil
	}
}

func lacking(kind spec.BindingKind) string {
	switch kind {
	case spec.BindForward:
		return "runs inside JOE, and this server has no JOE instance; its operator can name one with --joe URL"
	case spec.BindUpstream:
		return "calls an API, and this server has no upstream; its operator can name one with --upstream URL"
	default:
		return "has no handler on this server"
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

func (c *Caller) fit(output *view.Checker, value map[string]any) map[string]any {
	const named = 1000
	leftOut, faults := output.Fit(value, output.Validator)
	if len(leftOut) > 0 {
		c.Warn("left out, because the contract does not describe the value: %s", clip.Text(strings.Join(leftOut, ", "), named))
	}
	if len(faults) > 0 {
		c.Warn("the result does not fit its contract: %v", faults[0])
	}
	return value
}

// result puts a handler's output on the wire.
func (c *Caller) result(output any, large *splicer) (*mcp.CallToolResult, error) {
	data, err := jsonvalue.Encode(output)
	if err != nil {
		return nil, err
	}
	if len(data) > c.Limits.ResultBytes {
		if !c.writes() {
			return nil, Errorf(ResourceLimit, "the result has %d bytes and passes the result size limit of %d; ask for a smaller page, fewer fields or less depth",
				len(data), c.Limits.ResultBytes)
		}
		if data, err = c.shrink(output); err != nil {
			return nil, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	text := c.text
	if text == nil {
		text = new(large.text(data))
	}
	content := []mcp.Content{&mcp.TextContent{Text: *text}}
	if len(c.warnings) > 0 {
		content = append(content, &mcp.TextContent{Text: "Warnings:\n- " + strings.Join(c.warnings, "\n- ")})
	}
	return &mcp.CallToolResult{Content: append(content, c.content...), StructuredContent: large.json(data)}, nil
}

// shrink leaves out the largest members that the contract can spare, because a
// write that happened must not be reported as a failure.
func (c *Caller) shrink(output any) ([]byte, error) {
	checker, err := c.viewed(c.tool).OutputChecker()
	if err != nil {
		return nil, err
	}
	object, _ := output.(map[string]any)
	sizes, total := map[string]int{}, 0
	for name, member := range object {
		data, _ := jsonvalue.Encode(member) // the whole was encoded just now
		sizes[name], total = len(data), total+len(name)+len(data)
	}
	names := jsonvalue.Keys(object)
	slices.SortStableFunc(names, func(a, b string) int { return sizes[b] - sizes[a] })
	for _, name := range names {
		if total <= c.Limits.ResultBytes {
			break
		}
		member := object[name]
		if delete(object, name); !checker.Valid(object) {
			object[name] = member
			continue
		}
		total -= sizes[name]
		c.Warn("the call succeeded, but %s is left out: the result passes the result size limit of %d bytes", name, c.Limits.ResultBytes)
	}
	return jsonvalue.Encode(object)
}
