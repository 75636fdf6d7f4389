package storetest

import (
	"context"
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

func fieldsOf(r stores.Record) map[string]any { return r.Fields }

// churn fills the store so that its indexes are built in every way: by writes, by
// Define over existing records, and by rewrites. It checks after each change.
func (t harness) churn(random *storedata.Random, check func(all []stores.Record)) {
	size := 150
	if !t.Records.Atomic() {
		size = 40
	}
	bare := storedata.Resources()
	for i, r := range bare {
		bare[i] = &spec.Resource{Name: r.Name, Schema: storedata.Resources()[0].Schema, Searchable: []string{"info"}}
	}
	var all []stores.Record
	for n := range size {
		all = append(all, random.Record(n))
	}
	t.must(t.Records.Define(t.ctx, bare))
	all = t.write(all...)
	check(all)
	t.must(t.Records.Define(t.ctx, storedata.Resources()))
	check(all)
	for n := range all[:size/2] {
		all[n].Fields = random.Record(n).Fields
	}
	copy(all, t.write(all[:size/2]...))
	check(all)
}

func answersAsQueryDefines(t harness) {
	random := storedata.NewRandom(1, t.Plain)
	t.churn(random, func(all []stores.Record) {
		for range all {
			q := random.Query()

			n, err := t.Records.Count(t.ctx, q)

			if want := query.Count(q, all, fieldsOf); n != want || err != nil {
				t.Fatalf("%+v counts %d (%v), want %d", q, n, err, want)
			}
			for range 3 {
				found, err := t.Records.Find(t.ctx, q)
				want := query.Run(q, all, fieldsOf)
				if !slices.Equal(storedata.IDs(found), storedata.IDs(want)) || err != nil {
					t.Fatalf("%+v finds %q (%v), want %q", q, storedata.IDs(found), err, storedata.IDs(want))
				}
				q.After = q.Position(storedata.Pick(random, all...).Fields)
			}
		}
	})
}

// bestIDs returns the ids of the best records for a search, as query.Rank orders them.
func bestIDs(records []stores.Record, text string, scopes []stores.Scope, limit int) []string {
	var ids []string
	for _, hit := range query.Rank(query.NewSearch(text), records, func(r stores.Record) (map[string]any, []query.Field) {
		for _, scope := range scopes {
			if (query.Query{Itemtype: scope.Itemtype, Where: scope.Where}).Matcher()(r.Fields) {
				return r.Fields, scope.Fields
			}
		}
		return r.Fields, nil
	}) {
		ids = append(ids, hit.ID)
	}
	return ids[:min(limit, len(ids))]
}

func ranksAsQueryDefines(t harness) {
	random := storedata.NewRandom(2, t.Plain)
	t.churn(random, func(all []stores.Record) {
		for range 100 {
			text, scopes := random.Search()
			limit := storedata.Pick(random, 1, 10, 200)

			found, err := t.Records.Fuzzy(t.ctx, text, scopes, limit)

			if want := bestIDs(all, text, scopes, limit); !slices.Equal(storedata.IDs(found), want) || err != nil {
				t.Fatalf("%q in %+v finds %q (%v), want %q", text, scopes, storedata.IDs(found), err, want)
			}
		}
	})
}

func (t harness) search(text string, scope stores.Scope, limit int) []stores.Record {
	t.Helper()
	found, err := t.Records.Fuzzy(t.ctx, text, []stores.Scope{scope}, limit)
	t.must(err)
	return found
}

func findsDespiteTypos(t harness) {
	t.write(storedata.Record(`{"_id":"a","name":"Website redesign"}`), storedata.Record(`{"_id":"b","name":"Annual budget"}`),
		storedata.Record(`{"_id":"c","name":"Website redesign","_deleted":true}`))
	scope := stores.Scope{Itemtype: "task", Fields: []query.Field{storedata.Field("name")}}

	for _, text := range []string{"website redesign", "wbesite", "webste redezign", "WEBSITE", "redes", `"redesign*" OR (`} {
		t.wantIDs(t.search(text, scope, 1), "a")
	}
}

func findsAWordAfterAnEncodedFile(t harness) {
	file := make([]byte, 6<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(file)
	long := storedata.Record(`{"_id":"a"}`)
	long.Fields["info"] = base64.StdEncoding.EncodeToString(file) + " accordion"
	t.write(long, storedata.Record(`{"_id":"b","info":"accordance"}`))

	found, err := t.Records.Find(t.ctx, query.Query{Itemtype: "task", Where: storedata.Field("info").Test(query.Contains, "accordion")})

	t.must(err)
	t.wantIDs(found, "a")
}

func searchesOnlyTheScopes(t harness) {
	hidden := 30
	if t.Records.Atomic() {
		hidden = 300
	}
	var records []stores.Record
	for n := range hidden {
		records = append(records, storedata.Record(`{"_id":"a%d","owner":"bob","name":"Budget"}`, n))
	}
	t.write(append(records, storedata.Record(`{"_id":"b","owner":"ann","name":"Other","info":"budget"}`),
		storedata.Record(`{"_id":"c","owner":"ann","name":"The annual budget"}`))...)
	scope := stores.Scope{Itemtype: "task", Where: storedata.Field("owner").Is("ann"), Fields: []query.Field{storedata.Field("name")}}

	t.wantIDs(t.search("budget", scope, 1), "c")
}

// Snapshot tests that [stores.DB.Snapshot] hides the writes made while it runs. db must
// be empty.
func Snapshot(t *testing.T, db stores.DB) { seesOneMoment(begin(t, Of(db)), db) }

func seesOneMoment(t harness, db stores.DB) {
	t.write(storedata.Record(`{"_id":"before"}`))

	t.must(db.Snapshot(t.ctx, func(ctx context.Context) error {
		inside := t
		inside.ctx = ctx
		t.wantIDs(inside.get("before"), "before")
		t.write(storedata.Record(`{"_id":"after"}`))
		t.must(t.State.Put(t.ctx, note("after")))

		found, err := t.Records.Find(ctx, query.Query{})
		t.wantIDs(found, "before")
		inside.wantNotes()
		return err
	}))
}
