package console

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/spec"
)

const (
	auditPageSize = 50
	// auditScan bounds the entries that one page looks through for matches.
	auditScan = 5000
)

var auditPage = page.Parse[auditData](pages, "pages/audit.html")

type auditData struct {
	Query   string
	Entries []runtime.AuditEntry
	// Older is the cursor of the next page, if there is one.
	Older string
}

// isAdmin counts the admin roles only where the policy has them.
func (c *Console) isAdmin(v *visit) bool {
	return slices.ContainsFunc(v.AllRoles(), func(role string) bool {
		return (role == spec.Admin || role == spec.Super) && slices.Contains(c.config.Policy.RoleNames(), role)
	})
}

// audit shows an admin the entries of their own tenant, as with records.
func (c *Console) audit(v *visit) error {
	if !c.isAdmin(v) {
		return runtime.Errorf(runtime.Forbidden, "only admins read the audit trail")
	}
	data, scanned, last := auditData{Query: v.r.FormValue("q")}, 0, ""
	for row, err := range (state.Audit{State: c.state}).Newest(v.r.Context(), v.r.FormValue("before")) {
		if err != nil {
			return err
		}
		e := row.AuditEntry
		if scanned == auditScan || len(data.Entries) == auditPageSize {
			data.Older = last
			break
		}
		if e.Tenant == v.Tenant && matches(data.Query, append([]string{e.User, e.Client, e.Tool, string(e.Outcome)}, e.Targets...)...) {
			data.Entries = append(data.Entries, e)
		}
		scanned, last = scanned+1, row.Cursor
	}
	return show(v, auditPage, "Audit trail", data)
}

// matches reports whether each word of a search is in one of the texts.
func matches(query string, texts ...string) bool {
	text := strings.ToLower(strings.Join(texts, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(text, word) })
}
