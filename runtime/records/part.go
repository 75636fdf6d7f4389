package records

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/cli"
)

// Part gives a server's command line the records service: on the [cli.Source], if a part
// sets one, and otherwise on the store and the compiled contracts.
func Part(app *cli.App) {
	app.On(cli.Services, func(ctx context.Context) error {
		switch app.Task {
		case cli.ServeHTTP, cli.ServeStdio:
			return serve(ctx, app)
		case cli.ExplainPolicy:
			resources, err := app.Itemtypes(ctx)
			if err != nil {
				return err
			}
			return checkPolicy(app.Config.Policy, resources)
		}
		return nil
	})
}

func serve(ctx context.Context, app *cli.App) error {
	db, err := app.Store(ctx)
	if err != nil {
		return err
	}
	source := app.Source()
	if source.Records == nil {
		source.Records = db.Records()
	}
	if err := Install(app.Config, source.Records, db.State(), source.Catalog); err != nil {
		return err
	}
	return Start(ctx, app.Config)
}
