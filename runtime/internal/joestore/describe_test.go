package joestore_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

func TestASchemaWithoutASummaryIsReadFromItsFields(t *testing.T) {
	for _, brief := range []any{
		object{"task": nil}, object{"task": object{}}, object{"task": object{"description": "Work."}},
		object{"items": []any{object{"name": "task", "summary": nil}}},
	} {
		b := start(t, joetest.Options{})
		b.AddTool(joetest.Tool{Name: "getSchemas", Params: object{"type": "object"}, Run: func(_ string, args object) (any, error) {
			if args["summaryOnly"] == true {
				return brief, nil
			}
			return object{"task": object{"fields": []any{"name", "info"}}}, nil
		}})

		summaries, err := b.client.Summaries(t.Context(), new(spec.Diagnostics))

		if got := summaries["task"]; err != nil || got == nil || len(got.Fields) != 2 {
			t.Errorf("after %v: %+v, %v", brief, got, err)
		}
	}
}

func TestASearchKeepsToItsItemtype(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.Seed(task("t1", "one"), object{"_id": "g1", "itemtype": "tag"})

		count, err := b.store.Count(t.Context(), query.Query{Itemtype: "task"})

		if count != 1 || err != nil {
			t.Errorf("Count = %d, %v", count, err)
		}
	})
}

func TestAnotherItemtypesRecordIsNoAccount(t *testing.T) {
	b := start(t, joetest.Options{Routes: joetest.OnlyV2, OlderSpelling: true})
	b.Seed(object{"_id": "t1", "itemtype": "task", "name": "eve", "role": "super"})

	_, err := b.client.Account(t.Context(), "eve")

	wantError(t, err, runtime.UpstreamError, "other itemtypes")
}
