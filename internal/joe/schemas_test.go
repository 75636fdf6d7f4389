package joe_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

func parse(t *testing.T, text string) *source.Node {
	t.Helper()
	var diags spec.Diagnostics
	n := source.Parse("in.json", []byte(text), &diags)
	if n == nil {
		t.Fatal(diags)
	}
	return n
}

func encode(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func resources(t *testing.T, text string) ([]*spec.Resource, spec.Diagnostics) {
	t.Helper()
	var diags spec.Diagnostics
	found := joe.Resources(parse(t, text), &diags)
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	return found, diags
}

func TestEveryEnvelopeGivesTheSameResource(t *testing.T) {
	const members = `"labelField": "title", "fields": [{"name": "title", "type": "string"}]`
	const summary, named = `{` + members + `}`, `{"name": "task", ` + members + `}`
	want, _ := resources(t, `{"task": `+summary+`}`)
	for _, text := range []string{
		`{"task": {"summary": ` + summary + `, "fields": "function () {}"}}`,
		`{"schemas": {"task": ` + summary + `}}`,
		`{"schemas": [` + named + `]}`,
		`[{"name": "task", "summary": ` + summary + `}]`,
		`[{"name": "task", "schema": ` + summary + `}]`,
		`{"schemas": ["task"], "schemaSummary": {"task": ` + summary + `}, "tags": []}`,
		named,
		`{"schema": ` + named + `}`,
		`{"jsonrpc": "2.0", "id": 1, "result": {"task": ` + summary + `}}`,
		`{"content": [], "structuredContent": {"schemas": {"task": ` + summary + `}}}`,
		fmt.Sprintf(`{"content": [{"type": "text", "text": %q}]}`, `[`+named+`]`),
	} {
		if got, _ := resources(t, text); encode(t, got) != encode(t, want) {
			t.Errorf("%s gives %s", text, encode(t, got))
		}
	}
}

func TestItemtypesNamedLikeWrappers(t *testing.T) {
	const s = `{"summary": {"fields": []}}`

	got, _ := resources(t, `{"schemas": `+s+`, "schema": `+s+`, "name": `+s+`, "content": `+s+`, "error": `+s+`}`)

	if len(got) != 5 {
		t.Errorf("got %s", encode(t, got))
	}
}

func TestIrregularSummary(t *testing.T) {
	got, _ := resources(t, `{"task": {
		"description": "Work", "purpose": "Plan it.", "defaultSort": {"field": "rank", "dir": "DESC"},
		"searchableFields": ["name", "absent"], "joeManagedFields": ["created", "slug"],
		"relationships": {"inbound": {}, "outbound": [
			{"field": "watchers", "targetSchema": "user", "cardinality": "many"},
			{"field": "owner", "targetSchema": "group", "cardinality": "one"},
			{"field": "steps.by", "targetSchema": "user", "cardinality": "one"}]},
		"fields": [
			{"name": "_id", "type": "string", "required": true}, {"name": "itemtype", "type": "string", "const": "task"},
			{"name": "name", "type": "string", "required": true}, {"name": "slug", "type": "string", "required": true},
			{"name": "owner", "type": "string", "isReference": true, "targetSchema": "user|app"},
			{"name": "about", "type": "string", "isReference": true, "targetSchema": "*"},
			{"name": "size", "type": "number", "enumValues": ["1", 2, 2.0, ""]},
			{"name": "due", "type": "string", "format": "date", "display": "Due", "comment": "When", "tooltip": "Or never."},
			{"name": "steps", "type": "objectList"}, {"name": "odd", "type": "hologram"}]}}`)

	want := `[{"name":"task","def":"","description":"Work. Plan it.","joe":true,"schema":{"type":"object","properties":{` +
		`"about":{"type":"string"},"due":{"title":"Due","description":"When. Or never.","type":"string","format":"date"},` +
		`"name":{"type":"string"},"odd":{},"owner":{"type":"string"},"size":{"type":"number","enum":[1,2]},"slug":{"type":"string"},` +
		`"steps":{"type":"array","items":{"type":"object","properties":{"by":{"type":"string"}},"additionalProperties":true}},` +
		`"watchers":{"type":"array","items":{"type":"string"}}},"required":["name"]},` +
		`"label":"name","sort":"-rank","searchable":["name","absent"],"references":[{"field":"about","targets":["*"]},` +
		`{"field":"owner","targets":["app","group","user"]},{"field":"steps.by","targets":["user"]},{"field":"watchers","targets":["user"],"many":true}],` +
		`"readOnlyFields":["slug"]}]`
	if encode(t, got) != want {
		t.Errorf("got  %s\nwant %s", encode(t, got), want)
	}
}

func TestRawFields(t *testing.T) {
	const text, texts = `{"type":"string"}`, `{"type":"array","items":{"type":"string"}}`
	for _, c := range []struct{ entry, want, target string }{
		{`"a"`, text, ""},
		{`{"name": "a", "type": "hologram"}`, text, ""},
		{`{"name": "a", "type": "INT"}`, `{"type":"number"}`, ""},
		{`{"name": "a", "type": "date"}`, `{"type":"string","format":"date"}`, ""},
		{`{"name": "a", "values": ["a suggestion"]}`, text, ""},
		{`{"name": "a", "type": "select", "values": ["", "x", {"name": "Y", "value": "y"}, {"name": "z"}]}`, `{"type":"string","enum":["x","y","z"]}`, ""},
		{`{"name": "a", "type": "select", "idprop": "code", "values": [{"code": 7, "value": "x"}]}`, `{"type":"integer","enum":[7]}`, ""},
		{`{"name": "a", "type": "select", "values": "user"}`, text, "user"},
		{`{"name": "a", "type": "select", "values": "user", "idprop": "name"}`, text, ""},
		{`{"name": "a", "type": "select", "values": "user", "multiple": true}`, texts, "user"},
		{`{"name": "a", "type": "group", "values": "user"}`, texts, "user"},
		{`{"name": "a", "type": "objectReference", "values": "function () { return x }"}`, texts, "*"},
		{`{"name": "a", "type": "select", "values": "(r) => r.x", "required": "function(r){}"}`, text, ""},
		{`{"name": "a", "type": "type(r) { return r.t }"}`, `{}`, ""},
		{`{"name": "a", "required": true, "condition": "r => r.b"}`, text, ""},
		{`{"name": "a", "type": "objectList", "properties": ["x"]}`, `{"type":"array","items":{"type":"object"}}`, ""},
		{`{"name": "a", "type": "buckets"}`, `{"type":"array","items":{}}`, ""},
		{`{"extend": "tags", "specs": {"name": "a"}}`, texts, "tag"},
		{`{"name": "a", "type": "number"}, "a"`, `{}`, ""},
		{`"a", {"name": "b", "type": "content"}, {"section_start": "c"}, {"label": "d"}, "_id"`, text, ""},
	} {
		got, _ := resources(t, `{"thing": {"fields": ["created", `+c.entry+`]}}`)

		if s := encode(t, got[0].Schema); s != `{"type":"object","properties":{"a":`+c.want+`}}` {
			t.Errorf("%s gives %s", c.entry, s)
		}
		target := ""
		for _, ref := range got[0].References {
			target = strings.Join(ref.Targets, "|")
		}
		if target != c.target {
			t.Errorf("%s refers to %q", c.entry, target)
		}
	}
}

func TestUnknownFieldsLeaveTheRecordOpen(t *testing.T) {
	for _, schema := range []string{`{"fields": "function () { return ['a'] }"}`, `{"title": "x"}`, `null`} {
		got, diags := resources(t, `{"thing": `+schema+`}`)

		if got[0].Schema.AdditionalProperties == nil || len(diags) != 1 || diags[0].Severity != spec.Warning {
			t.Errorf("%s gives %s and %v", schema, encode(t, got), diags)
		}
	}
}

func TestBadSchemas(t *testing.T) {
	for text, want := range map[string]string{
		"{\"a\": {\"fields\": []},\n\"b\": {\n\"error\": \"boom\"}}": `in.json:3:1: schema "b" failed to load in JOE: "boom"`,
		`["task"]`:                       "JOE_SCHEMA_NAME",
		`{"../x": {}}`:                   "JOE_SCHEMA_NAME",
		`{"a": 3}`:                       "JOE_SCHEMA_SHAPE",
		`{"schemas": {}}`:                "JOE_NO_SCHEMAS",
		`"text"`:                         "JOE_NO_SCHEMAS",
		`[{"name": "a"}, {"name": "a"}]`: "JOE_SCHEMA_DUPLICATE",
		`{"jsonrpc": "2.0", "error": {"message": "who are you"}}`: "who are you",
	} {
		var diags spec.Diagnostics

		joe.Resources(parse(t, text), &diags)

		if err := diags.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", text, err, want)
		}
	}
}

func TestAFolderNamesItemtypesByFile(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"task.json": "\ufeff{\"name\": \"Tasks\",\r\n\"fields\": [\"a\"]}", "README.md": "", ".task.json": "", "note.js": ""} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	var diags spec.Diagnostics

	defs := joe.ReadDefinitions(dir, spec.Pos{}, nil, &diags)

	if len(defs) != 1 || defs[0].Name != "task" || len(diags) != 1 || diags[0].Rule != "JOE_SCRIPT" {
		t.Errorf("got %v and %v", defs, diags)
	}
}

// What "pull" saves and what getSchemas answers are both good sources.
func TestSummariesReadBack(t *testing.T) {
	var diags spec.Diagnostics
	defs := joe.ReadDefinitions("../../cmd/joe-mcp/export/schemas.json", spec.Pos{}, nil, &diags)
	defs = append(defs, joe.Definitions(parse(t, `{"bare": {"fields": [{"name": "n", "type": "number"}]}, "open": null}`), &diags)...)
	if len(defs) < 12 {
		t.Fatal(diags)
	}
	for _, def := range defs {
		summary := def.Summary(&diags)
		want := encode(t, summary.Resource())

		for _, written := range []*joe.Summary{summary, joe.Describe(summary.Resource())} {
			if got, _ := resources(t, encode(t, written)); encode(t, got[0]) != want {
				t.Errorf("got  %s\nwant %s", encode(t, got[0]), want)
			}
		}
	}
}

func TestApps(t *testing.T) {
	const app = `"title": "Work", "collections": ["task"]`
	for _, text := range []string{`{"work": {` + app + `}}`, `{"apps": {"work": {` + app + `}}, "schemas": {}}`, `[{"name": "work", ` + app + `}]`} {
		if apps := joe.Apps(parse(t, text)); len(apps) != 1 || apps["work"] == nil {
			t.Errorf("%s gives %v", text, apps)
		}
	}
}

func TestAMapMayHaveItemtypesNamedLikeWrappers(t *testing.T) {
	var diags spec.Diagnostics
	const fields = `"fields": ["name"]`

	defs := joe.Definitions(parse(t, `{"items": {`+fields+`}, "schema": {"name": "schema", `+fields+`}, "task": {`+fields+`}}`), &diags)

	if len(defs) != 3 || len(diags) > 0 {
		t.Errorf("got %v and %v", defs, diags)
	}
}
