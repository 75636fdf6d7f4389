package index

import (
	"errors"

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
	if ids, ok := requestedIDs(q.Where); ok {
		err := r.Get(ids, count)
		return total, err
	}
	itemtypes, err := r.Itemtypes(q.Itemtype)
	if err != nil {
		return 0, err
	}
	for _, t := range itemtypes {
		n, err := countLive(r, t, q.Where, count)
		if err == nil && (q.Deleted || !t.Layout.current()) {
			err = scan(r, t, Cond{}, Walk{Deleted: true}, count)
		}
		if err != nil {
			return 0, err
		}
		total += n
	}
	return total, nil
}

// countLive counts the live records that match e, or else visits a superset of them.
func countLive(r Reader, t Itemtype, e query.Expr, visit Visit) (int, error) {
	c, exact, err := newNarrower(r, t).cond(e)
	if err != nil || c.never() {
		return 0, err
	}
	if exact && t.Layout.current() {
		if n, err := r.Count(t, c); !errors.Is(err, ErrScan) {
			return n, err
		}
	}
	if done, err := visitContaining(r, t, e, visit); done || err != nil {
		return 0, err
	}
	return 0, scan(r, t, c, Walk{}, visit)
}

func scan(r Reader, t Itemtype, c Cond, w Walk, visit Visit) error {
	selection, err := r.Select(t, c, 0, false)
	if err != nil {
		return err
	}
	return selection.Scan(w, visit)
}

// CheckEmpty returns stores.ErrConflict unless every query matches nothing.
func CheckEmpty(r Reader, empty []query.Query) error {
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
	f := pageFiller{q: q, page: query.NewPage[Row](q), read: membersOf(fields), want: q.Offset + q.Limit}
	if q.Limit == 0 {
		f.want = 0
	}
	err := f.run(r)
	if err == nil && f.gaveUp {
		f.page, f.want, f.gaveUp = query.NewPage[Row](q), 0, false
		err = f.run(r)
	}
	if err != nil {
		return nil, err
	}
	rows := f.page.Records()
	records := make([]stores.Record, len(rows))
	for i, row := range rows {
		records[i] = row.Record()
	}
	return records, nil
}

// A pageFiller offers records to a page, nearly in order, until no other can get on it.
type pageFiller struct {
	q    query.Query
	page *query.Page[Row]
	read members
	// want is how many records the page needs. With zero, every candidate is read.
	want int
	// gaveUp says that a walk gave up.
	gaveUp bool
	// decoded counts the rows that were read.
	decoded int
}

// maxWastedReads is how many records a walk reads in vain before it gives up. Reading
// all of them, in the order in which they lie, is then cheaper than going on.
const maxWastedReads = 20_000

// walk scans a part of a selection in order.
func (f *pageFiller) walk(selection Selection, w Walk, visit Visit) error {
	if f.gaveUp {
		return nil
	}
	read := 0
	return selection.Scan(w, func(row Row) bool {
		read++
		f.gaveUp = f.want > 0 && read-f.want > maxWastedReads
		return !f.gaveUp && visit(row)
	})
}

func (f *pageFiller) offer(row Row) bool {
	fields := f.decode(&row)
	f.page.Offer(fields, row)
	return true
}

// decode reads the first rows whole, since they are likely to be the page.
func (f *pageFiller) decode(row *Row) map[string]any {
	f.decoded++
	if f.decoded > f.q.Limit || f.q.Offset > 0 {
		return decode(row.JSON, f.read)
	}
	row.fields = decode(row.JSON, nil)
	return row.fields
}

func (f *pageFiller) run(r Reader) error {
	if ids, ok := requestedIDs(f.q.Where); ok {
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

func (f *pageFiller) deleted(r Reader, t Itemtype) error {
	if !f.q.Deleted && t.Layout.current() {
		return nil
	}
	selection, err := r.Select(t, Cond{}, f.want, false)
	if err != nil {
		return err
	}
	walk, visit := f.byID()
	walk.Deleted = true
	return selection.Scan(walk, visit)
}

func (f *pageFiller) live(r Reader, t Itemtype) error {
	if done, err := visitContaining(r, t, f.q.Where, f.offer); done || err != nil {
		return err
	}
	var sorted *Field
	want, n := f.want, newNarrower(r, t)
	if want > 0 && len(f.q.Sort) > 0 && f.q.Sort[0].Field != query.ID {
		sorted = t.Layout.find(f.q.Sort[0].Field, Sort, Filter)
		if sorted == nil || n.shifted(f.q.Sort[0].Field) {
			sorted, want = nil, 0
		}
	}
	c, _, err := n.cond(f.q.Where)
	if err != nil || c.never() {
		return err
	}
	selection, err := r.Select(t, c, want, sorted != nil)
	switch {
	case err != nil:
		return err
	case selection.Few() || want == 0:
		return selection.Scan(Walk{}, f.offer)
	case sorted != nil:
		return (&sorter{f, selection, *sorted, f.q.Sort[0].Descending}).run()
	}
	w, visit := f.byID()
	return f.walk(selection, w, visit)
}

// byID reads in the order of the ids, and stops early if that is the query's order.
func (f *pageFiller) byID() (Walk, Visit) {
	if f.want == 0 || len(f.q.Sort) > 0 && f.q.Sort[0].Field != query.ID {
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
