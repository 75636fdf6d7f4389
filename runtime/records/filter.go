package records

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Limits on one filter.
const (
	maxConditions = 200
	// maxValues bounds a list of values or ids.
	maxValues  = 1000
	maxPattern = 500
)

var (
	operators = []string{"eq", "ne", "lt", "lte", "gt", "gte", "in", "nin", "all", "exists", "contains", "regex"}
	bounds    = map[string]query.Op{"lt": query.Lt, "lte": query.Lte, "gt": query.Gt, "gte": query.Gte}
)

// A parser reads the typed filter, JOE's query and a policy's row rule, which
// differ only in an optional "$" before operators. One parser may read a filter
// for several itemtypes: a field is at fault only if it suits none of them, and
// is absent from the others.
type parser struct {
	itemtype *itemtype
	has      func(path string) bool
	// variables holds the caller's, such as "$user", in row rules only.
	variables map[string][]string
	unbound   bool
	// lookup is nil where a rule is checked without a caller.
	lookup *lookup
	doubts doubts

	conditions int
	err        error
	// faults holds why a field does not suit: "" when it is unknown.
	faults map[string]string
	suits  map[string]bool
	// used holds the itemtypes so far.
	used []usedItemtype
}

type usedItemtype struct {
	*itemtype
	has func(path string) bool
}

func newParser() *parser { return &parser{faults: map[string]string{}, suits: map[string]bool{}} }

// newParser returns a parser that looks names up.
func (l *lookup) newParser() *parser {
	p := newParser()
	p.lookup = l
	return p
}

func (p *parser) use(t *itemtype, has func(string) bool) {
	p.itemtype, p.has, p.conditions = t, has, 0
	p.used = append(p.used, usedItemtype{t, has})
}

func (p *parser) isRule() bool { return p.variables != nil }

// fields lists, sorted, the fields of the itemtypes so far.
func (p *parser) fields() (fields []string) {
	for _, t := range p.used {
		fields = append(fields, t.fieldNames(t.has)...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// parseRule reads a row rule, which may test hidden fields. For a caller who
// lacks one of its variables it matches no row, even under "ne".
func (s *Session) parseRule(t *itemtype, filter any) (query.Expr, error) {
	p := s.forRules.newParser()
	p.use(t, t.declares)
	p.variables = s.variables()
	where := p.filter(filter)
	if err := p.finish(); err != nil || p.unbound {
		return query.Any(), err
	}
	return where, nil
}

// finish reports what is wrong. A hidden field reads just like an unknown one.
func (p *parser) finish() error {
	if p.err != nil {
		return p.err
	}
	for _, path := range jsonvalue.Keys(p.faults) {
		switch fault := p.faults[path]; {
		case p.suits[path]:
		case fault == "":
			return invalid(path, "is not a field; %s", p.hint(path))
		default:
			return invalid(path, "%s", fault)
		}
	}
	return p.settleDoubts()
}

func (p *parser) hint(path string) string {
	for _, i := range dots(path) {
		if slices.ContainsFunc(p.used, func(t usedItemtype) bool { return t.refers(path[:i]) && t.has(path[:i]) }) {
			return path[:i] + " is a reference, so compare it with a record's id or name"
		}
	}
	return suggest.Hint(path, p.fields())
}

// known reports whether a field exists, and notes the answer for finish.
func (p *parser) known(path string) bool {
	if p.has(path) {
		p.suits[path] = true
		return true
	}
	p.faults[path] += ""
	return false
}

// fail keeps the first error, which may be nil.
func (p *parser) fail(err error) query.Expr {
	if p.err == nil {
		p.err = err
	}
	return query.Any()
}

func (p *parser) count(n int) bool {
	p.conditions += n
	if p.conditions > maxConditions {
		p.fail(runtime.Errorf(runtime.ResourceLimit, "a filter may hold at most %d conditions", maxConditions))
	}
	return p.err == nil
}

func (p *parser) filter(filter any) query.Expr {
	object, ok := filter.(map[string]any)
	if !ok {
		return p.fail(invalid("filter", "must be an object of fields and conditions"))
	}
	var all []query.Expr
	for _, key := range jsonvalue.Keys(object) {
		name, marked := strings.CutPrefix(key, "$")
		switch {
		case !p.count(1):
		case (name == "and" || name == "or") && (marked || !p.has(key)):
			all = append(all, p.group(key, name == "and", object[key]))
		case marked && p.itemtype.shape().Fields()[key] == nil || marked && !p.has(key):
			p.fail(invalid(key, "is not supported; beside fields, a filter takes only $and and $or"))
		default:
			all = append(all, p.field(key, object[key]))
		}
	}
	if slices.ContainsFunc(all, never) {
		return query.Any()
	}
	return query.All(all...)
}

func never(e query.Expr) bool { return e.Op == query.Or && len(e.Args) == 0 }

func (p *parser) group(key string, all bool, value any) query.Expr {
	filters, _ := value.([]any)
	if len(filters) == 0 || !p.count(len(filters)) {
		return p.fail(invalid(key, "takes a list of one or more filters"))
	}
	var args []query.Expr
	for _, filter := range filters {
		args = append(args, p.filter(filter))
	}
	if all {
		return query.All(args...)
	}
	return query.Any(slices.DeleteFunc(args, never)...)
}
