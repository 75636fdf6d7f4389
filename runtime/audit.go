package runtime

import (
	"context"
	"time"
)

// OK is the outcome of a call that succeeded.
const OK Code = "ok"

// An AuditEntry records one write or denial. It holds no argument and no secret.
type AuditEntry struct {
	Time    time.Time `json:"time"`
	User    string    `json:"user"`
	Roles   []string  `json:"roles,omitempty"`
	Tenant  string    `json:"tenant,omitempty"`
	Client  string    `json:"client,omitempty"`
	Tool    string    `json:"tool"`
	Targets []string  `json:"targets,omitempty"`
	Outcome Code      `json:"outcome"`
}

// Target names what the call works on, such as "task/42", for its audit entry.
func (c *Caller) Target(targets ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.targets = append(c.targets, targets...)
}

// Denied has the call audited as a denial although its error does not say so,
// as when a row out of scope answers NotFound.
func (c *Caller) Denied() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.denied = true
}

// AuditEntry returns an entry for this call, for a handler to commit together
// with its write. The handler then calls Committed.
func (c *Caller) AuditEntry(outcome Code, targets ...string) AuditEntry {
	return AuditEntry{
		Time: time.Now().UTC(), User: c.User, Roles: c.AllRoles(), Tenant: c.Tenant, Client: c.Client,
		Tool: c.toolName, Targets: targets, Outcome: outcome,
	}
}

// Committed says that the call's write and its audit entry are stored.
func (c *Caller) Committed() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.committed = true
}

func (c *Caller) hasCommitted() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.committed
}

// audit records the call if it could write or was denied.
func (c *Caller) audit(ctx context.Context, outcome Code) {
	c.mu.Lock()
	entry := c.AuditEntry(outcome, c.targets...)
	if c.denied && outcome != OK {
		entry.Outcome = Forbidden
	}
	wanted := entry.Outcome == Forbidden || c.writes() && (!c.committed || outcome != OK)
	c.mu.Unlock()
	if wanted {
		c.server.Record(ctx, entry)
	}
}

// Record adds an entry to the audit trail, or to the log if the trail refuses it.
func (s *Server) Record(ctx context.Context, e AuditEntry) {
	const patience = 5 * time.Second
	if s.config.Audit != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer cancel()
		err := s.config.Audit(ctx, e)
		if err == nil {
			return
		}
		s.config.Logger.ErrorContext(ctx, "the audit trail refused an entry", "error", redact(err.Error()))
	}
	s.config.Logger.InfoContext(ctx, "audit", "user", e.User, "roles", e.Roles, "tenant", e.Tenant,
		"client", e.Client, "tool", e.Tool, "targets", e.Targets, "outcome", e.Outcome)
}
