package index

import (
	"errors"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// Get implements stores.Records.Get.
func Get(r Reader, refs []stores.Ref) ([]stores.Record, error) {
	ids := make([]string, len(refs))
	wanted := make(map[stores.Ref]bool, len(refs))
	for i, ref := range refs {
		ids[i], wanted[ref] = ref.ID, true
	}
	var records []stores.Record
	err := r.Get(ids, func(row Row) bool {
		record := row.Record()
		if wanted[stores.Ref{ID: row.ID}] || wanted[stores.Ref{Itemtype: record.Itemtype(), ID: row.ID}] {
			records = append(records, record)
		}
		return true
	})
	return records, err
}

// Count implements stores.Records.Count.
func Count(r Reader, q query.Query) (int, error) {
	total, match, read := 0, q.Matcher(), membersOf(q.Where.Fields())
	count := func(row Row) bool {
		if match(decode(row.JSON, read)) {
			total++
		}
		return true
	}
	if ids, ok := named(q.Where); ok {
		err := r.Get(ids, count)
		return total, err
	}
	itemtypes, err := r.Itemtypes(q.Itemtype)
	for _, t := range itemtypes {
		c, exact := t.Layout.Narrow(q.Where)
		if exact {
			var n int
			n, err = r.Count(t, c)
			total += n
		} else {
			err = scan(r, t, c, Walk{}, count)
		}
		if err == nil && q.Deleted {
			err = scan(r, t, Cond{}, Walk{Deleted: true}, count)
		}
		if err != nil {
			break
		}
	}
	return total, err
}

func scan(r Reader, t Itemtype, c Cond, w Walk, visit Visit) error {
	selection, err := r.Select(t, c, 0, false)
	if err != nil {
		return err
	}
	return selection.Scan(w, visit)
}

// Check returns stores.ErrConflict unless every query matches nothing.
func Check(r Reader, empty []query.Query) error {
	for _, q := range empty {
		found, err := Find(r, query.Query{Itemtype: q.Itemtype, Where: q.Where, Deleted: q.Deleted, Limit: 1})
		if err != nil {
			return err
		}
		if len(found) > 0 {
			return stores.ErrConflict
		}
	}
	return nil
}

// Find implements stores.Records.Find.
func Find(r Reader, q query.Query) ([]stores.Record, error) {
	if len(q.After) > 0 && len(q.After) != len(q.Sort)+1 || q.Offset < 0 || q.Limit < 0 {
		return nil, errors.New("the page does not fit the query")
	}
	fields := q.Where.Fields()
	for _, order := range q.Sort {
		fields = append(fields, order.Field)
	}
	f := finder{q: q, page: query.NewPage[Row](q), read: membersOf(fields)}
	if err := f.run(r); err != nil {
		return nil, err
	}
	rows := f.page.Records()
	records := make([]stores.Record, len(rows))
	for i, row := range rows {
		records[i] = row.Record()
	}
	return records, nil
}

// A finder offers records to a page, nearly in order, until no other can get on it.
type finder struct {
	q    query.Query
	page *query.Page[Row]
	read members
}

func (f *finder) offer(row Row) bool {
	f.page.Offer(decode(row.JSON, f.read), row)
	return true
}

func (f *finder) run(r Reader) error {
	if ids, ok := named(f.q.Where); ok {
		return r.Get(ids, f.offer)
	}
	itemtypes, err := r.Itemtypes(f.q.Itemtype)
	if err != nil {
		return err
	}
	for _, t := range itemtypes {
		if err := f.live(r, t); err != nil {
			return err
		}
		if err := f.deleted(r, t); err != nil {
			return err
		}
	}
	return nil
}

// want is how many records the page needs, or zero for all.
func (f *finder) want() int {
	if f.q.Limit == 0 {
		return 0
	}
	return f.q.Offset + f.q.Limit
}

func (f *finder) deleted(r Reader, t Itemtype) error {
	if !f.q.Deleted {
		return nil
	}
	selection, err := r.Select(t, Cond{}, f.want(), false)
	if err != nil {
		return err
	}
	walk, visit := f.byID()
	walk.Deleted = true
	return selection.Scan(walk, visit)
}

func (f *finder) live(r Reader, t Itemtype) error {
	var sorted *Field
	want := f.want()
	if want > 0 && len(f.q.Sort) > 0 && f.q.Sort[0].Field != query.ID {
		if sorted = t.Layout.find(f.q.Sort[0].Field, Sort, Filter); sorted == nil {
			want = 0
		}
	}
	c, _ := t.Layout.Narrow(f.q.Where)
	selection, err := r.Select(t, c, want, sorted != nil)
	switch {
	case err != nil:
		return err
	case selection.Few():
		return selection.Scan(Walk{}, f.offer)
	case sorted != nil:
		return (&sorter{f, selection, *sorted, f.q.Sort[0].Descending}).run()
	}
	return selection.Scan(f.byID())
}

// byID reads in the order of the ids, and stops early if that is the query's order.
func (f *finder) byID() (Walk, Visit) {
	if len(f.q.Sort) > 0 && f.q.Sort[0].Field != query.ID {
		return Walk{}, f.offer
	}
	w := Walk{Descending: len(f.q.Sort) > 0 && f.q.Sort[0].Descending}
	if len(f.q.After) > 0 && len(f.q.Sort) < 2 {
		if w.Descending {
			w.Below, _ = f.q.After[0].(string)
		} else {
			w.Above, _ = f.q.After[0].(string)
		}
	}
	return w, func(row Row) bool {
		last := f.page.Last()
		return (last == nil || f.q.Order([]any{row.ID}, last) < 0) && f.offer(row)
	}
}

// A sorter walks the index of the first sort key. Records that share a key, a
// tie, come in the order of their ids, which is right for one direction only.
// So the ties at both ends of the page are read on their own.
type sorter struct {
	*finder
	selection  Selection
	field      Field
	descending bool
}

func (s *sorter) run() error {
	span := valueKeys
	if len(s.q.After) > 0 {
		k := key(s.q.After[0])
		var w Walk
		if s.byIDWithin(k) {
			w.Above, _ = s.q.After[1].(string)
		}
		if err := s.tie(k, w); err != nil || k == Absent {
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
	err := s.selection.Scan(Walk{Field: s.field.ID, Span: span, Descending: s.descending}, func(row Row) bool {
		fields, k, ok := s.place(row, span)
		if !ok {
			return true
		}
		if s.beyond(k) {
			return false
		}
		s.page.Offer(fields, row)
		if last := s.page.Last(); s.descending && last != nil && key(last[0]) == k {
			rest, restKey = Walk{Below: row.ID}, k
		}
		return restKey == "" && !s.closed(k, row.ID, !s.descending)
	})
	switch {
	case err != nil:
		return err
	case restKey != "":
		return s.tie(restKey, rest)
	}
	return s.tie(Absent, Walk{})
}

// tie reads the records whose sort key is k.
func (s *sorter) tie(k string, w Walk) error {
	needsValue := func(e query.Expr) bool {
		return e.Op > query.Not && e.Op != query.Exists && e.Field == s.field.Query()
	}
	if s.beyond(k) || k == Absent && slices.ContainsFunc(conjuncts(s.q.Where), needsValue) {
		return nil
	}
	if k != Absent || s.field.Role == Sort {
		w.Field, w.Span = s.field.ID, Only(k)
	}
	return s.selection.Scan(w, func(row Row) bool {
		if fields, _, ok := s.place(row, Only(k)); ok {
			s.page.Offer(fields, row)
		}
		return !s.closed(k, row.ID, true)
	})
}

// place decodes a row and finds its sort key. A record with several values is
// met under each, and counts only under the one that it sorts by.
func (s *sorter) place(row Row, span Span) (fields map[string]any, k string, ok bool) {
	fields = decode(row.JSON, s.read)
	k = key(s.field.Query().SortValue(fields, s.descending))
	return fields, k, span.has(k) && (row.Key == "" || row.Key == k)
}

// beyond reports whether the page is full of records that precede the key k.
func (s *sorter) beyond(k string) bool {
	last := s.page.Last()
	if last == nil || last[0] == nil {
		return false
	}
	edge := key(last[0])
	return k == Absent || k != edge && (k < edge) == s.descending
}

// closed reports whether no record of the tie k that follows id can get on the page.
func (s *sorter) closed(k, id string, ascendingIDs bool) bool {
	last := s.page.Last()
	return ascendingIDs && last != nil && s.byIDWithin(k) && key(last[0]) == k && query.Compare(id, last[1]) >= 0
}

// byIDWithin reports whether the query orders the tie k by id alone.
func (s *sorter) byIDWithin(k string) bool { return len(s.q.Sort) == 1 && whole(k) }
