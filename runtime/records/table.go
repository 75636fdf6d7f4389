package records

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/mend"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Table is a hand-written tool's handle on one itemtype, whose generated type
// is T. Generated code declares one for each itemtype. Each call acts as the caller of its context, under that caller's policy
// and tenant. The config's readOnlyFields and operations bind generated tools
// only: a Table may write such fields.
//
// A record with a value that T cannot hold, such as 1.5 for an integer, is refused
// with [ErrUnreadable], and never handed over without that value.
type Table[T any] struct{ Itemtype string }

// Get returns one record.
func (t Table[T]) Get(ctx context.Context, id string) (value T, err error) {
	s, err := open(ctx, true)
	if err != nil {
		return value, err
	}
	record, err := s.Get(ctx, stores.Ref{Itemtype: t.Itemtype, ID: id})
	if err != nil {
		return value, err
	}
	return decode[T](s, record)
}

// List returns a page of records, and the cursor of the next, if there is one.
// The query's filter may hold any Go values. If the error is [ErrUnreadable], the
// page's other records and the cursor come with it, for a handler that can do without some.
func (t Table[T]) List(ctx context.Context, q Query) (values []T, next string, err error) {
	s, err := open(ctx, true)
	if err == nil {
		q.Itemtype = t.Itemtype
		q.Filter, err = object(q.Filter)
	}
	if err != nil {
		return nil, "", err
	}
	if _, err := s.named(t.Itemtype, spec.ActRead); err != nil {
		return nil, "", err
	}
	items, next, err := s.list(ctx, q, 0)
	if err != nil {
		return nil, "", err
	}
	values = make([]T, 0, len(items))
	for _, record := range items {
		if value, unreadable := decode[T](s, record); unreadable == nil {
			values = append(values, value)
		} else {
			err = cmp.Or(err, unreadable)
		}
	}
	return values, next, err
}

// Create stores a new record. Value's id may be empty.
func (t Table[T]) Create(ctx context.Context, value T) (T, error) {
	return t.one(ctx, func(tx *Tx) (string, error) { return t.In(tx).Create(value) })
}

// Update lets change edit a record, and stores the difference. Change runs again
// if someone else writes the record first.
func (t Table[T]) Update(ctx context.Context, id string, change func(*T) error) (T, error) {
	return t.one(ctx, func(tx *Tx) (string, error) { return id, t.In(tx).Update(id, change) })
}

// Each patches members of a record's list in place, as [TxTable.Each] does.
func (t Table[T]) Each(ctx context.Context, id, list string, patch MemberPatch) (T, error) {
	return t.one(ctx, func(tx *Tx) (string, error) { return id, t.In(tx).Each(id, list, patch) })
}

// Delete deletes a record that still has the revision.
func (t Table[T]) Delete(ctx context.Context, id, revision string) error {
	return Transact(ctx, func(tx *Tx) error { t.In(tx).Delete(id, revision); return nil })
}

func (t Table[T]) one(ctx context.Context, write func(*Tx) (id string, err error)) (value T, err error) {
	var id string
	var last *Tx
	err = Transact(ctx, func(tx *Tx) (err error) {
		last = tx
		id, err = write(tx)
		return err
	})
	if err != nil {
		return value, err
	}
	return t.In(last).Get(id)
}

func object(value any) (map[string]any, error) {
	v, err := jsonvalue.From(value)
	fields, _ := v.(map[string]any)
	return fields, err
}

// ErrUnreadable is the cause of the error for a record that a table's type cannot hold.
var ErrUnreadable = errors.New("a stored value does not fit the table's type")

func decode[T any](s *Session, record Record) (T, error) {
	var value, mended, none T
	if jsonvalue.Into(record, &value) == nil {
		return value, nil
	}
	// A schema takes 2.0 for an integer, and Go does not.
	itemtype := text(record, resource.Itemtype)
	if v := s.view(itemtype); v != nil {
		record = mend.Mender{Shape: v.shape()}.Empty(jsonvalue.Clone(record)).(Record)
	}
	if jsonvalue.Into(record, &mended) == nil {
		return mended, nil
	}
	refusal := runtime.Errorf(runtime.InvalidArguments, "%s %s holds a value that does not fit its schema; correct the record, then try again",
		cmp.Or(itemtype, "record"), quote(text(record, resource.ID)))
	for _, name := range jsonvalue.Keys(record) {
		err := jsonvalue.Into(Record{name: record[name]}, new(T))
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			refusal = refusal.At(cmp.Or(mismatch.Field, name), "cannot be read: it holds %.100s", mismatch.Value)
		} else if err != nil {
			refusal = refusal.At(name, "cannot be read")
		}
	}
	refusal.Cause = ErrUnreadable
	return none, refusal
}
