package typed_test

import (
	"encoding/json"
	"fmt"

	"github.com/joinery-mcp/joinery/runtime/typed"
)

func ExampleNullable() {
	type update struct {
		Assignee typed.Nullable[string] `json:"assignee,omitzero"`
	}

	for _, u := range []update{{}, {typed.Null[string]()}, {typed.Value("ann")}} {
		data, _ := json.Marshal(u)
		fmt.Println(string(data))
	}
	// Output:
	// {}
	// {"assignee":null}
	// {"assignee":"ann"}
}
