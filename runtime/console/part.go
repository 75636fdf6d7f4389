package console

import (
	"context"
	"net/http"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// Part serves the console, unless "serve" is given --console=false. Give it to
// [cli.Main]. It includes [account.Part].
func Part(app *cli.App) {
	var o Options
	on := app.Serve.Flags().Bool("console", true, "serve the web console at /console")
	app.Serve.Flags().DurationVar(&o.ApprovalTime, "approval-ttl", defaultApprovalTime, "how long a change waits for approval, and how long an approval holds")
	app.On(cli.Pages, func(ctx context.Context) error {
		// Over stdio, approvals can go to another process that shares the store.
		o.URL = app.URL()
		if !*on || o.URL == "" && app.Config.PublicURL == "" {
			return nil
		}
		state, err := stateOf(ctx, app)
		if err != nil {
			return err
		}
		c, err := New(app.Config, state, o)
		app.OnServe(func(ctx context.Context, server *runtime.Server, mux *http.ServeMux) error {
			c.Mount(server, mux)
			app.Config.Logger.InfoContext(ctx, "console", "url", o.URL+homePath)
			return nil
		})
		return err
	})
	account.Part(app)
}

// stateOf is nil for a server that has no people, or no other need of a store.
func stateOf(ctx context.Context, app *cli.App) (stores.State, error) {
	if app.NoAuth || !app.HasStore() {
		return nil, nil
	}
	db, err := app.Store(ctx)
	if err != nil {
		return nil, err
	}
	return db.State(), nil
}
