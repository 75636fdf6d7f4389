package runtime

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Caller is who made a request, and a handler's way to add to its result. Get it
// with [CallerFrom]. It is safe for concurrent use.
type Caller struct {
	Identity

	toolName string
	request  *mcp.CallToolRequest
	// nested says that this is the Caller of a tool that another one calls, whose
	// text form and attachments are not the result's.
	nested bool
	extras *extras
}

// extras is what a call gathers beside its output.
type extras struct {
	mu       sync.Mutex
	warnings []string
	text     *string
	content  []mcp.Content
	targets  []string
}

type callerKey struct{}

// CallerFrom returns the caller of the request that ctx belongs to. It is nil only
// outside a handler, a guard or a hook, and outside [Server.As].
func CallerFrom(ctx context.Context) *Caller {
	c, _ := ctx.Value(callerKey{}).(*Caller)
	return c
}

// ToolName names the tool that the client called, also inside a [Call] of another.
// It is empty for any other request.
func (c *Caller) ToolName() string { return c.toolName }

// Target names what the call works on, such as "task/42", for its [AuditEntry].
func (c *Caller) Target(targets ...string) {
	e := c.extras
	e.mu.Lock()
	defer e.mu.Unlock()
	e.targets = append(e.targets, targets...)
}

// Warn adds a warning to a successful result. Repeats, and all past the first
// twenty, are left out.
func (c *Caller) Warn(format string, args ...any) {
	const most = 20
	e, warning := c.extras, fmt.Sprintf(format, args...)
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case len(e.warnings) > most || slices.Contains(e.warnings, warning):
	case len(e.warnings) == most:
		e.warnings = append(e.warnings, "more warnings are left out")
	default:
		e.warnings = append(e.warnings, warning)
	}
}

// SetText makes text the result's text form, in place of its JSON. The structured
// result is sent either way.
func (c *Caller) SetText(text string) {
	if c.nested {
		return
	}
	e := c.extras
	e.mu.Lock()
	defer e.mu.Unlock()
	e.text = &text
}

// Attach adds content, such as an image or a resource link, to the result.
func (c *Caller) Attach(content ...mcp.Content) {
	if c.nested {
		return
	}
	e := c.extras
	e.mu.Lock()
	defer e.mu.Unlock()
	e.content = append(e.content, content...)
}

// Progress tells a client that asked for it how far the call is. A total of
// zero is unknown.
func (c *Caller) Progress(ctx context.Context, done, total float64, message string) {
	if c.request == nil || c.request.Params.GetProgressToken() == nil {
		return
	}
	// A client that has gone needs no progress, and the call learns of it from ctx.
	_ = c.request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{
		ProgressToken: c.request.Params.GetProgressToken(), Progress: done, Total: total, Message: message,
	})
}
