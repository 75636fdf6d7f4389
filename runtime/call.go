package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// callTool answers tools/call. Only an unknown tool is a protocol error.
func (e *endpoint) callTool(ctx context.Context, req *mcp.CallToolRequest, from *origin) (mcp.Result, error) {
	s, c := e.server, CallerFrom(ctx)
	c.request = req
	if err := s.rates.take(c.Identity, c.Limits.Rate); err != nil {
		return err.result(), nil
	}
	tool, err := e.searchTool(req.Params.Name), error(nil)
	searching := tool != nil
	if !searching {
		tool, err = e.contractOf(ctx, req.Params.Name)
	}
	if tool == nil {
		return nil, cmp.Or(err, invalidParams("%s", e.unknownTool(ctx, c, req.Params.Name)))
	}
	c.toolName = tool.Name
	observed := func(string, Code) {}
	if s.config.Observe != nil {
		ctx, observed = s.config.Observe(ctx, req)
	}

	result, err := func() (_ *mcp.CallToolResult, err error) {
		defer recoverInto(&err)
		args, err := c.decode(req.Params.Arguments)
		if err != nil {
			return nil, err
		}
		var output any
		if searching {
			output, err = e.search(ctx, c, tool, args)
		} else {
			output, err = c.authorised(ctx, tool, args)
		}
		if err != nil {
			return nil, err
		}
		return c.result(output, from.splicer)
	}()

	outcome := OK
	if err != nil {
		failure := s.failure(ctx, err, c.started && c.writes())
		outcome, result = failure.Code, failure.result()
		if failure.scope != "" && s.config.Challenge != nil {
			e.challengeResult(result, from, c.Identity, failure.scope)
		}
	}
	c.audit(ctx, outcome)
	accessFrom(ctx).note(func(a *access) { a.tool, a.outcome = c.toolName, outcome })
	observed(c.toolName, outcome)
	return result, nil
}

func (e *endpoint) unknownTool(ctx context.Context, c *Caller, name string) string {
	const longestName = 128
	message := fmt.Sprintf("unknown tool %q", clip.Text(name, longestName))
	if nearest := suggest.Nearest(name, e.server.names); nearest != "" {
		if tool, _ := e.contractOf(ctx, nearest); tool != nil && c.mayUse(ctx, tool) == nil {
			message += fmt.Sprintf("; did you mean %q?", nearest)
		}
	}
	return message
}

// decode applies the limits to arguments before it spends anything on them.
func (c *Caller) decode(data json.RawMessage) (map[string]any, error) {
	switch extent := jsonvalue.Measure(data); {
	case len(data) > c.Limits.BodyBytes:
		return nil, Errorf(ResourceLimit, "the arguments pass the body size limit of %d bytes", c.Limits.BodyBytes)
	case extent.Depth > c.Limits.Nesting:
		return nil, Errorf(ResourceLimit, "the arguments pass the nesting limit of %d levels", c.Limits.Nesting)
	case extent.LongNumber:
		return nil, Errorf(ResourceLimit, "a number passes the number length limit of %d, in characters or exponent", jsonvalue.MaxNumber)
	case len(data) == 0 || string(data) == "null":
		return map[string]any{}, nil
	}
	v, _ := jsonvalue.Decode(data)
	args, ok := v.(map[string]any)
	if !ok {
		return nil, Errorf(InvalidArguments, "the arguments must be an object")
	}
	return args, nil
}

// authorised is the path of a tool that the caller named.
func (c *Caller) authorised(ctx context.Context, tool *spec.Tool, args map[string]any) (any, error) {
	c.tool, c.toolName = tool, tool.Name
	if err := c.mayUse(ctx, tool); err != nil {
		return nil, err
	}
	if !c.HasScope(tool.Effect) {
		return nil, LacksScope(tool.Effect)
	}
	t := c.viewed(tool)
	if err := c.checkInput(t, args); err != nil {
		return nil, err
	}
	if err := c.guard(ctx, t); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	c.started = true
	return c.handler(t)(ctx, args)
}

func (c *Caller) writes() bool { return c.tool != nil && c.tool.Effect != spec.Read }

func (c *Caller) checkInput(t *view.Tool, args map[string]any) error {
	const reported = 20
	input, err := t.InputChecker()
	if err != nil {
		return err
	}
	if nulls := input.Tidy(args, c.Limits.Nesting); !c.started {
		c.nulls = nulls
	}
	faults := input.Check(args)
	if faults == nil {
		return nil
	}
	failure := Errorf(InvalidArguments, "the arguments do not fit the contract of %s", t.Name)
	if len(faults) == 1 && faults[0].Keyword == "required" && faults[0].Field() == "expected_revision" {
		failure = Errorf(RevisionRequired, "read first, then send the revision that you read as expected_revision")
	}
	for _, fault := range faults[:min(len(faults), reported)] {
		failure = failure.At(clip.Text(fault.Field(), 200), "%s", clip.Text(fault.Message, 500))
	}
	return failure
}

func (c *Caller) guard(ctx context.Context, t *view.Tool) error {
	guards := c.server.config.guards
	if custom := c.server.config.handlers[t.Name]; custom != nil {
		guards = slices.Concat(guards, custom.guards)
	}
	return All(guards...)(ctx, c.Identity)
}

// handler returns the tool's handler inside its wrappers. Its output, and that
// of each layer, meets the contract.
func (c *Caller) handler(t *view.Tool) rawHandler {
	custom := cmp.Or(c.server.config.handlers[t.Name], new(customized))
	h := c.builtIn(t)
	if custom.handler != nil {
		h = c.strict(t, custom.handler)
	}
	for _, wrap := range custom.wraps {
		h = c.strict(t, wrap(h))
	}
	return h
}

// callInner runs a tool, or with next only the rest of its handler, for a
// typed caller inside another handler.
func callInner(ctx context.Context, name string, next rawHandler, in, out any) error {
	c := CallerFrom(ctx)
	if c == nil {
		return fmt.Errorf("%s was called outside a request; use Server.As", name)
	}
	tool, err := c.server.contractOf(ctx, name)
	if tool == nil {
		return cmp.Or(err, fmt.Errorf("there is no tool %q", name))
	}
	t := c.viewed(tool)
	value, err := jsonvalue.From(in)
	if err != nil {
		return err
	}
	input, err := t.InputChecker()
	if err != nil {
		return err
	}
	args, _ := input.Empty(value).(map[string]any)
	if err := c.checkInput(t, args); err != nil {
		return err
	}
	if next == nil {
		if err := c.guard(ctx, t); err != nil {
			return err
		}
		next, ctx = c.handler(t), context.WithValue(ctx, callerKey{}, c.inner())
	}
	if value, err = next(ctx, args); err != nil {
		return err
	}
	return jsonvalue.Into(value, out)
}
