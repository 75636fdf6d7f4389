package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/internal/prompt"
	"github.com/joinery-mcp/joinery/runtime/state"
)

// Part adds --joe to "serve" and "token create", and the command "doctor". Without --joe,
// the tools that run inside JOE answer unsupported.
func Part(app *cli.App) { addTo(app, new(Options)) }

// PartForAnyInstance is [Part] for a server that was not generated from the instance
// that it serves. See [Options.AnyInstance].
func PartForAnyInstance(app *cli.App) { addTo(app, &Options{AnyInstance: true}) }

func addTo(app *cli.App, o *Options) {
	doctor := doctorCommand(app, o)
	app.Root.AddCommand(doctor)
	for _, cmd := range []*cobra.Command{app.Serve, app.TokenCreate, doctor} {
		cmd.Flags().StringVar(&o.URL, "joe", "", "the `URL` of a JOE instance, whose records, schemas and users are served")
		cmd.Flags().DurationVar(&o.Timeout, "joe-timeout", joeclient.DefaultTimeout, "how long JOE may take over one read or one save")
	}
	app.Serve.Flags().IntVar(&o.Budget, "joe-budget", joestore.DefaultBudget, "the most `records` that one query may read from JOE")
	app.On(cli.Sources, func(ctx context.Context) error {
		if o.URL != "" {
			return setUp(ctx, app, *o)
		}
		WithoutInstance(app.Config)
		return nil
	})
}

func setUp(ctx context.Context, app *cli.App, o Options) error {
	if app.Demo {
		return errors.New("--demo serves made-up records, and --joe an instance's; leave one out")
	}
	key, err := state.KeyFromEnv()
	if err := cmp.Or(o.check(), err); err != nil {
		return err
	}
	db, err := app.Store(ctx)
	if err != nil {
		return err
	}
	g, err := New(db.State(), key, o)
	if err != nil {
		return err
	}
	app.OnClose(g.Close)
	g.Install(app.Config)
	return app.SetSource(cli.Source{
		Flag: "--joe", Records: g.Records(), Catalog: g.Catalog,
		Secret: func(ctx context.Context, user string) (string, error) { return g.operatorSecret(ctx, app, user) },
	})
}

// operatorSecret returns the secret of the user whom the command line names. The
// operator vouches for an agent token, so this binds it.
func (g *Gateway) operatorSecret(ctx context.Context, app *cli.App, user string) (string, error) {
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
	case app.Task == cli.ServeStdio:
		return "", fmt.Errorf("set %s to the user's agent token or, before JOE 0.11, %s", joeclient.TokenVariable, joeclient.PasswordVariable)
	}
	password, err := prompt.Password(app.Root, joeclient.TokenVariable+" is not set. JOE password of "+user)
	if err == nil && password == "" {
		err = fmt.Errorf("set %s to the user's agent token or, before JOE 0.11, give their password on standard input", joeclient.TokenVariable)
	}
	return password, err
}
