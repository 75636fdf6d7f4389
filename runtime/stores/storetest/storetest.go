// Package storetest holds the test suites that every store passes. Only tests
// import it.
package storetest

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Subject is an empty store under test.
type Subject struct {
	Records stores.Records
	// State is where Records puts a change's entries.
	State stores.State
	// Context is for the calls. Nil means the test's.
	Context context.Context
	// Stamped names the fields that the store itself sets on a write.
	Stamped []string
	// Plain says that the store cannot keep integers past 2^53, or keys with a dot
	// or a leading "$", and cannot query lists within lists.
	Plain bool
}

// Of returns the Subject of a DB.
func Of(db stores.DB) Subject { return Subject{Records: db.Records(), State: db.State()} }

// Resources returns the itemtypes that the suite uses: "task" and "person".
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
			"tags":  {Type: schema.Array, Items: text},
			"lines": {Type: schema.Array, Items: object(map[string]*schema.Schema{"qty": number})},
		}),
	}}
}

// Field returns a field of the suite's tasks.
func Field(path string) query.Field {
	f, _ := query.FieldOf(Resources()[1], path)
	return f
}

// A harness is a Subject in one test.
type harness struct {
	Subject
	*testing.T
	ctx context.Context
}

func begin(t *testing.T, s Subject) harness {
	if s.Context == nil {
		s.Context = t.Context()
	}
	return harness{s, t, s.Context}
}

func (t harness) must(err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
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

func (t harness) write(writes ...stores.Record) []stores.Record {
	t.Helper()
	stored, err := t.Records.Commit(t.ctx, stores.Change{Writes: writes})
	t.must(err)
	return stored
}

func (t harness) get(ids ...string) []stores.Record {
	t.Helper()
	var refs []stores.Ref
	for _, id := range ids {
		refs = append(refs, stores.Ref{ID: id})
	}
	found, err := t.Records.Get(t.ctx, refs)
	t.must(err)
	slices.SortFunc(found, func(a, b stores.Record) int { return query.Compare(a.ID(), b.ID()) })
	return found
}

// with returns a write that changes one field of a stored record.
func with(r stores.Record, field string, value any) stores.Record {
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

func (t harness) wantIDs(records []stores.Record, want ...string) {
	t.Helper()
	if got := IDs(records); !slices.Equal(got, want) {
		t.Errorf("got records %q, want %q", got, want)
	}
}
