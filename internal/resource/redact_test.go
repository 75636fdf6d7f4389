package resource_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// grammar makes schemas. S stands for any schema, O for one about an object's
// members, and N for a member's name.
var grammar = map[rune][]string{
	'N': {`"a"`, `"b"`, `"hush"`},
	'S': {`{"type": "integer"}`, `{"const": 1}`, `{"$ref": "../defs/node.json"}`, `{"type": "object", O}`, `{"type": "array", "items": S, "minItems": 2, "uniqueItems": true}`},
	'O': {
		`"properties": {N: S, "c": S}`, `"properties": {N: S}, "required": [N]`, `"required": [N]`, `"minProperties": 2, "properties": {N: {}, "a": {}}, "additionalProperties": false`,
		`"dependentRequired": {N: [N]}`, `"dependentSchemas": {N: {O}}`, `"additionalProperties": S, "minProperties": 0`, `"propertyNames": {"enum": [N, N]}`,
		`"allOf": [{O}, {O}]`, `"anyOf": [{O}, {O}]`, `"oneOf": [{"required": ["hush"]}, {O}]`, `"not": {O}`, `"if": {O}, "then": {O}`, `"if": {O}, "else": {O}`,
		`"enum": [{N: 1}, {N: {N: 2}}]`, `"default": {N: 1}`,
	},
}

func expand(random *rand.Rand, text string, depth int) string {
	var out strings.Builder
	for i, r := range text {
		choices := grammar[r]
		if choices == nil || i > 0 && text[i-1] != ' ' && text[i-1] != '{' && text[i-1] != '[' {
			out.WriteRune(r)
			continue
		}
		if depth <= 0 && r != 'N' {
			choices = choices[:3]
		}
		out.WriteString(expand(random, choices[random.IntN(len(choices))], depth-1))
	}
	return out.String()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// strip removes from a value, in place, what a mask hides.
func strip(value any, path string, mask *resource.Mask) {
	object, _ := value.(map[string]any)
	for name, member := range object {
		if at := resource.Join(path, name); mask.Hides(at) {
			delete(object, name)
		} else {
			strip(member, at, mask)
		}
	}
	list, _ := value.([]any)
	for _, item := range list {
		strip(item, path, mask)
	}
}

func TestARedactedSchemaAdmitsWhatIsLeftOfAValueAndNamesNothingHidden(t *testing.T) {
	mask := &resource.Mask{Named: []string{"c.c.a"}, Hides: func(path string) bool {
		return strings.Contains(path, "hush") || resource.Within(path, "c.c.a")
	}}
	checked := 0
	for seed := range uint64(400) {
		random := rand.New(rand.NewPCG(seed, 0))
		parse := func() *schema.Schema {
			return must(schema.FromValue(must(jsonvalue.Decode([]byte(expand(random, `{"type": "object", O}`, 4))))))
		}
		s, defs := parse(), schema.Defs{"node": parse()}
		redactor := resource.NewRedactor(defs.Get, nil)

		redacted := redactor.Redact(s, mask)

		before, after := must(s.Bundle(defs.Get)), must(redacted.Bundle(redactor.Def))
		if strings.Contains(string(after), "hush") {
			t.Fatalf("seed %d: a trace is left in %s", seed, after)
		}
		validator, finder := must(validate.Compile(redacted, redactor.Def)), sample.New(defs.Get, seed)
		for range 5 {
			value, found := finder.Value(s)
			if !found {
				break
			}
			value = jsonvalue.Clone(value)
			strip(value, "", mask)
			checked++
			if faults := validator.Check(value); faults != nil {
				t.Fatalf("seed %d: %v: %v\nbefore: %s\nafter: %s", seed, value, faults, before, after)
			}
		}
	}
	if checked < 1000 {
		t.Errorf("only %d values were checked", checked)
	}
}
