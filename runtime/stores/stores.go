// Package stores declares the two interfaces that a server stands on, Records
// and State. Each subpackage implements them, and storetest holds their shared
// test suites. It may import spec and query.
package stores

import (
	"context"
	"errors"
)

// Errors that every store reports in the same way.
var (
	// ErrNotFound says that there is no such entry.
	ErrNotFound = errors.New("not found")
	// ErrConflict says that a version did not match. Nothing was written.
	ErrConflict = errors.New("changed by someone else")
	// ErrUnavailable says that the store cannot be reached. Nothing was written.
	ErrUnavailable = errors.New("the store is unavailable")
	// ErrOutcomeUnknown says that a write may or may not have been stored.
	ErrOutcomeUnknown = errors.New("the outcome of the write is unknown")
	// ErrBudget says that an exact answer would cost more than the store may spend.
	ErrBudget = errors.New("the query is too broad to answer exactly")
)

// A DB is what --store opens: records and state that commit together.
type DB interface {
	Records() Records
	State() State
	// Ping fails while the store cannot take writes.
	Ping(ctx context.Context) error
	// Snapshot runs read with a context in which every read sees the same moment.
	// The context serves one goroutine, and no writes.
	Snapshot(ctx context.Context, read func(context.Context) error) error
	// Batch is how many writes a bulk load should put in one Commit.
	Batch() int
	Close() error
}
