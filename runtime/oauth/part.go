package oauth

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/oauth/issuer"
)

// Part adds "serve --oauth", which needs a store. Give it to [cli.Main]. It includes
// [account.Part] and [issuer.Part].
func Part(app *cli.App) {
	var o Options
	on := app.Serve.Flags().Bool("oauth", false, "let people link an assistant by signing in here")
	app.Serve.Flags().DurationVar(&o.TokenTime, "oauth-token-ttl", defaultTokenTime, "how long an access token of --oauth lasts")
	app.On(cli.Services, func(ctx context.Context) error {
		if !*on {
			return nil
		}
		if o.TokenTime < time.Second {
			return errors.New("--oauth-token-ttl must be at least 1s")
		}
		if err := protected.CheckAddress(app); err != nil {
			return err
		}
		db, err := app.Store(ctx)
		if err != nil {
			return err
		}
		s, err := New(app.Config, db.State(), o)
		app.OnServe(func(_ context.Context, server *runtime.Server, mux *http.ServeMux) error {
			s.Mount(server, mux)
			return nil
		})
		return err
	})
	account.Part(app)
	issuer.Part(app)
}
