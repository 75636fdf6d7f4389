package sqlite

import (
	"math"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A plan is how to read the records for which a condition holds. SQLite cannot
// choose it, since every index is in one table.
type plan struct {
	c        *conn
	itemtype index.Itemtype
	tests    []index.Cond
	// single holds the fields in which no record has several keys.
	single map[int64]bool
	// driver is the test that the fewest records pass, or -1. size counts them, up
	// to a bound.
	driver, size int
	// found, unless empty, selects the numbers of the records that may match.
	found clause
	few   bool
}

func (c *conn) newPlan(t index.Itemtype, cond index.Cond) (*plan, error) {
	p := &plan{c: c, itemtype: t, single: map[int64]bool{}, driver: -1}
	for _, test := range cond.Conjuncts() {
		if !isRange(test) {
			p.tests = append(p.tests, test)
			continue
		}
		found, err := c.one("SELECT 1 FROM keys WHERE field = ? AND key = ?", test.Field, several)
		if err != nil {
			return nil, err
		}
		// Two bounds are one range only if the same value must meet both.
		p.single[test.Field] = found == nil
		if i := p.rangeOf(test.Field); i >= 0 {
			p.tests[i].Span = p.tests[i].Span.Within(test.Span)
		} else {
			p.tests = append(p.tests, test)
		}
	}
	return p, nil
}

func isRange(c index.Cond) bool { return c.Op == query.In && len(c.Keys) == 0 }

func isPoint(c index.Cond) bool {
	return c.Op == query.In && len(c.Keys) == 1 && c.Span == index.Span{}
}

// rangeOf finds the test that bounds the only value of a field, or returns -1.
func (p *plan) rangeOf(field int64) int {
	return slices.IndexFunc(p.tests, func(c index.Cond) bool { return isRange(c) && c.Field == field && p.single[field] })
}

// choose finds the driver, counting no further than bound.
func (p *plan) choose(bound int) error {
	p.size = bound
	for i, test := range p.tests {
		selected, _, ok := source(test)
		if !ok {
			continue
		}
		count := join(" LIMIT +", selected, piece("?", int64(p.size))).inside("SELECT count(*) FROM (", ")")
		n, err := p.c.number(count.text, count.args...)
		if err != nil {
			return err
		}
		if int(n) < p.size || p.driver < 0 || int(n) == p.size && isPoint(test) && !isPoint(p.tests[p.driver]) {
			p.driver, p.size = i, int(n)
		}
	}
	return nil
}

// others is the conditions on d of every test but one.
func (p *plan) others(skipped int, exact bool) clause {
	var conditions []clause
	for i, c := range p.tests {
		if i != skipped {
			conditions = append(conditions, test(c, exact))
		}
	}
	return allOf(conditions...)
}

// driven selects, as d, the driver's records that pass the other tests.
func (p *plan) driven(exact bool) clause {
	from, skipped := ofItemtype(p.itemtype.Name, false), -1
	if p.driver >= 0 {
		var whole bool
		if from, whole, _ = source(p.tests[p.driver]); whole {
			skipped = p.driver
		}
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
		return t.Live - n, err
	}
	if _, _, ok := source(p.tests[0]); ok && len(p.tests) == 1 {
		p.driver = 0
	} else if err := p.choose(countedBound); err != nil {
		return 0, err
	}
	counted := "SELECT count(DISTINCT d.n)"
	if p.driver < 0 || isPoint(p.tests[p.driver]) || p.rangeOf(p.tests[p.driver].Field) == p.driver {
		counted = "SELECT count(*)"
	}
	count := p.driven(true).inside(counted, "")
	n, err := c.number(count.text, count.args...)
	return int(n), err
}

// Select weighs reading all of m matches against passing want*Live/m entries of
// the sort's index. Both are dearest where m is near the root of want*Live.
func (c *conn) Select(t index.Itemtype, cond index.Cond, want int, ordered bool) (index.Selection, error) {
	p, err := c.newPlan(t, cond)
	if err != nil || len(p.tests) == 0 {
		return p, err
	}
	if want > 0 && !ordered && len(p.tests) == 1 && isPoint(p.tests[0]) {
		p.driver = 0
		return p, nil
	}
	balance := 4 * t.Live
	if want > 0 {
		balance = int(math.Sqrt(float64(want) * float64(t.Live)))
	}
	if err := p.choose(2*balance + 1); err != nil || p.driver < 0 || p.size > 2*balance {
		return p, err
	}
	if !ordered && want > 0 && isPoint(p.tests[p.driver]) {
		return p, nil
	}
	gather := p.driven(false).inside("SELECT count(*), json_group_array(d.n)", "")
	r, err := c.one(gather.text, gather.args...)
	if err != nil {
		return nil, err
	}
	p.found, p.few = piece("SELECT value AS n FROM json_each(?)", r.text(1)), int(r.int(0)) <= max(want, balance/4)
	return p, nil
}

func (p *plan) Few() bool { return p.few }

func (p *plan) Scan(w index.Walk, visit index.Visit) error {
	if p.few {
		return p.c.rows("SELECT "+rowColumns+" FROM records r WHERE n IN ("+p.found.text+")", p.found.args, visit)
	}
	from, skipped, key, order := ofItemtype(p.itemtype.Name, w.Deleted), -1, "", "d.id"
	if w.Descending {
		order += " DESC"
	}
	switch {
	case w.Field != 0:
		if skipped = p.rangeOf(w.Field); skipped >= 0 {
			w.Span = w.Span.Within(p.tests[skipped].Span)
		}
		from, key = inSpan(w.Field, w.Span), ", d.key"
		if w.Descending {
			order = "d.key DESC, " + order
		} else {
			order = "d.key, " + order
		}
	case p.driver >= 0 && isPoint(p.tests[p.driver]):
		from, _, _ = source(p.tests[p.driver])
		skipped = p.driver
	}
	where := []clause{p.others(skipped, false)}
	if p.found.text != "" {
		where[0] = among(p.found)
	}
	if w.Above != "" {
		where = append(where, piece("d.id > ?", w.Above))
	}
	if w.Below != "" {
		where = append(where, piece("d.id < ?", w.Below))
	}
	scan := join(" WHERE ", from.inside(" FROM (", ") d CROSS JOIN records r ON r.n = d.n"), allOf(where...))
	return p.c.rows("SELECT "+rowColumns+key+scan.text+" ORDER BY "+order, scan.args, visit)
}
