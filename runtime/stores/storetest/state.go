package storetest

import (
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

// State runs the suite of [stores.State] as subtests of t. Each calls open for a new,
// empty store, which open should close in t.Cleanup.
func State(t *testing.T, open func(*testing.T) stores.State) {
	for _, c := range []struct {
		name string
		run  func(harness)
	}{
		{"KeepsEntries", keepsEntries},
		{"ChecksVersions", checksEntryVersions},
		{"ForgetsExpiredEntries", forgetsExpired},
		{"ListsInOrder", listsInOrder},
		{"HasOneWinner", hasOneWinner},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(begin(t, Subject{State: open(t)})) })
	}
}

func (t harness) wantKeys(r stores.Range, want ...string) {
	t.Helper()
	entries, err := t.State.List(t.ctx, r)
	t.must(err)
	var got []string
	for _, e := range entries {
		got = append(got, e.Key)
	}
	if !slices.Equal(got, want) {
		t.Errorf("%+v lists %q, want %q", r, got, want)
	}
}

func (t harness) wantError(why string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", why, err, want)
	}
}

func keepsEntries(t harness) {
	given := stores.Entry{
		Kind: "token", Key: "$a.b\x00é", Value: json.RawMessage(`{"z":9007199254740993,"$a.b":1.10}`),
		Expires: time.Now().Add(time.Hour).Truncate(time.Millisecond),
	}

	t.must(t.State.Put(t.ctx, given))
	got, err := t.State.Get(t.ctx, "token", given.Key)
	_, other := t.State.Get(t.ctx, "grant", given.Key)

	t.must(err)
	if got.Kind != given.Kind || got.Key != given.Key || string(got.Value) != string(given.Value) || got.Version != 1 || !got.Expires.Equal(given.Expires) {
		t.Errorf("got %+v, want %+v", got, given)
	}
	t.wantError("another kind", other, stores.ErrNotFound)
}

func checksEntryVersions(t harness) {
	t.must(t.State.Put(t.ctx, note("a")))
	next, missing := note("a"), note("b")
	next.Version, missing.Version = 1, 1
	t.must(t.State.Put(t.ctx, next))

	t.wantError("a stale version", t.State.Put(t.ctx, next), stores.ErrConflict)
	t.wantError("a taken key", t.State.Put(t.ctx, note("c"), note("a")), stores.ErrConflict)
	t.wantError("a missing entry", t.State.Put(t.ctx, missing), stores.ErrConflict)
	t.wantError("deleting a stale version", t.State.Delete(t.ctx, "note", "a", 1), stores.ErrConflict)
	t.wantError("deleting a missing entry", t.State.Delete(t.ctx, "note", "b", 0), stores.ErrConflict)
	t.wantNotes("a")
	t.must(t.State.Delete(t.ctx, "note", "a", 2))
	t.wantNotes()
}

func forgetsExpired(t harness) {
	expired := note("a")
	expired.Expires = time.Now().Add(-time.Second)
	t.must(t.State.Put(t.ctx, expired))
	expired.Version = 1

	_, err := t.State.Get(t.ctx, "note", "a")
	kinds, kindsErr := t.State.Kinds(t.ctx)

	t.wantError("Get", err, stores.ErrNotFound)
	t.wantError("replacing", t.State.Put(t.ctx, expired), stores.ErrConflict)
	t.wantError("deleting", t.State.Delete(t.ctx, "note", "a", 1), stores.ErrConflict)
	t.wantNotes()
	if len(kinds) > 0 || kindsErr != nil {
		t.Errorf("kinds are %q (%v)", kinds, kindsErr)
	}
	t.must(t.State.Put(t.ctx, note("a")))
	if got, err := t.State.Get(t.ctx, "note", "a"); err != nil || got.Version != 1 || !got.Expires.IsZero() {
		t.Errorf("the new entry is %+v (%v)", got, err)
	}
}

func listsInOrder(t harness) {
	other := note("a/1")
	other.Kind = "no"
	t.must(t.State.Put(t.ctx, note("b"), note("a/2"), note("a/😀"), note("a/1"), note("a0"), note("B"), other))

	kinds, err := t.State.Kinds(t.ctx)

	if !slices.Equal(kinds, []string{"no", "note"}) || err != nil {
		t.Errorf("kinds are %q (%v)", kinds, err)
	}
	t.wantNotes("B", "a/1", "a/2", "a/😀", "a0", "b")
	t.wantKeys(stores.Range{Kind: "note", Prefix: "a/"}, "a/1", "a/2", "a/😀")
	t.wantKeys(stores.Range{Kind: "note", Prefix: "a."})
	t.wantKeys(stores.Range{Kind: "note", After: "a/1", Limit: 2}, "a/2", "a/😀")
	t.wantKeys(stores.Range{Kind: "note", Prefix: "a/", After: "a/😀", Descending: true}, "a/2", "a/1")
	t.wantKeys(stores.Range{Kind: "note", Descending: true, Limit: 1}, "b")
}

func hasOneWinner(t harness) {
	for version := range int64(4) {
		var winners atomic.Int32
		var wg sync.WaitGroup
		for range 8 {
			wg.Go(func() {
				lease := note("lease")
				lease.Version = version
				if err := t.State.Put(t.ctx, lease); err == nil {
					winners.Add(1)
				} else {
					t.wantError("a loser", err, stores.ErrConflict)
				}
			})
		}
		wg.Wait()

		if n := winners.Load(); n != 1 {
			t.Fatalf("%d writers replaced version %d", n, version)
		}
	}
}
