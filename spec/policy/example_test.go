package policy_test

import (
	"fmt"
	"log"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

func ExampleParse() {
	p, err := policy.Parse("policy.yaml", []byte(`
version: 1
roles:
  support:
    tools: ["list_*", "!list_invoices"]
    records: {task: {allow: [read], hide: [cost]}}
`))
	if err != nil {
		log.Fatal(err)
	}

	support := p.Grants([]string{"support"})
	tasks := support.Records(&spec.Resource{Name: "task"})

	fmt.Println(support.Tool(&spec.Tool{Name: "list_tasks"}), support.Tool(&spec.Tool{Name: "list_invoices"}))
	fmt.Println(tasks.Allows(spec.ActUpdate), tasks.Hidden("cost"), tasks.Hidden("name"))
	// Output:
	// true false
	// false true false
}
