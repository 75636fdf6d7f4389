package jsonschema_test

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func TestUnquotedValuesAreReadByTheirType(t *testing.T) {
	for text, want := range map[string]string{
		`{type: string, enum: [09, 011, 0x2A, 2_500, 2.50, 7, True]}`:                      `"enum":["09","011","0x2A","2_500","2.50","7","True"]`,
		`{type: [string, "null"], enum: [011, null]}`:                                      `"enum":["011",null]`,
		`{type: string, const: 1.10}`:                                                      `"const":"1.10"`,
		`{type: string, examples: [+4712]}`:                                                `"examples":["+4712"]`,
		`{enum: [011, 11]}`:                                                                `"enum":["011",11]`,
		`{type: number, enum: [011, 09, 0x2A, 0o17, 2_500, .5, +5, -007, 1.10]}`:           `"enum":[11,9,42,15,2500,0.5,5,-7,1.10]`,
		`{$ref: "#/$defs/n", default: 011, $defs: {n: {type: integer}}}`:                   `"default":11`,
		`{properties: {a: {type: string}, b: {type: integer}}, default: {a: 1.0, b: 010}}`: `"default":{"a":"1.0","b":10}`,
		`{maximum: 011}`:         `"maximum":11`,
		`{maxLength: 1_000}`:     `"maxLength":1000`,
		`{required: [007, 200]}`: `"required":["007","200"]`,
	} {
		s, _, diags := read(t, text, nil)

		if got, _ := jsonvalue.Encode(s); len(diags) > 0 || !strings.Contains(string(got), want) {
			t.Errorf("%s gave %s %v, want %s", text, got, diags, want)
		}
	}
}
