package joestore

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync/atomic"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Records is a live JOE as a store. It reads JOE's storage, never its cache, and
// writes through saveObject. It differs from the other stores in these ways:
//
//   - Commit is not atomic, and cannot see an edit made in JOE between its last
//     read and its save. Its callers hold a lease on each record that they write.
//   - A top-level "password" or "token" reads as null, and a record that has one
//     cannot be replaced.
//   - A query that needs more than Budget records gives ErrBudget.
//   - A filter looks into lists within lists only where a schema declares them,
//     and takes every dot in a path as a step.
//   - An instance may hide its deleted records.
type Records struct {
	// Budget is how many records one query may read. Set it before first use.
	Budget int

	client     func(context.Context) (Client, error)
	state      stores.State
	translator atomic.Pointer[translator]
	// What JOE has shown so far: its longest page, and whether one search of
	// storage spans itemtypes.
	longestPage    atomic.Int64
	spansItemtypes atomic.Pointer[bool]
}

// NewRecords returns a store that makes each call as the client that its context
// stands for, and keeps the entries of its commits in state.
func NewRecords(client func(context.Context) (Client, error), state stores.State) *Records {
	r := &Records{Budget: DefaultBudget, client: client, state: state}
	r.translator.Store(new(translator))
	return r
}

func (r *Records) scan(ctx context.Context) (*scan, error) {
	client, err := r.client(ctx)
	return &scan{translator: *r.translator.Load(), store: r, client: client}, err
}

// Atomic is false: JOE has no transactions.
func (r *Records) Atomic() bool { return false }

// Define notes the fields that JOE cannot filter.
func (r *Records) Define(_ context.Context, resources []*spec.Resource) error {
	isList := func(s *schema.Schema) bool { return s != nil && s.Type&schema.Array != 0 }
	nested := map[string]bool{}
	for _, resource := range resources {
		if resource.Schema == nil {
			continue
		}
		for name, field := range resource.Schema.Properties {
			if isList(field) && isList(field.Items) {
				nested[name] = true
			}
		}
	}
	r.translator.Store(&translator{nested})
	return nil
}

// Get reads the records in one call, where JOE's storage allows it.
func (r *Records) Get(ctx context.Context, refs []stores.Ref) ([]stores.Record, error) {
	return r.read(ctx, func(s *scan) ([]object, error) { return s.get(ctx, refs) })
}

// Find returns an exact page, or ErrBudget.
func (r *Records) Find(ctx context.Context, q query.Query) ([]stores.Record, error) {
	return r.read(ctx, func(s *scan) ([]object, error) { return s.find(ctx, q) })
}

// Fuzzy returns the best of the candidates that JOE finds by pattern.
func (r *Records) Fuzzy(ctx context.Context, text string, scopes []stores.Scope, limit int) ([]stores.Record, error) {
	return r.read(ctx, func(s *scan) ([]object, error) { return s.fuzzy(ctx, text, scopes, limit) })
}

// Count returns an exact count, or ErrBudget.
func (r *Records) Count(ctx context.Context, q query.Query) (int, error) {
	s, err := r.scan(ctx)
	if err != nil {
		return 0, err
	}
	return s.countMatches(ctx, q)
}

func (r *Records) read(ctx context.Context, read func(*scan) ([]object, error)) ([]stores.Record, error) {
	s, err := r.scan(ctx)
	if err != nil {
		return nil, err
	}
	found, err := read(s)
	if err != nil {
		return nil, err
	}
	records := make([]stores.Record, len(found))
	for i, fields := range found {
		records[i] = stores.Record{Fields: fields, Version: versionOf(fields)}
	}
	return records, nil
}

// versionOf follows the content, since JOE keeps no revision and an edit need not
// change joeUpdated. It is empty for no record.
func versionOf(record object) string {
	if record == nil {
		return ""
	}
	data, _ := jsonvalue.Encode(record) // it was decoded from JSON
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}
