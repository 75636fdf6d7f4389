package index

import "github.com/joinery-mcp/joinery/runtime/stores/query"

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

// never is the Cond that no record meets.
var never = Cond{Op: query.Or}

func (c Cond) never() bool { return c.Op == query.Or && len(c.Args) == 0 }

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
