package generator_test

import (
	"fmt"
	"log"
	"os"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

func Example() {
	var diags spec.Diagnostics
	cfg := config.Load("testdata/ping.yaml", &diags)
	if err := diags.Err(); err != nil {
		log.Fatal(err)
	}
	server := generator.Load(cfg, &diags)
	if err := diags.Err(); err != nil {
		log.Fatal(err)
	}
	files := generator.Render(cfg, server, &diags)
	if err := diags.Err(); err != nil {
		log.Fatal(err)
	}

	dir, err := os.MkdirTemp("", "generated") // or cfg.Path(cfg.Output)
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	for range 2 {
		changed, err := files.Write(dir, &diags)
		fmt.Println(changed, "files changed", err)
	}
	// Output:
	// 9 files changed <nil>
	// 0 files changed <nil>
}

func ExampleDiff() {
	var diags spec.Diagnostics
	cfg := config.Load("testdata/ping.yaml", &diags)
	before, after := generator.Load(cfg, &diags), generator.Load(cfg, &diags)
	after.Tools = nil

	report, err := generator.Diff(before, after, cfg.Review, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Changes[0].Rule, report.Blocks())
	// Output: TOOL_REMOVED true
}

func ExampleLint() {
	var diags spec.Diagnostics
	cfg := config.Load("testdata/ping.yaml", &diags)

	generator.Lint(cfg, generator.Load(cfg, &diags), &diags)

	fmt.Println(diags[0].Rule)
	// Output: DESCRIPTION_MISSING
}
