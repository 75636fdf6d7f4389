// Command joe-mcp is the MCP server for JOE: a gateway in front of an instance,
// or a stand-in for one on its own store.
package main

import (
	_ "embed"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/gateway"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/skills"
	"github.com/joinery-mcp/joinery/runtime/stores/mongo"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/telemetry"
)

//go:generate go run ../joinery generate

//go:embed demo.jsonl
var demo []byte

func main() {
	cli.Main(joe.New(nil),
		sqlite.Part,
		mongo.Part,
		cli.Demo(demo),
		gateway.PartForAnyInstance,
		records.Part,
		joetools.Part,
		oauth.Part,
		console.Part,
		skills.Part,
		telemetry.Part,
	)
}
