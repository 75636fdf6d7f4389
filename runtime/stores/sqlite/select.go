package sqlite

import (
	"math"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// sampleSize is how many of the driver's records tell the share that passes the other tests.
const sampleSize = 200

// Select chooses among three ways to a page of want records out of m matches:
//
//   - read all m, when they are few;
//   - gather their numbers, and pass want*Live/m entries of the sort's index;
//   - pass those entries, and look each one up in the filter's indexes.
//
// The costs cross where m is near the root of want*Live, so no page costs more
// than that root, unless the matches huddle at the far end of the order.
func (c *conn) Select(t index.Itemtype, cond index.Cond, want int, ordered bool) (index.Selection, error) {
	p, err := c.newPlan(t, cond)
	if err != nil {
		return nil, err
	}
	// Without an order to keep, records are read as they lie in the file.
	p.few = want == 0
	if len(p.tests) == 0 {
		return p, nil
	}
	if want > 0 && !ordered && len(p.tests) == 1 && isPoint(p.tests[0]) {
		p.driver = 0
		return p, nil
	}
	p.breakEven = int(math.Sqrt(float64(want) * float64(t.Live)))
	if want == 0 {
		p.breakEven = t.Live
	}
	if err := p.choose(2*p.breakEven + 1); err != nil || !p.narrow() {
		return p, err
	}
	if want > 0 && !ordered && isPoint(p.tests[p.driver]) {
		return p, nil
	}
	// Reading a record costs as much as passing some sixty entries.
	few, matches := max(want, p.breakEven/8), p.size
	if want > 0 && matches > few && len(p.tests) > 1 {
		matches, err = c.count(p.driven(false, sampleSize))
		matches = matches * p.size / min(sampleSize, p.size)
	}
	p.few = want == 0 || matches <= few
	return p, err
}

// narrow reports whether the driver's records are few enough to gather.
func (p *queryPlan) narrow() bool { return p.driver >= 0 && p.size <= 2*p.breakEven }

func (p *queryPlan) Few() bool { return p.few }

func (p *queryPlan) Scan(w index.Walk, visit index.Visit) error {
	if p.few && !w.Deleted {
		all := p.driven(false, -1).inside("SELECT "+rowColumns+" FROM records r WHERE n IN (SELECT d.n", ")")
		return p.c.rows(all.text, all.args, visit)
	}
	columns, order := rowColumns, "d.id"
	if w.Descending {
		order += " DESC"
	}
	from, implied := ofItemtype(p.itemtype.Name, w.Deleted), -1
	switch {
	case w.Field != 0:
		w.Span, implied = p.bound(w.Field, w.Span)
		from, columns = inSpan(w.Field, w.Span), columns+", d.key"
		if w.Descending {
			order = "d.key DESC, " + order
		} else {
			order = "d.key, " + order
		}
	case p.driver >= 0 && isPoint(p.tests[p.driver]):
		from, _, _ = source(p.tests[p.driver])
		implied = p.driver
	}
	var bounds []clause
	if w.Above != "" {
		bounds = append(bounds, fragment("d.id > ?", w.Above))
	}
	if w.Below != "" {
		bounds = append(bounds, fragment("d.id < ?", w.Below))
	}
	from, order = from.inside(" FROM (", ") d"), " ORDER BY "+order
	filter, err := p.filter(join(" WHERE ", from, allOf(bounds...)).inside("", order), w.Descending, implied)
	if err != nil {
		return err
	}
	scan := join(" WHERE ", from.inside("", " CROSS JOIN records r ON r.n = d.n"), allOf(append(bounds, filter)...))
	return p.c.rows("SELECT "+columns+scan.text+order, scan.args, visit)
}

// bound shortens a walk of a field to the keys that the tests admit. It also
// returns the test that the walk then implies, or -1.
func (p *queryPlan) bound(field int64, span index.Span) (bounded index.Span, implied int) {
	i := slices.IndexFunc(p.tests, func(c index.Cond) bool {
		return c.Op == query.In && c.Field == field && p.singleValued[field] && (isRange(c) || c.Span == index.Span{})
	})
	if i < 0 {
		return span, -1
	}
	c := p.tests[i]
	if isRange(c) {
		return span.Within(c.Span), i
	}
	span = span.Within(index.Span{From: c.Keys[0], To: index.Only(c.Keys[len(c.Keys)-1]).To})
	if isPoint(c) {
		return span, i
	}
	return span, -1
}

// filter returns the condition on the entries, d, of a walk.
func (p *queryPlan) filter(walk clause, descending bool, implied int) (clause, error) {
	probes := p.others(implied, false)
	if p.driver < 0 || p.driver == implied {
		return probes, nil
	}
	selected, whole, _ := source(p.tests[p.driver])
	gathered := join(" AND ", among(selected), probes)
	if whole {
		gathered = join(" AND ", among(selected), p.others(p.driver, false))
	}
	if p.narrow() {
		return gathered, nil
	}
	// Evenly spread matches fill the page long before this edge. If the walk gets
	// past it, SQLite gathers the driver's records after all. The edge is nearer for
	// a test that needs the record itself.
	reach := 2 * p.breakEven
	if !probeable(p.tests[p.driver]) {
		reach = p.breakEven / 8
	}
	find := join(" LIMIT 1 OFFSET +", walk.inside("SELECT d.key, d.id", ""), fragment("?", int64(reach)))
	edge, err := p.c.queryRow(find.text, find.args...)
	if edge == nil {
		return probes, err
	}
	before := fragment("CASE WHEN (d.key, d.id) < (?, ?)", edge[0], edge[1])
	if descending {
		before.text = "CASE WHEN (d.key, d.id) > (?, ?)"
	}
	return join(" ELSE ", join(" THEN ", before, probes), gathered).inside("", " END"), nil
}
