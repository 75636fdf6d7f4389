package joestore

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Commit checks the whole change, then saves its records in order. JOE cannot
// compare and swap, so each save directly follows a read of its record from
// storage, and that same read brings back the record saved before.
func (r *Records) Commit(ctx context.Context, change stores.Change) ([]stores.Record, error) {
	s, err := r.scan(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.checkEntries(ctx, change.Entries); err != nil {
		return nil, err
	}
	if err := s.checkEmpty(ctx, change); err != nil {
		return nil, err
	}
	current, err := s.current(ctx, slices.Concat(change.Writes, change.Unchanged))
	if err != nil {
		return nil, err
	}
	if err := check(change, current); err != nil {
		return nil, err
	}
	// Whether the caller waits or not, a save that has begun is seen through.
	lasting := context.WithoutCancel(ctx)
	stored := make([]stores.Record, 0, len(change.Writes))
	for i, write := range change.Writes {
		switch {
		case err != nil:
		case ctx.Err() != nil:
			err = ctx.Err()
		case versionOf(current[write.ID()]) != write.Version:
			err = stores.ErrConflict
		default:
			var saved object
			next := change.Writes[i+1 : min(i+2, len(change.Writes))]
			saved, current, err = s.save(lasting, current[write.ID()], write, next)
			if saved != nil {
				stored = append(stored, stores.Record{Fields: saved, Version: versionOf(saved)})
			}
		}
	}
	switch {
	case len(stored) == len(change.Writes):
		return stored, r.putEntries(lasting, change)
	case len(stored) == 0:
		return nil, err
	}
	return stored, &stores.PartialError{Applied: len(stored), Err: err}
}

func check(change stores.Change, current map[string]object) error {
	for _, record := range slices.Concat(change.Writes, change.Unchanged) {
		if versionOf(current[record.ID()]) != record.Version {
			return stores.ErrConflict
		}
	}
	for _, write := range change.Writes {
		for _, secret := range []string{"password", "token"} {
			if value, ok := current[write.ID()][secret]; ok && value == nil {
				return runtime.Errorf(runtime.Forbidden, "%s %s holds a credential that JOE does not give out, so a save from here would erase it; edit this record in JOE",
					write.Itemtype(), write.ID())
			}
		}
	}
	return nil
}

// checkEntries finds a conflict in the state while nothing is written yet.
func (r *Records) checkEntries(ctx context.Context, entries []stores.Entry) error {
	for _, entry := range entries {
		kept, err := r.state.Get(ctx, entry.Kind, entry.Key)
		if err != nil && !errors.Is(err, stores.ErrNotFound) {
			return err
		}
		if kept.Version != entry.Version {
			return stores.ErrConflict
		}
	}
	return nil
}

// putEntries cannot fail a change that JOE has already stored.
func (r *Records) putEntries(ctx context.Context, change stores.Change) error {
	if len(change.Entries) == 0 {
		return nil
	}
	err := r.state.Put(ctx, change.Entries...)
	if err == nil || len(change.Writes) == 0 {
		return err
	}
	slog.ErrorContext(ctx, "JOE stored a change, but the store refused its history and audit entries", "first", change.Writes[0].ID(), "records", len(change.Writes), "error", err)
	if caller := runtime.CallerFrom(ctx); caller != nil {
		caller.Warn("the change is saved in JOE and is in its history, but this server could not record it; do not repeat it")
	}
	return nil
}

// checkEmpty answers the queries as they will be once the writes are stored.
func (s *scan) checkEmpty(ctx context.Context, change stores.Change) error {
	written := map[string]bool{}
	for _, write := range change.Writes {
		written[write.ID()] = true
	}
	for _, q := range change.Empty {
		q.Sort, q.After, q.Offset, q.Limit = nil, nil, 0, len(written)+1
		found, err := (&scan{translator: s.translator, store: s.store, client: s.client}).find(ctx, q)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(found, func(record object) bool { return !written[idOf(record)] }) ||
			query.Count(q, change.Writes, func(write stores.Record) object { return write.Fields }) > 0 {
			return stores.ErrConflict
		}
	}
	return nil
}

// current reads what storage now holds for these records. Where it can, it names
// their itemtype: that is the one way to storage that JOE is known to have.
func (s *scan) current(ctx context.Context, records []stores.Record) (map[string]object, error) {
	// A new id must be free in every itemtype.
	fresh := slices.DeleteFunc(slices.Clone(records), func(r stores.Record) bool { return r.Version != "" })
	taken, err := s.fetch(ctx, untyped(refsTo(fresh)), false)
	if err != nil {
		return nil, err
	}
	found, err := s.fetch(ctx, refsTo(records), false)
	maps.Copy(taken, found)
	return taken, err
}

func refsTo(records []stores.Record) []stores.Ref {
	refs := make([]stores.Ref, len(records))
	for i, record := range records {
		refs[i] = stores.Ref{Itemtype: record.Itemtype(), ID: record.ID()}
	}
	return refs
}

// save stores one record, and reads it back together with the next. It returns
// the record as stored, if it was; an error beside it stops the next save.
func (s *scan) save(ctx context.Context, before object, write stores.Record, next []stores.Record) (saved object, current map[string]object, err error) {
	name := write.Itemtype() + " " + write.ID()
	unknown := func(cause error, why string) error {
		err := outcomeUnknown(cause, "%s may or may not be saved: %s. Read it before you write it again", name, why)
		err.Details = map[string]any{"ids": []any{write.ID()}}
		return err
	}
	reply, refusal := s.client.call(ctx, "saveObject", object{"object": write.Fields})
	if joeclient.MayHaveRun(refusal) {
		return nil, nil, unknown(refusal, "JOE gave no usable answer to the save")
	}
	if refusal != nil && joeclient.ProblemIn(refusal) != joeclient.Refused {
		return nil, nil, refusal
	}

	s.spent.Store(0)
	current, err = s.fetch(ctx, refsTo(append([]stores.Record{write}, next...)), false)
	saved = current[write.ID()]
	changed := versionOf(saved) != write.Version
	confirmed := refusal == nil && idOf(recordIn(reply)) == write.ID()
	switch {
	case err != nil && confirmed:
		return recordIn(reply), nil, err
	case err != nil:
		return nil, nil, unknown(err, "JOE did not confirm the save, and reading it back failed")
	case refusal != nil && !changed:
		return nil, nil, refusal
	case saved == nil && query.Deleted(write.Fields) && changed:
		return write.Fields, current, nil
	case refusal != nil && versionOf(saved) != versionOf(write.Fields):
		// A hook may throw after the record is stored, or someone else has saved it.
		return nil, nil, unknown(refusal, "JOE answered the save with an error, yet the record has changed")
	case saved == nil || !changed && versionOf(write.Fields) != write.Version:
		return nil, nil, unknown(nil, "JOE took the save, but its storage does not show it")
	case query.Deleted(saved) != query.Deleted(write.Fields):
		return nil, nil, unexpected("saveObject", "it saved %s, but left its _deleted as it was, so delete and restore records in JOE", name)
	}
	warnOfKept(ctx, name, before, write.Fields, saved)
	return saved, current, nil
}

// warnOfKept names the fields that a save was to clear and did not, as when JOE
// merges where it is assumed to replace.
func warnOfKept(ctx context.Context, name string, before, sent, saved object) {
	kept := slices.DeleteFunc(jsonvalue.Keys(before), func(field string) bool {
		_, wanted := sent[field]
		return wanted || field == "_deleted" || before[field] == nil || !jsonvalue.Equal(before[field], saved[field])
	})
	if caller := runtime.CallerFrom(ctx); caller != nil && len(kept) > 0 {
		caller.Warn("%s is saved, but JOE kept %s, which the save was to clear; clear it in JOE", name, strings.Join(kept, ", "))
	}
}

// recordIn assumes that saveObject returns the record, bare or wrapped.
func recordIn(reply any) object {
	record, _ := reply.(object)
	if idOf(record) == "" {
		record, _ = joeclient.Unwrap(reply, "object", "item").(object)
	}
	return record
}
