package generator_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

const (
	personSchema = `schema: {type: object, properties: {name: {type: string}, orgId: {type: string}}}`
	joeSource    = "sources:\n  - joe: {manifest: manifest.json, schemas: schemas.json}\n"
)

func loadResources(t *testing.T, text string) (*spec.Server, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"joinery.yaml":  "version: 1\nname: work\n" + text,
		"manifest.json": `{"tools":[{"name":"saveObject","params":{"type":"object","properties":{"object":{"type":"object"}}}}]}`,
		"schemas.json":  `{"note":{"summary":{"fields":[{"name":"name","type":"string"}]}},"tag":{"summary":{"fields":[{"name":"name","type":"string"}]}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var diags spec.Diagnostics
	server := generator.Load(config.Load(filepath.Join(dir, "joinery.yaml"), &diags), &diags)
	return server, diags.Err()
}

func TestResourceToolNames(t *testing.T) {
	for text, want := range map[string]string{
		"resources:\n  person: {" + personSchema + "}":                                                                        "apply_changes create_person delete_person get_history get_person list_people preview_changes restore_record update_person",
		"resources:\n  salesCategory: {" + personSchema + ", operations: [list, get], names: {get: fetch}}":                   "fetch list_sales_categories",
		"resources:\n  person: {" + personSchema + ", prefix: hr_, plural: staff, include: [\"list_*\"]}":                     "hr_list_staff",
		"resources:\n  person: {" + personSchema + "}\n  \"*\": {prefix: x_, operations: [update], exclude: [\"*_changes\"]}": "x_get_history x_update_person",
		joeSource + "resources:\n  \"*\": {operations: [get, update], exclude: [tag]}":                                        "get_note update_note",
		joeSource: "",
	} {
		server, err := loadResources(t, text)
		if err != nil {
			t.Fatal(err)
		}

		var got []string
		for _, tool := range server.Tools {
			if tool.Binding.Kind == spec.BindResource {
				got = append(got, tool.Name)
			}
		}

		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s\ngave %q, want %q", text, got, want)
		}
		for _, r := range server.Resources {
			if r.JOE && r.Withheld != nil || server.Defs[r.Def] == nil {
				t.Errorf("%s\n%s withholds %v, and has the definition %v", text, r.Name, r.Withheld, server.Defs[r.Def])
			}
		}
	}
}

func TestResourceHintsAndEffects(t *testing.T) {
	server, err := loadResources(t, "resources:\n  person: {"+personSchema+"}")
	if err != nil {
		t.Fatal(err)
	}
	read, changes := spec.Annotations{ReadOnly: true, Idempotent: true}, spec.Annotations{Destructive: true, Idempotent: true}
	for _, want := range []spec.Tool{
		{Name: "list_people", Effect: spec.Read, Annotations: read}, {Name: "get_person", Effect: spec.Read, Annotations: read},
		{Name: "create_person", Effect: spec.Write}, {Name: "update_person", Effect: spec.Write, Annotations: changes},
		{Name: "delete_person", Effect: spec.Destructive, Annotations: changes},
	} {
		if got := toolNamed(server, want.Name); got.Effect != want.Effect || got.Annotations != want.Annotations {
			t.Errorf("%s is %s with %+v", want.Name, got.Effect, got.Annotations)
		}
	}
}

func toolNamed(server *spec.Server, name string) *spec.Tool {
	return server.Tools[slices.IndexFunc(server.Tools, func(tool *spec.Tool) bool { return tool.Name == name })]
}

func TestResourceContractsFollowComposedAndRecursiveSchemas(t *testing.T) {
	server, err := loadResources(t, `
resources:
  node:
    tenantField: orgId
    hideFields: [home.zip]
    schema:
      $defs:
        Named: {type: object, required: [name], properties: {name: {type: string}, slug: {type: string, readOnly: true}}}
        Address: {type: object, required: [city], properties: {city: {type: string, default: Oslo}, zip: {type: string}}}
        Tree: {type: object, properties: {size: {type: integer}, child: {$ref: "#/$defs/Tree"}}}
      allOf:
        - $ref: "#/$defs/Named"
        - properties: {home: {$ref: "#/$defs/Address"}, work: {$ref: "#/$defs/Address"}, tree: {$ref: "#/$defs/Tree"}}
tools:
  draft_node: {description: Draft one., input: "resource:node/create", output: "resource:node", effect: read}
`)
	if err != nil {
		t.Fatal(err)
	}
	const patch = `"id":"a","expected_revision":"r",`
	for _, c := range []struct {
		tool, args string
		valid      bool
	}{
		{"create_node", `{"name":"A","home":{"city":"B"},"work":{"city":"B","zip":"1"},"tree":{"child":{"child":{"size":1}}}}`, true},
		{"create_node", `{}`, false},
		{"create_node", `{"name":"A","home":{"city":"B","zip":"1"}}`, false},
		{"create_node", `{"name":"A","slug":"a"}`, false},
		{"create_node", `{"name":"A","orgId":"o"}`, false},
		{"create_node", `{"name":"A","tree":{"child":{"other":1}}}`, false},
		{"draft_node", `{"name":"A"}`, true},
		{"draft_node", `{"name":"A","slug":"a"}`, false},
		{"update_node", `{` + patch + `"set":{"work":{"zip":"1"},"tree":{"child":{"size":2}}},"unset":["work.zip"]}`, true},
		{"update_node", `{` + patch + `"unset":["name"]}`, false},
		{"update_node", `{` + patch + `"unset":["home.zip"]}`, false},
		{"list_nodes", `{"filter":{"work.zip":"1","tree.size":{"gt":1},"orgId":"o"},"sort":"-slug"}`, true},
		{"list_nodes", `{"filter":{"home.zip":"1"}}`, false},
		{"list_nodes", `{"filter":{"tree.size":{"contains":"1"}}}`, false},
	} {
		validator, err := validate.Compile(toolNamed(server, c.tool).Input, server.Defs.Get)
		if err != nil {
			t.Fatal(err)
		}
		args, _ := jsonvalue.Decode([]byte(c.args))

		if faults := validator.Check(args); (faults == nil) != c.valid {
			t.Errorf("%s %s gave %v", c.tool, c.args, faults)
		}
	}
	if update, _ := toolNamed(server, "update_node").Input.Bundle(server.Defs.Get); strings.Contains(string(update), `"default"`) {
		t.Errorf("a patch has a default: %s", update)
	}
}

func TestResourceFaultsHavePositions(t *testing.T) {
	person := "resources:\n  person:\n    " + personSchema + "\n    "
	for text, want := range map[string]string{
		person + "hideFields: [name, orgI]":              `:6:24: person has no field "orgI"; did you mean "orgId"?`,
		person + "readOnlyFields: [created]":             `:6:22: the server owns "created"`,
		person + "tenantField: orgID":                    `:6:5: person has no field "orgID"; did you mean "orgId"?`,
		person + "references: {name: persn}":             `:6:18: there is no itemtype "persn"; did you mean "person"?`,
		person + "names: {gett: x}":                      `:6:13: unknown operation "gett"`,
		person + "exclude: [delet]":                      `:6:5: nothing in the source matches "delet"; did you mean "delete"?`,
		"resources:\n  person: {}":                       `:4:3: "person" has no schema`,
		"resources:\n  person: {schema: {type: string}}": `:4:12: a record of "person" would not be an object`,
		"resources:\n  \"*\": {tenantField: org}":        `:4:9: tenantField does not go with "*"`,
		joeSource + "resources:\n  notes: {}":            `:6:3: "notes" has no schema, and no JOE source defines it; did you mean "note"?`,
	} {
		if _, err := loadResources(t, text); err == nil || !strings.Contains(err.Error(), "joinery.yaml"+want) {
			t.Errorf("%s\ngave %v, want %s", text, err, want)
		}
	}
}

func TestHiddenFieldsLeaveNoTrace(t *testing.T) {
	server, err := loadResources(t, `resources:
  card:
    schema:
      $defs: {Secret: {type: string, writeOnly: true}, Stamp: {type: string, readOnly: true}}
      dependentRequired: {pin: [name], name: [pin]}
      dependentSchemas: {pin: {required: [name]}}
      properties:
        name: {type: string}
        pin: {$ref: "#/$defs/Secret"}
        codes: {type: array, items: {$ref: "#/$defs/Secret"}}
        issued: {allOf: [{$ref: "#/$defs/Stamp"}]}`)
	if err != nil {
		t.Fatal(err)
	}
	card := server.Resources[0]

	shown, err := resource.Without(card.Schema, server.Defs.Get, resource.Hiding("pin")).Bundle(server.Defs.Get)

	if !slices.Equal(card.Hidden, []string{"codes", "pin"}) || !slices.Equal(card.ReadOnly, []string{"issued"}) {
		t.Errorf("hides %q and locks %q", card.Hidden, card.ReadOnly)
	}
	if err != nil || strings.Contains(string(shown), "pin") {
		t.Errorf("got %s, %v", shown, err)
	}
}

func TestAKeyThatBeginsLikeAServersFieldStays(t *testing.T) {
	p := loadProject(t, `resources: {note: {schema: {properties: {created: {type: string}, "created.by": {type: string}}}}}`, nil)

	if got := jsonvalue.Keys(p.Resources[0].Schema.Properties); !slices.Equal(got, []string{"created.by"}) {
		t.Errorf("the itemtype's fields are %q", got)
	}
}
