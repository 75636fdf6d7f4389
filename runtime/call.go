package runtime

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

// A call is one request on its way along the call path. Handlers see its caller,
// and parts its wired.
type call struct {
	*core
	caller Caller
	wired  wiring.Call
	view   *view.View
	// tool is the tool that the caller named; started says that its handler ran.
	tool    *spec.Tool
	started bool
}

type callKey struct{}

// begin starts a call as id, and returns a context that holds it.
func (c *core) begin(ctx context.Context, id Identity) (context.Context, *call) {
	v := c.views.Of(id.AllRoles())
	begun := &call{
		core: c, view: v,
		caller: Caller{Identity: id, extras: new(extras)},
		wired:  wiring.Call{Grants: v.Grants, Marks: new(wiring.Marks)},
	}
	return begun.in(context.WithValue(ctx, wiring.ConfigKey{}, c.config)), begun
}

func (c *call) in(ctx context.Context) context.Context {
	ctx = context.WithValue(ctx, callKey{}, c)
	ctx = context.WithValue(ctx, callerKey{}, &c.caller)
	return context.WithValue(ctx, wiring.CallKey{}, &c.wired)
}

func callFrom(ctx context.Context) *call {
	c, _ := ctx.Value(callKey{}).(*call)
	return c
}

// nested returns the call of a tool that c's handler runs.
func (c *call) nested() *call {
	inner := *c
	inner.caller.nested, inner.wired.Nulls = true, nil
	return &inner
}

func (c *call) writes() bool { return c.tool != nil && c.tool.Effect != spec.Read }

// narrowed returns a tool as the caller's roles meet it.
func (c *call) narrowed(tool *spec.Tool) *view.Tool { return c.view.Tool(tool, c.tools.ownDefs(tool)) }

// mayUse returns why the caller cannot use a tool, or nil.
func (c *call) mayUse(ctx context.Context, tool *spec.Tool) *Error {
	decision := c.ask(ctx, Question{Tool: tool.Name})
	allowed := decision.Grant || c.view.Grants.Tool(tool)
	if b := tool.Binding; allowed && decision.Deny == "" && b.Itemtype != "" && b.Action != "" {
		decision = c.ask(ctx, Question{Itemtype: b.Itemtype, Action: b.Action})
		allowed = decision.Grant || c.view.Access(b.Itemtype).Allows(b.Action)
	}
	switch {
	case decision.Deny != "":
		return Errorf(Forbidden, "%s", decision.Deny)
	case !allowed:
		return Errorf(Forbidden, "your roles do not allow %s", tool.Name)
	}
	return nil
}

func (c *call) ask(ctx context.Context, q Question) Decision {
	if c.config.Decide == nil {
		return Decision{}
	}
	q.Identity = c.caller.Identity
	return c.config.Decide(ctx, q)
}

// audit records the call if it could write or was denied, unless its entry was
// stored with its write.
func (c *call) audit(ctx context.Context, outcome Code) {
	if outcome != OK && c.wired.Marks.Denied.Load() {
		outcome = Forbidden
	}
	stored := outcome == OK && c.wired.Marks.Committed.Load()
	if outcome != Forbidden && (!c.writes() || stored) {
		return
	}
	e := c.caller.extras
	e.mu.Lock()
	targets := e.targets
	e.mu.Unlock()
	c.record(ctx, NewAuditEntry(c.caller.Identity, c.caller.toolName, outcome, targets...))
}
