package joe_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

type reading struct {
	*spec.Server
	tools map[string]*spec.Tool
	diags spec.Diagnostics
}

func readManifest(t *testing.T, text string, forward ...string) *reading {
	t.Helper()
	r := &reading{Server: &spec.Server{Defs: schema.Defs{}}, tools: map[string]*spec.Tool{}}
	forwarded := map[string]spec.Pos{}
	for _, name := range forward {
		forwarded[name] = spec.Pos{File: "joinery.yaml"}
	}
	if m := joe.ReadManifest(parse(t, text), &r.diags); m != nil {
		m.AddTo(r.Server, jsonschema.NewReader(r.Defs, &r.diags), forwarded, &r.diags)
	}
	for _, tool := range r.Tools {
		r.tools[tool.Name] = tool
	}
	return r
}

func TestEveryLayoutGivesTheSameTools(t *testing.T) {
	const in, out = `{"type": "object", "properties": {"a": {"type": "string"}}}`, `{"type": "object", "properties": {"b": {"type": "number"}}}`
	const listed = `{"tools": [{"name": "own", "description": "Ours.", "inputSchema": ` + in + `, "outputSchema": ` + out + `}]}`
	want := readManifest(t, `{"version": 1, "tools": [{"name": "own", "description": "Ours.", "params": `+in+`, "returns": `+out+`}]}`)
	for _, text := range []string{
		`{"descriptions": {"own": "Ours."}, "params": {"own": ` + in + `}, "returns": {"own": ` + out + `}}`,
		`{"tools": {"own": "function () {}"}, "descriptions": {"own": "Ours."}, "params": {"own": ` + in + `}, "returns": {"own": ` + out + `}}`,
		listed,
		`{"jsonrpc": "2.0", "id": 1, "result": ` + listed + `}`,
	} {
		got := readManifest(t, text)

		if len(got.Tools) != 1 || encode(t, got.Tools) != encode(t, want.Tools) || len(got.diags) > 0 {
			t.Errorf("%s gives %s and %v", text, encode(t, got.Tools), got.diags)
		}
	}
}

func TestRepairs(t *testing.T) {
	const a = `{"type":"object","properties":{"a":{"type":"string"}}`
	for _, c := range []struct{ params, want, note string }{
		{`null`, `{"type":"object"}`, `no "params"`},
		{`{}`, `{"type":"object"}`, `no "type"`},
		{`{"properties": {"a": {"type": "string"}}}`, a + `}`, `no "type"`},
		{`{"a": {"type": "string"}}`, a + `}`, "bare map"},
		{`{"a": "string", "required": ["a"]}`, a + `,"required":["a"]}`, "bare map"},
		{`{"type": {"type": "string"}}`, `{"type":"object","properties":{"type":{"type":"string"}}}`, "bare map"},
		{`{"type": "string", "title": "string"}`, `{"type":"object","properties":{"title":{"type":"string"},"type":{"type":"string"}}}`, "bare map"},
		{`{"type": "object", "properties": {"a": "String"}}`, a + `}`, "type name"},
		{`{"a": "int[]"}`, `{"type":"object","properties":{"a":{"type":"array","items":{"type":"integer"}}}}`, "type name"},
		{`{"a": {"type": "string", "required": true}}`, a + `,"required":["a"]}`, "required: true"},
		{`{"a": {"type": "string", "required": false}}`, a + `}`, "bare map"},
		{`{"a": {"type": "array"}}`, `{"type":"object","properties":{"a":{"type":"array","items":{}}}}`, `without "items"`},
		{`{"b": {"a": "string"}}`, `{"type":"object","properties":{"b":` + a + `}}}`, "bare map"},
		{`[]`, `{"type":"object","properties":{}}`, "bare map"},
		{`[{"name": "a", "type": "string", "required": true}]`, a + `,"required":["a"]}`, "bare map"},
		{`["a"]`, `{"type":"object","properties":{"a":{}}}`, "bare map"},
		{`"an id, and options"`, `{"type":"object","additionalProperties":true}`, "prose"},
		{`{"properties": "string"}`, `{"type":"object","properties":{"properties":{"type":"string"}}}`, "bare map"},
		{`{"a": {"type": ["String"]}}`, a + `}`, "bare map"},
		{`{"a": "the record to use"}`, `{"type":"object","properties":{"a":{"description":"the record to use"}}}`, "prose"},
	} {
		got := readManifest(t, `{"tools": [{"name": "own", "params": `+c.params+`}]}`)

		if input := encode(t, got.tools["own"].Input); input != c.want || got.diags.Err() != nil || !strings.Contains(got.diags.Error(), c.note) {
			t.Errorf("%s gives %s and %v", c.params, input, got.diags)
		}
	}
}

func TestReturnsAsProse(t *testing.T) {
	got := readManifest(t, `{"tools": [{"name": "own", "description": "Ours.", "params": {"type": "object"}, "returns": "the new id"}]}`)

	tool := got.tools["own"]
	if encode(t, tool.Output) != `{"type":"object","additionalProperties":true}` || tool.Description != "Ours. Returns: the new id" || len(got.diags) != 1 {
		t.Errorf("got %s and %v", encode(t, tool), got.diags)
	}
}

func TestTheManifestNarrowsABinding(t *testing.T) {
	got := readManifest(t, `{"tools": [{"name": "search", "description": "Look.", "params": {"type": "object", "required": ["query", "explain"], "properties": {
		"limit": {"type": "number", "minimum": 0, "maximum": 5}, "source": {"enum": ["storage", "tape"]}, "flatten": false,
		"explain": {"type": "boolean"}, "ids": {"type": "boolean"}}}}]}`)

	tool := got.tools["search"]
	properties := tool.Input.Properties
	if limit := encode(t, properties["limit"]); limit != `{"description":"The most records to return.","type":"integer","default":5,"minimum":1,"maximum":5}` {
		t.Errorf("limit is %s", limit)
	}
	if encode(t, properties["source"].Enum) != `["storage"]` || !slices.Equal(tool.Input.Required, []string{"query"}) || tool.Description != "Look." {
		t.Errorf("got %s", encode(t, tool))
	}
	if properties["explain"] != nil || properties["flatten"] != nil || properties["countOnly"] == nil || properties["ids"].Type != schema.Array {
		t.Errorf("the parameters are %v", jsonvalue.Keys(properties))
	}
	if len(got.diags) != 2 || got.diags[0].Rule != "JOE_PARAM_UNBOUND" || got.diags[0].Line != 3 || got.diags[1].Rule != "JOE_PARAM_TYPE" {
		t.Errorf("got %v", got.diags)
	}
}

func TestAClosedManifestDropsWhatItOmits(t *testing.T) {
	got := readManifest(t, `{"params": {"search": {"type": "object", "properties": {"schema": {"type": "string"}}, "additionalProperties": false}}}`)

	if names := jsonvalue.Keys(got.tools["search"].Input.Properties); !slices.Equal(names, []string{"cursor", "deleted", "fields", "itemtype", "schema"}) || len(got.diags) > 0 {
		t.Errorf("got %v and %v", names, got.diags)
	}
}

func TestAdditionsComeWithSaveObject(t *testing.T) {
	reads := readManifest(t, `{"descriptions": {"search": ""}}`)
	writes := readManifest(t, `{"descriptions": {"search": "", "saveObject": ""}, "toolsets": {"all": "*", "read-only": ["search", "serch"], "minimal": ["search"]}}`)

	if len(reads.Tools) != 1 || len(writes.Tools) != 7 {
		t.Errorf("got %v and %v", jsonvalue.Keys(reads.tools), jsonvalue.Keys(writes.tools))
	}
	if sets := writes.Toolsets; len(sets["all"]) != 7 || !slices.Equal(sets["read-only"], []string{"search", "getHistory"}) || len(sets["minimal"]) != 1 {
		t.Errorf("got %v", sets)
	}
	if !strings.Contains(writes.diags.Error(), `did you mean "search"?`) {
		t.Errorf("got %v", writes.diags)
	}
}

func TestForwardedToolsAreForAdmins(t *testing.T) {
	got := readManifest(t, `{"tools": [{"name": "compilePipeline"}, {"name": "runThoughtAgent"}, {"name": "own"}, {"name": "peek"},
		{"name": "mild", "annotations": {"destructiveHint": false}}, {"name": "search", "params": {"explain": "boolean"}}],
		"toolsets": {"read-only": ["peek"]}}`, "search")

	for name, effect := range map[string]spec.Effect{
		"compilePipeline": spec.Read, "runThoughtAgent": spec.Destructive, "own": spec.Destructive, "peek": spec.Read, "mild": spec.Write, "search": spec.Read,
	} {
		tool := got.tools[name]
		if tool.Binding.Kind != spec.BindForward || tool.Effect != effect || !slices.Equal(tool.Roles, []string{spec.Admin, spec.Super}) {
			t.Errorf("got %s", encode(t, tool))
		}
	}
	if got.tools["search"].Input.Properties["explain"] == nil {
		t.Error("a forwarded read lost JOE's own parameter")
	}
}

func TestBadManifests(t *testing.T) {
	for text, rule := range map[string]string{
		`{"schemas": {}}`:                               "JOE_MANIFEST_LAYOUT",
		`{"tools": [{"name": "a"}, {}]}`:                "JOE_TOOL_NAME",
		`{"tools": [{"name": "a"}, {"name": "a"}]}`:     "TOOL_DUPLICATE",
		`{"tools": [{"name": "a", "params": 3}]}`:       "JOE_PARAMS",
		`{"tools": [{"name": "a"}], "nextCursor": "2"}`: "JOE_MANIFEST_PAGE",
		`{"tools": [{"name": "saveObject"}]}`:           "JOE_FORWARD_WRITE",
	} {
		if err := readManifest(t, text, "saveObject").diags.Err(); err == nil || !strings.Contains(err.Error(), rule) {
			t.Errorf("%s gives %v, want %s", text, err, rule)
		}
	}
}

func TestALiveManifestKeepsItsSoundTools(t *testing.T) {
	var diags spec.Diagnostics
	m := joe.ReadManifest(parse(t, `{"tools": [{"name": "search"}, {"name": "own", "params": {"a": "string"}, "returns": "string[]"},
		{"name": "outside", "params": {"a": {"$ref": "../../cmd/joe-mcp/export/manifest.json"}}},
		{"name": "broken", "params": {"a": {"$ref": "#/nowhere"}}}]}`), new(spec.Diagnostics))

	tools, _ := m.Forwarded(&diags)

	if len(tools) != 1 || !tools[0].Input.Closed() || tools[0].Binding.Result == "" || tools[0].Output.Type != schema.Object || len(diags) != 2 {
		t.Errorf("got %s and %v", encode(t, tools), diags)
	}
}
