package index

import (
	"slices"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A Cond is a condition on the keys of a live record. The zero Cond always holds.
type Cond struct {
	// Op is And, Or or Not over Args, or In: the record has, in Field, one of
	// Keys or a key in Span.
	Op    query.Op
	Args  []Cond
	Field int64
	Keys  []string
	Span  Span
}

// Always reports whether c tests nothing.
func (c Cond) Always() bool { return c.Op == query.And && len(c.Args) == 0 }

// Conjuncts lists conditions that hold together exactly when c does.
func (c Cond) Conjuncts() []Cond {
	if c.Op != query.And {
		return []Cond{c}
	}
	var all []Cond
	for _, arg := range c.Args {
		all = append(all, arg.Conjuncts()...)
	}
	return all
}

// Databases limit the size of a statement. What passes these is left to Match.
const (
	maxTests = 64
	maxDepth = 12
	maxKeys  = 20_000
)

// Narrow returns a condition that holds for every record that matches e, and
// whether it holds for no other.
func (l Layout) Narrow(e query.Expr) (c Cond, exact bool) {
	n := narrower{l, maxTests, maxKeys}
	return n.narrow(e, maxDepth)
}

type narrower struct {
	layout      Layout
	tests, keys int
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
		if e.Op == query.Not && !ok || e.Op == query.Or && part.Always() {
			return Cond{}, ok
		}
		if e.Op != query.And || !part.Always() {
			c.Args = append(c.Args, part)
		}
	}
	if e.Op == query.Not && len(c.Args) == 0 {
		return Cond{}, true
	}
	return c, exact
}

func (n *narrower) test(e query.Expr) (Cond, bool) {
	f := n.layout.find(e.Field, Filter, Sort)
	n.keys -= len(e.Values)
	if f == nil || n.keys < 0 {
		return Cond{}, false
	}
	c := Cond{Op: query.In, Field: f.ID}
	switch e.Op {
	case query.In:
		for _, v := range e.Values {
			c.Keys = append(c.Keys, key(v))
		}
		slices.Sort(c.Keys)
		c.Keys = slices.DeleteFunc(slices.Compact(c.Keys), func(k string) bool { return k == Absent })
		if len(c.Keys) == 0 {
			return Cond{Op: query.Or}, true
		}
		return c, !slices.ContainsFunc(c.Keys, func(k string) bool { return !isExactKey(k) })
	case query.Exists:
		c.Keys, c.Span = []string{objectKey}, valueKeys
		return c, true
	case query.Contains, query.Regexp, query.Same, query.Unreadable:
		return Cond{}, false
	}
	k := key(e.Values[0])
	c.Span = Span{k[:1], string(k[0] + 1)}.Within(valueKeys)
	switch {
	case e.Op == query.Lt && isExactKey(k):
		c.Span.To = min(c.Span.To, k)
	case e.Op == query.Lt || e.Op == query.Lte:
		c.Span.To = min(c.Span.To, Only(k).To)
	case e.Op == query.Gt && isExactKey(k):
		c.Span.From = Only(k).To
	default:
		c.Span.From = k
	}
	return c, isExactKey(k)
}

// conjuncts lists conditions that hold together exactly when e does.
func conjuncts(e query.Expr) []query.Expr {
	if e.Op != query.And {
		return []query.Expr{e}
	}
	var all []query.Expr
	for _, arg := range e.Args {
		all = append(all, conjuncts(arg)...)
	}
	return all
}
