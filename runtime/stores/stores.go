// Package stores declares what a server keeps its data in: [Records] for its users'
// records, and [State] for its own entries. A [DB] has both. Get one from package
// sqlite or mongo.
//
// To add a store, implement [DB], run the suites of package storetest on it, and
// register it with cli.App.Driver. Package [query] defines every comparison, and can
// answer a query from records in memory.
//
// A tool's handler uses package records instead: a write made here skips the policy,
// validation and history.
//
// This package may import spec and query.
package stores

import (
	"context"
	"errors"
	"fmt"
	"syscall"
)

// Errors that every store reports in the same way. Test for them with [errors.Is].
var (
	// ErrNotFound says that there is no such entry.
	ErrNotFound = errors.New("not found")
	// ErrConflict says that a version did not match. Nothing was written.
	ErrConflict = errors.New("changed by someone else")
	// ErrUnavailable says that the store cannot be reached. Nothing was written.
	ErrUnavailable = errors.New("the store is unavailable")
	// ErrFull is the [ErrUnavailable] of a store that has no room for a write, or whose
	// disk refuses it. Nothing was written. It is also a [syscall.ENOSPC].
	ErrFull = fmt.Errorf("%w: %w, or the disk refuses writes", ErrUnavailable, syscall.ENOSPC)
	// ErrTooLarge says that a write, with its indexes, is more than the store can take at
	// once. Nothing was written.
	ErrTooLarge = errors.New("the write is too large for the store")
	// ErrOutcomeUnknown says that a write may or may not have been stored.
	ErrOutcomeUnknown = errors.New("the outcome of the write is unknown")
	// ErrBudget says that an exact answer would cost more than the store may spend.
	ErrBudget = errors.New("the query is too broad to answer exactly")
)

// A DB is what --store opens: records and state that commit together. It must be safe
// for concurrent use, as must its [Records] and [State].
type DB interface {
	// Records returns the records. Their Commit puts its entries in State.
	Records() Records
	// State returns the server's own entries.
	State() State
	// Ping fails while the store cannot take writes.
	Ping(ctx context.Context) error
	// Snapshot runs read with a context in which every read sees the same moment.
	// The context serves one goroutine, and no writes.
	Snapshot(ctx context.Context, read func(context.Context) error) error
	// Batch is how many writes a bulk load should put in one Commit.
	Batch() int
	// Close releases the store. Call it once the server has stopped.
	Close() error
}
