package runtime

import "time"

// An AuditEntry records one write or denial. It holds no argument and no secret.
// Entries go to [Config.Audit].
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

// NewAuditEntry returns an entry, dated now, for what id did. The call path makes
// those of tool calls; give your own to [Server.Record].
func NewAuditEntry(id Identity, tool string, outcome Code, targets ...string) AuditEntry {
	return AuditEntry{
		Time: time.Now().UTC(), User: id.User, Roles: id.AllRoles(), Tenant: id.Tenant, Client: id.Client,
		Tool: tool, Targets: targets, Outcome: outcome,
	}
}
