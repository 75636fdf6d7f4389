package records

import (
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A condition is what a filter asks of one field.
type condition struct {
	*parser
	field query.Field
	// known says that the itemtype has the field.
	known bool
	fault string
}

func (p *parser) field(path string, value any) query.Expr {
	c := condition{parser: p, field: query.Field{Path: path}, known: p.has(path)}
	if c.known {
		c.field = p.itemtype.field(path)
		p.doubtPath(path)
	}
	tests, ok := value.(map[string]any)
	if !ok {
		tests = map[string]any{"eq": value}
	}
	var all []query.Expr
	for _, key := range jsonvalue.Keys(tests) {
		all = append(all, c.test(key, tests))
	}
	e := query.All(all...)
	switch {
	case !c.known:
		p.faults[path] += ""
		return constant(e.Match(nil))
	case c.fault != "":
		p.faults[path] = c.fault
	default:
		p.suits[path] = true
	}
	if c.field == query.Itemtype {
		return constant(e.Match(map[string]any{path: p.itemtype.Name}))
	}
	return e
}

func constant(holds bool) query.Expr {
	if holds {
		return query.All()
	}
	return query.Any()
}

func (c *condition) test(key string, tests map[string]any) query.Expr {
	path, op, operand := c.field.Path, strings.TrimPrefix(key, "$"), tests[key]
	list, isList := operand.([]any)
	switch {
	case (op == "in" || op == "nin" || op == "all") && !isList:
		return c.fail(invalid(path, "needs a list after %s", key))
	case len(list) > maxValues:
		return c.fail(runtime.Errorf(runtime.ResourceLimit, "a filter's list may hold at most %d values", maxValues))
	}
	switch op {
	case "eq":
		return c.in(c.operands(operand))
	case "ne":
		return c.notIn(c.operands(operand))
	case "in":
		return c.in(c.operands(list...))
	case "nin":
		return c.notIn(c.operands(list...))
	case "all":
		if len(list) == 0 || !c.count(len(list)) {
			return query.Any()
		}
		var all []query.Expr
		for one := range slices.Chunk(c.operands(list...), 1) {
			all = append(all, c.in(one))
		}
		return query.All(all...)
	case "lt", "lte", "gt", "gte":
		return c.bound(op, c.operands(operand))
	case "exists":
		if operand == true {
			return c.field.Exists()
		}
		if operand == false {
			return c.not(c.field.Exists())
		}
		return c.fail(invalid(path, "needs true or false after %s", key))
	case "contains", "regex":
		return c.text(op, operand, tests)
	case "options":
		if tests["regex"] != nil || tests["$regex"] != nil {
			return query.All()
		}
	}
	// Operators are so short that any one is near another, so all are named.
	mark := strings.TrimSuffix(key, op)
	return c.fail(invalid(path, "has the unknown operator %s; use one of %s%s (for a nested field, write a dotted path)", quote(key), mark, strings.Join(operators, ", "+mark)))
}

// An operand is one value that a field is compared with.
type operand struct {
	// value is as the field reads it, or nil for absence, which null and "" stand for.
	value any
	// variable names the variable that gave it, if one did.
	variable string
}

// The variables of a row rule.
const (
	userVariable     = "$user"
	tenantVariable   = "$tenant"
	attributesPrefix = "$attributes."
)

// operands reads what was sent in the field's type, and fills in variables.
func (c *condition) operands(sent ...any) (operands []operand) {
	for _, one := range sent {
		text, _ := one.(string)
		value, fits := c.field.Read(one)
		switch {
		case schema.TypeOf(one).Has(schema.Array | schema.Object):
			c.fail(invalid(c.field.Path, "can be compared only with single values; use in or all for a list, and a dotted path for an object"))
		case c.isRule() && variable.MatchString(text):
			operands = append(operands, c.variable(text)...)
		case one == nil || one == "":
			operands = append(operands, operand{})
		case fits:
			operands = append(operands, operand{value: value})
		default:
			c.fault = "must be compared with " + kindNames[c.field.Kind]
		}
	}
	if ref, ok := c.reference(); ok {
		c.preload(ref, operands)
	}
	return operands
}

// variable returns a variable's values. If the caller has none, or one that the field
// cannot hold, the rule is unbound.
func (c *condition) variable(name string) (operands []operand) {
	texts, known := c.variables[name]
	if attribute, ok := strings.CutPrefix(name, attributesPrefix); !known && (!ok || attribute == "") {
		c.fault = "is compared with the unknown variable " + quote(name) + "; use $user, $tenant or $attributes.NAME"
	}
	for _, text := range texts {
		if value, fits := c.field.Read(text); fits {
			operands = append(operands, operand{value, name})
		}
	}
	c.unbound = c.unbound || len(texts) == 0 || len(operands) < len(texts)
	return operands
}

// in holds when the field has one of the operands.
func (c *condition) in(operands []operand) query.Expr {
	test, _ := c.equals(operands)
	return test
}

func (c *condition) equals(operands []operand) (test query.Expr, understood bool) {
	var values []any
	var either []query.Expr
	understood = true
	for _, o := range operands {
		if o.value != nil {
			meant, ok := c.meaning(o)
			values, understood = append(values, meant...), understood && ok
			if isLabel := len(meant) > 1 && o.mayName(); isLabel {
				either = append(either, c.storedLabel(o.text())...)
			}
		}
	}
	if slices.Contains(operands, operand{}) {
		either = append(either, c.not(c.field.Exists()))
	}
	if len(values) > 0 {
		either = append(either, c.field.Is(values...))
	}
	return query.Any(either...), understood
}

func (c *condition) bound(op string, operands []operand) query.Expr {
	switch {
	case len(operands) != 1:
		return query.Any()
	case operands[0].value == nil:
		c.fault = "must be compared with " + kindNames[c.field.Kind]
		return query.Any()
	case !c.isRule():
		c.checkBound(op, operands[0])
	}
	return c.field.Test(bounds[op], operands[0].value)
}

// variable matches what a row rule's author meant as one: "$me" and "${user}", but not "$5".
var variable = regexp.MustCompile(`^\$[{A-Za-z]`)

var kindNames = map[query.Kind]string{
	query.Untyped: "a value", query.Text: "text", query.Number: "a number", query.Bool: "true or false",
	query.Date: "a date, such as 2030-01-31", query.DateTime: "a time, such as 2030-01-31T09:00:00Z",
	query.Time: "a time of day, such as 09:00:00Z",
}

func texts(values []any) []string {
	var out []string
	for _, v := range values {
		if text, ok := v.(string); ok {
			out = append(out, text)
		}
	}
	return out
}

func (c *condition) text(op string, operand any, tests map[string]any) query.Expr {
	path := c.field.Path
	text, ok := operand.(string)
	switch {
	case !ok:
		return c.fail(invalid(path, "needs text after %s", op))
	case len(text) > maxPattern:
		return c.fail(runtime.Errorf(runtime.ResourceLimit, "the text after %s may be at most %d bytes long", op, maxPattern))
	case c.isRule() && variable.MatchString(text):
		return c.fail(invalid(path, "cannot take a variable after %s; write \"%s: %s\", which also finds it in a list", op, path, text))
	case c.field.Kind == query.Number || c.field.Kind == query.Bool:
		c.fault = "holds no text, so " + op + " does not apply"
	}
	ref, isReference := c.reference()
	isReference = isReference && !c.isRule()
	if op == "contains" && isReference && c.lookup.knowsTargets(ref) {
		return c.in(c.operands(text))
	}
	if op == "contains" {
		return c.field.Test(query.Contains, text)
	}
	for _, options := range []any{tests["options"], tests["$options"]} {
		if flags, ok := options.(string); options != nil && (!ok || strings.Trim(flags, "ims") != "") {
			return c.fail(invalid(path, "takes only the options i, m and s"))
		} else if flags != "" {
			text = "(?" + flags + ")" + text
		}
	}
	if _, err := regexp.Compile(text); err != nil {
		return c.fail(invalid(path, "has a pattern that is not RE2: %v", err))
	}
	if isReference {
		return c.labelMatches(ref, text)
	}
	return c.field.Test(query.Regexp, text)
}
