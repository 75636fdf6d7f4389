package records

import (
	"regexp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A condition is what a filter asks of one field.
type condition struct {
	*parser
	field query.Field
	fault string
}

func (p *parser) field(path string, value any) query.Expr {
	known := p.has(path)
	c := condition{parser: p, field: query.Field{Path: path}}
	if known {
		c.field = p.itemtype.field(path)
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
	case !known:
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
		return c.in(operand)
	case "ne":
		return query.Negate(c.in(operand))
	case "in":
		return c.in(list...)
	case "nin":
		return query.Negate(c.in(list...))
	case "all":
		if len(list) == 0 || !c.count(len(list)) {
			return query.Any()
		}
		var all []query.Expr
		for _, v := range list {
			all = append(all, c.in(v))
		}
		return query.All(all...)
	case "lt", "lte", "gt", "gte":
		if values := c.values(operand); len(values) > 0 {
			return c.field.Test(bounds[op], values[0])
		}
		return query.Any()
	case "exists":
		if operand == true {
			return c.field.Exists()
		}
		if operand == false {
			return query.Negate(c.field.Exists())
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

// in holds when the field has one of the operands. Null and "" stand for absence.
func (c *condition) in(operands ...any) query.Expr {
	var values []any
	var either []query.Expr
	for _, operand := range operands {
		if operand != nil && operand != "" {
			values = append(values, c.values(operand)...)
		} else if either == nil {
			either = append(either, query.Negate(c.field.Exists()))
		}
	}
	if len(values) > 0 {
		c.checkEnum(values)
		either = append(either, c.field.Is(values...))
	}
	return query.Any(either...)
}

// values returns what an operand stands for in the field's type.
func (c *condition) values(operand any) []any {
	switch operand := operand.(type) {
	case []any, map[string]any:
		c.fail(invalid(c.field.Path, "can be compared only with single values; use in or all for a list, and a dotted path for an object"))
		return nil
	case string:
		if names, ok := c.variables[operand]; ok {
			c.unbound = c.unbound || len(names) == 0
			return anys(names)
		}
		if c.variables != nil && variable.MatchString(operand) {
			c.fault = "is compared with the unknown variable " + quote(operand) + "; use $user or $tenant"
		}
	}
	value, ok := c.field.Kind.Normalize(operand)
	if !ok {
		c.fault = "must be compared with " + kindNames[c.field.Kind]
		return nil
	}
	return []any{value}
}

// variable matches what a row rule's author meant as one: "$me" and "${user}", but not "$5".
var variable = regexp.MustCompile(`^\$[{A-Za-z]`)

var kindNames = map[query.Kind]string{
	query.Untyped: "a value", query.Text: "text", query.Number: "a number", query.Bool: "true or false",
	query.Date: "a date, such as 2030-01-31", query.DateTime: "a time, such as 2030-01-31T09:00:00Z",
}

// checkEnum refuses a misspelt value, which under "ne" would match everything.
// JOE's records hold values that their schemas no longer list.
func (c *condition) checkEnum(values []any) {
	if c.itemtype.JOE || c.field.Kind != query.Text || c.unbound || c.itemtype.at(c.field.Path) == nil {
		return
	}
	enum := c.itemtype.at(c.field.Path).Element().Enum
	for _, value := range values {
		if text, _ := value.(string); enum != nil && !slices.Contains(enum, any(text)) {
			c.fault = "is never " + quote(text) + "; " + suggest.Hint(text, texts(enum))
		}
	}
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
	case c.variables != nil && variable.MatchString(text):
		return c.fail(invalid(path, "cannot take a variable after %s; write \"%s: %s\", which also finds it in a list", op, path, text))
	case c.field.Kind == query.Number || c.field.Kind == query.Bool:
		c.fault = "holds no text, so " + op + " does not apply"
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
	return c.field.Test(query.Regexp, text)
}
