package sample_test

import (
	"encoding/json"
	"testing"

	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func parse(t *testing.T, text string) *schema.Schema {
	t.Helper()
	s := new(schema.Schema)
	if err := json.Unmarshal([]byte(text), s); err != nil {
		t.Fatal(err)
	}
	return s
}

func definitions(t *testing.T) schema.Lookup {
	return schema.Defs{
		"Tree":    parse(t, `{"type":"object","required":["name"],"additionalProperties":false,"properties":{"name":{"type":"string"},"children":{"type":"array","items":{"$ref":"../defs/Tree.json"}}}}`),
		"Endless": parse(t, `{"type":"object","required":["next"],"properties":{"next":{"$ref":"../defs/Endless.json"}}}`),
	}.Get
}

func TestInstancesAreValidAndVaried(t *testing.T) {
	schemas := []string{
		`{}`,
		`{"$ref":"../defs/Tree.json"}`,
		`{"type":"string","pattern":"^[A-Z]{2}-\\d{3,5}$","minLength":7}`,
		`{"type":"string","allOf":[{"pattern":"(?i)\\bend$"},{"pattern":"^\\p{Greek}"}],"not":{"pattern":"a"}}`,
		`{"type":"string","format":"email","minLength":30}`,
		`{"type":"number","exclusiveMinimum":0,"exclusiveMaximum":100,"multipleOf":0.03}`,
		`{"type":"integer","minimum":-5,"not":{"multipleOf":2}}`,
		`{"type":"array","minItems":3,"uniqueItems":true,"items":{"enum":[1,2,3,[4],{"a":5}]}}`,
		`{"type":"array","prefixItems":[{"type":"boolean"}],"contains":{"type":"string"},"minContains":2,"maxContains":3}`,
		`{"type":"array","not":{"uniqueItems":true}}`,
		`{"type":"object","minProperties":2,"propertyNames":{"pattern":"^x-"},"additionalProperties":{"type":"integer"}}`,
		`{"type":"object","unevaluatedProperties":false,"oneOf":[{"required":["a"],"properties":{"a":{"type":"integer"}}},{"required":["b"],"properties":{"b":{}}}]}`,
		`{"type":"object","required":["a"],"dependentRequired":{"a":["b"]},"if":{"properties":{"a":{"type":"string"}}},"then":{"required":["c"]}}`,
	}
	for _, format := range []string{
		"date", "time", "date-time", "duration", "period", "email", "hostname", "ipv4", "ipv6", "uri", "iri",
		"uri-reference", "iri-reference", "uri-template", "json-pointer", "relative-json-pointer", "regex", "uuid",
	} {
		schemas = append(schemas, `{"type":"string","format":"`+format+`"}`, `{"not":{"format":"`+format+`"}}`)
	}
	for _, text := range schemas {
		s, defs := parse(t, text), definitions(t)
		validator, err := validate.Compile(s, defs)
		if err != nil {
			t.Fatal(err)
		}
		varied, seen := sample.New(defs, 1), map[string]bool{}
		for i := range 30 {
			finder := varied
			if i == 0 {
				finder = sample.Smallest(defs)
			}

			value, ok := finder.Value(s)

			data, _ := jsonvalue.Encode(value)
			seen[string(data)] = true
			if !ok || !validator.Valid(value) {
				t.Fatalf("%s: got %s, found %v", text, data, ok)
			}
		}
		if len(seen) < 4 && s.Not == nil {
			t.Errorf("%s: only %v", text, seen)
		}
	}
}

func TestProvesThatThereIsNoInstance(t *testing.T) {
	for _, text := range []string{
		`false`,
		`{"$ref":"../defs/Endless.json"}`,
		`{"type":"integer","exclusiveMinimum":1,"exclusiveMaximum":2}`,
		`{"type":"number","multipleOf":4,"not":{"multipleOf":2}}`,
		`{"type":"string","pattern":"^[a-c]+$","not":{"pattern":"^[a-z]*$"}}`,
		`{"type":"string","pattern":"^[ab]$","not":{"enum":["a","b"]}}`,
		`{"type":"string","format":"uuid","maxLength":35}`,
		`{"type":"array","minItems":3,"uniqueItems":true,"items":{"type":"boolean"}}`,
		`{"type":"array","items":{"type":"integer"},"not":{"items":{"type":"number"}}}`,
		`{"type":"object","minProperties":2,"properties":{"a":{}},"additionalProperties":false}`,
		`{"$ref":"../defs/Tree.json","not":{"propertyNames":{"maxLength":8}}}`,
		`{"oneOf":[{"type":"string"},{"type":"string"}]}`,
	} {
		if value, outcome := sample.Smallest(definitions(t)).Find(parse(t, text)); outcome != sample.None {
			t.Errorf("%s: got %v, outcome %v", text, value, outcome)
		}
	}
}

func TestSameSeedSameInstance(t *testing.T) {
	s := parse(t, `{"type":"array","minItems":5,"items":{"$ref":"../defs/Tree.json"}}`)

	a, _ := sample.New(definitions(t), 7).Value(s)
	b, _ := sample.New(definitions(t), 7).Value(s)

	if !jsonvalue.Equal(a, b) {
		t.Errorf("got %v, then %v", a, b)
	}
}
