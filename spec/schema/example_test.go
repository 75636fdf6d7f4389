package schema_test

import (
	"fmt"
	"log"

	"github.com/joinery-mcp/joinery/spec/schema"
)

func Example() {
	defs := schema.Defs{"Status": {Enum: []any{"open", "done"}}}
	status := &schema.Schema{AnyOf: []*schema.Schema{{Ref: "Status"}, {Type: schema.Null}}}

	bundle, err := status.Bundle(defs.Get)
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(status.Admits(defs.Get))
	fmt.Println(string(bundle))
	// Output:
	// string or null
	// {"anyOf":[{"$ref":"#/$defs/Status"},{"type":"null"}],"$defs":{"Status":{"enum":["open","done"]}}}
}

func ExampleSchema_Parts() {
	defs := schema.Defs{"Record": {Required: []string{"id"}}}
	payment := &schema.Schema{Ref: "Record", OneOf: []*schema.Schema{{Required: []string{"card"}}, {Required: []string{"iban"}}}}

	for part, always := range payment.Parts(defs.Get, schema.Unions) {
		for _, name := range part.Required {
			fmt.Println(name, always)
		}
	}
	// Output:
	// id true
	// card false
	// iban false
}
