package records_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// Without the command line, a program installs the service on a store itself.
func ExampleInstall() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "example")
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "shop.db"))
	if err != nil {
		log.Panic(err)
	}
	defer db.Close()
	cfg := shop.New(nil)
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{})
	if err := errors.Join(records.Install(cfg, db.Records(), db.State(), nil), records.Start(ctx, cfg)); err != nil {
		log.Panic(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		log.Panic(err)
	}
	ann := server.As(ctx, runtime.Identity{User: "ann", Roles: []string{"editor"}, Tenant: "oslo"})
	bob := server.As(ctx, runtime.Identity{User: "bob", Roles: []string{"editor"}, Tenant: "rome"})
	customers := records.Table[shop.Customer]{Itemtype: "customer"}

	_, err = customers.Create(ann, shop.Customer{Name: new("Nordic Timber")})
	anns, _, _ := customers.List(ann, records.Query{})
	bobs, _, _ := customers.List(bob, records.Query{})

	fmt.Println(len(anns), len(bobs), err)
	// Output: 1 0 <nil>
}
