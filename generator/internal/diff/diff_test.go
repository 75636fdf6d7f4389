package diff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func TestWhatCannotBeDecidedIsBreaking(t *testing.T) {
	before, after := sketch(t, "input: {properties: {id: {format: uuid}}}"), sketch(t, "input: {properties: {id: {format: uri-template}}}")

	c := compared(t, before, after, Options{}).Changes[0]

	if c.Class != Breaking || !c.Unproven || c.Witness != nil {
		t.Errorf("got %+v", c)
	}
}

func TestRefactoringIsNoChange(t *testing.T) {
	node := func(next string) string {
		return "{type: object, additionalProperties: false, properties: {n: {type: integer}, next: " + next + "}}"
	}
	ref := func(name string) string { return "{$ref: ../defs/" + name + ".json}" }
	for _, c := range [][2]string{
		{"input: " + ref("A") + "\ndefs: {A: " + node(ref("A")) + "}", "input: " + ref("B") + "\ndefs: {B: " + node(ref("B")) + "}"},
		{"input: " + ref("A") + "\ndefs: {A: " + node(node(ref("A"))) + "}", "input: " + node(ref("B")) + "\ndefs: {B: " + node(node(ref("B"))) + "}"},
		{"input: {type: [string, 'null']}", "input: {anyOf: [{type: 'null'}, {type: string}]}"},
		{"input: {allOf: [{required: [a]}, {properties: {a: {type: string}}}]}", "input: {required: [a], properties: {a: {type: string}}}"},
		{"input: {enum: [1, a]}", "input: {enum: [a, 1.0]}"},
		{"input: {type: array}", "input: {type: array, items: true, minItems: 0, uniqueItems: false}"},
		{"input: {type: object}", "input: {type: object, properties: {}, required: [], additionalProperties: true, deprecated: false}"},
	} {
		if report := compared(t, sketch(t, c[0]), sketch(t, c[1]), Options{}); len(report.Changes) > 0 {
			t.Errorf("%s: %v", c[1], report.Lines())
		}
	}
}

func TestACommentFitsAndNotifiesNobody(t *testing.T) {
	var fields []string
	for i := range 600 {
		fields = append(fields, fmt.Sprintf("f%d: {enum: ['@team|<b>']}", i))
	}
	before := sketch(t, "input: {properties: {"+strings.Join(fields, ", ")+"}}")
	after := sketch(t, "input: {properties: {"+strings.ReplaceAll(strings.Join(fields, ", "), "@team", "x")+"}}")

	comment := compared(t, before, after, Options{}).Markdown()

	table, _, _ := strings.Cut(comment, "<details>")
	if len(comment) > 65_536 || !strings.Contains(table, "more do not fit") || strings.Contains(table, "@team") || strings.Contains(table, "<b>") {
		t.Errorf("%d bytes: %.500s", len(comment), comment)
	}
}

func TestAWitnessReachesTheEndOfALongChain(t *testing.T) {
	const length = 300
	chain := func(last schema.Types) *spec.Server {
		defs := schema.Defs{fmt.Sprint("D", length): {Type: last}}
		for i := range length {
			defs[fmt.Sprint("D", i)] = member("next", &schema.Schema{Ref: fmt.Sprint("D", i+1)})
		}
		return serving(&schema.Schema{Ref: "D0"}, new(schema.Schema), defs)
	}
	before, after := chain(schema.Number), chain(schema.Integer)

	report := compared(t, before, after, Options{})

	if len(report.Changes) != 1 {
		t.Fatalf("got %s", report.Summary())
	}
	requireProof(t, report.Changes[0], before, after)
}

// requireProof checks a breaking schema change's witness with validators of its own.
func requireProof(t *testing.T, c Change, before, after *spec.Server) {
	t.Helper()
	valid := func(s *spec.Server) bool {
		tool := toolsOf(s)[c.Tool]
		v, err := validate.Compile(map[Side]*schema.Schema{Input: tool.Input, Output: tool.Output}[c.Side], s.Defs.Get)
		if err != nil {
			t.Fatal(err)
		}
		return v.Valid(*c.Witness)
	}
	if c.Witness == nil || valid(before) != (c.Side == Input) || valid(after) != (c.Side == Output) {
		t.Errorf("no proof: %v", c.Lines())
	}
}
