package query

import (
	"container/heap"
	"slices"
)

// Matcher returns the test of q's itemtype, Where and Deleted.
func (q Query) Matcher() func(fields map[string]any) bool {
	where := q.Where.Matcher()
	return func(fields map[string]any) bool {
		return (q.Itemtype == "" || fields[Itemtype.Path] == q.Itemtype) && (q.Deleted || !Deleted(fields)) && where(fields)
	}
}

// Position returns a record's place in q's order, which is the After of the page
// that follows it. It is open JSON.
func (q Query) Position(fields map[string]any) []any {
	position := make([]any, 0, len(q.Sort)+1)
	for _, order := range q.Sort {
		position = append(position, order.Field.SortValue(fields, order.Descending))
	}
	return append(position, fields[ID.Path])
}

// Order compares two positions.
func (q Query) Order(a, b []any) int {
	for i := range min(len(a), len(b)) {
		order := Order{Field: ID}
		if i < len(q.Sort) {
			order = q.Sort[i]
		}
		c := order.Field.Compare(a[i], b[i])
		if order.Descending && a[i] != nil && b[i] != nil {
			c = -c
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

// Run answers q from records in memory. fields returns a record's document.
func Run[R any](q Query, records []R, fields func(R) map[string]any) []R {
	page := NewPage[R](q)
	for _, r := range records {
		page.Offer(fields(r), r)
	}
	return page.Records()
}

// Count counts the records in memory that match q, whatever its page.
func Count[R any](q Query, records []R, fields func(R) map[string]any) int {
	n, match := 0, q.Matcher()
	for _, r := range records {
		if match(fields(r)) {
			n++
		}
	}
	return n
}

// A Page answers a query from records that come in any order. It holds no more
// than Offset+Limit of them.
type Page[R any] struct {
	match func(map[string]any) bool
	kept  lastFirst[R]
}

// NewPage returns an empty page of q. Pass each record to [Page.Offer], then call
// [Page.Records].
func NewPage[R any](q Query) *Page[R] {
	return &Page[R]{match: q.Matcher(), kept: lastFirst[R]{q: q}}
}

// Offer keeps r, whose document is fields, if it belongs on the page so far.
// Offer each record once.
func (p *Page[R]) Offer(fields map[string]any, r R) {
	if !p.match(fields) {
		return
	}
	q := p.kept.q
	position := q.Position(fields)
	if len(q.After) > 0 && q.Order(position, q.After) <= 0 {
		return
	}
	if last := p.Last(); last == nil {
		heap.Push(&p.kept, placed[R]{position, r})
	} else if q.Order(position, last) < 0 {
		p.kept.items[0] = placed[R]{position, r}
		heap.Fix(&p.kept, 0)
	}
}

// Last returns the position that a record must precede to get on a full page, or
// nil while there is room.
func (p *Page[R]) Last() []any {
	if q := p.kept.q; q.Limit == 0 || len(p.kept.items)-q.Offset < q.Limit {
		return nil
	}
	return p.kept.items[0].position
}

// Records returns the page in order. It ends the use of p.
func (p *Page[R]) Records() []R {
	q, items := p.kept.q, p.kept.items
	slices.SortFunc(items, func(a, b placed[R]) int { return q.Order(a.position, b.position) })
	var records []R
	for _, item := range items[min(q.Offset, len(items)):] {
		records = append(records, item.record)
	}
	return records
}

type placed[R any] struct {
	position []any
	record   R
}

// lastFirst is a heap whose root is the last record in q's order.
type lastFirst[R any] struct {
	q     Query
	items []placed[R]
}

func (h *lastFirst[R]) Len() int      { return len(h.items) }
func (h *lastFirst[R]) Swap(i, j int) { h.items[i], h.items[j] = h.items[j], h.items[i] }
func (h *lastFirst[R]) Push(v any)    { h.items = append(h.items, v.(placed[R])) }

func (h *lastFirst[R]) Less(i, j int) bool {
	return h.q.Order(h.items[i].position, h.items[j].position) > 0
}

func (h *lastFirst[R]) Pop() any {
	last := h.items[len(h.items)-1]
	h.items = h.items[:len(h.items)-1]
	return last
}
