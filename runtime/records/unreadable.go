package records

import (
	"context"
	"errors"
	"slices"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// warnOfUnreadable says how many of the caller's records a query passes over, or
// misplaces, because it cannot read a value that it tests or sorts by.
func (s *Session) warnOfUnreadable(ctx context.Context, q Query, parts []part) error {
	// Most queries meet no such value, and one look at the index tells.
	var anyField []part
	byPath := map[string][]part{}
	for _, pt := range parts {
		var either []query.Expr
		for _, f := range pt.compared(q) {
			unreadable := f.Unreadable()
			either = append(either, unreadable)
			byPath[f.Path] = append(byPath[f.Path], pt.only(unreadable, possibly(pt.filter)))
		}
		if either != nil {
			anyField = append(anyField, pt.only(query.Any(either...)))
		}
	}
	if len(byPath) > 1 {
		if n, err := s.count(ctx, q, anyField); n == 0 && err == nil {
			return nil
		}
	}
	for _, path := range jsonvalue.Keys(byPath) {
		kind := kindNames[byPath[path][0].field(path).Kind]
		switch n, err := s.count(ctx, q, byPath[path]); {
		case errors.Is(err, stores.ErrBudget):
			s.caller.Warn("a value of %s that cannot be read counts as absent, and there are too many records to count those", path)
		case err != nil:
			return err
		case n == 1:
			s.caller.Warn("1 record has a value in %s that cannot be read as %s; it counts as absent", path, kind)
		case n > 1:
			s.caller.Warn("%d records have a value in %s that cannot be read as %s; it counts as absent", n, path, kind)
		}
	}
	return nil
}

// compared lists the fields that the caller asked to test or sort by, and whose values may
// be unreadable. A default order is not part of the question.
func (pt *part) compared(q Query) (fields []query.Field) {
	all := pt.filter.Fields()
	for _, order := range pt.query.Sort {
		if len(q.Sort) > 0 && order.Field.Path != resource.Created {
			all = append(all, order.Field)
		}
	}
	for _, f := range all {
		if !never(f.Unreadable()) && !slices.Contains(fields, f) {
			fields = append(fields, f)
		}
	}
	return fields
}

// only returns the part with these tests in place of its filter and its order.
func (pt part) only(tests ...query.Expr) part {
	pt.query = query.Query{Itemtype: pt.Name, Where: query.All(append(tests, pt.within)...), Deleted: pt.query.Deleted, Storage: pt.query.Storage}
	return pt
}

// possibly holds for the records for which e might hold, were their unreadable values
// read. A negated test passes those already.
func possibly(e query.Expr) query.Expr {
	switch e.Op {
	case query.Not:
		return e
	case query.And, query.Or:
		args := make([]query.Expr, len(e.Args))
		for i, arg := range e.Args {
			args[i] = possibly(arg)
		}
		return query.Expr{Op: e.Op, Args: args}
	}
	return query.Any(e, e.Field.Unreadable())
}
