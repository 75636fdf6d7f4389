package joestore

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

const (
	// fewRecords are cheaper to read than to narrow down.
	fewRecords = 1000
	// maxRounds bounds the samples that one narrowing takes.
	maxRounds = 12
)

// A pageFiller fills one page exactly without trusting JOE's order. JOE's first
// records give a provisional page, whose last record bounds what else could
// belong on it; the filler asks for just that, until nothing is left.
type pageFiller struct {
	*scan
	query.Query
	matches filter
	best    *query.Page[object]
	seen    map[string]bool
	// orderedIDs says that JOE compares these records' ids as text.
	orderedIDs bool
	// doublings is how often the size of a sample has been doubled.
	doublings int
}

func (s *scan) find(ctx context.Context, q query.Query) ([]object, error) {
	f := &pageFiller{scan: s, Query: q, matches: s.query(q).superset, best: query.NewPage[object](q), seen: map[string]bool{}}
	if err := f.fill(ctx); err != nil {
		return nil, err
	}
	return f.best.Records(), nil
}

func (f *pageFiller) fill(ctx context.Context) error {
	first := byID
	if len(f.Sort) > 0 && f.canFilter(f.Sort[0].Field.Path) {
		first = f.Sort[0]
	}
	done, total, err := f.try(ctx, everything, first)
	if done || err != nil {
		return err
	}
	if total <= f.size()+1 { // the reply may have had no count
		if total, err = f.count(ctx, f.search(everything)); err != nil {
			return err
		}
	}
	if f.Limit == 0 || total <= min(fewRecords, f.budgetLeft()) || len(f.Sort) > 0 && first != f.Sort[0] {
		return f.rest(ctx, everything)
	}
	ordered, err := f.count(ctx, f.search(on(query.ID.Path, "$gte", "")))
	if err != nil {
		return err
	}
	f.orderedIDs = ordered >= total
	if len(f.Sort) > 0 {
		if err := f.fillValued(ctx, first); err != nil || f.endsValued() {
			return err
		}
	}
	return f.fillUnvalued(ctx)
}

// fillValued finds the records that have a value to sort by.
func (f *pageFiller) fillValued(ctx context.Context, order query.Order) error {
	from := f.hasValue(order.Field)
	if len(f.After) > 0 {
		if f.After[0] == nil {
			return nil
		}
		from = f.past(order, f.After, false)
	}
	return f.narrow(ctx, order, func() filter {
		if !f.endsValued() {
			return from
		}
		return and(from, f.past(order, f.best.Last(), true))
	})
}

// fillUnvalued finds the records that come last, in the order of their ids.
func (f *pageFiller) fillUnvalued(ctx context.Context) error {
	from := everything
	if len(f.After) > 0 && (len(f.Sort) == 0 || f.After[0] == nil) {
		from = f.pastID(f.After, false)
	}
	return f.narrow(ctx, byID, func() filter {
		if last := f.best.Last(); last != nil {
			return and(from, f.pastID(last, true))
		}
		return from
	})
}

func (f *pageFiller) endsValued() bool {
	last := f.best.Last()
	return last != nil && last[0] != nil
}

// past covers the records after a position or, backwards, before it.
func (f *pageFiller) past(order query.Order, position []any, backwards bool) filter {
	reaching, passing := query.Gte, query.Gt
	if order.Descending != backwards {
		reaching, passing = query.Lte, query.Lt
	}
	if order.Field == query.ID && f.orderedIDs {
		return on(query.ID.Path, operators[passing], position[0])
	}
	field, spelt := order.Field, text(position[0])
	beyond := f.superset(field.Test(passing, position[0]))
	if spelt != "" && field.Folds() {
		// A sort tells apart the spellings of a text, which a range does not.
		beyond = or(otherText(field.Path, spelt), notText(field.Path))
	}
	within := and(f.superset(field.Test(reaching, position[0])), or(f.pastID(position, backwards), beyond))
	if field.Kind == query.Untyped {
		// A range keeps to one type, and a sort goes on through the others.
		return or(within, otherTypes(field.Path, position[0]))
	}
	return within
}

// otherTypes matches the scalars that a range from v leaves out for their type.
func otherTypes(path string, v any) filter {
	if _, isText := v.(string); isText {
		return notText(path)
	}
	return or(on(path, "$gt", ""), oneOf(path, []any{true, false}))
}

// pastID covers the same among records that tie on the first sort key.
func (f *pageFiller) pastID(position []any, backwards bool) filter {
	id, _ := position[len(position)-1].(string)
	if len(f.Sort) > 1 || !f.orderedIDs || !ordersAlike(id) {
		return everything
	}
	return on(query.ID.Path, map[bool]string{false: "$gt", true: "$lt"}[backwards], id)
}

// narrow samples what could still belong on the page for as long as that helps,
// and then reads all of it.
func (f *pageFiller) narrow(ctx context.Context, order query.Order, open func() filter) error {
	for range maxRounds {
		before := f.best.Last()
		done, _, err := f.try(ctx, open(), order)
		if done || err != nil {
			return err
		}
		after := f.best.Last()
		if before != nil && order != byID && query.Compare(before[0], after[0]) == 0 {
			order = byID // the page ends among records that tie
		} else if after == nil || before != nil && f.Order(before, after) == 0 {
			// Records that JOE cannot rule out may have filled the sample.
			left, err := f.count(ctx, f.search(open()))
			if err != nil {
				return err
			}
			if left <= f.budgetLeft() || 2*f.size() > f.budgetLeft() {
				break
			}
			f.doublings++
		}
	}
	return f.rest(ctx, open())
}

func (f *pageFiller) size() int {
	const least = 100
	return max(least, min(f.Offset, f.store.Budget)+2*min(f.Limit, f.store.Budget)) << f.doublings
}

func (f *pageFiller) search(open filter) search {
	return search{itemtype: f.Itemtype, filter: and(open, f.matches)}
}

// try offers JOE's first records to the page, and reports whether they were all.
func (f *pageFiller) try(ctx context.Context, open filter, order query.Order) (done bool, atLeast int, err error) {
	s := f.search(open)
	s.by, s.limit = order, f.size()
	records, atLeast, err := f.sample(ctx, s)
	f.offer(records)
	return atLeast == len(records), atLeast, err
}

func (f *pageFiller) rest(ctx context.Context, open filter) error {
	records, err := f.all(ctx, f.search(open))
	f.offer(records)
	return err
}

func (f *pageFiller) offer(records []object) {
	for _, record := range records {
		if id := idOf(record); !f.seen[id] {
			f.seen[id] = true
			f.best.Offer(record, record)
		}
	}
}

// countMatches lets JOE count, and reads only the records that it may have
// counted wrongly.
func (s *scan) countMatches(ctx context.Context, q query.Query) (int, error) {
	c := s.query(q)
	doubtful, err := s.all(ctx, search{itemtype: q.Itemtype, filter: and(c.uncertain, c.superset)})
	if err != nil {
		return 0, err
	}
	matching := query.Count(q, doubtful, func(record object) object { return record })
	if c.uncertain.query == nil && !c.uncertain.never {
		return matching, nil
	}
	total, err := s.count(ctx, search{itemtype: q.Itemtype, filter: c.superset})
	return max(total-len(doubtful), 0) + matching, err
}
