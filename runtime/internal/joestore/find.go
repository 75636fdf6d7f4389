package joestore

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

const (
	// fewRecords are cheaper to read than to narrow down.
	fewRecords = 1000
	// mostRounds bounds the samples that one narrowing takes.
	mostRounds = 8
)

// A finder fills one page exactly without trusting JOE's order. JOE's first
// records give a provisional page, whose last record bounds what else could
// belong on it; the finder asks for just that, until nothing is left.
type finder struct {
	*scan
	query.Query
	matches filter
	kept    *query.Page[object]
	seen    map[string]bool
	// orderedIDs says that JOE compares these records' ids as text.
	orderedIDs bool
}

func (s *scan) find(ctx context.Context, q query.Query) ([]object, error) {
	f := &finder{scan: s, Query: q, matches: s.query(q).maybe, kept: query.NewPage[object](q), seen: map[string]bool{}}
	if err := f.fill(ctx); err != nil {
		return nil, err
	}
	return f.kept.Records(), nil
}

func (f *finder) fill(ctx context.Context) error {
	first := byID
	if len(f.Sort) > 0 && f.reaches(f.Sort[0].Field.Path) {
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
	if f.Limit == 0 || total <= min(fewRecords, f.left()) || len(f.Sort) > 0 && first != f.Sort[0] {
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
func (f *finder) fillValued(ctx context.Context, order query.Order) error {
	from := f.valued(order.Field)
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
		return and(from, f.past(order, f.kept.Last(), true))
	})
}

// fillUnvalued finds the records that come last, in the order of their ids.
func (f *finder) fillUnvalued(ctx context.Context) error {
	from := everything
	if len(f.After) > 0 && (len(f.Sort) == 0 || f.After[0] == nil) {
		from = f.pastID(f.After, false)
	}
	return f.narrow(ctx, byID, func() filter {
		if last := f.kept.Last(); last != nil {
			return and(from, f.pastID(last, true))
		}
		return from
	})
}

func (f *finder) endsValued() bool {
	last := f.kept.Last()
	return last != nil && last[0] != nil
}

// past covers the records after a position or, backwards, before it.
func (f *finder) past(order query.Order, position []any, backwards bool) filter {
	reaching, passing := query.Gte, query.Gt
	if order.Descending != backwards {
		reaching, passing = query.Lte, query.Lt
	}
	if order.Field == query.ID && f.orderedIDs {
		return on(query.ID.Path, operators[passing], position[0])
	}
	return and(
		f.maybe(order.Field.Test(reaching, position[0])),
		or(f.pastID(position, backwards), f.maybe(order.Field.Test(passing, position[0]))),
	)
}

// pastID covers the same among records that tie on the first sort key.
func (f *finder) pastID(position []any, backwards bool) filter {
	id, _ := position[len(position)-1].(string)
	if len(f.Sort) > 1 || !f.orderedIDs || !ordersAlike(id) {
		return everything
	}
	return on(query.ID.Path, map[bool]string{false: "$gt", true: "$lt"}[backwards], id)
}

// narrow samples what could still belong on the page for as long as that helps,
// and then reads all of it.
func (f *finder) narrow(ctx context.Context, order query.Order, open func() filter) error {
	for range mostRounds {
		before := f.kept.Last()
		done, _, err := f.try(ctx, open(), order)
		if done || err != nil {
			return err
		}
		after := f.kept.Last()
		if before != nil && order != byID && query.Compare(before[0], after[0]) == 0 {
			order = byID // the page ends among records that tie
		} else if after == nil || before != nil && f.Order(before, after) == 0 {
			break
		}
	}
	return f.rest(ctx, open())
}

func (f *finder) size() int {
	const least = 100
	return max(least, min(f.Offset, f.store.Budget)+2*min(f.Limit, f.store.Budget))
}

func (f *finder) search(open filter) search {
	return search{itemtype: f.Itemtype, filter: and(open, f.matches)}
}

// try offers JOE's first records to the page, and reports whether they were all.
func (f *finder) try(ctx context.Context, open filter, order query.Order) (done bool, atLeast int, err error) {
	s := f.search(open)
	s.by, s.limit = order, f.size()
	records, atLeast, err := f.sample(ctx, s)
	f.offer(records)
	return atLeast == len(records), atLeast, err
}

func (f *finder) rest(ctx context.Context, open filter) error {
	records, err := f.all(ctx, f.search(open))
	f.offer(records)
	return err
}

func (f *finder) offer(records []object) {
	for _, record := range records {
		if id := idOf(record); !f.seen[id] {
			f.seen[id] = true
			f.kept.Offer(record, record)
		}
	}
}

// countMatches lets JOE count, and reads only the records that it may have
// counted wrongly.
func (s *scan) countMatches(ctx context.Context, q query.Query) (int, error) {
	c := s.query(q)
	doubtful, err := s.all(ctx, search{itemtype: q.Itemtype, filter: and(c.doubt, c.maybe)})
	if err != nil {
		return 0, err
	}
	matching := query.Count(q, doubtful, func(record object) object { return record })
	if c.doubt.query == nil && !c.doubt.never {
		return matching, nil
	}
	total, err := s.count(ctx, search{itemtype: q.Itemtype, filter: c.maybe})
	return max(total-len(doubtful), 0) + matching, err
}
