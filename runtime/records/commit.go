package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/plan"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

func (d *draft) commit(ctx context.Context) error {
	switch {
	case len(d.writes) == 0:
		return nil
	case d.records.Atomic():
		return d.commitAll(ctx)
	}
	return d.commitInOrder(ctx)
}

func documents(writes []*edit) []stores.Record {
	records := make([]stores.Record, len(writes))
	for i, e := range writes {
		records[i] = stores.Record{Fields: e.after, Version: e.before.Version}
	}
	return records
}

// entries returns the history of some writes, and their audit entry.
func (d *draft) entries(writes []*edit) ([]stores.Entry, error) {
	if len(writes) == 0 {
		return nil, nil
	}
	var entries []stores.Entry
	var targets []string
	for _, e := range writes {
		entry, err := d.historyEntry(e)
		if err != nil {
			return nil, err
		}
		entries, targets = append(entries, entry), append(targets, target(e.Name, e.id))
	}
	audit, err := state.Audit{State: d.state}.Entry(runtime.NewAuditEntry(d.caller.Identity, d.caller.ToolName(), runtime.OK, targets...))
	return append(entries, audit), err
}

// commitAll stores the records, their history, the audit entry and any receipt in
// one transaction.
func (d *draft) commitAll(ctx context.Context, receipt ...stores.Entry) error {
	var stored []stores.Record
	var err error
	d.clock.commit(func(now time.Time) {
		for _, e := range d.writes {
			e.date(now)
		}
		var entries []stores.Entry
		entries, err = d.entries(d.writes)
		if err = cmp.Or(err, ctx.Err()); err == nil {
			stored, err = d.records.Commit(ctx, stores.Change{
				Writes: documents(d.writes), Unchanged: slices.Collect(maps.Values(d.unchanged)), Empty: d.empty, Entries: append(entries, receipt...),
			})
		}
	})
	if errors.Is(err, stores.ErrOutcomeUnknown) {
		return amend(err, "", map[string]any{"ids": ids(d.writes)})
	}
	if err == nil {
		d.committed(ctx, d.writes, stored)
	}
	return err
}

func ids(writes []*edit) []any {
	list := make([]any, len(writes))
	for i, e := range writes {
		list[i] = e.id
	}
	return list
}

func (d *draft) committed(ctx context.Context, writes []*edit, stored []stores.Record) {
	if len(writes) > 0 {
		d.caller.Marks.Committed.Store(true)
	}
	for _, r := range stored {
		if e := d.edits[r.ID()]; e != nil {
			e.after = r.Fields
		}
	}
	for _, hook := range d.after {
		for _, e := range writes {
			d.runAfter(context.WithoutCancel(ctx), hook, e)
		}
	}
}

// runAfter keeps a hook's panic from turning a stored write into a failure.
func (d *draft) runAfter(ctx context.Context, hook func(context.Context, Write), e *edit) {
	defer func() {
		if value := recover(); value != nil {
			d.config.Logger.ErrorContext(ctx, "a hook panicked after a write", "target", target(e.Name, e.id), "panic", fmt.Sprintf("%T", value))
			d.caller.Warn("the write is stored, but the server's follow-up work failed")
		}
	}()
	hook(ctx, e.write())
}

// ordered returns the writes so that stopping anywhere leaves as few references
// dangling as it can.
func (d *draft) ordered() []*edit {
	order := []Action{Restore, Create, Update, Delete}
	return slices.SortedStableFunc(slices.Values(d.writes), func(a, b *edit) int { return slices.Index(order, a.action) - slices.Index(order, b.action) })
}

// commitInOrder writes to a store without transactions, holding each record's
// lease, and says exactly how far it got.
func (d *draft) commitInOrder(ctx context.Context) error {
	writes := d.ordered()
	if len(writes) == 0 {
		return nil
	}
	release, err := d.lease(ctx, writes)
	if err != nil {
		return err
	}
	stored, err := d.records.Commit(ctx, stores.Change{Writes: documents(writes)})
	applied := 0
	if partial, ok := errors.AsType[*stores.PartialError](err); ok {
		applied, err = partial.Applied, partial.Err
	} else if err == nil {
		applied = len(writes)
	}
	d.keepHistory(ctx, writes[:applied], stored)
	// A write that may still land keeps the others out until its lease ends.
	unknown := applied < len(writes) && errors.Is(err, stores.ErrOutcomeUnknown)
	if unknown {
		release(writes[applied].leaseKey())
	} else {
		release()
	}
	if applied == len(writes) {
		return nil
	}
	if applied == 0 && !unknown && d.earlier == nil {
		return err
	}
	return d.stopped(err, writes, applied, unknown)
}

func (e *edit) leaseKey() string { return "record/" + e.id }

// lease waits a while for other writers, but not for the whole of a lease that a
// lost write has left behind.
func (d *draft) lease(ctx context.Context, writes []*edit) (release func(keep ...string), err error) {
	const longestWait = 10 * time.Second
	keys := make([]string, len(writes))
	for i, e := range writes {
		keys[i] = e.leaseKey()
	}
	waiting, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	release, err = state.Lease(waiting, d.state, d.caller.Limits.CallTime+plan.Grace, keys...)
	if err != nil && waiting.Err() != nil && ctx.Err() == nil {
		err = runtime.Errorf(runtime.RevisionConflict, "an earlier write to the same record has not settled yet; wait a minute, read the record again, then repeat your change")
	}
	return release, err
}

// keepHistory keeps the history of writes that a store without transactions has taken.
func (d *draft) keepHistory(ctx context.Context, writes []*edit, stored []stores.Record) {
	keeping, cancel := context.WithTimeout(context.WithoutCancel(ctx), plan.Grace)
	defer cancel()
	entries, err := d.entries(writes)
	if err == nil && len(entries) > 0 {
		err = d.state.Put(keeping, entries...)
	}
	if err != nil {
		d.config.Logger.ErrorContext(ctx, "the history of a write could not be stored", "user", d.caller.User, "ids", ids(writes))
		d.caller.Warn("the write is stored, but this server could not add it to its history")
	}
	d.committed(ctx, writes, stored)
}

func (d *draft) stopped(err error, writes []*edit, applied int, unknown bool) error {
	if _, worded := errors.AsType[*runtime.Error](err); !worded && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		err = runtime.Errorf(runtime.ResourceLimit, "the call ended, or passed the call time limit")
	}
	done, pending := append(ids(d.earlier), ids(writes[:applied])...), writes[applied:]
	details := map[string]any{"applied": done}
	if unknown {
		details["ids"], pending = ids(pending[:1]), pending[1:]
	}
	details["pending"] = ids(pending)
	total := len(d.earlier) + len(writes)
	if total == 1 {
		return amend(err, "", details)
	}
	e := amend(err, fmt.Sprintf("stopped after %d of %d writes, which stay (see details): ", len(done), total), details)
	if d.mode == applying {
		e.Message += "; send the same apply again to resume"
	}
	return e
}
