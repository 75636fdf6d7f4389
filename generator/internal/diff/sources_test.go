package diff_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"maps"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/generator/internal/diff"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func load(t testing.TB, text string) (*config.Config, *spec.Server) {
	t.Helper()
	var diags spec.Diagnostics
	cfg := config.Decode(config.FileName, source.Parse(config.FileName, []byte(text), &diags), &diags)
	server := generator.Load(cfg, &diags)
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	return cfg, server
}

func loadSource(t testing.TB, kind, file string) (*config.Config, *spec.Server) {
	t.Helper()
	return load(t, fmt.Sprintf("{version: 1, name: real, sources: [{%s: {file: %q}}]}", kind, file))
}

func TestRealPairInBothDirections(t *testing.T) {
	_, september := loadSource(t, "tools", testenv.Corpus(t, "tools", "github-2025-09.json"))
	_, december := loadSource(t, "tools", testenv.Corpus(t, "tools", "github-2025-12.json"))
	for _, c := range []struct {
		before, after *spec.Server
		want          []string
	}{
		{september, december, []string{"dismiss_notification input state"}},
		{december, september, []string{
			"create_repository input organization", "get_commit input include_diff",
			"search_repositories input minimal_output", "search_repositories input order", "search_repositories input sort",
		}},
	} {
		report := diff.Compared(t, c.before, c.after, diff.Options{})

		var got []string
		for _, change := range report.Changes {
			if change.Class == diff.Breaking && change.Side != "" {
				got = append(got, change.Where())
				diff.RequireProof(t, change, c.before, c.after)
			}
			// December leaves out each "readOnlyHint": false, and one "additionalProperties": false.
			if change.Class == diff.Security || change.Rule == diff.HintChanged || change.Tool == "push_files" {
				t.Errorf("a restated default is a change: %v", change.Lines())
			}
		}
		t.Log(report.Summary())
		if !slices.Equal(got, c.want) {
			t.Errorf("the breaking schema changes are %q", got)
		}
	}
}

func TestEditsToRealDefinitionsAreDecided(t *testing.T) {
	if testing.Short() {
		t.Skip("reads the large corpus")
	}
	random := rand.New(rand.NewPCG(1, 1))
	edited, unproven := 0, 0
	for _, file := range []string{"petstore.yaml", "kratos.json", "qdrant.json", "netlify.yaml"} {
		_, before := loadSource(t, "openapi", testenv.Corpus(t, "openapi", file))
		for range *diff.Edits / 100 {
			after, name := *before, jsonvalue.Keys(before.Defs)[random.IntN(len(before.Defs))]
			after.Defs = maps.Clone(before.Defs)
			after.Defs[name] = diff.Edit(random, before.Defs[name])

			report, err := diff.Compare(before, &after, diff.Options{})

			if err != nil {
				continue // the edit refers to a definition that is not there
			}
			edited++
			if i := slices.IndexFunc(report.Changes, func(c diff.Change) bool { return c.Unproven }); i >= 0 {
				unproven++
				t.Log(file, report.Changes[i].Lines())
			}
		}
	}
	t.Logf("%d edits, %d unproven", edited, unproven)
	if unproven*100 > edited*5 {
		t.Error("too few are decided")
	}
}

// scrambled writes a value with its keys, and the members of "required", in a random order.
func scrambled(v any, key string, random *rand.Rand) string {
	var parts []string
	switch v := v.(type) {
	case map[string]any:
		for _, key := range jsonvalue.Keys(v) {
			parts = append(parts, diff.Encode(key)+" :\t"+scrambled(v[key], key, random))
		}
		random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
		return "{\r\n" + strings.Join(parts, ",\r\n") + "}"
	case []any:
		for _, item := range v {
			parts = append(parts, scrambled(item, "", random))
		}
		if key == "required" || key == "tools" {
			slices.Reverse(parts)
		}
		return "[ " + strings.Join(parts, " , ") + " ]"
	}
	return diff.Encode(v)
}

func TestReorderingASourceChangesNoOutput(t *testing.T) {
	for _, c := range [][2]string{{"tools", "github-2025-12.json"}, {"openapi", "petstore.yaml"}, {"openapi", "museum.yaml"}, {"openapi", "qdrant.json"}} {
		var diags spec.Diagnostics
		original, copied := testenv.Corpus(t, c[0], c[1]), filepath.Join(t.TempDir(), "source.json")
		text := scrambled(source.ReadFile(original, spec.Pos{}, &diags).Value(), "", rand.New(rand.NewPCG(1, 1)))
		if err := os.WriteFile(copied, []byte("\ufeff"+text), 0o644); err != nil {
			t.Fatal(err)
		}
		cfg, before := loadSource(t, c[0], original)
		_, after := loadSource(t, c[0], copied)

		report, was, is := diff.Compared(t, before, after, diff.Options{}), generator.Render(cfg, before, &diags), generator.Render(cfg, after, &diags)

		if len(report.Changes) > 0 {
			t.Errorf("%s: %v", c[1], report.Lines())
		}
		for _, path := range slices.Concat(jsonvalue.Keys(was), jsonvalue.Keys(is)) {
			if !slices.Equal(was[path], is[path]) {
				t.Errorf("%s: %s differs", c[1], path)
			}
		}
	}
}

// itemtypes has typed tools for n itemtypes, each of which refers to the next.
func itemtypes(t testing.TB, n int, states string) *spec.Server {
	var text strings.Builder
	text.WriteString("version: 1\nname: many\nresources:\n")
	for i := range n {
		fmt.Fprintf(&text, "  item%d: {references: {next: item%d}, schema: {properties: {name: {type: string}, next: {type: string}, state: {enum: [%s]}}}}\n", i, (i+1)%n, states)
	}
	_, server := load(t, text.String())
	return server
}

// Allocations stand for time, which a busy machine would distort.
func TestWorkIsLinearInItemtypes(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, and uses one goroutine")
	}
	work := func(n int) float64 {
		before, after := itemtypes(t, n, "open, held"), itemtypes(t, n, "open")
		return testing.AllocsPerRun(1, func() {
			if report := diff.Compared(t, before, after, diff.Options{}); len(report.Changes) < n || !report.Blocks() {
				t.Errorf("got %s", report.Summary())
			}
		})
	}

	if small, large := work(10), work(100); large > 11*small {
		t.Errorf("ten times the itemtypes take %.1f times the work", large/small)
	}
}

func TestAnAcceptanceCoversOneExactChange(t *testing.T) {
	limit := func(n int) *spec.Server {
		return diff.Sketch(t, fmt.Sprintf("input: {properties: {n: {maximum: %d}}}", n))
	}
	id := diff.Compared(t, limit(100), limit(50), diff.Options{}).Changes[0].ID
	cfg, _ := load(t, "{version: 1, name: shop, tools: {a: {description: A.}}, review: {accept: [{id: "+id+", reason: Nobody asks for more.}]}}")

	same, other := diff.Compared(t, limit(100), limit(50), diff.Options{Review: cfg.Review}), diff.Compared(t, limit(100), limit(49), diff.Options{Review: cfg.Review})

	if same.Blocks() || len(same.Diagnostics) > 0 || !strings.Contains(same.Markdown(), "Reason: Nobody asks for more.") {
		t.Errorf("the accepted change: %s%v", same.Markdown(), same.Diagnostics)
	}
	if !other.Blocks() || len(other.Diagnostics) != 1 || other.Diagnostics[0].Rule != "ACCEPT_UNUSED" {
		t.Errorf("another change: %v, %v", other.Lines(), other.Diagnostics)
	}
}
