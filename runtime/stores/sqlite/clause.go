package sqlite

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A clause is a piece of SQL and its arguments. Values are never part of the text.
type clause struct {
	text string
	args []any
}

func fragment(text string, args ...any) clause { return clause{text, args} }

// join puts a separator between the clauses.
func join(separator string, parts ...clause) clause {
	var joined clause
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i], joined.args = part.text, append(joined.args, part.args...)
	}
	joined.text = strings.Join(texts, separator)
	return joined
}

func (c clause) inside(before, after string) clause { return clause{before + c.text + after, c.args} }

// limit keeps the first n rows. With the plus, SQLite does not plan anew for each n.
func (c clause) limit(n int) clause { return join(" LIMIT +", c, fragment("?", int64(n))) }

// allOf joins conditions. Without any it is true.
func allOf(conditions ...clause) clause {
	return join(" AND ", append([]clause{fragment("1")}, conditions...)...)
}

// withKeys selects the id and number of the records with one of the keys.
func withKeys(field int64, keys []string) clause {
	if len(keys) == 1 {
		return fragment("SELECT id, n, key FROM keys WHERE field = ? AND key = ?", field, keys[0])
	}
	return fragment("SELECT id, n, key FROM keys WHERE field = ? AND key IN (SELECT value FROM json_each(?))", field, jsonArray(keys))
}

func inSpan(field int64, span index.Span) clause {
	if span.Point() {
		return withKeys(field, []string{span.From})
	}
	return fragment("SELECT id, n, key FROM keys WHERE field = ? AND key >= ? AND key < ?", field, span.From, span.To)
}

func ofItemtype(name string, deleted bool) clause {
	return fragment("SELECT id, n, '' AS key FROM records WHERE itemtype = ? AND deleted = ?", name, deleted)
}

// source selects, perhaps several times, every record for which c holds. exact
// says that it selects no other. There is none for a negation.
func source(c index.Cond) (selected clause, exact, ok bool) {
	var parts []clause
	exact = true
	switch c.Op {
	case query.In:
		if len(c.Keys) > 0 {
			parts = append(parts, withKeys(c.Field, c.Keys))
		}
		if c.Span != (index.Span{}) {
			parts = append(parts, inSpan(c.Field, c.Span))
		}
	case query.And:
		for _, arg := range c.Args {
			if part, partExact, ok := source(arg); ok {
				return part, partExact && len(c.Args) == 1, true
			}
		}
		return clause{}, false, false
	case query.Or:
		for _, arg := range c.Args {
			part, partExact, ok := source(arg)
			if !ok {
				return clause{}, false, false
			}
			parts, exact = append(parts, part), exact && partExact
		}
	default:
		return clause{}, false, false
	}
	if len(parts) == 0 {
		return fragment("SELECT '' AS id, 0 AS n, '' AS key WHERE 0"), true, true
	}
	return join(" UNION ALL ", parts...), exact, true
}

// probeable reports whether c's keys are few enough to look up for each record.
func probeable(c index.Cond) bool {
	return c.Span == (index.Span{}) && len(c.Keys) <= 8 && !slices.ContainsFunc(c.Args, func(arg index.Cond) bool { return !probeable(arg) })
}

// condition is the condition c on the record d. Unless exact, it passes over the tests
// that would gather many records, and so may hold for more.
func condition(c index.Cond, exact bool) clause { return signedCondition(c, exact, true) }

func signedCondition(c index.Cond, exact, positive bool) clause {
	if c.Op == query.In {
		selected, _, _ := source(c)
		switch {
		case probeable(c):
			// EXISTS would become a join, which SQLite runs after it has read the record.
			return selected.inside("(SELECT 1 FROM (", ") k WHERE k.id = d.id) IS NOT NULL")
		case exact:
			return among(selected)
		}
		return fragment("?", positive)
	}
	parts, separator := []clause{fragment("0")}, " OR "
	if c.Op == query.And {
		parts, separator = []clause{fragment("1")}, " AND "
	}
	for _, arg := range c.Args {
		parts = append(parts, signedCondition(arg, exact, positive != (c.Op == query.Not)))
	}
	if c.Op == query.Not {
		return join(separator, parts...).inside("NOT (", ")")
	}
	return join(separator, parts...).inside("(", ")")
}

// among is the condition that d is one of the selected records. The plus keeps
// SQLite from reading by it, out of order.
func among(selected clause) clause { return selected.inside("+d.n IN (SELECT n FROM (", "))") }
