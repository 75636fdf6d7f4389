package query_test

import (
	"fmt"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

func Example() {
	tasks := []map[string]any{
		{"_id": "a", "hours": "9", "due": "01/02/2027"},
		{"_id": "b", "hours": "10", "due": "2026-12-31"},
		{"_id": "c", "hours": "2", "due": "2027-03-01"},
	}
	hours, due := query.Field{Path: "hours", Kind: query.Number}, query.Field{Path: "due", Kind: query.Date}
	q := query.Query{Where: due.Test(query.Lt, "2027-02-01"), Sort: []query.Order{{Field: hours, Descending: true}}}

	for _, task := range query.Run(q, tasks, func(task map[string]any) map[string]any { return task }) {
		fmt.Println(task["_id"], hours.Values(task), due.Values(task))
	}
	// Output:
	// b [10] [2026-12-31]
	// a [9] [2027-01-02]
}
