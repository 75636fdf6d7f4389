package sqlite

import (
	"cmp"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A queryPlan is how to read the records for which a condition holds. SQLite cannot
// choose it, since every index is in one table.
type queryPlan struct {
	c        *conn
	itemtype index.Itemtype
	tests    []index.Cond
	// singleValued holds the fields in which no record has several keys.
	singleValued map[int64]bool
	// driver is the test that the fewest records pass, or -1. size counts them, up
	// to a bound.
	driver, size int
	// breakEven is the number of matches at which a page is dearest; see Select.
	breakEven int
	few       bool
}

func (c *conn) newPlan(t index.Itemtype, cond index.Cond) (*queryPlan, error) {
	p := &queryPlan{c: c, itemtype: t, singleValued: map[int64]bool{}, driver: -1}
	for _, test := range cond.Conjuncts() {
		if test.Op != query.In {
			p.tests = append(p.tests, test)
			continue
		}
		found, err := c.queryRow("SELECT 1 FROM keys WHERE field = ? AND key = ?", test.Field, multiValueKey)
		if err != nil {
			return nil, err
		}
		// Two bounds are one range only if the same value must meet both.
		p.singleValued[test.Field] = found == nil
		if i := p.rangeOf(test.Field); i >= 0 && isRange(test) {
			p.tests[i].Span = p.tests[i].Span.Within(test.Span)
		} else {
			p.tests = append(p.tests, test)
		}
	}
	// Equalities tend to be the narrowest, and so shorten the counting of the others.
	slices.SortStableFunc(p.tests, func(a, b index.Cond) int { return cmp.Compare(a.Span.To, b.Span.To) })
	return p, nil
}

func isRange(c index.Cond) bool { return c.Op == query.In && len(c.Keys) == 0 }

func isPoint(c index.Cond) bool {
	return c.Op == query.In && len(c.Keys) == 1 && c.Span == index.Span{}
}

// rangeOf finds the test that bounds the only value of a field, or returns -1.
func (p *queryPlan) rangeOf(field int64) int {
	return slices.IndexFunc(p.tests, func(c index.Cond) bool { return isRange(c) && c.Field == field && p.singleValued[field] })
}

// choose finds the driver, counting no further than bound.
func (p *queryPlan) choose(bound int) error {
	p.size = bound
	for i, test := range p.tests {
		selected, _, ok := source(test)
		if !ok {
			continue
		}
		n, err := p.c.count(selected.limit(p.size).inside(" FROM (", ")"))
		if err != nil {
			return err
		}
		if n < p.size || p.driver < 0 || n == p.size && isPoint(test) && !isPoint(p.tests[p.driver]) {
			p.driver, p.size = i, n
		}
	}
	return nil
}

// others is the conditions on d of every test but one.
func (p *queryPlan) others(skipped int, exact bool) clause {
	var conditions []clause
	for i, c := range p.tests {
		if i != skipped {
			conditions = append(conditions, condition(c, exact))
		}
	}
	return allOf(conditions...)
}

// driven selects, as d, the driver's records that pass the other tests: of its
// first limit records, or of all for -1.
func (p *queryPlan) driven(exact bool, limit int) clause {
	from, skipped := ofItemtype(p.itemtype.Name, false), -1
	if p.driver >= 0 {
		var whole bool
		from, whole, _ = source(p.tests[p.driver])
		if whole {
			skipped = p.driver
		}
	}
	if limit >= 0 {
		from = from.limit(limit)
	}
	return join(" WHERE ", from.inside(" FROM (", ") d"), p.others(skipped, exact))
}

// countedBound is how far Count looks for the smallest of several tests.
const countedBound = 20_000

func (c *conn) Count(t index.Itemtype, cond index.Cond) (int, error) {
	p, err := c.newPlan(t, cond)
	if err != nil || len(p.tests) == 0 {
		return t.Live, err
	}
	if only := p.tests[0]; len(p.tests) == 1 && only.Op == query.Not {
		n, err := c.Count(t, index.Cond{Op: query.Or, Args: only.Args})
		if err != nil {
			return 0, err
		}
		return t.Live - n, nil
	}
	if _, _, ok := source(p.tests[0]); ok && len(p.tests) == 1 {
		p.driver = 0
	} else if err := p.choose(countedBound); err != nil {
		return 0, err
	}
	if p.driver >= 0 && len(p.tests) > 1 && p.size < countedBound {
		if err := p.checkCost(slices.Concat(p.tests[:p.driver], p.tests[p.driver+1:])); err != nil {
			return 0, err
		}
	}
	if p.driver < 0 || isPoint(p.tests[p.driver]) || p.singleValued[p.tests[p.driver].Field] {
		return c.count(p.driven(true, -1))
	}
	return c.count(p.driven(true, -1).inside(" FROM (SELECT DISTINCT d.n", ")"))
}

// checkCost returns index.ErrScan if a test would gather so many entries that
// reading the driver's records is cheaper.
func (p *queryPlan) checkCost(tests []index.Cond) error {
	const entriesPerRecord = 20
	for _, test := range tests {
		if err := p.checkCost(test.Args); err != nil {
			return err
		}
		if test.Op != query.In || probeable(test) {
			continue
		}
		selected, _, _ := source(test)
		bound := entriesPerRecord * p.size
		if n, err := p.c.count(selected.limit(bound).inside(" FROM (", ")")); err != nil || n == bound {
			return cmp.Or(err, index.ErrScan)
		}
	}
	return nil
}

// count counts the rows of a clause that begins with FROM.
func (c *conn) count(from clause) (int, error) {
	n, err := c.queryInt("SELECT count(*)"+from.text, from.args...)
	return int(n), err
}
