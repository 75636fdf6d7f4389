package finder

import (
	"os"
	"slices"
	"strings"
	"testing"

	"fmt"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

func anyTool(*spec.Tool) bool { return true }

func corpusIndex(t testing.TB, file string) *Index {
	t.Helper()
	var diags spec.Diagnostics
	file = testenv.Corpus(t, "openapi", file)
	text := fmt.Sprintf("{version: 1, name: corpus, sources: [{openapi: {file: %q}}]}", file)
	server := generator.Load(config.Decode("joinery.yaml", source.Parse("joinery.yaml", []byte(text), &diags), &diags), &diags)
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	return New(server.Tools)
}

// found returns how many of a file's tasks have a right tool in the first five.
func found(t *testing.T, file string) (hits, tasks int) {
	t.Helper()
	if testing.Short() {
		t.Skip("the corpus is large")
	}
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	indexes := map[string]*Index{}
	for _, line := range strings.Split(strings.TrimSpace(string(text)), "\n")[1:] {
		fields := strings.Split(strings.TrimSpace(line), "|")
		if indexes[fields[0]] == nil {
			indexes[fields[0]] = corpusIndex(t, fields[0])
		}
		var got []string
		for _, tool := range indexes[fields[0]].Search(fields[1], 5, anyTool) {
			got = append(got, tool.Binding.Operation)
		}
		tasks++
		if slices.ContainsFunc(strings.Fields(fields[2]), func(want string) bool { return slices.Contains(got, want) }) {
			hits++
		} else {
			t.Logf("%q found %v, not %s", fields[1], got, fields[2])
		}
	}
	t.Logf("%d of %d", hits, tasks)
	return hits, tasks
}

func TestPlainTasksFindTheirToolInTheFirstFive(t *testing.T) {
	if hits, tasks := found(t, "testdata/tasks.txt"); tasks != 100 || hits < 90 {
		t.Errorf("found %d of %d, want 90 of 100", hits, tasks)
	}
}

func TestFurtherTasksFindTheirTool(t *testing.T) {
	if hits, tasks := found(t, "testdata/more.txt"); hits*100 < tasks*90 {
		t.Errorf("found %d of %d, want 90%%", hits, tasks)
	}
}

func TestTasksThatTheRankingWasNotBuiltFrom(t *testing.T) {
	if hits, tasks := found(t, "testdata/later.txt"); hits*100 < tasks*80 {
		t.Errorf("found %d of %d, want 80%%", hits, tasks)
	}
}

func TestTheVerbPicksAmongToolsOnOneSubject(t *testing.T) {
	var tools []*spec.Tool
	for name, effect := range map[string]spec.Effect{
		"list_invoices": spec.Read, "create_invoice": spec.Write, "update_invoice": spec.Write,
		"delete_invoice": spec.Destructive, "create_invoice_line": spec.Write, "rollback_release": spec.Write,
	} {
		tools = append(tools, &spec.Tool{Name: name, Effect: effect})
	}
	index := New(tools)

	for query, want := range map[string]string{
		"Which invoices are overdue?": "list_invoices", "please make an invoice": "create_invoice", "edit the invoice": "update_invoice",
		"erase an invoice": "delete_invoice", "add a line to an invoice": "create_invoice_line", "roll it back": "rollback_release",
		"delete_invoice": "delete_invoice", "weather": "", "": "", "日本語 ...": "",
	} {
		got := ""
		for _, tool := range index.Search(query, 1, anyTool) {
			got = tool.Name
		}
		if got != want {
			t.Errorf("%q found %q, want %q", query, got, want)
		}
	}
}
