package records

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A clock dates commits and lists, so that a list sees every commit of this
// process that is dated before it.
type clock struct {
	gate    sync.RWMutex
	commits atomic.Uint64
}

func (c *clock) commit(store func(now time.Time)) {
	c.gate.RLock()
	defer c.gate.RUnlock()
	c.commits.Add(1)
	store(time.Now().UTC())
}

// read returns the time, and a test of whether a commit has begun since.
func (c *clock) read() (now time.Time, passed func() bool) {
	c.gate.Lock()
	defer c.gate.Unlock()
	commits := c.commits.Load()
	return time.Now().UTC(), func() bool { return c.commits.Load() != commits }
}

// A placed record has its position in a list.
type placed struct {
	*view
	fields   map[string]any
	position []any
}

// A listing is a query on its way to one page.
type listing struct {
	*Session
	Query
	parts []part
	// order compares the positions of every part's records.
	order query.Query
	at    cursor
	// written reports whether a record may have changed since the list began.
	written func() bool
	// moved counts the records that had, when they were last read.
	moved int
}

// list returns one page of records, and the next page's cursor if there is one. Unless
// room is zero, the page ends early to stay within so many bytes.
func (s *Session) list(ctx context.Context, q Query, room int) (items []Record, next string, err error) {
	limit, err := s.pageSize(q.Limit)
	if err = cmp.Or(err, checkOffset(q.Offset, q.Itemtype == "")); err != nil {
		return nil, "", err
	}
	parts, err := s.parts(q)
	if err != nil || len(parts) == 0 {
		return nil, "", err
	}
	l, err := s.newListing(q, parts)
	if err != nil {
		return nil, "", err
	}
	if err := s.warnOfUnreadable(ctx, q, parts); err != nil {
		return nil, "", err
	}
	found, err := l.page(ctx, limit+1)
	if err != nil {
		return nil, "", err
	}
	s.hashed = 0
	for _, r := range found[:min(limit, len(found))] {
		items = append(items, project(s.present(r.view, r.fields), q.Fields))
	}
	// Most pages are far too small to be worth measuring.
	if room > 0 && s.hashed > room/4 {
		items = items[:fitting(items, room)]
		if len(items) == 1 {
			s.dropLargestFields(items[0], room)
		}
	}
	if len(items) < len(found) {
		next = cursor{l.at.began, found[len(items)-1].position}.text(q)
	}
	return items, next, nil
}

func (s *Session) newListing(q Query, parts []part) (l *listing, err error) {
	l = &listing{Session: s, Query: q, parts: parts, order: query.Query{Sort: parts[0].query.Sort}}
	if q.Itemtype == "" {
		l.order.Sort = nil
		for _, key := range q.Sort {
			path, descending := strings.CutPrefix(key, "-")
			field, _ := query.FieldOf(nil, path)
			l.order.Sort = append(l.order.Sort, query.Order{Field: field, Descending: descending})
		}
	}
	if l.at, err = readCursor(q, l.order.Sort); err != nil {
		return nil, err
	}
	l.written = func() bool { return q.Cursor != "" && !l.at.began.IsZero() }
	changeable := func(order query.Order) bool { return order.Field.Path != resource.Created && order.Field != query.ID }
	if q.Cursor == "" && slices.ContainsFunc(l.order.Sort, changeable) {
		began, written := s.clock.read()
		l.at.began = began
		if q.Offset == 0 {
			l.written = written
		}
	}
	return l, nil
}

// page returns at least n records past the cursor and the offset, if there are so many.
func (l *listing) page(ctx context.Context, n int) ([]placed, error) {
	for i := range l.parts {
		l.parts[i].query.After = l.parts[i].after(l.at.after)
	}
	skip := l.Offset
	if l.Itemtype != "" {
		l.parts[0].query.Offset, skip = skip, 0
	}
	for limit := skip + n; ; limit *= 2 {
		found, enough, err := l.place(ctx, limit, skip+n)
		if err != nil || enough {
			return found[min(skip, len(found)):], err
		}
		limit += l.moved / 2
	}
}

// place reads up to limit records of each part, and returns them in the order that they
// had when the list began, so that a write moves none across a cursor. It reports whether
// the first n of them are the first n of all.
func (l *listing) place(ctx context.Context, limit, n int) (list []placed, enough bool, err error) {
	for i := range l.parts {
		l.parts[i].query.Limit = limit
	}
	found, err := l.ask(ctx, l.Query, l.parts)
	// These are read second, so that a record written in between is among them.
	var changed map[string]placed
	if err == nil && l.written() {
		changed, err = l.changed(ctx)
		l.moved = len(changed)
	}
	if err != nil {
		return nil, false, err
	}
	keep := func(r placed) {
		if l.at.after == nil || l.order.Order(r.position, l.at.after) > 0 {
			list = append(list, r)
		}
	}
	for i, pt := range l.parts {
		before := len(list)
		for _, r := range found[i] {
			if _, ok := changed[r.ID()]; !ok {
				keep(placed{pt.view, r.Fields, pt.position(r.Fields)})
			}
		}
		if len(list)-before < n && len(found[i]) == limit {
			return nil, false, nil
		}
	}
	for _, r := range changed {
		keep(r)
	}
	if len(changed) > 0 || len(l.parts) > 1 {
		slices.SortFunc(list, func(a, b placed) int { return l.order.Order(a.position, b.position) })
	}
	return list, true, nil
}

// changed returns, by id, the list's records that were written after it began, each at
// the position that its history says it had then.
func (l *listing) changed(ctx context.Context) (map[string]placed, error) {
	// An import can date records in the future.
	soon := time.Now().UTC().Add(time.Minute)
	recent := make([]part, len(l.parts))
	for i, pt := range l.parts {
		updated := query.Updated(pt.Resource)
		recent[i] = pt.only(pt.filter, updated.Test(query.Gte, stamp(l.at.began)), updated.Test(query.Lt, stamp(soon)))
		recent[i].query.Sort, recent[i].query.Limit = []query.Order{{Field: updated}}, maxRecords+1
	}
	found, err := l.ask(ctx, l.Query, recent)
	if err != nil {
		return nil, err
	}
	changed := map[string]placed{}
	for i, pt := range l.parts {
		if len(changed)+len(found[i]) > maxRecords {
			return nil, runtime.Errorf(runtime.ResourceLimit, "more than %d of the list's records have changed since its first page; start again, sorted by _id", maxRecords)
		}
		for _, r := range found[i] {
			then, err := l.asOf(ctx, r, l.at.began)
			if err != nil {
				return nil, err
			}
			changed[r.ID()] = placed{pt.view, r.Fields, pt.position(then)}
		}
	}
	return changed, nil
}

// room is how many bytes a page's items may take, leaving some for its cursor.
func (s *Session) room() int { return s.caller.Limits.ResultBytes - s.caller.Limits.ResultBytes/16 }

func size(value any) int {
	data, _ := jsonvalue.Encode(value)
	return len(data)
}

// fitting counts the first items that fit in so many bytes, and at least one.
func fitting[T any](items []T, room int) int {
	for i, item := range items {
		room -= size(item) + 1
		if room < 0 {
			return max(i, 1)
		}
	}
	return len(items)
}

// dropLargestFields leaves out the largest fields of a record that would otherwise keep
// the caller from the rest of its list.
func (s *Session) dropLargestFields(record Record, room int) {
	sizes := map[string]int{}
	for name, value := range record {
		sizes[name] = size(name) + size(value)
	}
	names := jsonvalue.Keys(without(without(record, resource.ID), resource.Rev))
	slices.SortStableFunc(names, func(a, b string) int { return sizes[b] - sizes[a] })
	for excess := size(record) - room; excess > 0 && len(names) > 0; names = names[1:] {
		excess -= sizes[names[0]]
		delete(record, names[0])
		s.caller.Warn("%s is left out of %s, which passes the result size limit of %d bytes", names[0], quote(text(record, resource.ID)), s.caller.Limits.ResultBytes)
	}
}
