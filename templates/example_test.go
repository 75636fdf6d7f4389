package templates_test

import (
	"fmt"
	"strings"

	"github.com/joinery-mcp/joinery/templates"
)

func Example() {
	heading, _, _ := strings.Cut(templates.Skill, "\n")

	fmt.Println(heading)
	// Output: # Working with {{.Name}}
}
