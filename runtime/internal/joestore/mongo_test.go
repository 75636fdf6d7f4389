package joestore_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/mongotest"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// JOE's storage is usually MongoDB, so here the real one answers the stand-in's search.
func TestFiltersMeanTheSameToMongoDB(t *testing.T) {
	_, db := mongotest.Database(t)
	records := db.Collection("records")
	document := func(v any) (d bson.D) {
		data, err := jsonvalue.Encode(v)
		if err = errors.Join(err, bson.UnmarshalExtJSON(data, false, &d)); err != nil {
			t.Error(err)
		}
		return d
	}
	r := rand.New(rand.NewPCG(4, 4))
	all := drifted(r, 90)
	for _, record := range all {
		if _, err := records.InsertOne(t.Context(), document(record)); err != nil {
			t.Fatal(err)
		}
	}
	b := start(t, joetest.Options{Routes: joetest.OnlyLegacy})
	b.AddTool(joetest.Tool{Name: "search", Run: func(_ string, args object) (any, error) {
		itemtype, _ := args["itemtype"].(string)
		filter := []any{object{"itemtype": object{"$regex": cmp.Or(itemtype, ".")}}}
		if args["query"] != nil {
			filter = append(filter, args["query"])
		}
		cursor, err := records.Find(t.Context(), document(object{"$and": filter}))
		items := []json.RawMessage{}
		for err == nil && cursor.Next(t.Context()) {
			var item []byte
			item, err = bson.MarshalExtJSON(cursor.Current, false, false)
			items = append(items, item)
		}
		return object{"items": items, "count": len(items)}, err
	}})

	b.wantExactFilters(t, r, all, 500)
}
