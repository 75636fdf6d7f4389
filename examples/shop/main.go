// Command shop serves products, customers and orders to several stores. Every
// tool is generated but fulfill_order.
package main

import (
	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/skills"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

//go:generate go run github.com/joinery-mcp/joinery/cmd/joinery generate

func main() {
	cli.Main(config(), sqlite.Part, records.Part, oauth.Part, console.Part, skills.Part)
}

func config() *runtime.Config { return shop.New(handlers{}, records.Before(guardShipping)) }
