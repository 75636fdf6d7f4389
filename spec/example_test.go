package spec_test

import (
	"fmt"
	"log"
	"os"

	"github.com/joinery-mcp/joinery/spec"
)

// A reviewer's tool reads the contracts that "joinery generate" wrote.
func ExampleOpenContracts() {
	server, err := spec.OpenContracts(os.DirFS("../examples/helpdesk/generated/helpdesk")).All()
	if err != nil {
		log.Fatal(err)
	}

	for _, tool := range server.Tools {
		fmt.Println(tool.Name, tool.Effect, tool.Roles)
	}
	// Output:
	// chart_tickets read [admin editor super viewer]
	// close_ticket write [admin editor super]
	// get_ticket read [admin editor super viewer]
}
