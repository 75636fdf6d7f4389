package account

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/prompt"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
)

// Part adds the command "user", and an account for --demo. A server that links
// oauth.Part or console.Part has it already.
func Part(app *cli.App) { app.Once("account", addTo) }

func addTo(app *cli.App) {
	user := &cobra.Command{Use: "user", Short: "Add, list and remove local accounts, for signing in with a browser"}
	user.AddCommand(addCommand(app), &cobra.Command{
		Use: "list", Short: "List the accounts", Args: cobra.NoArgs, RunE: withAccounts(app, list),
		Example: "  " + app.Info.Name + " user list",
	}, &cobra.Command{
		Use: "remove NAME", Short: "End an account, its linked assistants and the tokens that it made", Args: cobra.ExactArgs(1), RunE: withAccounts(app, remove),
		Example: "  " + app.Info.Name + " user remove ann",
	})
	app.Root.AddCommand(user)

	app.OnServe(func(ctx context.Context, _ *runtime.Server, _ *http.ServeMux) error {
		accounts, local := app.Config.Directory.(Accounts)
		if !app.Demo || !local {
			return nil
		}
		password := strings.ToLower(rand.Text()[:16])
		fmt.Fprintf(app.Root.ErrOrStderr(), "In a browser, sign in as %s with the password %s\n", cli.DemoUser, password)
		return accounts.Add(ctx, runtime.Identity{User: cli.DemoUser, Roles: []string{spec.Admin}}, password, false)
	})
}

func withAccounts(app *cli.App, run func(*cobra.Command, Accounts, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		db, err := app.Store(cmd.Context())
		if err != nil {
			return err
		}
		return run(cmd, New(db.State()), args)
	}
}

func addCommand(app *cli.App) *cobra.Command {
	var id runtime.Identity
	var replace bool
	add := &cobra.Command{
		Use:     "add --user NAME --role ROLE",
		Short:   "Add an account; the password is read from standard input",
		Example: "  " + app.Info.Name + " user add --user ann --role editor",
		Args:    cobra.NoArgs,
		RunE: withAccounts(app, func(cmd *cobra.Command, accounts Accounts, _ []string) error {
			if id.User == "" || len(id.AllRoles()) == 0 {
				return errors.New("an account needs --user and --role, such as --user ann --role editor")
			}
			password, err := prompt.Password(cmd, "Password")
			if err != nil || password == "" {
				return cmp.Or(err, errors.New("give the password on standard input"))
			}
			if err = accounts.Add(cmd.Context(), id, password, replace); errors.Is(err, ErrExists) {
				return fmt.Errorf("%w; --replace sets a new password and roles, and signs the person out everywhere", err)
			}
			return err
		}),
	}
	cli.IdentityFlags(add, &id)
	add.Flags().BoolVar(&replace, "replace", false, "replace the account of that name, and end its sessions, links and console tokens")
	return add
}

func list(cmd *cobra.Command, accounts Accounts, _ []string) error {
	ids, err := accounts.List(cmd.Context())
	if err != nil {
		return err
	}
	w := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "USER\tROLES\tTENANT")
	for _, id := range ids {
		fmt.Fprintf(w, "%s\t%s\t%s\n", id.User, strings.Join(id.AllRoles(), ","), cmp.Or(id.Tenant, "-"))
	}
	return w.Flush()
}

func remove(cmd *cobra.Command, accounts Accounts, args []string) error {
	err := accounts.Remove(cmd.Context(), args[0])
	if errors.Is(err, stores.ErrNotFound) {
		return errors.New("there is no such user; \"user list\" names them")
	}
	return err
}
