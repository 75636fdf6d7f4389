package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/state"
)

type auditFilter struct {
	user, tenant, tool, target, outcome string
	since                               days
	limit                               int
}

func (f auditFilter) matches(e runtime.AuditEntry) bool {
	is := func(want, got string) bool { return want == "" || want == got }
	return is(f.user, e.User) && is(f.tenant, e.Tenant) && is(f.tool, e.Tool) && is(f.outcome, string(e.Outcome)) &&
		(f.target == "" || slices.ContainsFunc(e.Targets, func(target string) bool { return strings.Contains(target, f.target) }))
}

func (a *App) auditCommand() *cobra.Command {
	var f auditFilter
	var format string
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   "Print the trail of writes and denials, oldest first",
		Example: fmt.Sprintf("  %[1]s audit --user ann --since 7d\n  %[1]s audit --outcome forbidden --format json", a.Info.Name),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			db, err := a.existingStore(cmd.Context())
			if err != nil {
				return err
			}
			var entries []runtime.AuditEntry
			for row, err := range (state.Audit{State: db.State()}).Newest(cmd.Context(), "") {
				if err != nil {
					return err
				}
				e := row.AuditEntry
				if f.since > 0 && time.Since(e.Time) > time.Duration(f.since) || f.limit > 0 && len(entries) == f.limit {
					break
				}
				if f.matches(e) {
					entries = append(entries, e)
				}
			}
			slices.Reverse(entries)
			return printAudit(cmd.OutOrStdout(), entries, format)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.user, "user", "", "only this person's entries")
	flags.StringVar(&f.tenant, "tenant", "", "only this tenant's entries")
	flags.StringVar(&f.tool, "tool", "", "only this tool's entries")
	flags.StringVar(&f.target, "target", "", "only entries whose target holds this text, such as an id")
	flags.StringVar(&f.outcome, "outcome", "", "only this outcome: ok, or an error code")
	flags.Var(&f.since, "since", "only the last stretch of time, such as 12h or 7d")
	flags.IntVar(&f.limit, "limit", 0, "only this many of the newest entries")
	flags.StringVar(&format, "format", "text", "text, or json for JSON Lines")
	return cmd
}

func printAudit(out io.Writer, entries []runtime.AuditEntry, format string) error {
	switch format {
	case "json":
		encoder := json.NewEncoder(out)
		for _, e := range entries {
			if err := encoder.Encode(e); err != nil {
				return err
			}
		}
		return nil
	case "text":
		w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		fmt.Fprintln(w, "TIME\tUSER\tTENANT\tCLIENT\tTOOL\tOUTCOME\tTARGETS")
		for _, e := range entries {
			fmt.Fprintln(w, row(e.Time.Format(time.RFC3339), e.User, e.Tenant, e.Client, e.Tool, string(e.Outcome), strings.Join(e.Targets, " ")))
		}
		return w.Flush()
	}
	return errors.New("--format must be text or json")
}
