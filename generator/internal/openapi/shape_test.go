package openapi_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/joinery-mcp/joinery/generator/internal/openapi"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// echo describes one operation that takes and returns the schema A.
func echo(version, schemas string) string {
	const content = `content: {application/json: {schema: {$ref: "#/components/schemas/A"}}}`
	return fmt.Sprintf("openapi: %s\npaths: {/: {post: {requestBody: {%s}, responses: {200: {%[2]s}}}}}\ncomponents: {schemas: {%s}}",
		version, content, strings.ReplaceAll(schemas, "$ref: ", "$ref: api.yaml#/components/schemas/"))
}

// admits checks which of the values, written as JSON with spaces between, a schema admits.
func admits(t *testing.T, r reading, s *schema.Schema, good, bad string) {
	t.Helper()
	validator, err := validate.Compile(s, r.Defs.Get)
	if err != nil {
		t.Fatal(err)
	}
	for want, values := range map[bool]string{true: good, false: bad} {
		for text := range strings.FieldsSeq(values) {
			if v, err := jsonvalue.Decode([]byte(text)); err != nil || validator.Valid(v) != want {
				t.Errorf("%s: valid is not %v (%v) under %s", text, want, err, encode(r.Defs))
			}
		}
	}
}

func TestArgumentsAreCheckedAsTheAPIDescribesThem(t *testing.T) {
	for name, c := range map[string]struct{ version, schemas, good, bad string }{
		"cycles through items, maps, allOf and oneOf": {"3.0.0", `A: {properties: {
			n: {type: integer}, list: {items: {$ref: A}}, map: {additionalProperties: {$ref: A}},
			all: {allOf: [{$ref: A}, {required: [n]}]}, one: {oneOf: [{$ref: A}, {type: string}]}}}`,
			`{"list":[{"map":{"k":{"all":{"n":1,"all":{"n":2,"one":{"one":"x"}}}}}}]}`, `{"list":[{"map":{"k":{"all":{}}}}]} {"one":{"one":1}}`},
		"a definition three references away": {"3.0.0", `A: {items: {$ref: B}}, B: {items: {$ref: C}}, C: {type: integer}`, `[[1]]`, `[["x"]]`},
		"a definition of itself":             {"3.0.0", `A: {anyOf: [{$ref: B}, {type: string}]}, B: {$ref: A}`, `"x" 1`, ``},
		"closed parts of an allOf": {"3.0.0", `A: {allOf: [{$ref: B}, {properties: {b: {type: string}}, required: [b], additionalProperties: false}]},
			B: {properties: {a: {type: integer}}, required: [a], additionalProperties: false}`, `{"a":1,"b":"x"}`, `{"a":1} {"b":"x"}`},
		"an heir that overrides": {"3.0.0", `A: {allOf: [{$ref: B}, {properties: {kind: {enum: [a]}, id: {type: string}}}]},
			B: {properties: {kind: {enum: [b]}, id: {type: integer}}}`, `{"kind":"a","id":"x"}`, `{"kind":"b"}`},
		"a discriminator over heirs": {"3.0.0", `A: {oneOf: [{$ref: Cat}, {$ref: Dog}], properties: {kind: {type: string}},
			discriminator: {propertyName: kind, mapping: {cat: Cat, dog: "#/components/schemas/Dog"}}},
			Cat: {allOf: [{$ref: A}, {required: [lives]}]}, Dog: {allOf: [{$ref: A}]}`,
			`{"kind":"cat","lives":9} {"kind":"dog"}`, `{"kind":"cat"} {"kind":"cow"} {}`},
		"a union of types":        {"3.0.0", `A: {oneOf: [{type: object}, {type: integer}]}`, `{} 1`, `"{}"`},
		"one of two members":      {"3.0.0", `A: {type: object, oneOf: [{required: [a]}, {required: [b]}]}`, `{"a":1}`, `{} {"a":1,"b":1}`},
		"nullable":                {"3.0.0", `A: {type: string, nullable: true}`, `"x" null`, `1`},
		"nullable false":          {"3.0.0", `A: {type: string, nullable: false}`, `"x"`, `null`},
		"a nullable enum":         {"3.0.0", `A: {type: string, enum: [a], nullable: true}`, `"a" null`, `"b"`},
		"a nullable reference":    {"3.0.0", `A: {allOf: [{$ref: B}], nullable: true}, B: {type: string}`, `"id" null`, `1`},
		"a null branch":           {"3.0.0", `A: {anyOf: [{$ref: B}, {nullable: true}]}, B: {type: string}`, `"id" null`, `1`},
		"a nullable union":        {"3.0.0", `A: {oneOf: [{type: string}, {type: integer}], nullable: true}`, `"x" 1 null`, `true`},
		"boolean exclusive bound": {"3.0.0", `A: {minimum: 0, exclusiveMinimum: true, maximum: 2, exclusiveMaximum: false}`, `1 2`, `0 3`},
		"exact numbers":           {"3.0.0", `A: {type: integer, maximum: 9007199254740993}`, `9007199254740993`, `9007199254740994`},
		"32 bits":                 {"3.0.0", `A: {type: integer, format: int32}`, `-2147483648`, `2147483648`},
		"a leading lookahead":     {"3.0.0", `A: {type: string, pattern: "^(?!x)[a-z]+$"}`, `"a"`, `"xa" "1"`},
		"a JavaScript literal":    {"3.0.0", `A: {type: string, pattern: "/^[a-z]+$/g"}`, `"a"`, `"1"`},
		"required and refused":    {"3.0.0", `A: {properties: {a: {}}, required: [b], additionalProperties: false}`, `{"a":1}`, `{"b":1}`},
		"siblings before 3.1":     {"3.0.0", `A: {$ref: B, maxLength: 1}, B: {type: string}`, `"ab"`, `1`},
		"siblings in 3.1":         {"3.1.0", `A: {$ref: B, maxLength: 1}, B: {type: string}`, `"a"`, `"ab" 1`},
		"3.1 keywords":            {"3.1.0", `A: {type: [array, null], prefixItems: [{const: 1}, {exclusiveMinimum: 0}]}`, `null [1,1]`, `[2] [1,0]`},
		"numbers in a text enum":  {"3.0.0", `A: {type: string, enum: [1, true, "1"]}`, `"1" "true"`, `1`},
		"an enum on a list":       {"3.0.0", `A: {type: array, items: {type: string}, enum: [a]}`, `["a"]`, `["b"]`},
		"required on a property":  {"3.0.0", `A: {properties: {a: {type: int, required: true, minimum: "1"}}}`, `{"a":1}`, `{} {"a":0}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := read(t, openapi.Options{}, echo(c.version, c.schemas))

			admits(t, r, r.Tools[0].Input.Properties["body"], c.good, c.bad)
		})
	}
}

func TestWeakenedChecksAreNamed(t *testing.T) {
	for schemas, reason := range map[string]string{
		`A: {type: string, pattern: "a(?<!b)"}`:                        "warning: post (POST /) is weakened: in A, the pattern a(?<!b) is not checked",
		`A: {type: string, pattern: "/^X$/i"}`:                         "the pattern /^X$/i is not checked",
		`A: {oneOf: [{type: string}, {type: string, format: binary}]}`: "note: post (POST /) is weakened: in A, a oneOf whose branches overlap is an anyOf",
	} {
		r := read(t, openapi.Options{}, echo("3.0.0", schemas))

		r.reports(t, reason)
		admits(t, r, r.Tools[0].Input.Properties["body"], `"x"`, `1`)
	}
}

func TestMembersTravelOnlyTheirOwnWay(t *testing.T) {
	r := read(t, openapi.Options{}, echo("3.0.0", `A: {allOf: [{$ref: B}, {required: [id, secret, same]}]}, ID: {type: string, readOnly: true},
		B: {properties: {id: {$ref: ID}, secret: {type: string, writeOnly: true}, same: {$ref: Same}}}, Same: {type: boolean}`))

	equal(t, encode(r.Defs["AInput"]), `{"type":"object","properties":{"same":{"$ref":"../defs/Same.json"},"secret":{"type":"string"}},"required":["same","secret"]}`)
	equal(t, encode(r.Defs["A"]), `{"type":"object","properties":{"id":{"$ref":"../defs/ID.json"},"same":{"$ref":"../defs/Same.json"}}}`)
}

func TestRepliesKeepOnlyTheirStructure(t *testing.T) {
	r := read(t, openapi.Options{}, echo("3.0.0", `A: {required: [at], properties: {
		at: {type: string, format: date}, state: {enum: [old]}, note: {type: string, nullable: true},
		pet: {oneOf: [{properties: {kind: {enum: [cat]}}}, {properties: {kind: {enum: [dog]}}}]}}}`))

	admits(t, r, r.Tools[0].Output, `{} {"at":"May","state":"new","note":null} {"pet":{}} {"pet":{"kind":"dog"}}`, `{"at":1} {"pet":{"kind":"cow"}}`)
}

func TestAUnionIsNeverARoot(t *testing.T) {
	tool := read(t, openapi.Options{}, echo("3.0.0", `A: {oneOf: [{properties: {a: {}}}, {properties: {b: {}}}]}`)).Tools[0]

	equal(t, fmt.Sprint(tool.Input.Type, jsonvalue.Keys(tool.Input.Properties), tool.Output.Type, jsonvalue.Keys(tool.Output.Properties)),
		"object [body] object [headers nextPage value]")
}

func TestMergingDoesNotMultiply(t *testing.T) {
	schemas := []string{`A: {$ref: L0}, L40: {type: object}`}
	for i := range 40 {
		part := fmt.Sprintf("{allOf: [{$ref: L%d}, {required: [a]}]}", i+1)
		schemas = append(schemas, fmt.Sprintf("L%d: {properties: {a: %s, b: %[2]s}}", i, part))
	}

	r := read(t, openapi.Options{}, echo("3.0.0", strings.Join(schemas, ", ")))

	if size := len(encode(r.Defs)); size > 200_000 {
		t.Errorf("the definitions have %d bytes", size)
	}
}

// Whatever is wrong with a description, reading ends, and each contract compiles.
func TestFaultyDescriptionsGiveContractsThatCompile(t *testing.T) {
	const sound = `
paths:
  "/a/{id}":
    parameters: [{name: id, in: path, type: string, schema: {$ref: "#/d/B"}}]
    post:
      parameters: [{name: q, in: query, type: array, schema: {type: array, items: {enum: [a], nullable: true}}}, {name: b, in: body, schema: {$ref: "#/d/A"}}]
      requestBody: {content: {multipart/form-data: {schema: {$ref: "#/d/A"}, encoding: {f: {style: form}}}}}
      responses: {200: {schema: {$ref: "#/d/A"}, content: {application/json: {schema: {$ref: "#/d/A"}}}}, 201: {$ref: "#/d/R"}}
d:
  A: {allOf: [{$ref: "#/d/C"}], required: [f], properties: {f: {format: binary}, n: {minimum: 1, multipleOf: 2, minLength: 1}, a: {$ref: "#/d/A"}}}
  B: {oneOf: [{type: string, pattern: a}, {$ref: "#/d/C"}], not: {}, discriminator: {propertyName: k, mapping: {c: C}}}
  C: {additionalProperties: {$ref: "#/d/B"}, patternProperties: {a: {}}, dependentRequired: {a: [b]}}
  R: {content: {application/json: {schema: {items: {$ref: "#/d/B"}}}}}`
	junk := []string{`null`, `true`, `false`, `-1`, `"("`, `[]`, `{}`, `["a","a"]`, `[{}]`, `{"a":["b","b"]}`,
		`{"$ref":"#/d/A"}`, `{"$ref":"#/d/B"}`, `{"$ref":"#/d/C"}`, `{"$ref":"#"}`, `{"$ref":"#/x"}`, `[{"$ref":"#/d/B"}]`, `[{"$ref":"#/d/A"}]`}
	rapid.Check(t, func(t *rapid.T) {
		var diags spec.Diagnostics
		root := source.Parse("api.yaml", []byte(rapid.SampledFrom([]string{"swagger: 2", "openapi: 3.0", "openapi: 3.1"}).Draw(t, "version")+sound), &diags)
		nodes := []*source.Node{root.Get("d"), root.Get("paths")}
		for i := 0; i < len(nodes); i++ {
			nodes = append(nodes, nodes[i].Children...)
		}
		for range 3 {
			n := nodes[rapid.IntRange(0, len(nodes)-1).Draw(t, "node")]
			with := source.Parse("api.yaml", []byte(rapid.SampledFrom(junk).Draw(t, "junk")), &diags)
			n.Kind, n.Text, n.Children = with.Kind, with.Text, with.Children
		}
		var server spec.Server

		openapi.Read(root, openapi.Options{}, &server, &diags)

		for _, tool := range server.Tools {
			for _, s := range []*schema.Schema{tool.Input, tool.Output} {
				if _, err := validate.Compile(s, server.Defs.Get); err != nil {
					t.Fatalf("%v in %s", err, encode(root.Value()))
				}
			}
		}
	})
}
