package diff

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
	"github.com/joinery-mcp/joinery/spec/source"
	"github.com/joinery-mcp/joinery/spec/testenv"
	"github.com/joinery-mcp/joinery/spec/validate"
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

// requireProof checks a breaking schema change's witness with validators of its own.
func requireProof(t *testing.T, c Change, before, after *spec.Server) {
	t.Helper()
	valid := func(s *spec.Server) bool {
		tool := toolsOf(s)[c.Tool]
		v, err := validate.Compile(map[Side]*schema.Schema{Input: tool.Input, Output: tool.Output}[c.Side], s.Defs.Get)
		if err != nil {
			t.Fatal(err)
		}
		return v.Valid(*c.Witness)
	}
	if c.Witness == nil || valid(before) != (c.Side == Input) || valid(after) != (c.Side == Output) {
		t.Errorf("no proof: %v", c.Lines())
	}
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
		report := compared(t, c.before, c.after, Options{})

		var got []string
		for _, change := range report.Changes {
			if change.Class == Breaking && change.Side != "" {
				got = append(got, change.where)
				requireProof(t, change, c.before, c.after)
			}
			// December leaves out each "readOnlyHint": false, and one "additionalProperties": false.
			if change.Class == Security || change.Rule == hintChanged || change.Tool == "push_files" {
				t.Errorf("a restated default is a change: %v", change.Lines())
			}
		}
		if t.Log(report.Summary()); !slices.Equal(got, c.want) {
			t.Errorf("the breaking schema changes are %q", got)
		}
	}
}

func TestEditsToRealDefinitionsAreDecided(t *testing.T) {
	if testing.Short() {
		t.Skip("reads the large corpus")
	}
	m := maker{rand.New(rand.NewPCG(1, 1))}
	edited, unproven := 0, 0
	for _, file := range []string{"petstore.yaml", "kratos.json", "qdrant.json", "netlify.yaml"} {
		_, before := loadSource(t, "openapi", testenv.Corpus(t, "openapi", file))
		for range *edits / 100 {
			after, name := *before, pick(m, jsonvalue.Keys(before.Defs)...)
			after.Defs = schema.Defs{}
			pairs(before.Defs, nil, func(name string, def, _ *schema.Schema) { after.Defs[name] = def })
			after.Defs[name] = m.edit(before.Defs[name])

			report, err := Compare(before, &after, Options{})

			if err != nil {
				continue // the edit refers to a definition that is not there
			}
			edited++
			if i := slices.IndexFunc(report.Changes, func(c Change) bool { return c.Unproven }); i >= 0 {
				unproven++
				t.Log(file, report.Changes[i].Lines())
			}
		}
	}
	if t.Logf("%d edits, %d unproven", edited, unproven); unproven*100 > edited*5 {
		t.Error("too few are decided")
	}
}

// scrambled writes a value with its keys, and the members of "required", in a random order.
func scrambled(v any, key string, random *rand.Rand) string {
	var parts []string
	switch v := v.(type) {
	case map[string]any:
		for _, key := range jsonvalue.Keys(v) {
			parts = append(parts, encode(key)+" :\t"+scrambled(v[key], key, random))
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
	return encode(v)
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

		report, was, is := compared(t, before, after, Options{}), generator.Render(cfg, before, &diags), generator.Render(cfg, after, &diags)

		if len(report.Changes) > 0 {
			t.Errorf("%s: %v", c[1], report.Lines())
		}
		pairs(was, is, func(path string, was, is []byte) {
			if !slices.Equal(was, is) {
				t.Errorf("%s: %s differs", c[1], path)
			}
		})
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
			if report := compared(t, before, after, Options{}); len(report.Changes) < n || !report.Blocks() {
				t.Errorf("got %s", report.Summary())
			}
		})
	}

	if small, large := work(10), work(100); large > 11*small {
		t.Errorf("ten times the itemtypes take %.1f times the work", large/small)
	}
}

func TestAnAcceptanceCoversOneExactChange(t *testing.T) {
	limit := func(n int) *spec.Server { return sketch(t, fmt.Sprintf("input: {properties: {n: {maximum: %d}}}", n)) }
	id := compared(t, limit(100), limit(50), Options{}).Changes[0].ID
	cfg, _ := load(t, "{version: 1, name: shop, tools: {a: {description: A.}}, review: {accept: [{id: "+id+", reason: Nobody asks for more.}]}}")

	same, other := compared(t, limit(100), limit(50), Options{Review: cfg.Review}), compared(t, limit(100), limit(49), Options{Review: cfg.Review})

	if same.Blocks() || len(same.Diagnostics) > 0 || !strings.Contains(same.Markdown(), "Reason: Nobody asks for more.") {
		t.Errorf("the accepted change: %s%v", same.Markdown(), same.Diagnostics)
	}
	if !other.Blocks() || len(other.Diagnostics) != 1 || other.Diagnostics[0].Rule != "ACCEPT_UNUSED" {
		t.Errorf("another change: %v, %v", other.Lines(), other.Diagnostics)
	}
}

func TestWhatCannotBeDecidedIsBreaking(t *testing.T) {
	before, after := sketch(t, "input: {properties: {id: {format: uuid}}}"), sketch(t, "input: {properties: {id: {format: uri-template}}}")

	c := compared(t, before, after, Options{}).Changes[0]

	if c.Class != Breaking || !c.Unproven || c.Witness != nil {
		t.Errorf("got %+v", c)
	}
}

func TestRefactoringIsNoChange(t *testing.T) {
	node := func(next string) string {
		return "{type: object, additionalProperties: false, properties: {n: {type: integer}, next: " + next + "}}"
	}
	ref := func(name string) string { return "{$ref: ../defs/" + name + ".json}" }
	for _, c := range [][2]string{
		{"input: " + ref("A") + "\ndefs: {A: " + node(ref("A")) + "}", "input: " + ref("B") + "\ndefs: {B: " + node(ref("B")) + "}"},
		{"input: " + ref("A") + "\ndefs: {A: " + node(node(ref("A"))) + "}", "input: " + node(ref("B")) + "\ndefs: {B: " + node(node(ref("B"))) + "}"},
		{"input: {type: [string, 'null']}", "input: {anyOf: [{type: 'null'}, {type: string}]}"},
		{"input: {allOf: [{required: [a]}, {properties: {a: {type: string}}}]}", "input: {required: [a], properties: {a: {type: string}}}"},
		{"input: {enum: [1, a]}", "input: {enum: [a, 1.0]}"},
		{"input: {type: array}", "input: {type: array, items: true, minItems: 0, uniqueItems: false}"},
		{"input: {type: object}", "input: {type: object, properties: {}, required: [], additionalProperties: true, deprecated: false}"},
	} {
		if report := compared(t, sketch(t, c[0]), sketch(t, c[1]), Options{}); len(report.Changes) > 0 {
			t.Errorf("%s: %v", c[1], report.Lines())
		}
	}
}

func TestACommentFitsAndNotifiesNobody(t *testing.T) {
	var fields []string
	for i := range 600 {
		fields = append(fields, fmt.Sprintf("f%d: {enum: ['@team|<b>']}", i))
	}
	before := sketch(t, "input: {properties: {"+strings.Join(fields, ", ")+"}}")
	after := sketch(t, "input: {properties: {"+strings.ReplaceAll(strings.Join(fields, ", "), "@team", "x")+"}}")

	comment := compared(t, before, after, Options{}).Markdown()

	table, _, _ := strings.Cut(comment, "<details>")
	if len(comment) > 65_536 || !strings.Contains(table, "more do not fit") || strings.Contains(table, "@team") || strings.Contains(table, "<b>") {
		t.Errorf("%d bytes: %.500s", len(comment), comment)
	}
}

func TestAWitnessReachesTheEndOfALongChain(t *testing.T) {
	const length = 300
	chain := func(last schema.Types) *spec.Server {
		defs := schema.Defs{fmt.Sprint("D", length): {Type: last}}
		for i := range length {
			defs[fmt.Sprint("D", i)] = member("next", &schema.Schema{Ref: fmt.Sprint("D", i+1)})
		}
		return serving(&schema.Schema{Ref: "D0"}, new(schema.Schema), defs)
	}
	before, after := chain(schema.Number), chain(schema.Integer)

	report := compared(t, before, after, Options{})

	if len(report.Changes) != 1 {
		t.Fatalf("got %s", report.Summary())
	}
	requireProof(t, report.Changes[0], before, after)
}
