package generator_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// leavesFolder matches the paths by which an input could name a file of the machine's.
var leavesFolder = regexp.MustCompile(`\.\.|file:|(\$ref|\$id|file|dir|manifest|schemas?|input|output|arguments)\W*[^#\w]/`)

// grafts is the number of grafted copies of each seed that run without -fuzz.
const grafts = 25

// grafted copies a few of a document's values over others, which reaches further
// than changed bytes do. The seed 0 leaves it as it is.
func grafted(text string, seed uint64) string {
	root := source.Parse("", []byte(text), new(spec.Diagnostics))
	if root == nil || seed == 0 {
		return text
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for range 1 + random.IntN(3) {
		nodes := []*source.Node{root}
		for i := 0; i < len(nodes); i++ {
			nodes = append(nodes, nodes[i].Children...)
		}
		to, from := nodes[random.IntN(len(nodes))], nodes[random.IntN(len(nodes))]
		data, _ := jsonvalue.Encode(from.Value())
		if scion := source.Parse("a.json", data, new(spec.Diagnostics)); scion != nil {
			scion.Key = []string{to.Key, from.Key}[random.IntN(2)]
			*to = *scion
		}
	}
	data, _ := jsonvalue.Encode(root.Value())
	return string(data)
}

// fuzzProject generates from a config, with the input as its one other file or,
// without a config, as the config. Files are YAML, of which JSON is a part.
func fuzzProject(f *testing.F, yaml string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed, uint64(0))
		for graft := range uint64(grafts) {
			f.Add(seed, graft+1)
		}
	}
	dir := f.TempDir()
	file := filepath.Join(dir, config.FileName)
	f.Fuzz(func(t *testing.T, input string, graft uint64) {
		input = grafted(input, graft)
		if leavesFolder.MatchString(input) {
			t.Skip()
		}
		text := input
		if yaml != "" {
			text = "version: 1\nname: fuzz\n" + yaml
			if err := os.WriteFile(filepath.Join(dir, "input.yaml"), []byte(input), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		generateFrom(t, file, source.Parse(file, []byte(text), new(spec.Diagnostics)))
	})
}

const (
	schemaSeed = `{type: object, required: [a], properties: {a: {$ref: "#/$defs/d"}, b: {type: [integer, "null"], maximum: 5, multipleOf: 2},
 c: {oneOf: [{properties: {k: {const: x}}, required: [k]}, {type: array, prefixItems: [{}], items: {$ref: "#"}}]},
 "e<": {allOf: [{$ref: "#/$defs/d"}, {required: [z]}], unevaluatedProperties: false}, f: {enum: [1, 2.0, a], pattern: "^(?!a)\\u0041{2}"}},
 if: {required: [b]}, then: {properties: {g: {patternProperties: {"^x": {}}}}}, dependencies: {a: [b]},
 $defs: {d: {$anchor: d, properties: {n: {anyOf: [{$ref: "#d"}, {type: "null"}]}}, additionalProperties: {type: string}}}}`
	manifestSeed = `{tools: [{name: getObject, description: Get., params: {type: object, properties: {_id: {type: string}, depth: {type: integer, maximum: 2}}, required: [_id]}},
 {name: own, params: {q: {type: string, required: true}}, returns: {type: array, items: {type: object}}}]}`
	summariesSeed = `{schemas: {task: {name: task, fields: [name, {name: due, type: date}, {name: tags, type: objectReference, values: tag},
 {name: lines, type: objectList, properties: [{name: n, type: number}]}, {name: state, type: select, values: [a, b]}]},
 tag: {summary: {labelField: name, fields: [{name: name, type: string, required: true, enumValues: [x]}, {name: of, type: string, isArray: true, isReference: true, targetSchema: task}],
 relationships: {outbound: [{field: of, targetSchema: task, cardinality: many}]}}}}}`
	openAPISeed = `{openapi: 3.0.3, security: [{k: []}], paths: {"/a/{id}": {parameters: [{name: id, in: path, required: true, schema: {type: integer, format: int32}}],
 put: {operationId: putA, tags: [t], parameters: [{name: q, in: query, style: deepObject, schema: {$ref: "#/components/schemas/B"}}],
 requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/A"}}}},
 responses: {"200": {description: x, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/A"}}}}}}}}},
 components: {securitySchemes: {k: {type: apiKey, in: header, name: K}}, schemas: {
 A: {oneOf: [{$ref: "#/components/schemas/B"}, {allOf: [{$ref: "#/components/schemas/B"}, {required: [c]}]}], discriminator: {propertyName: k, mapping: {b: B}}},
 B: {nullable: true, properties: {k: {type: string, readOnly: true, enum: [b]}, a: {$ref: "#/components/schemas/A"}}}}}}`
	swaggerSeed = `{swagger: "2.0", basePath: /v1, paths: {/f: {post: {consumes: [multipart/form-data], parameters: [{name: f, in: formData, type: file},
 {name: l, in: query, type: array, collectionFormat: csv, items: {type: string}}], responses: {"204": {description: x}}}}}}`
)

func FuzzConfig(f *testing.F) { fuzzProject(f, "", fullConfig) }

func FuzzJSONSchema(f *testing.F) {
	fuzzProject(f, "tools: {t: {input: input.yaml, output: input.yaml}}", schemaSeed, `{$ref: "#"}`, `false`)
}

func FuzzResource(f *testing.F) {
	fuzzProject(f, "resources: {r: {schema: input.yaml, hideFields: [a.n]}}", schemaSeed, `{properties: {a: {$ref: "#"}, n: {anyOf: [{$ref: "#"}, {$ref: "#"}]}}}`)
}

func FuzzToolsList(f *testing.F) {
	fuzzProject(f, "sources: [{tools: {file: input.yaml}}]",
		`{result: {tools: [{name: "a b", annotations: {readOnlyHint: true}, inputSchema: `+schemaSeed+`}, {name: A_b, outputSchema: {type: array}}]}}`)
}

func FuzzJOEManifest(f *testing.F) {
	fuzzProject(f, "sources: [{joe: {manifest: input.yaml}}]", manifestSeed)
}

func FuzzJOESchemas(f *testing.F) {
	fuzzProject(f, "sources: [{joe: {schemas: input.yaml}}]\nresources: {'*': {}}", summariesSeed)
}

func FuzzOpenAPI(f *testing.F) {
	fuzzProject(f, "sources: [{openapi: {file: input.yaml}}]", openAPISeed, swaggerSeed)
}
