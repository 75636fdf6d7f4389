package generator_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A loaded is a project that has no error.
type loaded struct {
	*spec.Server
	t     *testing.T
	files generator.Files
	diags spec.Diagnostics
}

// loadProject loads a config, which needs no version or name, with files beside it.
func loadProject(t *testing.T, yaml string, files map[string]string) loaded {
	t.Helper()
	dir := t.TempDir()
	all := map[string]string{config.FileName: "version: 1\nname: test\n" + yaml}
	maps.Copy(all, files)
	for name, text := range all {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var diags spec.Diagnostics
	cfg := config.Load(filepath.Join(dir, config.FileName), &diags)
	p := loaded{Server: generator.Load(cfg, &diags), t: t}
	if diags.Err() == nil {
		p.files = generator.Render(cfg, p.Server, &diags)
	}
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	p.diags = diags
	return p
}

func (p loaded) names() (names []string) {
	for _, tool := range p.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func (p loaded) tool(name string) *spec.Tool {
	p.t.Helper()
	i := slices.Index(p.names(), name)
	if i < 0 {
		p.t.Fatalf("there is no %s among %v", name, p.names())
	}
	return p.Tools[i]
}

func (p loaded) expect(s *schema.Schema, valid bool, instance string) {
	p.t.Helper()
	v, err := validate.Compile(s, p.Defs.Get)
	if err != nil {
		p.t.Fatal(err)
	}
	if faults := v.Check(source.Parse("", []byte(instance), new(spec.Diagnostics)).Value()); (faults == nil) != valid {
		p.t.Errorf("%s: valid should be %v; the faults are %v", instance, valid, faults)
	}
}

func TestSelectionAndAdjustment(t *testing.T) {
	p := loadProject(t, `
sources:
  - tools: {file: t.yaml, include: "*_user", prefix: a_}
    exclude: [drop_user]
  - {tools: {file: t.yaml}, include: [drop_user]}
tools:
  a_get_user: {name: whoami, title: Me}
  drop_user: {effect: write, annotations: {idempotentHint: true}}
toolsets: {reading: ["a_get_*"]}
`, map[string]string{"t.yaml": `result: {tools: [
  {name: get_user, annotations: {readOnlyHint: true, destructiveHint: true, openWorldHint: false}},
  {name: add_user, annotations: {destructiveHint: false}},
  {name: drop_user}, {name: other}]}`})

	var got []string
	for _, tool := range p.Tools {
		got = append(got, fmt.Sprint(tool.Name, " ", tool.Effect, tool.Annotations, tool.Roles))
	}
	want := []string{
		"a_add_user write{false false false true} [admin editor super]",
		"drop_user write{false false true true} [admin editor super]",
		"whoami read{true false true false} [admin editor super viewer]",
	}
	if !slices.Equal(got, want) || !slices.Equal(p.Toolsets["reading"], []string{"whoami"}) {
		t.Errorf("got %q and %v", got, p.Toolsets)
	}
}

func TestNamesAreMendedForHostsAndFileSystems(t *testing.T) {
	long := strings.Repeat("very_", 10)
	p := loadProject(t, "maxToolName: 40\nsources: [tools: {file: t.yaml}]", map[string]string{
		"t.yaml": `[{name: a.b}, {name: a_b}, {name: A_B}, {name: con}, {name: find_tools}, {name: 2fa}, {name: ` + long + `1}, {name: ` + long + `2}]`,
	})

	// The hashes are pinned: a name that changed between releases would break its callers.
	want := "A_B a_b_2e7336 a_b_648fa9 con_1143da find_tools_d0d616 t_2fa " +
		"very_very_very_very_very_very_ver_4504de very_very_very_very_very_very_ver_483be3"
	if got := strings.Join(p.names(), " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestKeysAndRootsAreMended(t *testing.T) {
	p := loadProject(t, `
tools:
  calls:
    description: List calls.
    input:
      properties: {"time<": {}, "time>": {}, time_lt: {}}
      not: {$ref: "#/$defs/Both"}
      $defs: {Both: {required: ["time<", "time>"]}}
    output: {type: array}
`, nil)

	tool := p.tool("calls")
	keys := map[string]string{}
	for mended, original := range tool.Binding.Arguments {
		keys[original] = mended
	}
	if len(keys) != 2 || keys["time>"] != "time_gt" {
		t.Fatalf("got %v", keys)
	}
	p.expect(tool.Input, true, `{time_lt: 1, time_gt: 1}`)
	p.expect(tool.Input, false, `{`+keys["time<"]+`: 1, time_gt: 1}`)
	p.expect(tool.Input, false, `{"time<": 1}`)
	p.expect(tool.Output, true, `{items: []}`)
	if got := jsonvalue.Keys(p.Defs); !slices.Equal(got, []string{"ToolError"}) {
		t.Errorf("unused definitions are kept: %v", got)
	}
}

func TestAnOpenInputRefusesTheKeyThatWasRenamed(t *testing.T) {
	p := loadProject(t, `tools: {a: {description: A., input: {properties: {"n<": {type: integer}}, additionalProperties: true}}}`, nil)

	p.expect(p.tool("a").Input, true, `{n_lt: 1, z: 1}`)
	p.expect(p.tool("a").Input, false, `{"n<": unchecked}`)
}

func TestTheConfigOpensObjects(t *testing.T) {
	p := loadProject(t, `
open: [Order.lines]
tools:
  a: {description: A., input: order.yaml, output: order.yaml, open: [input, output.buyer]}
  b: {description: B., input: {properties: {order: {$ref: order.yaml}}}}
`, map[string]string{"order.yaml": `{properties: {buyer: {properties: {id: {}}}, lines: {items: {properties: {sku: {}}}}}}`})

	a, b := p.tool("a"), p.tool("b")
	p.expect(a.Input, true, `{z: 1, lines: [{z: 1}]}`)
	p.expect(a.Input, false, `{buyer: {z: 1}}`)
	p.expect(a.Output, true, `{buyer: {z: 1}}`)
	p.expect(a.Output, false, `{z: 1}`)
	p.expect(b.Input, true, `{order: {lines: [{z: 1}]}}`)
	p.expect(b.Input, false, `{order: {buyer: {z: 1}}}`)
	p.expect(b.Output, true, `{z: 1}`)
}

func TestADeclaredToolReusesAResourceShape(t *testing.T) {
	p := loadProject(t, `
resources:
  task: {schema: {required: [title], properties: {title: {type: string}}}, operations: [get]}
tools:
  draft: {description: Draft., input: resource:task/create, output: resource:task}
  bulk:
    description: Change many.
    input: {properties: {where: {$ref: "resource:task/filter"}, patch: {$ref: "resource:task/update"}}}
`, nil)

	draft, bulk := p.tool("draft"), p.tool("bulk")
	p.expect(draft.Input, true, `{title: a}`)
	p.expect(draft.Input, false, `{}`)
	p.expect(bulk.Input, true, `{where: {title: a}, patch: {id: a, expected_revision: r, set: {title: b}}}`)
	p.expect(bulk.Input, false, `{where: {titel: a}}`)
	if draft.Output.Ref != "Task" || draft.Input.Writes != "task" {
		t.Errorf("the output is %q, and the input writes %q", draft.Output.Ref, draft.Input.Writes)
	}
}

func TestAutoListingIsSettledForEachEndpoint(t *testing.T) {
	var tools []map[string]string
	for i := range spec.MaxDirectTools {
		tools = append(tools, map[string]string{"name": fmt.Sprint("small", i)})
	}
	tools = append(tools, map[string]string{"name": "large", "description": strings.Repeat("x", spec.MaxDirectBytes)})
	list, _ := json.Marshal(tools)

	p := loadProject(t, `
sources: [tools: {file: t.json}]
toolsets: {small: "small*", large: large}
endpoints: [{path: /all}, {path: /small, toolsets: small}, {path: /large, toolsets: large}]
`, map[string]string{"t.json": string(list)})

	if got := fmt.Sprint(p.Endpoints); got != "[{/all [] search} {/small [small] direct} {/large [large] search}]" {
		t.Errorf("got %s", got)
	}
}

func sameFiles(t *testing.T, a, b generator.Files) {
	t.Helper()
	for name := range a {
		if !bytes.Equal(a[name], b[name]) {
			t.Errorf("%s differs", name)
		}
	}
	if len(a) != len(b) {
		t.Errorf("there are %d files, then %d", len(a), len(b))
	}
}

func TestDefinitionsAreNamedWhateverTheOrder(t *testing.T) {
	tool := func(name, street string) string {
		return `{name: ` + name + `, inputSchema: {properties: {to: {$ref: "#/$defs/address"}}, $defs: {
			address: {type: object, properties: {street: {$ref: "#/$defs/Street"}, next: {$ref: "#/$defs/address"}}}, Street: {type: ` + street + `}}}}`
	}
	a, b, c, d := tool("a", "string"), tool("b", "integer"), tool("c", "string"), tool("d", "integer")

	first := loadProject(t, "sources: [tools: {file: x.yaml}, tools: {file: y.yaml}]", map[string]string{"x.yaml": "[" + a + "," + b + "]", "y.yaml": "[" + c + "," + d + "]"})
	second := loadProject(t, "sources: [tools: {file: y.yaml}, tools: {file: x.yaml}]", map[string]string{"x.yaml": "[" + b + "," + a + "]", "y.yaml": "[" + d + "," + c + "]"})

	sameFiles(t, first.files, second.files)
	if got := fmt.Sprint(jsonvalue.Keys(first.Defs)); got != "[Address Address2 Street Street2 ToolError]" {
		t.Errorf("got %s", got)
	}
	first.expect(first.tool("c").Input, true, `{to: {next: {street: a}}}`)
	first.expect(first.tool("d").Input, false, `{to: {next: {street: a}}}`)
}

// shuffled writes a value as JSON whose keys, tools and required names come in
// random order, on lines that end in CRLF.
func shuffled(n *source.Node, r *rand.Rand) string {
	if n.Kind < source.List {
		text, _ := jsonvalue.Encode(n.Value())
		return string(text)
	}
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = shuffled(child, r)
		if n.Kind == source.Object {
			key, _ := jsonvalue.Encode(child.Key)
			parts[i] = string(key) + ":" + parts[i]
		}
	}
	if n.Kind == source.Object || n.Key == "tools" || n.Key == "required" {
		r.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	}
	if n.Kind == source.Object {
		return "{" + strings.Join(parts, ",\r\n") + "}"
	}
	return "[" + strings.Join(parts, ",\r\n") + "]"
}

func TestReorderingARealSourceChangesNoOutput(t *testing.T) {
	for kind, path := range map[string]string{"tools": "tools/github-2025-12.json", "openapi": "openapi/qdrant.json"} {
		root := source.ReadFile(testenv.Corpus(t, path), spec.Pos{}, new(spec.Diagnostics))
		yaml, r := "sources: ["+kind+": {file: s.json}]", rand.New(rand.NewPCG(1, 2))

		first := loadProject(t, yaml, map[string]string{"s.json": shuffled(root, r)})
		second := loadProject(t, yaml, map[string]string{"s.json": "\ufeff" + shuffled(root, r)})

		sameFiles(t, first.files, second.files)
	}
}

func TestSchemasAsPeopleWriteThem(t *testing.T) {
	p := loadProject(t, `
sources: [{contracts: {dir: .}, prefix: c_}]
resources: {host: {schema: "shared.json#/$defs/Host"}}
tools:
  c_half: {description: Has no output file.}
  part: {input: "shared.json#/$defs/Host"}
  unquoted: {input: {properties: {n: {type: [integer, null]}}}}
`, map[string]string{
		"half.input.schema.json": `{"required": ["x"], "properties": {"x": {}}}`,
		"shared.json":            `{"$defs": {"Host": {"properties": {"name": {"pattern": "^(?:[a-z]{1,63}\\.){2,127}$"}}}}}`,
	})

	p.expect(p.tool("c_half").Input, true, `{x: 1}`)
	p.expect(p.tool("c_half").Input, false, `{}`)
	p.expect(p.tool("unquoted").Input, true, `{n: null}`)
	for labels, valid := range map[int]bool{1: false, 2: true, 127: true, 128: false} {
		for _, tool := range []string{"part", "create_host"} {
			p.expect(p.tool(tool).Input, valid, "name: "+strings.Repeat("ab.", labels))
		}
	}
}
