package index

import (
	"cmp"
	"slices"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// Databases limit the size of a statement. What passes these is left to Match.
const (
	maxTests = 64
	maxDepth = 12
	maxKeys  = 20_000
	maxDays  = 8
)

// A narrower turns the conditions of one query on one itemtype into Conds.
type narrower struct {
	r           Reader
	t           Itemtype
	tests, keys int
	// odd remembers which keys of Odd indexes some record has.
	odd map[oddKey]bool
	err error
}

type oddKey struct {
	field int64
	key   string
}

func newNarrower(r Reader, t Itemtype) *narrower {
	return &narrower{r: r, t: t, tests: maxTests, keys: maxKeys}
}

// cond returns a condition that holds for every record that matches e, and whether it
// holds for no other.
func (n *narrower) cond(e query.Expr) (c Cond, exact bool, err error) {
	c, exact = n.narrow(e, maxDepth)
	return c, exact, n.err
}

func (n *narrower) narrow(e query.Expr, depth int) (Cond, bool) {
	n.tests--
	if n.tests < 0 || depth == 0 {
		return Cond{}, false
	}
	if e.Op > query.Not {
		return n.test(e)
	}
	c, exact := Cond{Op: e.Op}, true
	for _, arg := range e.Args {
		part, ok := n.narrow(arg, depth-1)
		exact = exact && ok
		switch {
		case e.Op == query.Not && !ok, e.Op == query.Or && part.Always():
			return Cond{}, ok
		case e.Op == query.And && part.never():
			return never, true
		case !part.never() && (e.Op != query.And || !part.Always()):
			c.Args = append(c.Args, part)
		}
	}
	switch {
	case e.Op == query.Not && len(c.Args) == 0:
		return Cond{}, true
	case e.Op == query.Or && len(c.Args) == 1:
		return c.Args[0], exact
	}
	return c, exact
}

func (n *narrower) test(e query.Expr) (Cond, bool) {
	if e.Op == query.Unreadable {
		return n.withOdd(e.Field, unreadableKey)
	}
	f := n.t.Layout.find(e.Field, Filter, Sort)
	n.keys -= len(e.Values)
	switch {
	case f == nil || n.keys < 0 || e.Op == query.Contains || e.Op == query.Regexp:
		return Cond{}, false
	case e.Op == query.Exists:
		return Cond{Op: query.In, Field: f.ID, Keys: []string{objectKey}, Span: valueKeys}, true
	case len(e.Values) == 0:
		return never, true
	case n.shifted(e.Field):
		return f.near(e), false
	case e.Op == query.In:
		return f.oneOf(e.Values)
	case e.Op == query.Same:
		return f.same(e.Values[0]), false
	case e.Op == query.During:
		n.tests -= min(len(e.Values)/2, maxDays) - 1
		return f.during(e.Values)
	}
	span, exact := f.beyond(e.Op, e.Values[0])
	return f.within(span), exact
}

// withOdd returns the condition that a record has a key in the Odd index of f. Most often
// none has, and finding that out first spares a look-up for each record.
func (n *narrower) withOdd(f query.Field, key string) (Cond, bool) {
	f.Enum = ""
	odd := n.t.Layout.find(f, Odd)
	if odd == nil {
		return Cond{}, false
	}
	c := Cond{Op: query.In, Field: odd.ID, Keys: []string{key}}
	some, known := n.odd[oddKey{odd.ID, key}]
	if !known {
		count, err := n.r.Count(n.t, c)
		some, n.err = count > 0, cmp.Or(n.err, err)
		if n.odd == nil {
			n.odd = map[oddKey]bool{}
		}
		n.odd[oddKey{odd.ID, key}] = some
	}
	if !some {
		return never, true
	}
	return c, true
}

// shifted reports whether some of f's keys are hours from the instants that they stand
// for: those of times without a zone, when f's zone is not UTC.
func (n *narrower) shifted(f query.Field) bool {
	if f.Kind != query.DateTime {
		return false
	}
	now := time.Now().In(f.Location())
	_, offset := now.Zone()
	if start, end := now.ZoneBounds(); offset == 0 && start.IsZero() && end.IsZero() {
		return false
	}
	zoneless, _ := n.withOdd(f, zonelessKey)
	return !zoneless.never()
}

func (f Field) within(span Span) Cond { return Cond{Op: query.In, Field: f.ID, Span: span} }

func (f Field) oneOf(values []any) (Cond, bool) {
	c := Cond{Op: query.In, Field: f.ID}
	for _, v := range values {
		c.Keys = append(c.Keys, f.key(v))
	}
	slices.Sort(c.Keys)
	c.Keys = slices.DeleteFunc(slices.Compact(c.Keys), func(k string) bool { return k == Absent })
	if len(c.Keys) == 0 {
		return never, true
	}
	return c, !slices.ContainsFunc(c.Keys, func(k string) bool { return !isExactKey(k) })
}

// beyond spans the values on one side of a bound.
func (f Field) beyond(op query.Op, bound any) (span Span, exact bool) {
	k, folded := f.rangeKey(bound)
	exact, past := isExactKey(k), Only(k).To
	if folded && exact {
		past = k + cutMark
	}
	span = Span{k[:1], string(k[0] + 1)}.Within(valueKeys)
	switch {
	case op == query.Lt && exact:
		span.To = min(span.To, k)
	case op == query.Lt || op == query.Lte:
		span.To = min(span.To, past)
	case op == query.Gt && exact:
		span.From = past
	default:
		span.From = k
	}
	return span, exact
}

// same covers the texts that end or have a space after the folded text, and those that
// begin with a space.
func (f Field) same(folded any) Cond {
	k, afterSpace := cut(query.Key(folded)), string(rune(' '+1))
	return Cond{Op: query.Or, Args: []Cond{f.within(Span{k, k + afterSpace}), f.within(Span{query.Key(""), query.Key(afterSpace)})}}
}

func (f Field) during(bounds []any) (Cond, bool) {
	between := func(first, last any) Cond { return f.within(Span{f.key(first), Only(f.key(last)).To}) }
	if days := len(bounds) / 2; days == 1 || days > maxDays {
		return between(bounds[0], bounds[len(bounds)-1]), days == 1
	}
	c := Cond{Op: query.Or}
	for day := range slices.Chunk(bounds, 2) {
		c.Args = append(c.Args, between(day[0], day[1]))
	}
	return c, true
}

// near covers a test on shifted keys, which are less than a day from their instants.
func (f Field) near(e query.Expr) Cond {
	dayKey := func(instant any, days int, otherwise string) string {
		text, _ := instant.(string)
		t, err := time.Parse(time.RFC3339, text)
		t = t.AddDate(0, 0, days)
		if err != nil || t.Year() < 0 || t.Year() > 9999 {
			return otherwise
		}
		return f.key(t.Format(time.DateOnly))
	}
	span := valueKeys
	if e.Op != query.Lt && e.Op != query.Lte {
		span.From = dayKey(slices.MinFunc(e.Values, query.Compare), -1, span.From)
	}
	if e.Op != query.Gt && e.Op != query.Gte {
		span.To = dayKey(slices.MaxFunc(e.Values, query.Compare), 2, span.To)
	}
	return f.within(span)
}
