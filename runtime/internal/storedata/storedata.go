// Package storedata makes the itemtypes, records and queries with which stores are
// tested. It may import stores, query and spec. Only tests, storetest and storebench
// import it.
package storedata

import (
	"fmt"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Resources returns the itemtypes that the tests use: "task" and "person".
func Resources() []*spec.Resource {
	text, number := &schema.Schema{Type: schema.String}, &schema.Schema{Type: schema.Number}
	object := func(properties map[string]*schema.Schema) *schema.Schema {
		return &schema.Schema{Type: schema.Object, Properties: properties}
	}
	return []*spec.Resource{{
		Name: "person", Label: "name", Searchable: []string{"name", "info"},
		Schema: object(map[string]*schema.Schema{"name": text, "info": text, "priority": number}),
	}, {
		Name: "task", Label: "name", Searchable: []string{"name", "info"}, Sorts: []string{"priority", "due"}, TenantField: "org",
		References: []spec.Reference{{Field: "owner", Targets: []string{"person"}}},
		Schema: object(map[string]*schema.Schema{
			"name": text, "info": text, "org": text, "owner": text, "priority": number, "a.b": number, "$cost": number,
			"done": {Type: schema.Boolean}, "due": {Type: schema.String, Format: "date"}, "mixed": {},
			"seen": {Type: schema.String, Format: "date-time"}, "opens": {Type: schema.String, Format: "time"}, "currency": {Enum: []any{"EUR", "USD"}},
			"tags":  {Type: schema.Array, Items: text},
			"lines": {Type: schema.Array, Items: object(map[string]*schema.Schema{"qty": number})},
		}),
	}}
}

// Field returns a field of a task.
func Field(path string) query.Field {
	f, _ := query.FieldOf(Resources()[1], path)
	return f
}

// Record parses a record. Its itemtype is "task" unless it has one.
func Record(format string, args ...any) stores.Record {
	v, err := jsonvalue.Decode(fmt.Appendf(nil, format, args...))
	if err != nil {
		panic(err)
	}
	r := stores.Record{Fields: v.(map[string]any)}
	if r.Itemtype() == "" {
		r.Fields["itemtype"] = "task"
	}
	return r
}

// With returns a write that changes one field of a stored record.
func With(r stores.Record, field string, value any) stores.Record {
	r.Fields = jsonvalue.Clone(r.Fields).(map[string]any)
	r.Fields[field] = value
	return r
}

// IDs lists the records' ids.
func IDs(records []stores.Record) []string {
	var ids []string
	for _, r := range records {
		ids = append(ids, r.ID())
	}
	return ids
}
