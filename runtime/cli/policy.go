package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

func (a *App) policyCommand() *cobra.Command {
	var roles []string
	explain := &cobra.Command{
		Use:     "explain --role R",
		Short:   "Check the policy, and print what a role can do",
		Example: fmt.Sprintf("  %s policy explain --policy policy.yaml --role support", a.Info.Name),
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.explain(cmd.Context(), cmd.OutOrStdout(), roles) },
	}
	explain.Flags().StringSliceVar(&roles, "role", nil, "the `role`; repeat it for someone who holds several")
	explain.Flags().StringVar(&a.policyFile, "policy", "", "a `file` that says what each role may do")
	cmd := &cobra.Command{Use: "policy", Short: "Examine the policy"}
	cmd.AddCommand(explain)
	return cmd
}

// Itemtypes returns the itemtypes of the moment, from the [Source] or else the contracts,
// sorted by name.
func (a *App) Itemtypes(ctx context.Context) ([]*spec.Resource, error) {
	compiled, err := a.Config.Contracts.Resources()
	if err != nil || a.Source().Catalog == nil {
		return compiled, err
	}
	live, err := a.Source().Catalog(ctx)
	if err != nil {
		return nil, err
	}
	return resource.Configured(live.Resources, compiled), nil
}

func (a *App) explain(ctx context.Context, out io.Writer, roles []string) error {
	if err := a.Setup(ctx, ExplainPolicy); err != nil {
		return err
	}
	known := a.Config.Policy.RoleNames()
	if len(roles) == 0 {
		return errors.New("no role is given; add --role, with one of " + strings.Join(known, ", "))
	}
	config := *a.Config
	config.Authenticate, config.Decide = runtime.Anonymous(runtime.Identity{}), nil // nothing listens
	wiring.Of(&config).Incomplete = true
	server, err := runtime.New(&config)
	if err != nil {
		return err
	}
	tools, err := server.Tools(ctx, runtime.Identity{Roles: roles})
	if err != nil {
		return err
	}
	itemtypes, err := a.Itemtypes(ctx)
	if err != nil {
		return err
	}

	var b strings.Builder
	fmt.Fprintf(&b, "%s, under %s\n", strings.Join(roles, " and "), cmp.Or(a.policyFile, "the default policy"))
	for _, role := range roles {
		if !slices.Contains(known, role) {
			fmt.Fprintf(&b, "The policy does not name the role %q; %s\n", role, suggest.Hint(role, known))
		}
	}
	fmt.Fprintf(&b, "\nTools: %d\n", len(tools))
	for _, tool := range tools {
		fmt.Fprintf(&b, "  %s (%s)\n", tool.Name, tool.Effect)
	}
	grants := a.Config.Policy.Grants(roles)
	for _, r := range itemtypes {
		explainRecords(&b, r, grants.Records(r))
	}
	for _, work := range []policy.Approval{policy.ApproveDelete, policy.ApprovePlan} {
		if grants.NeedsApproval(work) {
			fmt.Fprintf(&b, "\nEach %s needs a person's approval.\n", work)
		}
	}
	if a.Config.Decide != nil {
		b.WriteString("\nThe server's Go code can grant or deny more, person by person.\n")
	}
	_, err = io.WriteString(out, b.String())
	return err
}

func explainRecords(b *strings.Builder, r *spec.Resource, access policy.Access) {
	var lines []string
	for _, action := range []spec.Action{spec.ActRead, spec.ActCreate, spec.ActUpdate, spec.ActDelete} {
		filters, all := access.Rows(action)
		var either []string
		for _, filter := range filters {
			text, _ := jsonvalue.Encode(filter.Value())
			either = append(either, string(text))
		}
		if all {
			lines = append(lines, string(action)+": every row")
		} else if either != nil {
			lines = append(lines, string(action)+": rows where "+strings.Join(either, " or "))
		}
	}
	if lines == nil {
		return
	}
	if r.TenantField != "" {
		lines = append(lines, "within the caller's tenant, by "+r.TenantField)
	}
	var hidden, locked []string
	for path := range resource.ShapeOf(r).Paths(true) {
		switch {
		case resource.Within(path, hidden...) || resource.Within(path, locked...) && !access.Hidden(path):
		case access.Hidden(path):
			hidden = append(hidden, path)
		case access.Locked(path):
			locked = append(locked, path)
		}
	}
	hidden = append(hidden, explainUndeclared(r, access)...)
	if hidden != nil {
		lines = append(lines, "hidden: "+strings.Join(hidden, ", "))
	}
	if locked != nil {
		lines = append(lines, "locked: "+strings.Join(locked, ", "))
	}
	fmt.Fprintf(b, "\nRecords of %s\n  %s\n", r.Name, strings.Join(lines, "\n  "))
}

// explainUndeclared lists what is hidden beyond the fields that the schema names.
func explainUndeclared(r *spec.Resource, access policy.Access) (hidden []string) {
	sh, undeclared := resource.ShapeOf(r), access.Undeclared()
	named := maps.Collect(sh.Paths(true))
	var shown []string
	for _, path := range slices.Compact(slices.Sorted(slices.Values(access.Named()))) {
		switch declared := resource.Declares(r, sh, path); {
		case declared && named[path] == nil && access.Hidden(path):
			hidden = append(hidden, path)
		case !declared && !undeclared.Hidden(path):
			shown = append(shown, path)
		}
	}
	// No rule can name the empty path, so it stands for any other.
	if !undeclared.Hidden("") {
		return hidden
	}
	rest := "every field that the schema does not declare"
	if shown != nil {
		rest += " except " + strings.Join(shown, " and ")
	}
	return append(hidden, rest)
}
