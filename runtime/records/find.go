package records

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// Limits on paging.
const (
	defaultLimit = 50
	// maxMergedOffset bounds the offset in a ranking, or across itemtypes, where
	// every record before the page must be read.
	maxMergedOffset = 2000
)

// A Query selects records.
type Query struct {
	// Itemtype is empty for every itemtype that the caller may read.
	Itemtype string `json:"-"`
	// Filter is open JSON such as {"status": "open", "due": {"lt": "2030-01-31"}}.
	Filter map[string]any `json:"filter"`
	// IDs, unless nil, are the only records to consider.
	IDs []string `json:"-"`
	// Search holds words that must all occur in the searchable fields.
	Search string `json:"search"`
	// Sort holds fields, with "-" before those that descend. The default is the
	// itemtype's own order.
	Sort []string `json:"-"`
	// Fields, unless empty, are the only ones returned beside "_id", "itemtype" and "_rev".
	Fields []string `json:"fields"`
	// Limit is zero for 50.
	Limit  int `json:"limit"`
	Offset int `json:"-"`
	// Cursor is that of the page before.
	Cursor string `json:"cursor"`
	// Strict answers not_found for any value in Filter that names nothing, and that no
	// record holds. Otherwise that is asked only of references and enums.
	Strict bool `json:"-"`
	// Fit has [Session.Find] end the page early, to stay within the result size limit.
	Fit bool `json:"-"`
	// Deleted selects deleted records, among those that the caller may restore.
	Deleted bool `json:"-"`
	// Storage passes by the cache of a store that has one.
	Storage bool `json:"-"`
}

// A Page is one answer to a Query.
type Page struct {
	Items []Record
	More  bool
	// Next is the cursor of the next page, if there is one.
	Next string
}

// A part is a Query on one itemtype, within the caller's rows.
type part struct {
	*view
	query query.Query
	// filter is the caller's own part of the query's Where, and within the rest.
	filter, within query.Expr
	// sorted tells, for each of the Query's sort keys, whether the itemtype has it.
	sorted []bool
}

// parts splits a query by itemtype, and leaves out those that cannot match.
func (s *Session) parts(q Query) ([]part, error) {
	const maxSorts = 4
	if len(q.IDs) > maxValues || len(q.Fields) > maxValues || len(q.Sort) > maxSorts || len(q.Search) > maxPattern {
		return nil, runtime.Errorf(runtime.ResourceLimit, "a query takes at most %d ids or fields, %d sort keys and %d bytes to search for", maxValues, maxSorts, maxPattern)
	}
	names := []string{q.Itemtype}
	if q.Itemtype == "" {
		names = s.Itemtypes()
	}
	var parts []part
	p := s.forFilters.newParser()
	p.doubts.allText, p.doubts.deleted = q.Strict, q.Deleted
	for _, name := range names {
		v, err := s.named(name, spec.ActRead)
		if err != nil {
			return nil, err
		}
		p.use(v.itemtype, v.has)
		rules := []query.Expr{p.filter(q.Filter), v.containing(q.Search), s.scope(v, spec.ActRead).where}
		if q.Deleted {
			rules = append(rules, s.scope(v, spec.ActDelete).where, query.IsDeleted())
		}
		if q.IDs != nil {
			rules = append(rules, query.ID.OneOf(q.IDs...))
		}
		next := part{view: v, query: query.Query{Itemtype: name, Where: query.All(rules...), Deleted: q.Deleted, Storage: q.Storage}}
		next.filter, next.within = rules[0], query.All(rules[1:]...)
		next.order(q, p)
		for _, path := range q.Fields {
			if path != resource.Rev {
				p.known(path)
			}
		}
		if !slices.ContainsFunc(rules, never) {
			parts = append(parts, next)
		}
	}
	return parts, p.finish()
}

func (pt *part) order(q Query, p *parser) {
	keys := q.Sort
	if len(keys) == 0 && q.Itemtype != "" && pt.has(strings.TrimPrefix(pt.Sort, "-")) {
		keys = []string{pt.Sort}
	}
	for _, key := range keys {
		path, descending := strings.CutPrefix(key, "-")
		known := p.known(path)
		pt.sorted = append(pt.sorted, known)
		if known {
			p.doubtPath(path)
			pt.query.Sort = append(pt.query.Sort, query.Order{Field: pt.field(path), Descending: descending})
		}
	}
}

// position is a record's place among those of every part.
func (pt *part) position(fields map[string]any) []any {
	position := pt.query.Position(fields)
	for i, has := range pt.sorted {
		if !has {
			position = slices.Insert(position, i, nil)
		}
	}
	return position
}

// after returns the part's own form of such a place, or nil if its records must be read
// from the first: it lacks a sort key that the place has, or has it in another type.
func (pt *part) after(place []any) (own []any) {
	for i, value := range place {
		if i < len(pt.sorted) && !pt.sorted[i] {
			if value != nil {
				return nil
			}
			continue
		}
		if n := len(own); n < len(pt.query.Sort) && value != nil {
			if read, ok := pt.query.Sort[n].Field.Read(value); !ok || read != value {
				return nil
			}
		}
		own = append(own, value)
	}
	return own
}

func (v *view) containing(search string) query.Expr {
	var all []query.Expr
	for word := range strings.FieldsSeq(search) {
		var either []query.Expr
		for _, f := range v.searched() {
			either = append(either, f.Test(query.Contains, word))
		}
		all = append(all, query.Any(either...))
	}
	return query.All(all...)
}

// each asks the store about every part, a few at a time.
func each[T any](ctx context.Context, parts []part, ask func(context.Context, query.Query) (T, error)) ([]T, error) {
	if len(parts) == 1 {
		answer, err := ask(ctx, parts[0].query)
		return []T{answer}, explain(err)
	}
	answers := make([]T, len(parts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for i := range parts {
		group.Go(func() (err error) {
			answers[i], err = ask(ctx, parts[i].query)
			return err
		})
	}
	return answers, explain(group.Wait())
}

// ask returns each part's records, from one batched read if the query has ids.
func (s *Session) ask(ctx context.Context, q Query, parts []part) ([][]stores.Record, error) {
	if q.IDs == nil {
		return each(ctx, parts, s.records.Find)
	}
	refs := make([]stores.Ref, len(q.IDs))
	for i, id := range q.IDs {
		refs[i] = stores.Ref{Itemtype: q.Itemtype, ID: id}
	}
	byID, err := s.read(ctx, refs)
	records := slices.Collect(maps.Values(byID))
	found := make([][]stores.Record, len(parts))
	for i, pt := range parts {
		found[i] = query.Run(pt.query, records, func(r stores.Record) map[string]any { return r.Fields })
	}
	return found, err
}

func (s *Session) pageSize(limit int) (int, error) {
	switch most := s.caller.Limits.PageSize; {
	case limit < 0:
		return 0, invalid("limit", "must not be negative")
	case limit > most:
		return 0, runtime.Errorf(runtime.ResourceLimit, "the page size limit is %d records; ask for fewer", most).At("limit", "must be at most %d", most)
	default:
		return cmp.Or(limit, min(defaultLimit, most)), nil
	}
}

func checkOffset(offset int, merged bool) error {
	if offset < 0 {
		return invalid("offset", "must not be negative")
	}
	if merged && offset > maxMergedOffset {
		return runtime.Errorf(runtime.ResourceLimit, "the offset in a ranking or across itemtypes may be at most %d; narrow the query", maxMergedOffset)
	}
	return nil
}

// Find returns a page of the records that match.
func (s *Session) Find(ctx context.Context, q Query) (Page, error) {
	room := 0
	if q.Fit {
		room = s.room()
	}
	items, next, err := s.list(ctx, q, room)
	return Page{items, next != "", next}, err
}

func project(record Record, fields []string) Record {
	if len(fields) > 0 {
		maps.DeleteFunc(record, func(name string, _ any) bool {
			return name != resource.ID && name != resource.Itemtype && name != resource.Rev &&
				!slices.ContainsFunc(fields, func(path string) bool { return resource.Within(path, name) })
		})
	}
	return record
}

// Count counts the records that match, whatever the query's page.
func (s *Session) Count(ctx context.Context, q Query) (int, error) {
	parts, err := s.parts(q)
	if err != nil {
		return 0, err
	}
	for i := range parts {
		parts[i].query.Sort = nil
	}
	if err := s.warnOfUnreadable(ctx, q, parts); err != nil {
		return 0, err
	}
	return s.count(ctx, q, parts)
}

func (s *Session) count(ctx context.Context, q Query, parts []part) (int, error) {
	if q.IDs != nil {
		found, err := s.ask(ctx, q, parts)
		return len(slices.Concat(found...)), err
	}
	counts, err := each(ctx, parts, s.records.Count)
	total := 0
	for _, n := range counts {
		total += n
	}
	return total, err
}
