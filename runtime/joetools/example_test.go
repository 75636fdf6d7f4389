package joetools_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/gateway"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// JOE's tools on a store of the server's own, without the command line.
func ExampleInstall() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "joe.db"))
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()
	cfg := joe.New(nil, joetools.Install, gateway.WithoutInstance)
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{})
	if err := errors.Join(records.Install(cfg, db.Records(), db.State(), nil), records.Start(ctx, cfg)); err != nil {
		log.Panic(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		log.Panic(err)
	}
	ctx = server.As(ctx, runtime.Identity{User: "ann", Roles: []string{"editor"}})
	type object = map[string]any

	_, err = runtime.Call(ctx, runtime.Tool[object, object]{Name: "saveObject"}, object{"object": object{"itemtype": "tag", "name": "urgent"}})
	found, _ := runtime.Call(ctx, runtime.Tool[object, object]{Name: "search"}, object{"itemtype": "tag", "countOnly": true})

	fmt.Println(found["count"], err)
	// Output: 1 <nil>
}
