package config_test

import (
	"fmt"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

func ExampleLoad() {
	var diags spec.Diagnostics

	cfg := config.Load("testdata/joinery.yaml", &diags)

	fmt.Println(cfg.Name, cfg.Output)
	fmt.Println(diags[0].Line, diags[0].Message)
	// Output:
	// shop generated/shop
	// 3 unknown key "listng"; did you mean "listing"?
}
