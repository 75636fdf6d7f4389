package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

func (a *App) tokenCommand() *cobra.Command {
	token := &cobra.Command{Use: "token", Short: "Create, list and revoke bearer tokens"}
	token.AddCommand(a.tokenCreate(), &cobra.Command{
		Use: "list", Short: "List the tokens that have not expired", Args: cobra.NoArgs, RunE: withTokens(a.existingStore, listTokens),
		Example: "  " + a.Info.Name + " token list",
	}, &cobra.Command{
		Use: "revoke ID", Short: "End a token at once", Args: cobra.ExactArgs(1), RunE: withTokens(a.existingStore, revokeToken),
		Example: "  " + a.Info.Name + " token revoke k5xw2mfq7hzd   # an id from \"token list\"",
	})
	return token
}

func withTokens(open func(context.Context) (stores.DB, error), run func(*cobra.Command, state.Tokens, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		db, err := open(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd, state.Tokens{State: db.State()}, args)
	}
}

func (a *App) tokenCreate() *cobra.Command {
	var id runtime.Identity
	var name string
	ttl := days(state.DefaultTokenTTL)
	a.TokenCreate = &cobra.Command{
		Use:     "create --user NAME --role ROLE",
		Short:   "Print a new token; only its hash is kept",
		Example: "  " + a.Info.Name + " token create --user ann --role editor --ttl 30d",
		Args:    cobra.NoArgs,
		RunE: withTokens(a.Store, func(cmd *cobra.Command, tokens state.Tokens, _ []string) error {
			ctx := cmd.Context()
			if id.User == "" {
				return errors.New("a token belongs to a person; add --user NAME")
			}
			if err := a.Setup(ctx, CreateToken); err != nil {
				return err
			}
			id, err := a.identify(ctx, id)
			if err != nil {
				return err
			}
			a.noteMisspeltRoles(cmd, id)
			secret, _, err := tokens.Create(ctx, id, name, time.Duration(ttl))
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
			}
			return err
		}),
	}
	IdentityFlags(a.TokenCreate, &id)
	a.TokenCreate.Flags().Var(&ttl, "ttl", "how long the token lasts, such as 12h or 30d; 0 is for ever")
	a.TokenCreate.Flags().StringVar(&name, "name", "", "a `label` for the token")
	return a.TokenCreate
}

// noteMisspeltRoles does not refuse, since a policy file that this command has
// not seen may define any role.
func (a *App) noteMisspeltRoles(cmd *cobra.Command, id runtime.Identity) {
	known := slices.Concat(a.Config.Policy.RoleNames(), a.Info.Roles)
	for _, role := range id.AllRoles() {
		if nearest := suggest.Nearest(role, known); nearest != "" && !slices.Contains(known, role) {
			cmd.PrintErrf("note: the role %q gets nothing unless a policy file names it; did you mean %q?\n", role, nearest)
		}
	}
}

func listTokens(cmd *cobra.Command, tokens state.Tokens, _ []string) error {
	list, err := tokens.List(cmd.Context())
	if err != nil {
		return err
	}
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "ID\tUSER\tROLES\tTENANT\tEXPIRES\tNAME")
	for _, t := range list {
		expires := "never"
		if !t.Expires.IsZero() {
			expires = t.Expires.Format(time.RFC3339)
		}
		fmt.Fprintln(w, row(t.ID, t.Identity.User, strings.Join(t.Identity.AllRoles(), ","), t.Identity.Tenant, expires, t.Name))
	}
	return w.Flush()
}

// row joins cells for a tabwriter, quoting any that could drive the terminal.
func row(cells ...string) string {
	for i, cell := range cells {
		cells[i] = cmp.Or(cell, "-")
		if !strconv.CanBackquote(cell) || strings.Contains(cell, "\t") {
			cells[i] = strconv.Quote(cell)
		}
	}
	return strings.Join(cells, "\t")
}

func revokeToken(cmd *cobra.Command, tokens state.Tokens, args []string) error {
	err := tokens.Revoke(cmd.Context(), args[0])
	if errors.Is(err, stores.ErrNotFound) {
		return errors.New("there is no token with that id; \"token list\" shows the ids")
	}
	return err
}

// days is a duration flag that also takes whole days, such as "30d".
type days time.Duration

const day = 24 * time.Hour

func (d *days) Set(text string) error {
	unit := time.Duration(1)
	if count, ok := strings.CutSuffix(text, "d"); ok {
		text, unit = count+"h", day/time.Hour
	}
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < 0 || parsed*unit/unit != parsed {
		return errors.New("write a length of time such as 90m, 12h or 30d")
	}
	*d = days(parsed * unit)
	return nil
}

func (d *days) String() string {
	if whole := time.Duration(*d); whole != 0 && whole%day == 0 {
		return fmt.Sprintf("%dd", whole/day)
	}
	return time.Duration(*d).String()
}

func (*days) Type() string { return "duration" }
