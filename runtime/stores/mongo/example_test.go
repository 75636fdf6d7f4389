package mongo_test

import (
	"context"

	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores/mongo"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// With both parts, --store takes a file or a URL:
//
//	shop serve --store 'mongodb://127.0.0.1:27017/shop?replicaSet=rs0'
func ExamplePart() {
	cli.Main(shop.New(nil), sqlite.Part, mongo.Part, records.Part)
}

// A program without the command line opens the store, and gives it to the parts.
func ExampleOpen() {
	ctx, cfg := context.Background(), shop.New(nil)
	db, err := mongo.Open(ctx, "mongodb://127.0.0.1:27017/shop?replicaSet=rs0")
	if err != nil {
		panic(err)
	}
	defer db.Close()

	if err := records.Install(cfg, db.Records(), db.State(), nil); err != nil {
		panic(err)
	}
	if err := records.Start(ctx, cfg); err != nil {
		panic(err)
	}
	// cfg is ready for its Authenticate, and then for runtime.New.
}
