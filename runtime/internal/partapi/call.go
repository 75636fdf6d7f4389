// Package partapi is a request as the runtime's own parts see it: all that a handler
// sees, and the caller's rights and the server's limits besides. It may import
// runtime and wiring.
package partapi

import (
	"context"
	"slices"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// A Call is one request.
type Call struct {
	*runtime.Caller
	*wiring.Call
	Limits *runtime.Limits

	config *runtime.Config
}

// CallFrom returns the request that ctx belongs to, or nil.
func CallFrom(ctx context.Context) *Call {
	config, ok := ctx.Value(wiring.ConfigKey{}).(*runtime.Config)
	if !ok {
		return nil
	}
	return &Call{runtime.CallerFrom(ctx), ctx.Value(wiring.CallKey{}).(*wiring.Call), &config.Limits, config}
}

// SharedFrom returns, inside a request, the value of [wiring.Shared], or nil.
func SharedFrom[T any](ctx context.Context) *T {
	config, ok := ctx.Value(wiring.ConfigKey{}).(*runtime.Config)
	if !ok {
		return nil
	}
	return wiring.Lookup[T](wiring.Of(config))
}

// Denied has the call audited as a denial, whatever its error says.
func (c *Call) Denied() { c.Marks.Denied.Store(true) }

// Decide asks Config.Decide about an action on an itemtype.
func (c *Call) Decide(ctx context.Context, itemtype string, action spec.Action) runtime.Decision {
	if c.config.Decide == nil {
		return runtime.Decision{}
	}
	return c.config.Decide(ctx, runtime.Question{Identity: c.Identity, Itemtype: itemtype, Action: action})
}

// Approve returns nil when work of these kinds needs no approval, or has it.
func (c *Call) Approve(ctx context.Context, request runtime.ApprovalRequest, kinds ...policy.Approval) error {
	switch {
	case !slices.ContainsFunc(kinds, c.Grants.NeedsApproval):
		return nil
	case c.config.Approver == nil:
		return runtime.Errorf(runtime.ApprovalRequired, "the policy requires a person's approval, and this server has no console to give it in; ask its operator")
	}
	return c.config.Approver(ctx, request)
}
