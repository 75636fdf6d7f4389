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
	// variables holds "$user" and "$tenant", in row rules only.
	variables map[string][]string
	unbound   bool

	conditions int
	err        *runtime.Error
	// faults holds why a field does not suit: "" when it is unknown.
	faults map[string]string
	suits  map[string]bool
	// names lists, for each itemtype so far, the fields to suggest.
	names []func() []string
}

func newParser() *parser { return &parser{faults: map[string]string{}, suits: map[string]bool{}} }

func (p *parser) use(t *itemtype, has func(string) bool) {
	p.itemtype, p.has, p.conditions = t, has, 0
	p.names = append(p.names, func() []string { return t.fieldNames(has) })
}

// fields lists, sorted, the fields of the itemtypes so far.
func (p *parser) fields() (fields []string) {
	for _, names := range p.names {
		fields = append(fields, names()...)
	}
	slices.Sort(fields)
	return slices.Compact(fields)
}

// parseRule reads a row rule, which may test hidden fields. For a caller who
// lacks one of its variables it matches no row, even under "ne".
func parseRule(t *itemtype, filter any, variables map[string][]string) (query.Expr, error) {
	p := newParser()
	p.use(t, t.declares)
	p.variables = variables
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
			return invalid(path, "is not a field; %s", suggest.Hint(path, p.fields()))
		default:
			return invalid(path, "%s", fault)
		}
	}
	return nil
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

func (p *parser) fail(err *runtime.Error) query.Expr {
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
