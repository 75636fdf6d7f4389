package resource_test

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func TestWhatAnItemtypeDeclares(t *testing.T) {
	value, _ := jsonvalue.Decode([]byte(`{"type":"object","additionalProperties":true,"properties":{
		"note":{"type":"string"}, "free":{}, "bag":{"type":"object"}, "heap":{"type":"array"},
		"site":{"properties":{"city":{"type":"string"},"geo.lat":{"type":"number"}}},
		"parts":{"type":"array","items":{"type":"object","properties":{"label":{}},"additionalProperties":{}}},
		"either":{"anyOf":[{"type":"string"},{"type":"array","items":{"type":"object","properties":{"a":{}}}}]},
		"rooms":{"type":"object","additionalProperties":{"type":"object","properties":{"area":{}}}},
		"notes":{"type":"object","patternProperties":{"^x-":{"type":"string"}}}}}`))
	s, err := schema.FromValue(value)
	if err != nil {
		t.Fatal(err)
	}
	r := &spec.Resource{Schema: s, Defs: schema.Defs{}.Get, Label: "title"}

	for want, paths := range map[bool]string{
		true:  "_id _deleted updated title note free.a.b bag.a.b heap.a site.city site.geo.lat parts.label either.a rooms.hall rooms.hall.area notes.x-a",
		false: "old old.note note.a site.alarm site.geo parts.price either.b rooms.hall.rent notes.a",
	} {
		for path := range strings.FieldsSeq(paths) {
			if got := resource.Declares(r, resource.ShapeOf(r), path); got != want {
				t.Errorf("%s is declared: %t", path, got)
			}
		}
	}
}

func TestOnlyANearMissIsMisspelt(t *testing.T) {
	fields := []string{"count", "home_phone", "parts", "parts.price", "salary", "wages"}
	for path, want := range map[string]string{
		"salry": "salary", "Salary": "salary", "homePhone": "home_phone", "price": "parts.price", "parts.0.price": "parts.price",
		"parts.prise": "parts.price", "home_*": "use one of",
		"cost": "", "ssn": "", "parts.margin": "", "wage": "",
	} {
		got := resource.Misspelt(path, []string{path, "wages"}, fields)

		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}
