package joetools

import (
	"context"
	"errors"

	"github.com/joinery-mcp/joinery/runtime/cli"
)

// Part gives a server JOE's tools, and the flag --schemas. It needs records.Part.
func Part(app *cli.App) {
	path := app.Root.PersistentFlags().String("schemas", "", "a `file` of JOE schemas, as JSON, to use in place of the compiled ones; edits need no restart")
	app.OnSetup(func(context.Context) (err error) {
		Install(app.Config)
		switch {
		case *path == "":
		case app.Catalog != nil:
			err = errors.New("a live instance gives its own schemas; leave out --schemas")
		default:
			app.Catalog, err = Watch(*path, app.Config.Logger)
		}
		return err
	})
}
