package records_test

import (
	"fmt"
	"testing"
)

func BenchmarkTypedTools(b *testing.B) {
	var documents []string
	for i := range 1000 {
		documents = append(documents, fmt.Sprintf(`task/%d {"name":"Task %[1]d","owner":"ann","status":"open","count":%[1]d,"due":"2027-01-02",
			"cost":5,"tags":["red","blue"],"site":{"city":"Oslo","alarm":"1"}}`, i))
	}
	c := start(b, typed).seed(documents...).as("support")
	for tool, args := range map[string]string{"get_task": `{"id":"7"}`, "list_tasks": `{}`} {
		b.Run(tool, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				c.must(tool, "%s", args)
			}
		})
	}
}
