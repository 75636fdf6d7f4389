package issuer

import (
	"context"
	"errors"
	"net/http"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/protected"
)

// Part adds "serve --oauth-issuer", and a flag for each of the other [Options]. Give it
// to [cli.Main]. A server that links oauth.Part has it already.
func Part(app *cli.App) { app.Once("issuer", addTo) }

func addTo(app *cli.App) {
	var o Options
	flags := app.Serve.Flags()
	flags.StringVar(&o.URL, "oauth-issuer", "", "accept the JWTs of the identity provider at this `URL`")
	flags.StringVar(&o.Audience, "oauth-audience", "", "the `audience` of those JWTs (default: the endpoint's or the server's URL)")
	flags.StringVar(&o.UserClaim, "oauth-user-claim", defaultUserClaim, "the `claim` that names the user")
	flags.StringVar(&o.RolesClaim, "oauth-roles-claim", defaultRolesClaim, "the `claim` that lists roles, such as groups or realm_access.roles")
	flags.StringVar(&o.TenantClaim, "oauth-tenant-claim", defaultTenantClaim, "the `claim` that names the tenant")
	flags.StringSliceVar(&o.AttributeClaims, "oauth-attribute-claim", nil, "a `claim` that a policy reads as $attributes.CLAIM; may be repeated")
	flags.StringToStringVar(&o.RoleMap, "oauth-role-map", nil, "turn the roles claim's values into roles, as in `Staff=editor,IT=admin`, and drop the rest")
	flags.BoolVar(&o.IgnoreScopes, "oauth-ignore-scopes", false, "let roles alone decide, for a provider that cannot issue the scopes read, write and destructive")
	app.On(cli.Services, func(ctx context.Context) error {
		if o.URL == "" {
			return nil
		}
		if err := protected.CheckAddress(app); err != nil {
			return err
		}
		if app.Source().Secret != nil {
			return errors.New("each person needs their own upstream credential here, which another provider's JWT does not carry; use --oauth")
		}
		v, err := New(ctx, app.Config, o)
		app.OnServe(func(_ context.Context, server *runtime.Server, mux *http.ServeMux) error {
			v.Mount(server, mux)
			return nil
		})
		return err
	})
}
