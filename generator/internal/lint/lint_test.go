package lint_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/generator/internal/lint"
	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

var update = flag.Bool("update", false, "rewrite what the fixtures expect")

func load(t *testing.T, text string) (*config.Config, *spec.Server) {
	t.Helper()
	text = regexp.MustCompile(`  TOOLS\(\d+\)\n`).ReplaceAllStringFunc(text, func(macro string) string {
		var tools strings.Builder
		n, _ := strconv.Atoi(strings.Trim(macro, " TOLS()\n"))
		for i := range n {
			fmt.Fprintf(&tools, "  t%d: {description: A tool.}\n", i)
		}
		return tools.String()
	})
	var diags spec.Diagnostics
	text = strings.ReplaceAll(text, "LONG", strings.Repeat("x", 2100))
	cfg := config.Decode(config.FileName, source.Parse(config.FileName, []byte(text), &diags), &diags)
	server := generator.Load(cfg, &diags)
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	for _, tool := range server.Tools {
		tool.Name = strings.ReplaceAll(tool.Name, "UNMENDED", "tasks.get")
	}
	return cfg, server
}

func findings(t *testing.T, text string) spec.Diagnostics {
	t.Helper()
	var diags spec.Diagnostics
	cfg, server := load(t, text)
	lint.Check(cfg, server, &diags)
	return diags.Sorted()
}

// rules finds the ids in the package's source.
func rules(t *testing.T) (ids []string) {
	t.Helper()
	files, _ := filepath.Glob("*.go")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(file, "_test.go") {
			for _, m := range regexp.MustCompile(`"([A-Z]+(?:_[A-Z]+)+)"`).FindAllSubmatch(text, -1) {
				ids = append(ids, string(m[1]))
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func TestEachRuleHasAFixtureAndARowInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/review.md")
	if err != nil || len(rules(t)) == 0 {
		t.Fatal("no manual or no rules", err)
	}
	for _, rule := range rules(t) {
		t.Run(rule, func(t *testing.T) {
			path := "testdata/" + rule + ".txtar"
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}

			before, after := findings(t, string(archive.Files[0].Data)), findings(t, string(archive.Files[1].Data))

			if got, want := before.Error()+"\n", &archive.Files[2].Data; *update {
				*want = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if got != string(*want) {
				t.Errorf("got:\n%swant:\n%s", got, *want)
			}
			if len(after) > 0 {
				t.Errorf("the mended config has findings:\n%v", after)
			}
			i := slices.IndexFunc(before, func(d spec.Diagnostic) bool { return d.Rule == rule })
			if i < 0 {
				t.Fatal("the fixture does not show its rule")
			}
			if row := fmt.Sprintf("\n| `%s` | %s |", rule, before[i].Severity); !strings.Contains(string(manual), row) {
				t.Errorf("the manual lacks %s", row)
			}
		})
	}
}

func TestRefusalsAreOnlyWhatStopsAHost(t *testing.T) {
	cfg, server := load(t, `{version: 1, name: shop, tools: {UNMENDED: {description: A.}, bare: {description: B., input: {properties: {a-b: {}}}}}}`)
	var diags spec.Diagnostics

	lint.Refusals(cfg, server, &diags)

	if len(diags) != 1 || diags[0].Rule != "HOST_TOOL_NAME" || diags.Err() == nil {
		t.Errorf("got %v", diags)
	}
}

func TestMendedNamesKeysAndRootsMeetTheRules(t *testing.T) {
	long := strings.Repeat("long", 30)
	cfg, server := load(t, `
version: 1
name: shop
tools:
  "1 tasks/get.all": {description: A., input: {properties: {"due<": {}, "due>": {}, "$filter": {}, "ids[]": {}, "名前": {}, "": {}, `+long+`: {}}}}
  `+long+`: {description: B., output: {type: array}}
  "検索": {description: C., input: {oneOf: [{required: ["a b"], properties: {"a b": {type: string}}}, {required: [c], properties: {c: {type: array}}}]}}
`)
	var diags spec.Diagnostics

	lint.Refusals(cfg, server, &diags)

	if len(diags) > 0 || len(server.Tools) != 3 {
		t.Errorf("%d tools, with %v", len(server.Tools), diags)
	}
}

func TestSizeIsThatOfTheList(t *testing.T) {
	cfg, server := load(t, `
version: 1
name: shop
tools: {light: {description: Light.}, heavy: {description: LONG}, other: {description: Other.}}
toolsets: {core: [light, heavy]}
endpoints: [{path: /mcp, toolsets: [core]}, {path: /all, listing: search}]
`)
	var list []advertise.Listed
	for _, tool := range server.Tools[:2] {
		listed, _ := advertise.Tool(tool, server.Defs.Get)
		list = append(list, listed)
	}
	want, _ := jsonvalue.Encode(map[string]any{"tools": list})

	sizes := lint.Check(cfg, server, new(spec.Diagnostics))

	if direct := sizes[0]; direct.Bytes != len(want) || direct.Listed != 2 || direct.Heaviest[0].Name != "heavy" || direct.Toolsets[0].Name != "core" {
		t.Errorf("got %+v, want %d bytes", direct, len(want))
	}
	if search := sizes[1]; search.Tools != 3 || search.Listed != 4 {
		t.Errorf("got %+v", search)
	}
}

func TestRealSourcesPassOnDefaultSettings(t *testing.T) {
	if testing.Short() {
		t.Skip("reads the large corpus")
	}
	for _, kind := range []string{"openapi", "tools"} {
		files, _ := filepath.Glob(testenv.Corpus(t, kind, "*"))
		for _, file := range files {
			if err := findings(t, fmt.Sprintf("{version: 1, name: real, sources: [{%s: {file: %q}}]}", kind, file)).Err(); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}
