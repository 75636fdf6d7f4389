package runtime

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

// A Caller is one request's identity, rights and side results. It is safe for
// concurrent use.
type Caller struct {
	Identity
	Grants policy.Grants
	Limits Limits

	server   *Server
	view     *view.View
	toolName string
	// tool is the tool that the caller named; started says that its handler ran.
	tool    *spec.Tool
	started bool
	request *mcp.CallToolRequest
	nulls   [][]string

	// called says that this is the Caller of a tool that another one calls, whose
	// text form and attachments are not the result's.
	called bool
	*outcome
}

// outcome is what a call gathers beside its output.
type outcome struct {
	mu        sync.Mutex
	warnings  []string
	text      *string
	content   []mcp.Content
	targets   []string
	denied    bool
	committed bool
}

type callerKey struct{}

// CallerFrom returns the caller of the request that ctx belongs to, or nil.
func CallerFrom(ctx context.Context) *Caller {
	c, _ := ctx.Value(callerKey{}).(*Caller)
	return c
}

// As returns a context for work that is done as id outside a request.
func (s *Server) As(ctx context.Context, id Identity) context.Context {
	v := s.views.Of(id.AllRoles())
	return context.WithValue(ctx, callerKey{}, &Caller{Identity: id, Grants: v.Grants, Limits: s.config.Limits, server: s, view: v, outcome: new(outcome)})
}

func (c *Caller) inner() *Caller {
	inner := *c
	inner.called, inner.nulls = true, nil
	return &inner
}

// ToolName names the tool that was called, if any.
func (c *Caller) ToolName() string { return c.toolName }

// Nulls returns the path of each null in the arguments that was taken as absent.
func (c *Caller) Nulls() [][]string { return c.nulls }

// Warn adds a warning to a successful result.
func (c *Caller) Warn(format string, args ...any) {
	const most = 20
	warning := fmt.Sprintf(format, args...)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case len(c.warnings) > most || slices.Contains(c.warnings, warning):
	case len(c.warnings) == most:
		c.warnings = append(c.warnings, "more warnings are left out")
	default:
		c.warnings = append(c.warnings, warning)
	}
}

// SetText makes text the result's text form, in place of its JSON.
func (c *Caller) SetText(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.called {
		c.text = &text
	}
}

// Attach adds content, such as an image or a resource link, to the result.
func (c *Caller) Attach(content ...mcp.Content) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.called {
		c.content = append(c.content, content...)
	}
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

// Decide asks Config.Decide about an action on an itemtype.
func (c *Caller) Decide(ctx context.Context, itemtype string, action spec.Action) Decision {
	return c.ask(ctx, Question{Itemtype: itemtype, Action: action})
}

func (c *Caller) ask(ctx context.Context, q Question) Decision {
	if c.server.config.Decide == nil {
		return Decision{}
	}
	q.Identity = c.Identity
	return c.server.config.Decide(ctx, q)
}

// Approve returns nil when work of these kinds needs no approval, or has it.
func (c *Caller) Approve(ctx context.Context, request ApprovalRequest, kinds ...policy.Approval) error {
	switch {
	case !slices.ContainsFunc(kinds, c.Grants.NeedsApproval):
		return nil
	case c.server.config.Approver == nil:
		return Errorf(ApprovalRequired, "the policy requires a person's approval, and this server has no console to give it in; ask its operator")
	}
	return c.server.config.Approver(ctx, request)
}
