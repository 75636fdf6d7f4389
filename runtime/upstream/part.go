package upstream

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

// Part adds "serve --upstream", with credentials from the environment. Give it to
// [cli.Main].
func Part(app *cli.App) { PartWith()(app) }

var nameAndURL = regexp.MustCompile(`^(?:([a-z][a-z0-9]*)=)?((?s).*)$`)

// PartWith takes the place of [Part] for APIs with their own credentials or transport.
// A URL on the command line replaces the one of the API with that name.
func PartWith(apis ...API) cli.Part {
	return func(app *cli.App) {
		flag := app.Serve.Flags().StringSlice("upstream", nil, "the API's base `URL`, or NAME=URL for each of several")
		app.On(cli.Services, func(ctx context.Context) error {
			var all []API
			for _, value := range *flag {
				match := nameAndURL.FindStringSubmatch(value)
				api := API{Name: match[1]}
				if i := slices.IndexFunc(apis, api.sameName); i >= 0 {
					api = apis[i]
				}
				api.URL = match[2]
				all = append(all, api)
			}
			for _, api := range apis {
				if api.URL != "" && !slices.ContainsFunc(all, api.sameName) {
					all = append(all, api)
				}
			}
			if all == nil && wiring.Of(app.Config).Backends[spec.BindUpstream] != nil { // the program has called Use
				return nil
			}
			if all == nil && slices.Contains(app.Info.Bindings, spec.BindUpstream) && app.Task == cli.ServeHTTP {
				app.Config.Logger.WarnContext(ctx, "no --upstream is given, so the API's tools answer unsupported")
			}
			option, err := Use(all...)
			if err != nil {
				return fmt.Errorf("--upstream: %w", err)
			}
			app.Config.With(option)
			return nil
		})
	}
}

func (api API) sameName(other API) bool { return api.Name == other.Name }
