package index

import (
	"errors"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A Reader is a store at one moment.
type Reader interface {
	// Itemtypes returns the itemtype of that name, or all for "". It may leave out
	// those without records.
	Itemtypes(name string) ([]Itemtype, error)
	// Get visits the records that have these ids.
	Get(ids []string, visit Visit) error
	// Select prepares to read about want records, or all for zero, for which c
	// holds. ordered says that they are wanted in the order of a field. For zero,
	// they may come in any order.
	Select(t Itemtype, c Cond, want int, ordered bool) (Selection, error)
	// Count counts the live records for which c holds, or returns ErrScan.
	Count(t Itemtype, c Cond) (int, error)
	// Terms visits the terms that begin with one of the prefixes.
	Terms(prefixes []string, visit func(term string)) error
	// TermsContaining returns up to limit terms that have the prefix and the part,
	// which is letters or digits.
	TermsContaining(prefix, part string, limit int) ([]string, error)
	// CountMatching counts, up to limit, the records that have the tokens.
	CountMatching(tokens Tokens, limit int) (int, error)
	// Matching visits the records that have the tokens, oldest first.
	Matching(tokens Tokens, visit Visit) error
}

// ErrScan says that it is cheaper to count the records of a Selection.
var ErrScan = errors.New("scan instead")

// An Itemtype is what a store knows of one.
type Itemtype struct {
	Name   string
	Layout Layout
	// Live, if the store knows it, counts the records that are not deleted.
	Live int
}

// A Visit takes a row, and returns false to get no more.
type Visit func(Row) bool

// A Selection is the records of one itemtype for which a Cond holds, and perhaps
// others of that itemtype.
type Selection interface {
	// Few says that it is cheapest to read them all, with the zero Walk. They then
	// come in any order.
	Few() bool
	Scan(w Walk, visit Visit) error
}

// A Walk is a part of a Selection, and an order.
type Walk struct {
	// Field, unless zero, takes the records with a key in Span, in the order of
	// key and id. Otherwise the order is that of the ids.
	Field      int64
	Span       Span
	Descending bool
	// Above and Below, unless empty, are bounds that the ids lie between.
	Above, Below string
	// Deleted takes the itemtype's deleted records instead.
	Deleted bool
}

// requestedIDs returns the ids that e asks for, if it names them.
func requestedIDs(e query.Expr) (ids []string, ok bool) {
	for _, c := range conjuncts(e) {
		if c.Op == query.In && c.Field.Path == query.ID.Path && c.Field.Kind <= query.Text {
			for _, v := range c.Values {
				if id, isText := v.(string); isText {
					ids = append(ids, id)
				}
			}
			return ids, true
		}
	}
	return nil, false
}
