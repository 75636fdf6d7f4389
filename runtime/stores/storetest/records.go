package storetest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// Records runs the suite of [stores.Records] as subtests of t. Each calls open for a
// new, empty store, which open should close in t.Cleanup. What only an atomic store can
// promise is skipped for others.
func Records(t *testing.T, open func(*testing.T) Subject) {
	for _, c := range []struct {
		name   string
		run    func(harness)
		atomic bool
	}{
		{"KeepsRecordsAsGiven", keepsRecordsAsGiven, false},
		{"GetsByID", getsByID, false},
		{"ChecksVersions", checksVersions, false},
		{"ChecksUnchangedAndEmpty", checksUnchangedAndEmpty, false},
		{"PutsEntries", putsEntries, false},
		{"CancelledWritesNothing", cancelledWritesNothing, false},
		{"CountsExactlyUnderContention", countsExactly, false},
		{"AnswersAsQueryDefines", answersAsQueryDefines, false},
		{"FindsDespiteTypos", findsDespiteTypos, false},
		{"SearchesOnlyTheScopes", searchesOnlyTheScopes, false},
		{"CommitsAllOrNothing", commitsAllOrNothing, true},
		{"AllowsNoWriteSkew", allowsNoWriteSkew, true},
		{"ReindexesUnderWrites", reindexesUnderWrites, true},
		{"FindsAWordAfterAnEncodedFile", findsAWordAfterAnEncodedFile, true},
		{"RanksAsQueryDefines", ranksAsQueryDefines, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := begin(t, open(t))
			if c.atomic && !h.Records.Atomic() {
				t.Skip("the store is not atomic")
			}
			h.must(h.Records.Define(h.ctx, storedata.Resources()))
			c.run(h)
		})
	}
}

func keepsRecordsAsGiven(t harness) {
	given := storedata.Record(`{"_id":"a","priority":"31","due":"03/04/2026","info":"","none":null,"list":[[],{},[1,{"x":[]}]],"text":"<é\n\"\\\u0000😀"}`)
	if !t.Plain {
		maps.Copy(given.Fields, storedata.Record(`{"big":123456789012345678901234567890,"fine":1.10,"a.b":{"$set":1,"":2},"$cost":1e3}`).Fields)
	}

	stored := t.write(given)

	for _, r := range slices.Concat(stored, t.get("a")) {
		for _, field := range t.Stamped {
			delete(r.Fields, field)
		}
		if !reflect.DeepEqual(r.Fields, given.Fields) || r.Version != stored[0].Version || r.Version == "" {
			t.Errorf("got %v, want %v", r, given)
		}
	}
}

func getsByID(t harness) {
	t.write(storedata.Record(`{"_id":"a"}`), storedata.Record(`{"_id":"b","_deleted":true}`), storedata.Record(`{"_id":"c","itemtype":"person"}`))

	typed, err := t.Records.Get(t.ctx, []stores.Ref{{Itemtype: "task", ID: "a"}, {Itemtype: "task", ID: "c"}})

	t.must(err)
	t.wantIDs(typed, "a")
	t.wantIDs(t.get("c", "missing", "a", "b", "a"), "a", "b", "c")
	t.wantIDs(t.get())
}

func (t harness) wantConflict(why string, change stores.Change) {
	t.Helper()
	if _, err := t.Records.Commit(t.ctx, change); !errors.Is(err, stores.ErrConflict) {
		t.Errorf("%s: got %v, want a conflict", why, err)
	}
}

func writing(writes ...stores.Record) stores.Change { return stores.Change{Writes: writes} }

func checksVersions(t harness) {
	first := t.write(storedata.Record(`{"_id":"a","name":"one"}`))[0]
	second := t.write(storedata.With(first, "name", "two"))[0]

	t.wantConflict("a stale version", writing(storedata.With(first, "name", "three")))
	t.wantConflict("a taken id", writing(storedata.Record(`{"_id":"a"}`)))
	t.wantConflict("an id of another itemtype", writing(storedata.Record(`{"_id":"a","itemtype":"person"}`)))
	t.wantConflict("a missing record", writing(storedata.With(second, "_id", "b")))

	if got := t.get("a", "b"); len(got) != 1 || got[0].Fields["name"] != "two" || got[0].Version != second.Version {
		t.Errorf("got %v, want %v", got, second)
	}
}

func ownedBy(id string) []query.Query {
	return []query.Query{{Itemtype: "task", Where: storedata.Field("owner").Is(id)}}
}

func checksUnchangedAndEmpty(t harness) {
	stale := t.write(storedata.Record(`{"_id":"ann","itemtype":"person"}`))[0]
	ann := t.write(storedata.With(stale, "name", "Ann"))[0]
	task := storedata.Record(`{"_id":"t","owner":"ann"}`)
	deleteAnn := stores.Change{Writes: []stores.Record{storedata.With(ann, "_deleted", true)}, Empty: ownedBy("ann")}

	t.wantConflict("a changed target", stores.Change{Writes: []stores.Record{task}, Unchanged: []stores.Record{stale}})
	stored, err := t.Records.Commit(t.ctx, stores.Change{Writes: []stores.Record{task}, Unchanged: []stores.Record{ann}})
	t.must(err)
	t.wantConflict("a referrer", deleteAnn)
	deleteAnn.Writes = append(deleteAnn.Writes, storedata.With(stored[0], "owner", ""))
	_, err = t.Records.Commit(t.ctx, deleteAnn)

	t.must(err)
	if !query.Deleted(t.get("ann")[0].Fields) {
		t.Error("the change that mends its referrer was not stored")
	}
}

func note(key string) stores.Entry {
	return stores.Entry{Kind: "note", Key: key, Value: json.RawMessage(`{"n":1}`)}
}

func (t harness) wantNotes(want ...string) {
	t.Helper()
	t.wantKeys(stores.Range{Kind: "note"}, want...)
}

func putsEntries(t harness) {
	change := stores.Change{Writes: []stores.Record{storedata.Record(`{"_id":"a"}`)}, Entries: []stores.Entry{note("kept")}}

	_, err := t.Records.Commit(t.ctx, change)
	change.Entries = []stores.Entry{note("refused")}
	t.wantConflict("a taken id", change)

	t.must(err)
	t.wantNotes("kept")
}

func cancelledWritesNothing(t harness) {
	ctx, cancel := context.WithCancel(t.ctx)
	cancel()

	_, err := t.Records.Commit(ctx, stores.Change{Writes: []stores.Record{storedata.Record(`{"_id":"a"}`)}, Entries: []stores.Entry{note("a")}})

	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	t.wantIDs(t.get("a"))
	t.wantNotes()
}

func commitsAllOrNothing(t harness) {
	t.write(storedata.Record(`{"_id":"taken"}`))
	t.must(t.State.Put(t.ctx, note("taken")))
	fresh := storedata.Record(`{"_id":"fresh","owner":"ann"}`)

	t.wantConflict("a later write", writing(fresh, storedata.Record(`{"_id":"taken"}`)))
	t.wantConflict("an id twice", writing(fresh, fresh))
	t.wantConflict("an entry", stores.Change{Writes: []stores.Record{fresh}, Entries: []stores.Entry{note("fresh"), note("taken")}})
	t.wantConflict("its own write", stores.Change{Writes: []stores.Record{fresh}, Empty: ownedBy("ann")})

	found, err := t.Records.Find(t.ctx, query.Query{})
	t.must(err)
	t.wantIDs(found, "taken")
	t.wantNotes("taken")
}

func countsExactly(t harness) {
	const clients, adds = 6, 5
	t.write(storedata.Record(`{"_id":"a","priority":"0"}`))

	var wg sync.WaitGroup
	for range clients {
		wg.Go(func() {
			for done := 0; done < adds; {
				found, err := t.Records.Get(t.ctx, []stores.Ref{{Itemtype: "task", ID: "a"}})
				if err == nil {
					n, _ := strconv.Atoi(fmt.Sprint(found[0].Fields["priority"]))
					_, err = t.Records.Commit(t.ctx, writing(storedata.With(found[0], "priority", strconv.Itoa(n+1))))
				}
				if err == nil {
					done++
				} else if !errors.Is(err, stores.ErrConflict) {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()

	if got := t.get("a")[0].Fields["priority"]; got != strconv.Itoa(clients*adds) {
		t.Errorf("the total is %v, want %d", got, clients*adds)
	}
}

// allowsNoWriteSkew races pairs of changes that write different records, and of
// which each forbids the other.
func allowsNoWriteSkew(t harness) {
	for round := range 15 {
		id := func(name string) string { return fmt.Sprint(name, round) }
		person := func(name string) stores.Record {
			return t.write(storedata.Record(`{"_id":%q,"itemtype":"person"}`, id(name)))[0]
		}
		task := func(name, owner string) []stores.Record {
			return []stores.Record{storedata.Record(`{"_id":%q,"owner":%q}`, id(name), id(owner))}
		}
		ann, bob, cat := person("ann"), person("bob"), person("cat")
		for name, pair := range map[string][2]stores.Change{
			"a reference and a delete": {
				{Writes: task("t", "ann"), Unchanged: []stores.Record{ann}},
				{Writes: []stores.Record{storedata.With(ann, "_deleted", true)}, Empty: ownedBy(ann.ID())},
			},
			"two unchanged": {
				{Writes: []stores.Record{storedata.With(bob, "name", "B")}, Unchanged: []stores.Record{cat}},
				{Writes: []stores.Record{storedata.With(cat, "name", "C")}, Unchanged: []stores.Record{bob}},
			},
			"two empty": {{Writes: task("u", "x"), Empty: ownedBy(id("y"))}, {Writes: task("v", "y"), Empty: ownedBy(id("x"))}},
		} {
			var errs [2]error
			var wg sync.WaitGroup
			for i, change := range pair {
				wg.Go(func() { _, errs[i] = t.Records.Commit(t.ctx, change) })
			}
			wg.Wait()

			if (errs[0] == nil) == (errs[1] == nil) || !errors.Is(errors.Join(errs[:]...), stores.ErrConflict) {
				t.Fatalf("%s: got %v, want one success and one conflict", name, errs)
			}
		}
	}
}

func reindexesUnderWrites(t harness) {
	done := make(chan struct{})
	written := make([]int, 3)
	var wg sync.WaitGroup
	for i := range written {
		wg.Go(func() {
			for {
				select {
				case <-done:
					return
				default:
				}
				if _, err := t.Records.Commit(t.ctx, writing(storedata.Record(`{"_id":"%d-%d","extra":"x"}`, i, written[i]))); err != nil {
					t.Error(err)
					return
				}
				written[i]++
			}
		})
	}
	resources := storedata.Resources()
	resources[1].Sorts = []string{"extra"}

	err := errors.Join(t.Records.Define(t.ctx, resources), t.Records.Define(t.ctx, storedata.Resources()), t.Records.Define(t.ctx, resources))
	close(done)
	wg.Wait()

	t.must(err)
	n, err := t.Records.Count(t.ctx, query.Query{Itemtype: "task", Where: storedata.Field("extra").Is("x")})
	if want := written[0] + written[1] + written[2]; n != want || err != nil {
		t.Errorf("counted %d (%v), want %d", n, err, want)
	}
}
