package stores

import (
	"context"
	"encoding/json"
	"time"
)

// State keeps the server's own entries: tokens, grants, receipts, leases,
// history and the audit trail. An expired entry does not exist.
type State interface {
	// Get returns an entry, or [ErrNotFound].
	Get(ctx context.Context, kind, key string) (Entry, error)
	// Put stores all the entries or none. Each one's Version is the version that
	// it replaces, or zero for a new entry; otherwise Put returns [ErrConflict].
	// The stored version is one more.
	Put(ctx context.Context, entries ...Entry) error
	// Delete removes an entry that has this version, or returns [ErrConflict].
	Delete(ctx context.Context, kind, key string, version int64) error
	// List returns entries in the order of their kinds and keys.
	List(ctx context.Context, r Range) ([]Entry, error)
	// Kinds lists, sorted, the kinds that have entries.
	Kinds(ctx context.Context) ([]string, error)
}

// An Entry is one value in a [State], named by its Kind and Key. To change one, get it,
// set its Value, and put it back with the Version that it came with.
type Entry struct {
	Kind    string          `json:"kind"`
	Key     string          `json:"key"`
	Value   json.RawMessage `json:"value"`
	Version int64           `json:"-"`
	// Expires is zero for an entry that stays.
	Expires time.Time `json:"expires,omitzero"`
}

// A Range selects, for [State.List], the entries of one kind whose keys have the
// prefix. A Limit of zero takes them all.
type Range struct {
	Kind   string
	Prefix string
	// After, unless empty, is the last key of the page before.
	After      string
	Descending bool
	Limit      int
}
