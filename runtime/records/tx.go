package records

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Tx gathers writes to commit together. [Transact] makes one, and [Table.In] uses it.
type Tx struct {
	ctx     context.Context
	session *Session
	steps   []Step
	// seen holds each record as it was read, with the Tx's own changes.
	seen map[string]Record
}

// Transact commits all that work writes through tx, or nothing. If a record that
// work read through tx has changed meanwhile, work runs again. On a live JOE,
// which has no transactions, an error's details say what was written.
func Transact(ctx context.Context, work func(tx *Tx) error) error {
	s, err := open(ctx, true)
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		tx := &Tx{ctx: ctx, session: s, seen: map[string]Record{}}
		s.relied = map[string]stores.Record{}
		if err := work(tx); err != nil || len(tx.steps) == 0 {
			return err
		}
		written, err := s.write(ctx, tx.steps)
		for _, record := range written {
			tx.seen[text(record, resource.ID)] = record
		}
		if !errors.Is(err, errStale) {
			return err
		}
		if !backOff(try) {
			return explain(stores.ErrConflict)
		}
	}
}

var errStale = errors.New("a record that the transaction read has changed")

// checkRelied refuses a draft whose Tx read records that have changed since, and
// has the commit check again those that it does not write.
func (d *draft) checkRelied(stored map[string]stores.Record) error {
	for id, read := range d.relied {
		if stored[id].Version != read.Version {
			return errStale
		}
		d.unchanged[id] = read
	}
	return nil
}

// A TxTable is a [Table] inside a [Tx].
type TxTable[T any] struct {
	itemtype string
	tx       *Tx
}

// In returns the table for use inside [Transact].
func (t Table[T]) In(tx *Tx) TxTable[T] { return TxTable[T]{t.Itemtype, tx} }

func (t TxTable[T]) record(id string) (Record, error) {
	if record := t.tx.seen[id]; record[resource.Itemtype] == t.itemtype {
		return record, nil
	}
	s, ref := t.tx.session, stores.Ref{Itemtype: t.itemtype, ID: id}
	v, stored, err := s.fetchLive(t.tx.ctx, ref)
	if err != nil {
		return nil, err
	}
	s.relied[id], t.tx.seen[id] = stored, s.present(v, stored.Fields)
	return t.tx.seen[id], nil
}

// Get returns a record with the Tx's changes, or, once Transact has returned, as
// it was stored.
func (t TxTable[T]) Get(id string) (value T, err error) {
	record, err := t.record(id)
	if err != nil {
		return value, err
	}
	return decode[T](t.tx.session, record)
}

// Create adds a record, and returns the id that it will have.
func (t TxTable[T]) Create(value T) (id string, err error) {
	fields, err := object(value)
	if err != nil {
		return "", err
	}
	id = cmp.Or(text(fields, resource.ID), uuid.NewString())
	set := t.content(fields)
	t.tx.steps = append(t.tx.steps, Step{Action: Create, Itemtype: t.itemtype, ID: id, Set: set})
	made := jsonvalue.Clone(replaceFields(set, nil, Record{resource.ID: id, resource.Itemtype: t.itemtype})).(Record)
	if v := t.tx.session.view(t.itemtype); v != nil {
		made = v.record(made)
		v.fillDefaults(made, nil)
		made = v.record(made)
	}
	t.tx.seen[id] = made
	return id, nil
}

// Update lets change edit a record. Only what it changes is written. It is refused if
// it replaces a list's member, or clears a value, that has parts which T lacks or the
// caller cannot see or set; [TxTable.Each] changes such a member.
func (t TxTable[T]) Update(id string, change func(*T) error) error {
	record, err := t.record(id)
	if err != nil {
		return err
	}
	value, err := decode[T](t.tx.session, record)
	if err != nil {
		return err
	}
	before, err := object(value)
	if err = cmp.Or(err, change(&value)); err != nil {
		return err
	}
	after, err := object(value)
	if err != nil {
		return err
	}
	edited, err := carryOver(record, t.content(before), t.content(after), "")
	if err != nil {
		return err
	}
	step := Step{Action: Update, Itemtype: t.itemtype, ID: id, Revision: text(record, resource.Rev)}
	step.Set, step.Unset = changed(record, edited, "")
	for _, path := range step.Unset {
		if valueAt(edited, path) != nil {
			return invalid(path, "is both a key with a dot and a path, so this tool cannot clear it")
		}
	}
	t.tx.steps, t.tx.seen[id] = append(t.tx.steps, step), edited
	return nil
}

// Each patches members of a record's list in place, and keeps their parts that T lacks or
// the caller cannot see. The patch may hold any Go values. Get shows it only once Transact
// has returned.
func (t TxTable[T]) Each(id, list string, patch MemberPatch) error {
	record, err := t.record(id)
	if err != nil {
		return err
	}
	step := Step{Action: Update, Itemtype: t.itemtype, ID: id, Revision: text(record, resource.Rev)}
	if err := jsonvalue.Into(map[string]MemberPatch{list: patch}, &step.Each); err != nil {
		return err
	}
	t.tx.steps = append(t.tx.steps, step)
	return nil
}

// Delete deletes a record that still has the revision.
func (t TxTable[T]) Delete(id, revision string) {
	t.tx.steps = append(t.tx.steps, Step{Action: Delete, Itemtype: t.itemtype, ID: id, Revision: revision})
}

// content returns a record's fields without the server's.
func (t TxTable[T]) content(fields map[string]any) map[string]any {
	fields = maps.Clone(fields)
	if v := t.tx.session.view(t.itemtype); v != nil {
		maps.DeleteFunc(fields, func(name string, _ any) bool { return resource.Owned(v.Resource, name) })
	}
	return fields
}
