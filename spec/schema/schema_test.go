package schema_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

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

func TestKeywordsAreWrittenInOneOrder(t *testing.T) {
	s := parse(t, `{"required": ["b", "a", "b"], "additionalProperties": {}, "type": ["null", "object"], "x-other": 1,
		"properties": {"b": false, "a": {"const": null, "maximum": 9007199254740993, "maxLength": 2.0}, "c": {"$ref": "../defs/C.json"}}}`)

	got, err := json.Marshal(s)

	const want = `{"type":["object","null"],"properties":{"a":{"const":null,"maxLength":2,"maximum":9007199254740993},"b":false,` +
		`"c":{"$ref":"../defs/C.json"}},"required":["a","b"],"additionalProperties":true}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestABundleHoldsEveryDefinitionThatItReaches(t *testing.T) {
	defs := schema.Defs{"A": parse(t, `{"items": {"$ref": "../defs/B.json"}}`), "B": parse(t, `{"not": {"$ref": "../defs/A.json"}}`), "Unused": {}}

	got, err := (&schema.Schema{Ref: "A"}).Bundle(defs.Get)

	if want := `{"$ref":"#/$defs/A","$defs":{"A":{"items":{"$ref":"#/$defs/B"}},"B":{"not":{"$ref":"#/$defs/A"}}}}`; err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAdmits(t *testing.T) {
	defs := schema.Defs{"Loop": parse(t, `{"type": ["string", "null"], "$ref": "../defs/Loop.json"}`)}
	for text, want := range map[string]string{
		`false`:              "",
		`{"enum": [1, "a"]}`: "string or integer",
		`{"type": "number"}`: "integer or number",
		`{"$ref": "../defs/Loop.json", "anyOf": [{"const": null}, {"type": "array"}]}`: "null",
	} {
		if got := parse(t, text).Admits(defs.Get).String(); got != want {
			t.Errorf("%s admits %q, want %q", text, got, want)
		}
	}
}

func TestPartsFollowOnlyTheKeywordsAskedFor(t *testing.T) {
	defs := schema.Defs{"Loop": parse(t, `{"title": "loop", "anyOf": [{"$ref": "../defs/Loop.json"}]}`)}
	s := parse(t, `{"allOf": [{"title": "all", "oneOf": [{"$ref": "../defs/Loop.json"}]}, {"$ref": "../defs/Loop.json"}],
		"if": {"title": "if"}, "then": {"title": "then"}, "dependentSchemas": {"a": {"title": "dependent"}},
		"items": {"title": "item"}, "properties": {"a": {"title": "member"}}}`)
	for follow, want := range map[schema.Follow]string{
		0:              "all! loop! ",
		schema.Lists:   "item all! loop! ",
		schema.InPlace: "all! loop loop! then dependent if ",
	} {
		var got strings.Builder

		for part, always := range s.Parts(defs.Get, follow) {
			if part.Title != "" {
				got.WriteString(part.Title + map[bool]string{true: "! ", false: " "}[always])
			}
		}

		if got.String() != want {
			t.Errorf("%b gave %q, want %q", follow, got.String(), want)
		}
	}
}

func TestAtFollowsAPointer(t *testing.T) {
	s := parse(t, `{"properties": {"a": {}, "a/b": {"anyOf": [{}, {"title": "here"}]}}}`)

	if got := fmt.Sprint(s.At("/properties/a~1b/anyOf/1").Title, s.At("/properties/x") == nil); got != "heretrue" {
		t.Errorf("got %s", got)
	}
}
