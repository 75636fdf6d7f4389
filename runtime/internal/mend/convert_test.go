package mend_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decode(text string) any { return must(jsonvalue.Decode([]byte(text))) }
func encode(v any) string    { return string(must(jsonvalue.Encode(v))) }

// fit returns what is left of a member of an API's reply.
func fit(member *schema.Schema, defs schema.Defs, value any) string {
	s := &schema.Schema{Properties: map[string]*schema.Schema{"a": member}}
	reply := map[string]any{"a": value}
	mend.Mender{Shape: shape.Admitted(s, defs.Get)}.Fit(reply, must(validate.Compile(s, defs.Get)))
	if _, kept := reply["a"]; !kept {
		return "left out"
	}
	return encode(reply["a"])
}

func TestAReplyIsConvertedOnlyWhereNoCustomIsAssumed(t *testing.T) {
	const (
		integer, number, text, flag = `{"type": "integer"}`, `{"type": "number"}`, `{"type": "string"}`, `{"type": "boolean"}`
		date, instant               = `{"type": "string", "format": "date"}`, `{"type": "string", "format": "date-time"}`
		countOrFlag, countOrText    = `{"type": ["integer", "boolean"]}`, `{"type": ["integer", "string"]}`
	)
	for _, c := range []struct{ schema, value, inRecord, inReply string }{
		{integer, `"12"`, `12`, `12`},
		{integer, `" 12"`, `12`, `12`},
		{integer, `"9007199254740993"`, `9007199254740993`, `9007199254740993`},
		{integer, `"007"`, `7`, "left out"},
		{integer, `"+4712345678"`, `4712345678`, "left out"},
		{integer, `"1.5"`, `1.5`, "left out"},
		{integer, `"1,000"`, `"1,000"`, "left out"},
		{integer, `true`, `true`, "left out"},
		{number, `".5"`, `0.5`, "left out"},
		{number, `"1e400"`, `1e400`, `1e400`},
		{number, `"1e401"`, `"1e401"`, "left out"},
		{text, `1.50`, `"1.50"`, `"1.50"`},
		{text, `true`, `"true"`, `"true"`},
		{text, `" 12"`, `" 12"`, `" 12"`},
		{flag, `"False "`, `false`, `false`},
		{flag, `"1"`, `true`, "left out"},
		{flag, `0`, `false`, "left out"},
		{flag, `"yes"`, `true`, "left out"},
		{flag, `"on"`, `"on"`, "left out"},
		{number, `"12,500.00"`, `12500.00`, "left out"},
		{`{"enum": ["EUR", "USD"]}`, `"eur"`, `"EUR"`, "left out"},
		{`{"anyOf": [{"enum": ["EUR"]}, {"type": "string"}]}`, `"eur"`, `"eur"`, `"eur"`},
		{`{"type": "string", "format": "time"}`, `"9:30 pm"`, `"21:30:00Z"`, "left out"},
		{date, `"March 4, 2026"`, `"2026-03-04"`, "left out"},
		{date, `"01/02/2027"`, `"2027-01-02"`, "left out"},
		{date, `"2027-01-02T23:00:00-05:00"`, `"2027-01-02"`, "left out"},
		{instant, `"2027-01-02 09:00"`, `"2027-01-02T09:00:00Z"`, "left out"},
		{instant, `"2027-01-02T09:00:00+01:00"`, `"2027-01-02T09:00:00+01:00"`, `"2027-01-02T09:00:00+01:00"`},
		{countOrFlag, `"1"`, `"1"`, `1`},
		{countOrFlag, `"TRUE"`, `"TRUE"`, `true`},
		{countOrFlag, `" 1"`, `" 1"`, "left out"},
		{countOrText, `"007"`, `"007"`, `"007"`},
		{countOrText, `1.5`, `1.5`, `"1.5"`},
		{countOrText, `true`, `true`, "left out"},
	} {
		s := must(schema.FromValue(decode(c.schema)))

		inRecord, _ := mend.Respell(decode(c.value), shape.Declared(s, nil))
		inReply := fit(s, nil, decode(c.value))

		if encode(inRecord) != c.inRecord || inReply != c.inReply {
			t.Errorf("%s under %s is %s in a record and %s in a reply; want %s and %s", c.value, c.schema, encode(inRecord), inReply, c.inRecord, c.inReply)
		}
	}
}

func TestALoneValueIsNotWrappedWithoutEndForAListOfItself(t *testing.T) {
	tree := &schema.Schema{Ref: "Tree"}

	got := fit(tree, schema.Defs{"Tree": {Type: schema.Array, Items: tree}}, "leaf")

	if got != "left out" {
		t.Errorf("got %s", got)
	}
}
