package joetools

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/cli"
)

// Part gives a server JOE's tools, and the flag --schemas. It needs [records.Part].
func Part(app *cli.App) {
	path := app.Root.PersistentFlags().String("schemas", "", "a `file` of JOE schemas, as JSON, to use in place of the compiled ones; edits need no restart")
	app.On(cli.Sources, func(context.Context) error {
		Install(app.Config)
		if *path == "" {
			return nil
		}
		catalog, err := Watch(*path, app.Config.Logger)
		if err != nil {
			return err
		}
		return app.SetSource(cli.Source{Flag: "--schemas", Catalog: catalog})
	})
}
