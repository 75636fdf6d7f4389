package closing_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/closing"
	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func parse(t *testing.T, text string) *source.Node {
	t.Helper()
	var diags spec.Diagnostics
	n := source.Parse("test.yaml", []byte(text), &diags)
	if n == nil {
		t.Fatal(diags)
	}
	return n
}

// serverOf returns a server whose one tool has the schema as its input and its output.
func serverOf(t *testing.T, text string) *spec.Server {
	t.Helper()
	var diags spec.Diagnostics
	defs := schema.Defs{}
	s := jsonschema.NewReader(defs, &diags).Read(parse(t, text))
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return &spec.Server{Tools: []*spec.Tool{{Name: "t", Input: s, Output: s}}, Defs: defs}
}

func compile(t *testing.T, s *schema.Schema, defs schema.Defs) *validate.Validator {
	t.Helper()
	v, err := validate.Compile(s, defs.Get)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

const defs = `$defs: {
  A: {type: object, properties: {a: {type: integer}}},
  Untyped: {properties: {a: {type: integer}}},
  AB: {type: object, properties: {a: {type: integer}, b: {type: integer}}},
  Cat: {type: object, required: [kind], properties: {kind: {const: cat}, lives: {type: integer}}},
  Dog: {type: object, required: [kind], properties: {kind: {const: dog}, bark: {type: string}}},
  Node: {type: object, properties: {name: {type: string}, child: {allOf: [{$ref: "#/$defs/Node"}, {properties: {depth: {type: integer}}}]}}}}`

func TestClosing(t *testing.T) {
	for name, c := range map[string]struct{ schema, valid, invalid, holds string }{
		"nested": {
			`properties: {o: {items: {properties: {x: {}}}}}`, `[{o: [{x: 1}]}]`, `[{z: 1}, {o: [{z: 1}]}]`, "",
		},
		"declared open, or without properties": {
			`properties: {o: {type: object}, p: {properties: {x: {}}, additionalProperties: true}}`, `[{o: {z: 1}, p: {z: 1}}]`, `[{z: 1}]`, "",
		},
		"allOf closes once": {
			`allOf: [{$ref: "#/$defs/A"}, {required: [c], properties: {c: {}}}]`, `[{a: 1, c: 1}]`, `[{a: 1}, {a: x, c: 1}, {c: 1, z: 1}]`, "",
		},
		"allOf merges at depth": {
			`allOf: [{properties: {o: {$ref: "#/$defs/A"}}}, {properties: {o: {properties: {c: {}}}}}]`, `[{o: {a: 1, c: 1}}]`, `[{o: {z: 1}}]`, "",
		},
		"a closed part stays closed": {
			`allOf: [{properties: {a: {}}, additionalProperties: false}, {properties: {b: {}}}]`, `[{a: 1}]`, `[{b: 1}]`, "",
		},
		"a refinement keeps the reference": {
			`allOf: [{$ref: "#/$defs/AB"}, {required: [a], properties: {b: {minimum: 2}}}]`, `[{a: 1, b: 2}]`, `[{b: 2}, {a: 1, b: 1}, {a: 1, z: 1}]`, `"$ref":"../defs/AB.json"`,
		},
		"tagged union": {
			`oneOf: [{$ref: "#/$defs/Cat"}, {$ref: "#/$defs/Dog"}]`, `[{kind: cat, lives: 9}]`, `[{kind: cat, z: 1}, {kind: cow}]`, `"$ref":"../defs/Cat.json"`,
		},
		"overlapping oneOf still counts both": {
			`oneOf: [{$ref: "#/$defs/A"}, {$ref: "#/$defs/AB"}]`, `[]`, `[{a: 1, b: 1}, {z: 1}]`, "",
		},
		"branches are lifted": {
			`properties: {id: {}}, anyOf: [{required: [a], properties: {a: {type: integer}}}, {required: [b]}]`, `[{id: 1, a: 1, b: 1}]`, `[{id: 1}, {a: 1, z: 1}]`, "",
		},
		"conditionals": {
			`properties: {k: {}, o: {$ref: "#/$defs/A"}}, if: {properties: {k: {const: 1}}}, then: {required: [x], properties: {o: {properties: {c: {}}}}}`,
			`[{k: 2}, {k: 1, x: 1, o: {a: 1, c: 1}}]`, `[{k: 1, o: {}}, {k: 2, z: 1}, {k: 2, o: {z: 1}}]`, "",
		},
		"not keeps refusing": {
			`properties: {o: {not: {$ref: "#/$defs/A"}}, p: {$ref: "#/$defs/A"}}`, `[{o: {a: x}}]`, `[{o: {a: 1, z: 1}}, {p: {z: 1}}]`, "",
		},
		"contains keeps counting": {
			`properties: {l: {contains: {$ref: "#/$defs/A"}, maxContains: 1}}`, `[{l: [{a: 1, z: 1}]}]`, `[{l: [{a: 1}, {a: 1, z: 1}]}]`, "",
		},
		"unevaluated sees no lifted name": {
			`allOf: [{required: [x], properties: {a: {}}}], unevaluatedProperties: false`, `[]`, `[{x: 1}]`, "",
		},
		"a definition that extends itself": {
			`$ref: "#/$defs/Node"`, `[{child: {depth: 1, child: {name: x, depth: 2, child: {depth: 3}}}}]`, `[{depth: 1}, {child: {child: {child: {z: 1}}}}]`, "",
		},
		"an overlapping union that holds itself": {
			`properties: {next: {oneOf: [{$ref: "#"}, {required: [leaf], properties: {leaf: {}}}]}}`,
			`[{next: {next: {next: {}}}}]`, `[{next: {next: {next: {z: 1}}}}, {next: {next: {leaf: 1}}}]`, "",
		},
		"properties mean an object, and items a list": {
			`properties: {o: {properties: {x: {}}}, l: {items: {}}, m: {additionalProperties: {type: integer}}, r: {$ref: "#/$defs/Untyped"}}`,
			`[{o: {x: 1}, l: [1], m: {a: 1}, r: {a: 1}}]`, `[{o: x}, {o: [{z: 1}]}, {l: {}}, {m: 1}, {r: x}]`, `"r":{"$ref":"../defs/Untyped.json"}`,
		},
		"a type that is named stays": {
			`properties: {r: {type: [object, "null"], $ref: "#/$defs/Untyped"}, u: {anyOf: [{$ref: "#/$defs/Untyped"}, {type: string}]},
			  v: {type: [object, "null"], anyOf: [{$ref: "#/$defs/Untyped"}]}, n: {nullable: true, properties: {x: {}}}}`,
			`[{r: null, u: x, v: null, n: null}, {r: {a: 1}, u: {a: 1}}]`, `[{r: {z: 1}}, {u: 1}, {v: {z: 1}}, {n: 1}]`, "",
		},
		"an untyped branch still ties": {
			`properties: {u: {oneOf: [{$ref: "#/$defs/Untyped"}, {type: string}]}}`, `[{u: {a: 1}}]`, `[{u: x}, {u: {z: 1}}]`, "",
		},
		"marks survive a merge": {
			`allOf: [{x-reads: task, properties: {a: {}}}, {properties: {b: {}}}]`, `[{a: 1, b: 1}]`, `[{z: 1}]`, `{"x-reads":"task","type":"object","properties"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := serverOf(t, "{"+c.schema+", "+defs+"}")
			var diags spec.Diagnostics

			closing.Server(server, &diags)

			if len(diags) > 0 {
				t.Fatal(diags)
			}
			tool := server.Tools[0]
			for _, s := range []*schema.Schema{tool.Input, tool.Output} {
				text, _ := s.MarshalJSON()
				for want, list := range map[bool]string{true: c.valid, false: c.invalid} {
					for _, instance := range parse(t, list).Items() {
						if compile(t, s, server.Defs).Valid(instance.Value()) != want {
							t.Errorf("%v: valid should be %v under %s", instance.Value(), want, text)
						}
					}
				}
				if s == tool.Output && !strings.Contains(string(text), c.holds) {
					t.Errorf("%s lacks %s", text, c.holds)
				}
			}
		})
	}
}

func TestRunawaySchemasAreRefused(t *testing.T) {
	// chain returns 40 definitions, each of which uses the next as level says.
	chain := func(level string) string {
		text := []byte(`{$ref: "#/$defs/d0", $defs: {d40: {properties: {a: {}}}`)
		for i := range 40 {
			text = fmt.Appendf(text, ", d%d: %s", i, strings.ReplaceAll(level, "NEXT", fmt.Sprintf(`$ref: "#/$defs/d%d"`, i+1)))
		}
		return string(text) + "}}"
	}
	for text, rule := range map[string]string{
		`{anyOf: [{$ref: "#"}]}`:           "REF_LOOP",
		chain(`{anyOf: [{NEXT}, {NEXT}]}`): "SCHEMA_TOO_COMPLEX",
		chain(`{properties: {l: {NEXT, properties: {x: {}}}, r: {NEXT, properties: {y: {}}}}}`): "SCHEMA_TOO_COMPLEX",
	} {
		var diags spec.Diagnostics

		closing.Server(serverOf(t, text), &diags)

		if !strings.Contains(diags.Error(), rule) {
			t.Errorf("%.90s: got %q, want %s", text, diags.Error(), rule)
		}
	}
}
