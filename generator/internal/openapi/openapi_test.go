package openapi_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator/internal/openapi"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

type reading struct {
	*spec.Server
	diags spec.Diagnostics
}

// read reads a description, beside other files as names and texts.
func read(t *testing.T, options openapi.Options, description string, others ...string) reading {
	t.Helper()
	dir := t.TempDir()
	files := append([]string{"api.yaml", description}, others...)
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := reading{Server: new(spec.Server)}
	root := source.ReadFile(filepath.Join(dir, "api.yaml"), spec.Pos{}, &r.diags)
	if root == nil {
		t.Fatal(r.diags)
	}
	openapi.Read(root, options, r.Server, &r.diags)
	return r
}

func (r reading) names() string {
	var all []string
	for _, tool := range r.Tools {
		all = append(all, tool.Name)
	}
	return strings.Join(all, " ")
}

func (r reading) reports(t *testing.T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.diags.Error(), part) {
			t.Errorf("%q is not in:\n%v", part, r.diags)
		}
	}
}

func encode(v any) string {
	data, _ := jsonvalue.Encode(v)
	return string(data)
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

const shop = `openapi: 3.1.0
paths:
  /orders:
    get: {operationId: listOrders, tags: [Order Book], summary: List orders, description: Newest first.}
    head: {}
    post: {operationId: again, tags: [Order Book, admin], deprecated: true}
  /orders/id: {get: {}}
  /orders/{id}:
    parameters: [{name: id, in: path, schema: {type: string}}]
    get: {}
    delete: {operationId: again}
`

func TestOperationsBecomeTools(t *testing.T) {
	r := read(t, openapi.Options{}, shop)

	var got []string
	for _, tool := range r.Tools {
		got = append(got, fmt.Sprintf("%s %s %v %q", tool.Name, tool.Effect, tool.Roles, tool.Description))
	}
	equal(t, strings.Join(got, "\n"), `list_orders read [admin super] "List orders\n\nNewest first."
head_orders read [admin super] "HEAD /orders"
again_post_orders write [admin super] "Deprecated. POST /orders"
get_orders_id read [admin super] "GET /orders/id"
again_delete_orders_id destructive [admin super] "DELETE /orders/{id}"
get_orders_by_id read [admin super] "GET /orders/{id}"`)
	equal(t, encode(r.Toolsets), `{"admin":["again_post_orders"],"order_book":["list_orders","again_post_orders"]}`)
}

func TestOperationsAreSelectedByTheirLabels(t *testing.T) {
	for label, want := range map[string]string{
		"tag:admin": "again_post_orders", "method:HEAD": "head_orders", "path:/orders/id": "get_orders_id",
		"operation:listOrders": "list_orders", "get_orders_by_id": "get_orders_by_id",
	} {
		r := read(t, openapi.Options{Selects: func(labels ...string) bool { return slices.Contains(labels, label) }}, shop)

		equal(t, r.names(), want)
		r.reports(t, "6 operations: 1 generated, 0 weakened, 0 skipped, 5 not selected")
	}
}

func TestEveryOperationIsAccountedFor(t *testing.T) {
	r := read(t, openapi.Options{}, `openapi: 3.0.0
servers: [{url: "https://api.example/v2"}]
paths:
  /good: {get: {parameters: [{name: a, in: header, style: form, schema: {type: string}}]}}
  /lost: {get: {parameters: [{$ref: "#/nowhere"}]}}
  /odd: {get: {parameters: [{name: a, in: sky, required: true}]}}
  /unbound/{id}: {get: {parameters: [{name: other, in: path}]}}
  /xml: {post: {requestBody: {content: {application/xml: {schema: {type: object}}}}}}
`)

	equal(t, r.names(), "get_good get_unbound_id post_xml")
	equal(t, encode(r.Tools[1].Input), `{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}`)
	r.reports(t, "5 operations: 1 generated, 2 weakened, 2 skipped, 0 not selected; paths are relative to /v2",
		`api.yaml:4:30: warning: `, `[OPENAPI_INVALID]`,
		`api.yaml:5:11: warning: GET /lost is skipped: a parameter is unknown, since the reference "#/nowhere" leads nowhere`,
		`GET /odd is skipped: its required parameter "a" is in "sky"`,
		`no parameter describes {id}, so it is a required string; the path has no place for its parameter "other"`,
		"its application/xml body is passed as text")
}

func TestWhatIsNoUsableDescriptionIsAnError(t *testing.T) {
	for description, rule := range map[string]string{
		`name: shop`: "OPENAPI_VERSION", `[1]`: "OPENAPI_VERSION", `swagger: "1.2"`: "OPENAPI_VERSION",
		`openapi: 3.0.0`: "OPENAPI_EMPTY", `{openapi: 3.0.0, paths: {/: {get: 5}}}`: "OPENAPI_EMPTY",
		`{openapi: 3.0.0, paths: {/: {$ref: absent.yaml}}}`: "FILE_UNREADABLE",
	} {
		if err := read(t, openapi.Options{}, description).diags.Err(); !strings.Contains(fmt.Sprint(err), rule) {
			t.Errorf("%s gave %v, want %s", description, err, rule)
		}
	}
}

func TestReferencesCrossLocalFiles(t *testing.T) {
	r := read(t, openapi.Options{}, `{openapi: 3.0.0, paths: {/pets: {$ref: "paths/all pets.yaml"}}, x-limit: {name: limit, in: query, schema: {type: integer}}}`,
		"paths/all pets.yaml", `get:
  parameters: [{$ref: "../api.yaml#/x-limit"}]
  responses: {200: {content: {application/json: {schema: {$ref: ../models/pet.json}}}}}`,
		"models/pet.json", "\ufeff"+`{"properties": {"tag": {"$ref": "#/a~1b"}, "mother": {"$ref": "pet.json"}}, "a/b": {"type": "string"}}`)

	equal(t, encode(r.Tools[0].Input), `{"type":"object","properties":{"limit":{"type":"integer"}}}`)
	equal(t, encode(r.Defs), `{"a/b":{"type":"string"},"pet":{"type":"object","properties":{"mother":{"$ref":"../defs/pet.json"},"tag":{"$ref":"../defs/a%2Fb.json"}}}}`)
}

func TestReferencesAreNeverFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the reference was fetched") }))
	defer server.Close()

	r := read(t, openapi.Options{}, `{openapi: 3.0.0, paths: {/: {get: {parameters: [{name: a, in: query, schema: {$ref: "`+server.URL+`/a.json"}}]}}}}`)

	r.reports(t, "is not fetched", "1 weakened")
}

func TestSwaggerBodiesAndFiles(t *testing.T) {
	r := read(t, openapi.Options{}, `swagger: 2.0
consumes: [application/json]
parameters: {file: {name: file, in: formData, type: file, required: true}}
paths:
  /a: {post: {parameters: [{name: pet, in: body, required: true, schema: {type: array, items: [{type: string}]}}]}}
  /b: {post: {parameters: [{$ref: "#/parameters/file"}]}}`)

	equal(t, encode(r.Tools[0].Input), `{"type":"object","properties":{"body":{"type":"array","items":{"type":"string"}}},"required":["body"]}`)
	equal(t, encode(r.Tools[1].Binding.Route.Body), `{"mediaType":"multipart/form-data","encoding":"multipart","fields":{"file":{"filename":"file_filename"}}}`)
	equal(t, encode(r.Tools[1].Input.Required), `["body"]`)
}
