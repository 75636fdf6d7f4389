package records

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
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
	fields   map[string]any
	position []any
}

// list returns one page of an itemtype's records, and the next page's cursor if
// there is one. Unless room is zero, the page ends early to stay within so many bytes.
func (s *Session) list(ctx context.Context, q Query, room int) (items []Record, next string, err error) {
	limit, err := s.pageSize(q.Limit)
	if err = cmp.Or(err, checkOffset(q.Offset, false)); err != nil {
		return nil, "", err
	}
	parts, err := s.parts(q)
	if err != nil || len(parts) == 0 {
		return nil, "", err
	}
	pt := parts[0]
	at, err := readCursor(q, pt.query.Sort)
	if err != nil {
		return nil, "", err
	}
	written := func() bool { return !at.began.IsZero() }
	changeable := func(order query.Order) bool { return order.Field != query.Created && order.Field != query.ID }
	if q.Cursor == "" && q.Offset == 0 && s.records.Atomic() && slices.ContainsFunc(pt.query.Sort, changeable) {
		at.began, written = s.clock.read()
	}
	pt.query.After, pt.query.Offset = at.after, q.Offset
	found, err := s.place(ctx, q, pt, limit+1, at.began, written)
	if err != nil {
		return nil, "", err
	}
	s.hashed = 0
	for _, r := range found[:min(limit, len(found))] {
		items = append(items, project(s.present(pt.view, r.fields), q.Fields))
	}
	// Most pages are far too small to be worth measuring.
	if room > 0 && s.hashed > room/4 {
		items = items[:fitting(items, room)]
		if len(items) == 1 {
			s.dropLargestFields(items[0], room)
		}
	}
	if len(items) < len(found) {
		at.after = found[len(items)-1].position
		next = at.text(q)
	}
	return items, next, nil
}

// place returns at least n records, if there are so many, in the order that they
// had when the list began, so that a write moves none across a cursor.
func (s *Session) place(ctx context.Context, q Query, pt part, n int, began time.Time, written func() bool) ([]placed, error) {
	for pt.query.Limit = n; ; pt.query.Limit *= 2 {
		found, err := s.ask(ctx, q, []part{pt})
		// These are read second, so that a record written in between is among them.
		var changed map[string]placed
		if err == nil && written() {
			changed, err = s.changedSince(ctx, q, pt, began)
		}
		if err != nil {
			return nil, err
		}
		list := make([]placed, 0, len(found[0]))
		for _, r := range found[0] {
			if _, ok := changed[r.ID()]; !ok {
				list = append(list, placed{r.Fields, pt.query.Position(r.Fields)})
			}
		}
		if len(list) < n && len(found[0]) == pt.query.Limit {
			pt.query.Limit += len(changed) / 2
			continue
		}
		for _, r := range changed {
			if pt.query.After == nil || pt.query.Order(r.position, pt.query.After) > 0 {
				list = append(list, r)
			}
		}
		if len(changed) > 0 {
			slices.SortFunc(list, func(a, b placed) int { return pt.query.Order(a.position, b.position) })
		}
		return list, nil
	}
}

// changedSince returns, by id, the records of a list that were written after it
// began, each at the position that its history says it had then.
func (s *Session) changedSince(ctx context.Context, q Query, pt part, began time.Time) (map[string]placed, error) {
	// An import can date records in the future.
	updated, soon := query.Updated(pt.Resource), time.Now().UTC().Add(time.Minute)
	recent := pt
	recent.query.Where = query.All(pt.query.Where, updated.Test(query.Gte, stamp(began)), updated.Test(query.Lt, stamp(soon)))
	recent.query.Sort, recent.query.After, recent.query.Limit = []query.Order{{Field: updated}}, nil, maxRecords+1
	found, err := s.ask(ctx, q, []part{recent})
	if err != nil {
		return nil, err
	}
	if len(found[0]) > maxRecords {
		return nil, runtime.Errorf(runtime.ResourceLimit, "more than %d of the list's records have changed since its first page; start again, best without a sort", maxRecords)
	}
	changed := make(map[string]placed, len(found[0]))
	for _, r := range found[0] {
		then, err := s.asOf(ctx, r, began)
		if err != nil {
			return nil, err
		}
		changed[r.ID()] = placed{r.Fields, pt.query.Position(then)}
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
