package openapi_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/generator/internal/openapi"
)

func TestUnquotedValuesAreReadByTheirType(t *testing.T) {
	for fields, c := range map[string]struct{ good, bad string }{
		`type: string, enum: [09, 011, 0x2A, 2_500, 2.50, True]`: {`"09" "011" "0x2A" "2_500" "2.50" "True"`, `"9" "42" "2500" "2.5" "true"`},
		`enum: [011, 012]`:                                 {`"011"`, `9 11`},
		`type: string, const: 0755`:                        {`"0755"`, `"493"`},
		`type: integer, enum: [011, 0x2A, 2_500]`:          {`11 42 2500`, `9`},
		`type: number, minimum: .5, maximum: 011`:          {`0.5 11`, `0.4 12`},
		`type: array, items: {type: integer}, enum: [011]`: {`[11]`, `[9]`},
	} {
		t.Run(fields, func(t *testing.T) {
			r := read(t, openapi.Options{}, echo("3.1.0", "A: {"+fields+"}"))

			admits(t, r, r.Tools[0].Input.Properties["body"], c.good, c.bad)
		})
	}
}
