package runtime

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
	"github.com/joinery-mcp/joinery/spec"
)

// middleware is where every message of every transport starts.
func (e *endpoint) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := e.receive(ctx, method, req, next)
		if err != nil {
			return nil, e.protocolError(ctx, err)
		}
		return result, nil
	}
}

func (e *endpoint) receive(ctx context.Context, method string, req mcp.Request, next mcp.MethodHandler) (_ mcp.Result, err error) {
	defer sdk.Recover(&err)
	from, _ := ctx.Value(deliveryKey{}).(*delivery)
	if from == nil {
		return nil, ErrUnauthenticated
	}
	id, err := from.id, from.err
	if from.refresh {
		id, err = e.refresh(ctx, id)
	}
	accessFrom(ctx).note(func(a *access) { a.user, a.method = id.User, method })
	if err != nil && method == "tools/call" {
		return e.failure(ctx, err, false).result(), nil
	} else if err != nil {
		return nil, err
	}
	ctx, c := e.begin(ctx, id)
	if method == "subscriptions/listen" {
		return next(ctx, method, req)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, e.config.Limits.CallTime, errCallTime)
	defer cancel()
	if from.http != nil {
		defer sdk.CancelWith(from.http, cancel)()
	}
	if req, ok := req.(*mcp.CallToolRequest); ok {
		return e.callTool(ctx, c, req, from)
	}
	if err := e.rates.take(id, e.config.Limits.Rate); err != nil {
		return nil, err
	}
	switch req := req.(type) {
	case *mcp.ListToolsRequest:
		return e.listTools(ctx, c, req, from.reply)
	case *mcp.ServerRequest[*mcp.InitializeParams]:
		e.sessions.add(req.Session, id, e.config.Limits.Sessions)
	}
	return c.read(ctx, method, req, next)
}

// callTool answers tools/call. Only an unknown tool is a protocol error.
func (e *endpoint) callTool(ctx context.Context, c *call, req *mcp.CallToolRequest, from *delivery) (_ mcp.Result, err error) {
	if err := e.rates.take(c.caller.Identity, e.config.Limits.Rate); err != nil {
		return err.result(), nil
	}
	tool := e.searchTool(req.Params.Name)
	if tool == nil {
		tool, err = e.contractOf(ctx, req.Params.Name)
	}
	if tool == nil {
		return nil, cmp.Or(err, invalidParams("%s", e.unknownTool(ctx, c, req.Params.Name)))
	}
	c.caller.request, c.caller.toolName = req, tool.Name
	observed := func(_, _ string) {}
	if e.wiring.Observe != nil {
		ctx, observed = e.wiring.Observe(ctx, req)
	}

	result, err := e.answer(ctx, c, tool, from.reply)

	outcome, failed := OK, ""
	if err != nil {
		failure := e.failure(ctx, err, c.started && c.writes())
		outcome, result = failure.Code, failure.result()
		failed = string(outcome)
		if failure.scope != "" && e.wiring.Challenge != nil {
			e.challengeResult(result, from, c.caller.Identity, failure.scope)
		}
	}
	c.audit(ctx, outcome)
	accessFrom(ctx).note(func(a *access) { a.tool, a.outcome = c.caller.toolName, outcome })
	observed(c.caller.toolName, failed)
	return result, nil
}

func (e *endpoint) answer(ctx context.Context, c *call, tool *spec.Tool, reply *sdk.Reply) (_ *mcp.CallToolResult, err error) {
	defer sdk.Recover(&err)
	args, err := c.decode(c.caller.request.Params.Arguments)
	if err != nil {
		return nil, err
	}
	var output any
	if tool == e.searchTool(tool.Name) {
		output, err = e.search(ctx, c, tool, args)
	} else {
		output, err = c.run(ctx, tool, args)
	}
	if err != nil {
		return nil, err
	}
	return c.result(output, reply)
}
