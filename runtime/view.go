package runtime

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
)

func (c *Caller) viewed(tool *spec.Tool) *view.Tool {
	if live := c.server.live.Load(); live != nil && (!c.server.known[tool.Name] || live.Newer[tool.Name] == tool) {
		return c.view.Tool(tool, live.Defs.Get)
	}
	return c.view.Tool(tool, nil)
}

// mayUse returns why the caller cannot use a tool, or nil.
func (c *Caller) mayUse(ctx context.Context, tool *spec.Tool) *Error {
	decision := c.ask(ctx, Question{Tool: tool.Name})
	allowed := decision.Grant || c.Grants.Tool(tool)
	if b := tool.Binding; allowed && decision.Deny == "" && b.Itemtype != "" && b.Action != "" {
		decision = c.Decide(ctx, b.Itemtype, b.Action)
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
