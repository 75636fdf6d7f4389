package shape_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/internal/shape"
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

// typesAt names the types of member "a", or of a list's items.
func typesAt(s *shape.Shape) string {
	inner := s.Member("a")
	if s.Is(schema.Array) {
		inner = s.Items()
	}
	switch {
	case inner == nil || inner.Types == 0:
		return "nothing"
	case inner.Types == schema.Any:
		return "anything"
	}
	return inner.Types.String()
}

func TestWhatIsAdmittedAndWhatIsDeclared(t *testing.T) {
	const a, b = `"properties": {"a": {"type": "integer"}}`, `"properties": {"b": {}}`
	for _, c := range []struct{ schema, admitted, declared string }{
		{`{` + a + `}`, "integer", "integer"},
		{`{` + b + `}`, "anything", "nothing"},
		{`{"type": "object"}`, "anything", "anything"},
		{`{"additionalProperties": false}`, "nothing", "nothing"},
		{`{"allOf": [{` + a + `}, {"properties": {"a": {"type": ["integer", "null"]}}}]}`, "integer", "integer"},
		{`{"if": {"required": ["b"]}, "then": {` + a + `}}`, "anything", "integer"},
		{`{"anyOf": [{` + a + `}, {"type": "null"}]}`, "integer", "integer"},
		{`{"anyOf": [{` + a + `}, {` + b + `}]}`, "anything", "integer"},
		{`{"anyOf": [{` + a + `}, {` + b + `, "additionalProperties": false}]}`, "integer", "integer"},
		{`{"anyOf": [{` + a + `}, {"type": "string", "properties": {"a": {"type": "boolean"}}}]}`, "integer", "integer or boolean"},
		{`{"properties": {"a": {}}, "oneOf": [{` + a + `}]}`, "integer", "anything"},
		{`{"patternProperties": {"^x": {"type": "integer"}}}`, "anything", "integer"},
		{`{"additionalProperties": {"type": "integer"}}`, "integer", "integer"},
		{`{"type": "array", "items": {"type": "integer"}}`, "integer", "integer"},
		{`{"type": "array", "prefixItems": [{"type": "string"}], "items": {"type": "integer"}}`, "anything", "anything"},
	} {
		s := parse(t, c.schema)

		admitted, declared := typesAt(shape.Admitted(s, nil)), typesAt(shape.Declared(s, nil))

		if admitted != c.admitted || declared != c.declared {
			t.Errorf("%s admits %s and declares %s; want %s and %s", c.schema, admitted, declared, c.admitted, c.declared)
		}
	}
}

func TestADefinitionIsReadOnlyWhenItsPlaceIsAskedFor(t *testing.T) {
	defs := schema.Defs{"Site": parse(t, `{"properties": {"gate": {"$ref": "../defs/Gate.json"}}}`), "Gate": {}}
	for _, of := range []func(*schema.Schema, schema.Lookup) *shape.Shape{shape.Admitted, shape.Declared} {
		var read []string
		lookup := func(name string) *schema.Schema {
			read = append(read, name)
			return defs[name]
		}

		of(parse(t, `{"properties": {"site": {"$ref": "../defs/Site.json"}}}`), lookup).Fields()

		if slices.Contains(read, "Gate") {
			t.Errorf("read %v", read)
		}
	}
}

func TestCyclesAndDiamondsEndForManyReadersAtOnce(t *testing.T) {
	const levels = 60
	defs := schema.Defs{fmt.Sprint(levels): parse(t, `{"properties": {"a": {"type": "integer"}, "next": {"$ref": "../defs/0.json"}}}`)}
	for i := range levels {
		defs[fmt.Sprint(i)] = parse(t, fmt.Sprintf(`{"allOf": [%[1]s], "anyOf": [%[1]s, %[1]s]}`, fmt.Sprintf(`{"$ref": "../defs/%d.json"}`, i+1)))
	}
	root := &schema.Schema{Ref: "0"}
	var readers sync.WaitGroup
	for _, s := range slices.Repeat([]*shape.Shape{shape.Admitted(root, defs.Get), shape.Declared(root, defs.Get)}, 4) {
		readers.Go(func() {
			if got := s.At(strings.Repeat("next.", 100) + "a").Types; got != schema.Integer {
				t.Errorf("got %s", got)
			}
		})
	}
	readers.Wait()
}
