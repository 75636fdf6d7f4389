package jsonvalue_test

import (
	"fmt"
	"log"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func Example() {
	sent, err := jsonvalue.Decode([]byte(`{"id": 9007199254740993, "hours": 2.0}`))
	if err != nil {
		log.Fatal(err)
	}
	stored, err := jsonvalue.From(map[string]int64{"id": 9007199254740993, "hours": 2})
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(sent, jsonvalue.Equal(sent, stored))
	// Output: map[hours:2.0 id:9007199254740993] true
}
