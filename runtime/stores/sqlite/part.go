package sqlite

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// Part lets --store name a SQLite file. Give it to [cli.Main]. Without --store, the
// file is NAME.db in the working folder, after the name of the server.
func Part(app *cli.App) {
	app.Driver("", func(ctx context.Context, path string) (stores.DB, error) { return Open(ctx, path) })
}
