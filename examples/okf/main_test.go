package main

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

// oldBundle makes 0.1 concepts of about 2 KB, each with two links and a citation.
func oldBundle(size int) files {
	bundle := files{}
	for i := range size {
		bundle[fmt.Sprintf("d%d/c%d.md", i%100, i)] = concept(
			fmt.Sprintf("title: Table %d\ndescription: One row for each order.\ntags: [sales, orders]\n%s", i, stamp),
			fmt.Sprintf("# Schema\n\n%s\nSee [one](/d0/c0.md) and [two](c%d.md) [1].\n\n# Citations\n\n[1] [Manual](https://example.com/%[2]d)\n",
				strings.Repeat("- `order_id` (INTEGER): the *number* of an order, unique within a shop.\n", 25), (i+100)%size))
	}
	return bundle
}

func TestTheProgramIsKilledInAMigrationAndFinishesIt(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds and kills a program")
	}
	program, before := testenv.Build(t, "examples/okf"), oldBundle(300)
	if out, err := exec.CommandContext(t.Context(), program, "serve", "--stdio", "--role", "viewer").CombinedOutput(); err == nil || !strings.Contains(string(out), "--root") {
		t.Errorf("without a root: %v, %s", err, out)
	}
	f, undisturbed := newFixture(t, before), newFixture(t, before)
	a := f.previewed(previewMigration, mapped(f))
	undisturbed.call(applyMigration, a)
	start := func() (*testenv.Server, *mcp.ClientSession) {
		server := testenv.Serve(t, program, "--no-auth", "--role", "editor", "--root", t.TempDir(), "--root", f.dir)
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp"}, nil)
		check(t, err)
		t.Cleanup(func() { session.Close() })
		return server, session
	}
	call := &mcp.CallToolParams{Name: applyMigration, Arguments: with(a, args{"bundle_path": f.dir})}
	server, session := start()

	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_, _ = session.CallTool(t.Context(), call) // it is cut short
	}()
	for waiting := true; waiting; {
		select {
		case <-ended:
			waiting = false
		case <-time.After(time.Millisecond):
			text, _ := os.ReadFile(filepath.Join(f.dir, "d0/c0.md"))
			waiting = string(text) == before["d0/c0.md"]
		}
	}
	server.Kill()
	<-ended
	_, session = start()
	result, err := session.CallTool(t.Context(), call)

	if err != nil || dig(result.StructuredContent, "status") != "applied" {
		t.Fatalf("got %+v, %v", result, err)
	}
	if !maps.Equal(filesIn(t, f.dir), filesIn(t, undisturbed.dir)) {
		t.Error("the bundle differs from one whose migration ran through")
	}
}

func TestTheDomainIsFreeOfMCP(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs go list")
	}
	imports := testenv.Output(t, exec.CommandContext(t.Context(), "go", "list", "-deps", "./bundle", "./folder"))

	for _, banned := range []string{"modelcontextprotocol", "joinery/runtime", "generated", "net/http", "os/exec"} {
		if strings.Contains(imports, banned) {
			t.Errorf("it imports %s", banned)
		}
	}
}

// BenchmarkTools times each tool on 10,000 concepts, from request to decoded reply. Run it with -benchtime 1x.
func BenchmarkTools(b *testing.B) {
	f := newFixture(b, oldBundle(10_000))
	deprecated := patch(deprecate + `, "concept_id": "d0/c0"`)
	fixed := func(a args) func() args { return func() args { return a } }
	for _, c := range []struct {
		tool string
		a    func() args
	}{
		{"list_concepts", fixed(nil)},
		{"read_concept", fixed(args{"concept_id": "d0/c0"})},
		{"validate_bundle", fixed(args{"strict": true, "check_links": true, "check_orphans": true})},
		{"get_semantic_graph", fixed(nil)},
		{"write_concept", fixed(args{"concept_id": "d0/c0", "frontmatter": "type: Note", "body": ""})},
		{previewPatch, fixed(deprecated)},
		{applyPatch, func() args { return f.previewed(previewPatch, deprecated) }},
		{previewMigration, func() args { return mapped(f) }},
		{applyMigration, func() args { return f.previewed(previewMigration, mapped(f)) }},
	} {
		b.Run(c.tool, func(b *testing.B) {
			a := c.a()
			for b.Loop() {
				if result := f.try(c.tool, a); result.Err != nil {
					b.Fatal(result.Err)
				}
			}
		})
	}
}
