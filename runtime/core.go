package runtime

import (
	"context"
	"fmt"
	"time"

	"github.com/joinery-mcp/joinery/runtime/internal/redact"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

// A core is what all of a server's endpoints and calls share.
type core struct {
	config   *Config
	wiring   *wiring.Wiring
	contract *spec.Server
	tools    *catalog
	views    *view.Views
	rates    rates
}

func (c *core) refresh(ctx context.Context, id Identity) (Identity, error) {
	if c.config.Directory == nil {
		return id, nil
	}
	fresh, err := c.config.Directory.Refresh(ctx, id)
	fresh.Scopes, fresh.Client = id.Scopes, id.Client // these are the token's, not the person's
	return fresh, err
}

func (c *core) record(ctx context.Context, e AuditEntry) {
	const timeout = 5 * time.Second
	if c.config.Audit != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
		defer cancel()
		err := c.config.Audit(ctx, e)
		if err == nil {
			return
		}
		c.config.Logger.ErrorContext(ctx, "the audit trail refused an entry", "error", redact.Log(err.Error()))
	}
	c.config.Logger.InfoContext(ctx, "audit", "user", e.User, "roles", e.Roles, "tenant", e.Tenant,
		"client", e.Client, "tool", e.Tool, "targets", e.Targets, "outcome", e.Outcome)
}

func (c *core) logError(ctx context.Context, err error) {
	tool := ""
	if caller := CallerFrom(ctx); caller != nil {
		tool = caller.toolName
	}
	c.config.Logger.ErrorContext(ctx, "a request failed", "request", accessFrom(ctx).id, "tool", tool, "error", redact.Log(fmt.Sprint(err)))
}
