package cli_test

import (
	"context"
	"log"

	"fmt"
	"io"

	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// A server's whole main function.
func ExampleMain() {
	cli.Main(shop.New(nil), sqlite.Part, records.Part)
}

// A part of your own adds a flag, and acts on it once it has been parsed.
func ExamplePart() {
	pageSize := func(app *cli.App) {
		size := app.Root.PersistentFlags().Int("page-size", 200, "the most records in a page")
		app.OnSetup(func(context.Context) error {
			app.Config.Limits.PageSize = *size
			return nil
		})
	}
	config := shop.New(nil)
	app, err := cli.New(config, sqlite.Part, records.Part, pageSize)
	if err != nil {
		log.Fatal(err)
	}
	app.Root.SetOut(io.Discard)

	err = app.Run(context.Background(), "policy", "explain", "--role", "viewer", "--page-size", "20")

	fmt.Println(config.Limits.PageSize, err)
	// Output: 20 <nil>
}
