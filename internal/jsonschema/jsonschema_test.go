package jsonschema_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// read reads a schema that has these files beside it.
func read(t *testing.T, text string, files map[string]string) (*schema.Schema, schema.Defs, spec.Diagnostics) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var diags spec.Diagnostics
	defs := schema.Defs{}
	s := jsonschema.NewReader(defs, &diags).Read(source.Parse(filepath.Join(dir, "main.yaml"), []byte(text), &diags))
	return s, defs, diags
}

func compile(t *testing.T, s *schema.Schema, defs schema.Defs) *validate.Validator {
	t.Helper()
	v, err := validate.Compile(s, defs.Get)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestMeaningIsKept(t *testing.T) {
	const draft4, draft7 = `$schema: "http://json-schema.org/draft-04/schema#"`, `$schema: "http://json-schema.org/draft-07/schema#"`
	files := map[string]string{
		"id.json":      `{"$id": "https://example.com/s/id.json", "$defs": {"id": {"$anchor": "id", "$ref": "short.yaml"}}}`,
		"short.yaml":   `{type: string, maxLength: 2}`,
		"a b.json":     `{"type": "array", "items": {"$ref": "a%20b.json"}}`,
		"openapi.yaml": `{components: {schemas: {N: {$ref: "#/components/schemas/M"}, M: {type: integer}}}}`,
	}
	for name, c := range map[string]struct{ schema, valid, invalid string }{
		"anchor two files away":   {`{$ref: "id.json#id"}`, `["ab"]`, `["abc", 1]`},
		"neighbour by web id":     {`{$id: "https://example.com/s/main.json", $ref: "https://example.com/s/id.json#/$defs/id"}`, `["ab"]`, `["abc"]`},
		"cycle through a file":    {`{$ref: "a%20b.json"}`, `[[[], [[]]]]`, `[[[1]]]`},
		"under an unknown key":    {`{$ref: "openapi.yaml#/components/schemas/N"}`, `[1]`, `["1"]`},
		"boolean bounds":          {`{` + draft4 + `, minimum: 1, exclusiveMinimum: true, maximum: 3, exclusiveMaximum: false}`, `[2, 3]`, `[1, 4]`},
		"tuple":                   {`{items: [{type: string}], additionalItems: false}`, `[["a"], []]`, `[[1], ["a", "b"]]`},
		"dependencies":            {`{dependencies: {a: [b], c: {required: [d]}}}`, `[{"a": 1, "b": 1}, {"c": 1, "d": 1}]`, `[{"a": 1}, {"c": 1}]`},
		"old $ref hides the rest": {`{` + draft7 + `, definitions: {n: {type: integer}}, not: {$ref: "#/definitions/n", minimum: 5}}`, `["a"]`, `[1, 7]`},
		"old anchor":              {`{` + draft7 + `, definitions: {n: {$id: "#n", type: integer}}, items: {$ref: "#n"}}`, `[[1]]`, `[["a"]]`},
		"nullable enum":           {`{type: string, enum: [a], nullable: true}`, `["a", null]`, `["b"]`},
		"empty enum":              {`{enum: []}`, `[]`, `[1, null]`},
		"one dynamic anchor":      {`{$dynamicAnchor: t, type: array, items: {$dynamicRef: "#t"}}`, `[[[]]]`, `[[1]]`},
		"leading lookaheads":      {`{pattern: '^(?!\.)(?=.*\d)[a-z.\d]+$'}`, `["a.1", 5]`, `[".a1", "abc", "A1"]`},
		"unicode escapes":         {`{pattern: '^[\u0041-\u0043\u4e00]\uD83D\uDE00\u{1F600}\cJ[^]$'}`, `["一😀😀\n\n"]`, `["D😀😀\n\n"]`},
		"large count": {
			`{pattern: '^[ab]{1001,2500}$'}`, `["` + strings.Repeat("a", 1001) + `", "` + strings.Repeat("b", 2500) + `"]`,
			`["` + strings.Repeat("a", 1000) + `", "` + strings.Repeat("b", 2501) + `"]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s, defs, diags := read(t, c.schema, files)

			if len(diags) > 0 {
				t.Fatal(diags)
			}
			for want, list := range map[bool]string{true: c.valid, false: c.invalid} {
				instances, err := jsonvalue.Decode([]byte(list))
				if err != nil {
					t.Fatal(err)
				}
				for _, instance := range instances.([]any) {
					if compile(t, s, defs).Valid(instance) != want {
						t.Errorf("%.40v: valid should be %v", instance, want)
					}
				}
			}
		})
	}
}

func TestFindings(t *testing.T) {
	for text, want := range map[string]string{
		`{$ref: "https://example.com/a.json"}`:          "1:8: https://example.com/a.json is not among the local files",
		`{$ref: missing.json}`:                          "[FILE_UNREADABLE]",
		`{$defs: {name: {}}, $ref: "#/$defs/names"}`:    `did you mean "name"? [REF_UNRESOLVED]`,
		`{$ref: "#nowhere"}`:                            "[REF_UNRESOLVED]",
		`{pattern: '(a)\1'}`:                            "1:2: the pattern cannot be checked in linear time",
		`{pattern: '^(?!a)b|c'}`:                        "[PATTERN_UNSUPPORTED]",
		`{patternProperties: {'a(?=b)': {}}}`:           "[PATTERN_UNSUPPORTED]",
		`{$schema: "https://example.com/dialect"}`:      "[SCHEMA_DIALECT]",
		`{type: text}`:                                  "1:8: type: text is not one of",
		`{properties: {a: string}}`:                     "1:18: found text where a schema goes",
		`{anyOf: []}`:                                   "[SCHEMA_INVALID]",
		`{multipleOf: 0}`:                               "[SCHEMA_INVALID]",
		`{$defs: {a: {$id: x.json}, b: {$id: x.json}}}`: "[SCHEMA_ID_DUPLICATE]",
		`{requierd: [a]}`:                               `warning: "requierd" is no keyword, and checks nothing; did you mean "required"?`,
		`{$dynamicAnchor: t, items: {$id: inner, $dynamicAnchor: t, items: {$dynamicRef: "#t"}}}`: "[REF_DYNAMIC]",
	} {
		_, _, diags := read(t, text, nil)

		if !strings.Contains(diags.Error(), want) {
			t.Errorf("%s: got %q, want %q", text, diags.Error(), want)
		}
	}
}

// Reading alone changes no verdict of the suite, save that formats are asserted.
func TestSuiteVerdicts(t *testing.T) {
	files, _ := filepath.Glob(testenv.Corpus(t, "jsonschema", "*.json"))
	checked := 0
	for _, file := range files {
		for _, group := range source.ReadFile(file, spec.Pos{}, new(spec.Diagnostics)).Items() {
			var diags spec.Diagnostics
			defs := schema.Defs{}

			s := jsonschema.NewReader(defs, &diags).Read(group.Get("schema"))

			if diags.Err() != nil {
				continue
			}
			v := compile(t, s, defs)
			for _, c := range group.Get("tests").Items() {
				checked++
				if v.Valid(c.Get("data").Value()) != c.Get("valid").True() && !validate.Asserts(s.Format) {
					t.Errorf("%s: %s: valid should be %v", c.Pos, c.Get("description").Str(), c.Get("valid").True())
				}
			}
		}
	}
	if checked < 1000 {
		t.Errorf("only %d cases were checked", checked)
	}
}
