package joestore

import (
	"encoding/json"
	"regexp"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A filter is a query in JOE's language. JOE runs $where as JavaScript, so a
// filter is only ever built here, from known operators and plain paths. The zero
// filter matches every record.
type filter struct {
	query object
	never bool
}

var everything, nothing = filter{}, filter{never: true}

// live matches the records that are not deleted. JOE itself may hold back some of them.
var live = or(on("_deleted", "$exists", false), on("_deleted", "$in", append(query.LiveMarks(), nil, "")))

func on(path, operator string, operand any) filter {
	return filter{query: object{path: object{operator: operand}}}
}

func oneOf(path string, values []any) filter {
	if len(values) == 0 {
		return nothing
	}
	return on(path, "$in", values)
}

func noneOf(path string, values []any) filter {
	if len(values) == 0 {
		return everything
	}
	return on(path, "$nin", values)
}

func and(parts ...filter) filter { return join("$and", everything, nothing, parts) }
func or(parts ...filter) filter  { return join("$or", nothing, everything, parts) }

func join(operator string, neutral, decisive filter, parts []filter) filter {
	var queries []any
	for _, part := range parts {
		if part.query != nil {
			queries = append(queries, part.query)
		} else if part.never == decisive.never {
			return decisive
		}
	}
	switch len(queries) {
	case 0:
		return neutral
	case 1:
		return filter{query: queries[0].(object)}
	}
	return filter{query: object{operator: queries}}
}

// A translation is what JOE can tell of a condition. JOE compares values as they are
// stored, so to it "31" is not 31, and a slashed date is only text.
type translation struct {
	// superset matches every record for which the condition holds, and perhaps more.
	superset filter
	// uncertain matches at least each of those more.
	uncertain filter
}

var untranslatable = translation{everything, everything}

// A translator turns conditions into filters.
type translator struct {
	// nested holds the paths at which some schema has lists within lists, which
	// JOE does not look into.
	nested map[string]bool
}

func (t translator) query(q query.Query) translation {
	c := t.translate(q.Where, false)
	if !q.Deleted {
		c.superset = and(c.superset, live)
	}
	return c
}

func (t translator) superset(e query.Expr) filter { return t.translate(e, false).superset }

func (t translator) translate(e query.Expr, negated bool) translation {
	switch e.Op {
	case query.Not:
		return t.translate(query.Any(e.Args...), !negated)
	case query.And, query.Or:
		var supersets, uncertain []filter
		for _, arg := range e.Args {
			c := t.translate(arg, negated)
			supersets, uncertain = append(supersets, c.superset), append(uncertain, c.uncertain)
		}
		if e.Op == query.And != negated {
			return translation{and(supersets...), or(uncertain...)}
		}
		return translation{or(supersets...), or(uncertain...)}
	}
	path := e.Field.Path
	switch {
	case !t.canFilter(path):
		return untranslatable
	case e.Op == query.In:
		return equalsAny(e.Field, e.Values, negated)
	case e.Op == query.Unreadable && negated:
		return translation{everything, unreadable(e.Field)}
	case e.Op == query.Unreadable:
		return translation{unreadable(e.Field), everything}
	case negated:
		return untranslatable
	case e.Op == query.During:
		return translation{during(e.Field, e.Values), everything}
	case e.Op == query.Exists:
		return translation{on(path, "$exists", true), everything}
	case e.Op == query.Contains || e.Op == query.Same:
		return containing(e.Field, text(e.Values[0]))
	case e.Op == query.Regexp:
		// The pattern itself could keep a backtracking engine busy for hours.
		return containing(e.Field, literalOf(text(e.Values[0])))
	case path == query.ID.Path:
		// An id may be stored as an ObjectId, which is in no order with text.
		return untranslatable
	}
	return comparison(e.Field, e.Op, e.Values[0])
}

var (
	plainPath = regexp.MustCompile(`^[\pL_][\pL\pN_ -]*(\.[\pL_][\pL\pN_ -]*)*$`)
	// JavaScript finds these on every object or list, and JOE would test a secret
	// that its results leave out.
	specialPath = regexp.MustCompile(`(^|\.)(__proto__|constructor|prototype|toString|valueOf)(\.|$)|\.length$|^(password|token)(\.|$)`)
)

// canFilter reports whether a path means to JOE what it means to us.
func (t translator) canFilter(path string) bool {
	for i := range len(path) + 1 {
		if (i == len(path) || path[i] == '.') && t.nested[path[:i]] {
			return false
		}
	}
	return plainPath.MatchString(path) && !specialPath.MatchString(path)
}

// mostPatterns bounds the patterns for one test.
const mostPatterns = 20

// equalsAny covers "has one of the values" by their spellings.
func equalsAny(f query.Field, values []any, negated bool) translation {
	// JOE holds a number as a float, so to it more numbers are equal than to us.
	var sure, numbers []any
	var patterns []filter
	for _, v := range values {
		s, _ := v.(string)
		n, isNumber := v.(json.Number)
		switch {
		case f.Kind == query.Date || f.Kind == query.DateTime || f.Kind == query.Time:
			patterns = append(patterns, during(f, []any{s, s}))
		case f.Kind == query.Bool:
			sure = append(sure, spellings(v == true)...)
			patterns = append(patterns, on(f.Path, "$regex", `\W`))
		case isNumber:
			numbers = append(numbers, n)
			if f.Kind == query.Number {
				patterns = append(patterns, on(f.Path, "$regex", digitsOf(n)))
			}
		case f.Kind == query.Text && jsonvalue.IsNumber(s):
			sure, numbers = append(sure, s), append(numbers, json.Number(s))
		case f.Kind == query.Text && (s == "true" || s == "false"):
			sure = append(sure, s, s == "true")
		default:
			sure = append(sure, v)
		}
		if f.Enum != "" {
			patterns = append(patterns, and(on(f.Path, "$regex", anyCase(s)), otherText(f.Path, s)))
		}
	}
	if len(patterns) > mostPatterns {
		patterns = []filter{on(f.Path, "$regex", `^`)}
	}
	uncertain := or(append(patterns, oneOf(f.Path, numbers))...)
	if negated {
		return translation{noneOf(f.Path, sure), uncertain}
	}
	return translation{or(oneOf(f.Path, sure), uncertain), uncertain}
}

// spellings lists a boolean, its digit, and its names in every mix of cases.
func spellings(yes bool) []any {
	digit, names := "0", []string{"false", "no"}
	if yes {
		digit, names = "1", []string{"true", "yes"}
	}
	all := []any{yes, digit, json.Number(digit)}
	for _, name := range names {
		for mix := range 1 << len(name) {
			letters := []byte(name)
			for i := range letters {
				letters[i] -= byte(mix>>i&1) * ('a' - 'A')
			}
			all = append(all, string(letters))
		}
	}
	return all
}

func containing(f query.Field, part string) translation {
	if part == "" || f.Kind != query.Text && f.Kind != query.Untyped {
		return translation{on(f.Path, "$exists", true), everything}
	}
	return translation{or(on(f.Path, "$regex", foldingAround(part)), notText(f.Path)), everything}
}

func anyNumber(path string) filter { return on(path, "$gte", json.Number("-1.7976931348623157e308")) }

// notText matches numbers and booleans, which in a text field count as text.
func notText(path string) filter { return or(anyNumber(path), oneOf(path, []any{true, false})) }

// hasValue matches each record that has a value for the field, and few others.
func (t translator) hasValue(f query.Field) filter {
	if !t.canFilter(f.Path) {
		return everything
	}
	return or(on(f.Path, "$gt", ""), notText(f.Path))
}
