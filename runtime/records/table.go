package records

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Table is a hand-written tool's handle on one itemtype, whose generated type
// is T. Generated code declares one for each itemtype. Each call acts as the caller of its context, under that caller's policy
// and tenant. The config's readOnlyFields and operations bind generated tools
// only: a Table may write such fields.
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
	return decode[T](s.caller.Caller, record)
}

// List returns a page of records, and the cursor of the next, if there is one.
// The query's filter may hold any Go values.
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
	values = make([]T, len(items))
	for i, record := range items {
		if values[i], err = decode[T](s.caller.Caller, record); err != nil {
			return nil, "", err
		}
	}
	return values, next, nil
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

// decode leaves out the fields of a drifted record that T cannot hold.
func decode[T any](caller *runtime.Caller, record Record) (value T, err error) {
	if err = jsonvalue.Into(record, &value); err == nil {
		return value, nil
	}
	fitting := Record{}
	for name, member := range record {
		if jsonvalue.Into(Record{name: member}, new(T)) == nil {
			fitting[name] = member
		} else {
			caller.Warn("left out, because it does not fit its schema: %s", name)
		}
	}
	var fitted T
	err = jsonvalue.Into(fitting, &fitted)
	return fitted, err
}
