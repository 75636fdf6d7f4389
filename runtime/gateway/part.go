package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/internal/prompt"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/state"
)

type flags struct {
	address string
	timeout time.Duration
	budget  int
	// anyInstance says that the compiled contracts are a sample's.
	anyInstance bool
}

// Part adds --joe to "serve" and "token create", and the command "doctor". It
// goes before the parts that use records.
func Part(app *cli.App) { addTo(app, new(flags)) }

// PartForAnyInstance is Part for a server that was not generated from the instance
// that it serves. See Gateway.AnyInstance.
func PartForAnyInstance(app *cli.App) { addTo(app, &flags{anyInstance: true}) }

func addTo(app *cli.App, f *flags) {
	doctor := doctorCommand(app, f)
	app.Root.AddCommand(doctor)
	for _, cmd := range []*cobra.Command{app.Serve, app.TokenCreate, doctor} {
		cmd.Flags().StringVar(&f.address, "joe", "", "the `URL` of a JOE instance, whose records, schemas and users are served")
		cmd.Flags().DurationVar(&f.timeout, "joe-timeout", joeclient.DefaultTimeout, "how long JOE may take over one read or one save")
	}
	app.Serve.Flags().IntVar(&f.budget, "joe-budget", joestore.DefaultBudget, "the most `records` that one query may read from JOE")
	app.OnSetup(func(ctx context.Context) error {
		if f.address == "" {
			return nil
		}
		return setUp(ctx, app, f)
	})
}

func (f *flags) check() error {
	const leastBudget = 1000
	switch {
	case f.timeout <= 0 || f.timeout > plan.Grace: // a record's lease must outlast its save
		return fmt.Errorf("--joe-timeout must be more than zero and at most %s", plan.Grace)
	case f.budget < leastBudget:
		return fmt.Errorf("--joe-budget must be at least %d", leastBudget)
	}
	return nil
}

func setUp(ctx context.Context, app *cli.App, f *flags) error {
	if app.Demo {
		return errors.New("--demo serves made-up records, and --joe an instance's; leave one out")
	}
	key, err := state.KeyFromEnv()
	if err = cmp.Or(f.check(), err); err != nil {
		return err
	}
	db, err := app.Store(ctx)
	if err != nil {
		return err
	}
	g, err := New(f.address, db.State(), key)
	if err != nil {
		return err
	}
	app.OnClose(func() error { g.Instance.Close(); return nil })
	g.Instance.Timeout, g.Records.Budget, g.AnyInstance = f.timeout, f.budget, f.anyInstance
	g.Install(app.Config)
	app.Records, app.Catalog = g.Records, g.Catalog
	app.TokenSecret = func(ctx context.Context) (string, error) { return g.operatorSecret(ctx, app) }
	return nil
}

// operatorSecret returns the secret of the user whom the command line names. The
// operator vouches for an agent token, so this binds it.
func (g *Gateway) operatorSecret(ctx context.Context, app *cli.App) (string, error) {
	cmd := app.TokenCreate
	if app.Stdio {
		cmd = app.Serve
	}
	user, _ := cmd.Flags().GetString("user")
	credential, err := joeclient.FromEnvironment()
	switch {
	case err != nil:
		return "", err
	case user == "":
		return "", errors.New("each person acts as their own JOE user; add --user NAME")
	case credential.Token != "":
		return credential.Token, g.Bind(ctx, user, credential.Token)
	case credential.Password != "":
		return credential.Password, nil
	case app.Stdio:
		return "", fmt.Errorf("set %s to the user's agent token or, before JOE 0.11, %s", joeclient.TokenVariable, joeclient.PasswordVariable)
	}
	password, err := prompt.Password(cmd, joeclient.TokenVariable+" is not set. JOE password of "+user)
	if err == nil && password == "" {
		err = fmt.Errorf("set %s to the user's agent token or, before JOE 0.11, give their password on standard input", joeclient.TokenVariable)
	}
	return password, err
}
