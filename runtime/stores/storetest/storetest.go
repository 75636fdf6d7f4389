// Package storetest holds the test suites that every store passes. If you implement the
// interfaces of package [stores], call [Records], [State] and [Snapshot] from your
// tests. Only tests import it.
package storetest

import (
	"context"
	"slices"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A Subject is an empty store for [Records] to test. [Of] makes one of a [stores.DB].
// Only Records and State must be set.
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

// Of returns the [Subject] that tests db's records and state.
func Of(db stores.DB) Subject { return Subject{Records: db.Records(), State: db.State()} }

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

func (t harness) wantIDs(records []stores.Record, want ...string) {
	t.Helper()
	if got := storedata.IDs(records); !slices.Equal(got, want) {
		t.Errorf("got records %q, want %q", got, want)
	}
}
