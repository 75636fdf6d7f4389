package upstream_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

func TestKeysThatHostsRefuseAreMendedAndSentAsTheyWere(t *testing.T) {
	client, api := serve(t, `paths: {/: {get: {operationId: op, parameters: [
  {name: "StartTime<", in: query}, {name: "StartTime>", in: query}, {name: "page[number]", in: query, schema: {type: integer}}]}}}`,
		answer(200, `[]`, "Link", "</?page%5Bnumber%5D=2>; rel=next"))

	result := succeed(t, client, "op", `{"StartTime_lt":"b","StartTime_gt":"a"}`)

	equal(t, api.only(t).URL.RawQuery, "StartTime%3C=b&StartTime%3E=a")
	equal(t, encode(result.Value["nextPage"]), `{"page_number":2}`)
}

func TestLongNamesAreShortenedAndStayApart(t *testing.T) {
	long := strings.Repeat("listTheLong", 10)
	file := write(t, t.TempDir(), "api.yaml", fmt.Sprintf(
		`{openapi: 3.0.0, paths: {/a: {get: {operationId: %sA}}, /b: {get: {operationId: %[1]sB}}, /c: {get: {operationId: short}}}}`, long))

	tools := load(t, file, "maxToolName: 40").Tools

	equal(t, fmt.Sprint(len(tools[0].Name) <= 40, len(tools[1].Name) <= 40, tools[0].Name != tools[1].Name, tools[2].Name), "true true trueshort")
}

func TestListedSchemasArePlainObjectsThatStandAlone(t *testing.T) {
	client, api := serve(t, `
paths: {/: {post: {operationId: op, requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/A"}}}}}}}
components: {schemas: {
  A: {allOf: [{$ref: "#/components/schemas/B"}, {properties: {own: {type: string}}}]},
  B: {properties: {next: {$ref: "#/components/schemas/C"}}},
  C: {properties: {far: {type: boolean}, back: {$ref: "#/components/schemas/A"}}}}}`, empty)

	listed, _ := jsonvalue.From(client.Tools()[0])
	succeed(t, client, "op", `{"body":{"own":"x","next":{"far":true,"back":{}}}}`)
	failure := fail(t, client, "op", `{"body":{"owm":"x"}}`, runtime.InvalidArguments)

	input := listed.(map[string]any)["inputSchema"].(map[string]any)
	equal(t, input["type"], "object")
	equal(t, input["properties"].(map[string]any)["body"].(map[string]any)["type"], "object")
	contains(t, encode(input), `"far"`)
	lacks(t, encode(input), "../defs", "allOf")
	contains(t, failure.Error(), `did you mean "own"`)
	api.only(t)
}

// large describes 300 operations, one of them with a huge body.
func large(t *testing.T) *runtime.Config {
	t.Helper()
	var description strings.Builder
	description.WriteString("openapi: 3.0.0\npaths:\n")
	for i := range 299 {
		fmt.Fprintf(&description, "  /shelves/%d: {get: {operationId: getShelf%[1]d}}\n", i)
	}
	description.WriteString("  /salaries: {post: {operationId: createSalary, requestBody: {content: {application/json: {schema: {properties: {\n")
	for i := range 5000 {
		fmt.Fprintf(&description, "    field%d: {type: string, description: %s},\n", i, strings.Repeat("word ", 20))
	}
	description.WriteString("  }}}}}}}\n")
	return servertest.Config(t, load(t, write(t, t.TempDir(), "api.yaml", description.String()), ""))
}

func TestALargeAPIIsSearchedDescribedAndCalled(t *testing.T) {
	api := newAPI(t, empty)
	cfg := large(t)
	client := connect(t, cfg, upstream.API{URL: api.URL}).User("ada", spec.Admin)

	found := succeed(t, client, spec.FindTools, `{"query":"add a salary"}`)
	described := succeed(t, client, spec.DescribeTool, `{"name":"create_salary"}`)
	part := succeed(t, client, spec.DescribeTool, `{"name":"create_salary","path":"input.body.field4999"}`)
	fail(t, client, spec.CallReadTool, `{"name":"create_salary"}`, runtime.Forbidden)
	succeed(t, client, spec.CallWriteTool, `{"name":"create_salary","arguments":{"body":{"field1":"x"}}}`)

	equal(t, len(encode(client.Tools())) < 4000, true)
	equal(t, encode(found.Value), `{"tools":[{"description":"POST /salaries","name":"create_salary"}]}`)
	equal(t, len(described.Texts[0]) < cfg.Limits.ResultBytes/4, true)
	contains(t, part.Texts[0], "word word")
	equal(t, api.only(t).body, `{"field1":"x"}`)
}

func TestOnePolicyDecidesWhatIsFoundDescribedAndCalled(t *testing.T) {
	api := newAPI(t, empty)
	cfg := large(t)
	var err error
	if cfg.Policy, err = policy.Load(write(t, t.TempDir(), "policy.yaml", "version: 1\nroles: {clerk: {tools: [get_shelf7]}}")); err != nil {
		t.Fatal(err)
	}
	clerk := connect(t, cfg, upstream.API{URL: api.URL}).User("eve", "clerk")

	found := succeed(t, clerk, spec.FindTools, `{"query":"shelves or salaries"}`)
	succeed(t, clerk, spec.CallReadTool, `{"name":"get_shelf7"}`)
	fail(t, clerk, spec.DescribeTool, `{"name":"create_salary"}`, runtime.Forbidden)
	fail(t, clerk, spec.CallWriteTool, `{"name":"create_salary"}`, runtime.Forbidden)

	equal(t, encode(found.Value), `{"tools":[{"description":"GET /shelves/7","name":"get_shelf7"}]}`)
	api.only(t)
}

func TestEachSourceMayHaveItsOwnUpstreamAndCredentials(t *testing.T) {
	t.Setenv("JOINERY_UPSTREAM_AUTHORIZATION", "plain")
	t.Setenv("JOINERY_UPSTREAM_BILLING_AUTHORIZATION", "billing")
	dir, plain, billing := t.TempDir(), newAPI(t, empty), newAPI(t, empty)
	write(t, dir, "api.yaml", `{openapi: 3.0.0, paths: {/a: {get: {tags: [x]}}, /b: {get: {}}}}`)
	var diags spec.Diagnostics
	model := generator.Load(config.Load(write(t, dir, "joinery.yaml", `{version: 1, name: two, sources: [
  {openapi: {file: api.yaml, exclude: "tag:x"}}, {openapi: {file: api.yaml, include: "tag:x", upstream: billing}}]}`), &diags), &diags)
	app, err := cli.New(servertest.Config(t, model), upstream.Part)
	if err := errors.Join(diags.Err(), err, app.Serve.Flags().Set("upstream", plain.URL+",billing="+billing.URL), app.Setup(t.Context(), cli.ServeHTTP)); err != nil {
		t.Fatal(err)
	}
	client := servertest.New(t, app.Config).User("ada", spec.Admin)

	succeed(t, client, "get_a", `{}`)
	succeed(t, client, "get_b", `{}`)

	equal(t, credentialsOf(plain.only(t))+credentialsOf(billing.only(t)), "plain|||billing|||")
}

func TestAnEnumConstantAndATypeGetTheirOwnGoNames(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "api.yaml", `openapi: 3.0.0
paths: {/: {get: {parameters: [{name: a, in: query, schema: {$ref: "#/Pet"}}, {name: b, in: query, schema: {$ref: "#/PetStatus"}}]}}}
Pet: {enum: [status, Status]}
PetStatus: {enum: [sold]}`)
	var diags spec.Diagnostics
	cfg := config.Load(write(t, dir, "joinery.yaml", `{version: 1, name: api, sources: [{openapi: {file: api.yaml}}]}`), &diags)

	code := generator.Render(cfg, generator.Load(cfg, &diags), &diags)["types_gen.go"]

	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "types_gen.go", code, 0)
	if err != nil {
		t.Fatal(err)
	}
	checker := types.Config{Error: func(err error) { lacks(t, err.Error(), "redeclared") }}
	_, _ = checker.Check("api", files, []*ast.File{file}, nil) // without an importer, other errors are expected
	contains(t, string(code), `= "status"`, `= "Status"`, `= "sold"`)
}
