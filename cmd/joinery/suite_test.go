package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

// A suiteCall is one entry of the driver's calls.json.
type suiteCall struct {
	Tool, About string
	Arguments   any
	Refuse      bool
}

// Each group of the JSON Schema test suite becomes a contracts source with the
// schema as an argument and, where it admits objects, as a whole input too.
func TestSuiteThroughAGeneratedServer(t *testing.T) {
	testenv.Long(t)
	dir := moduleDir(t)
	files, _ := filepath.Glob(testenv.Corpus(t, "jsonschema", "*.json"))
	var sources []any
	var calls []suiteCall
	groups, refused := 0, map[string]int{}
	for _, file := range files {
		for _, group := range source.ReadFile(file, spec.Pos{}, new(spec.Diagnostics)).Items() {
			groups++
			about := filepath.Base(file) + ": " + group.Get("description").Str()
			for _, whole := range []bool{false, true} {
				tool := fmt.Sprintf("g%d_%v", groups, whole)
				entry := writeGroup(t, dir, tool, group.Get("schema").Value(), whole)
				if faults := refusals(t, dir, entry); faults == nil {
					sources, calls = append(sources, entry), append(calls, groupCalls(group, tool, about, whole)...)
				} else if !whole {
					refused[faults[0].Rule]++
					t.Logf("refused %s: %s [%s]", about, strings.ReplaceAll(faults[0].Message, dir, ""), faults[0].Rule)
				}
			}
		}
	}
	t.Logf("of %d groups these are refused: %v", groups, refused)
	for rule := range refused {
		if rule != "REF_REMOTE" && rule != "REF_DYNAMIC" && rule != "SCHEMA_DIALECT" {
			t.Errorf("a group is refused with %s", rule)
		}
	}
	writeJSON(t, filepath.Join(dir, config.FileName), map[string]any{"version": 1, "name": "suite", "listing": "direct", "sources": sources})
	writeJSON(t, filepath.Join(dir, "calls.json"), calls)

	initModule(t, dir)

	drive(t, dir)
}

func writeGroup(t *testing.T, dir, tool string, groupSchema any, whole bool) (entry any) {
	t.Helper()
	var input any = map[string]any{"$ref": "value.json"}
	if !whole {
		input = map[string]any{"properties": map[string]any{"value": input}, "required": []string{"value"}}
	}
	folder := filepath.Join("groups", tool)
	writeJSON(t, filepath.Join(dir, folder, "value.json"), groupSchema)
	writeJSON(t, filepath.Join(dir, folder, tool+".input.schema.json"), input)
	writeJSON(t, filepath.Join(dir, folder, tool+".output.schema.json"), map[string]any{})
	return map[string]any{"contracts": map[string]any{"dir": folder}}
}

// refusals returns the errors that generate reports for one source alone.
func refusals(t *testing.T, dir string, entry any) (errs spec.Diagnostics) {
	t.Helper()
	file := filepath.Join(dir, "alone.yaml")
	writeJSON(t, file, map[string]any{"version": 1, "name": "alone", "sources": []any{entry}})
	defer os.Remove(file)
	var diags spec.Diagnostics
	cfg := config.Load(file, &diags)
	if server := generator.Load(cfg, &diags); diags.Err() == nil {
		generator.Render(cfg, server, &diags)
	}
	for _, d := range diags {
		if d.Severity == spec.Error {
			errs = append(errs, d)
		}
	}
	return errs
}

func groupCalls(group *source.Node, tool, about string, whole bool) (calls []suiteCall) {
	for _, c := range group.Get("tests").Items() {
		data, valid := c.Get("data"), c.Get("valid").True()
		call := suiteCall{tool, about + ": " + c.Get("description").Str(), data.Value(), !valid}
		if !whole {
			call.Arguments = map[string]any{"value": data.Value()}
		}
		if (!whole || data.Is(source.Object)) && (valid || !mayBeTidied(data, whole)) {
			calls = append(calls, call)
		}
	}
	return calls
}

// mayBeTidied reports whether a value holds a null member or a string of JSON,
// which the server mends before it validates.
func mayBeTidied(n *source.Node, member bool) bool {
	if n.Is(source.String) {
		return source.Parse("text.json", []byte(n.Text), new(spec.Diagnostics)) != nil
	}
	for _, child := range n.Children {
		if mayBeTidied(child, n.Is(source.Object)) {
			return true
		}
	}
	return member && n.Is(source.Null)
}
