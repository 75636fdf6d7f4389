package records

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// Part gives a server's command line the records service: on app.Records and
// app.Catalog where any part sets them, and otherwise on the store and the
// compiled contracts.
func Part(app *cli.App) {
	explaining := false
	app.OnSetup(func(ctx context.Context) error {
		if explaining {
			return nil
		}
		db, err := app.Store(ctx)
		if err != nil {
			return err
		}
		if app.Records == nil {
			app.Records = db.Records()
		}
		return Install(app.Config, app.Records, db.State(), func(ctx context.Context) (*stores.Schemas, error) {
			if app.Catalog == nil {
				return runtime.Shared[service](app.Config).compiled, nil
			}
			return app.Catalog(ctx)
		})
	})
	// By the time a command runs every part has added its set-up, so these come last.
	beforeRun(app.Serve, func() { app.OnSetup(func(ctx context.Context) error { return Start(ctx, app.Config) }) })
	explain, _, _ := app.Root.Find([]string{"policy", "explain"})
	beforeRun(explain, func() {
		explaining = true
		app.OnSetup(func(ctx context.Context) error {
			resources, err := app.Itemtypes(ctx)
			if err != nil {
				return err
			}
			return checkPolicy(app.Config.Policy, resources)
		})
	})
}

func beforeRun(cmd *cobra.Command, work func()) {
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		work()
		return run(cmd, args)
	}
}
