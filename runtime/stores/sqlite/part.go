package sqlite

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// Part lets --store name a SQLite file.
func Part(app *cli.App) {
	app.Driver("", func(ctx context.Context, path string) (stores.DB, error) { return Open(ctx, path) })
}
