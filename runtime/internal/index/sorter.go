package index

import (
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A sorter walks the index of the first sort key. Records that share a key, a
// tie, come in the order of their ids, which is right for one direction only.
// So the ties at both ends of the page are read on their own.
type sorter struct {
	*pageFiller
	selection  Selection
	field      Field
	descending bool
}

func (s *sorter) run() error {
	span := valueKeys
	if len(s.q.After) > 0 {
		k := s.field.key(s.q.After[0])
		var w Walk
		if s.byIDWithin(k) {
			w.Above, _ = s.q.After[1].(string)
		}
		if err := s.readTie(k, w); err != nil || k == Absent {
			return err
		}
		if s.descending {
			span.To = k
		} else {
			span.From = Only(k).To
		}
	}
	var rest Walk
	var restKey string
	err := s.walk(s.selection, Walk{Field: s.field.ID, Span: span, Descending: s.descending}, func(row Row) bool {
		fields, k, ok := s.sortKey(&row, span)
		if !ok {
			return true
		}
		if s.pastPage(k) {
			return false
		}
		s.page.Offer(fields, row)
		if last := s.page.Last(); s.descending && last != nil && s.field.key(last[0]) == k {
			rest, restKey = Walk{Below: row.ID}, k
		}
		return restKey == "" && !s.tieDone(k, row.ID, !s.descending)
	})
	switch {
	case err != nil:
		return err
	case restKey != "":
		return s.readTie(restKey, rest)
	}
	return s.readTie(Absent, Walk{})
}

// readTie reads the records whose sort key is k.
func (s *sorter) readTie(k string, w Walk) error {
	needsValue := func(e query.Expr) bool {
		return e.Op > query.Not && e.Op != query.Exists && e.Op != query.Unreadable && e.Field == s.field.Query()
	}
	if s.pastPage(k) || k == Absent && slices.ContainsFunc(conjuncts(s.q.Where), needsValue) {
		return nil
	}
	if k != Absent || s.field.Role == Sort {
		w.Field, w.Span = s.field.ID, Only(k)
	}
	return s.walk(s.selection, w, func(row Row) bool {
		if fields, _, ok := s.sortKey(&row, Only(k)); ok {
			s.page.Offer(fields, row)
		}
		return !s.tieDone(k, row.ID, true)
	})
}

// sortKey decodes a row and finds its sort key. A record with several values is
// met under each, and counts only under the one that it sorts by.
func (s *sorter) sortKey(row *Row, span Span) (fields map[string]any, k string, ok bool) {
	fields = s.decode(row)
	k = s.field.key(s.field.Query().SortValue(fields, s.descending))
	return fields, k, span.has(k) && (row.Key == "" || row.Key == k)
}

// pastPage reports whether the page is full of records that precede the key k.
func (s *sorter) pastPage(k string) bool {
	last := s.page.Last()
	if last == nil || last[0] == nil {
		return false
	}
	edge := s.field.key(last[0])
	return k == Absent || k != edge && (k < edge) == s.descending
}

// tieDone reports whether no record of the tie k that follows id can get on the page.
func (s *sorter) tieDone(k, id string, ascendingIDs bool) bool {
	last := s.page.Last()
	return ascendingIDs && last != nil && s.byIDWithin(k) && s.field.key(last[0]) == k && query.Compare(id, last[1]) >= 0
}

// byIDWithin reports whether the query orders the tie k by id alone.
func (s *sorter) byIDWithin(k string) bool { return len(s.q.Sort) == 1 && isExactKey(k) }
