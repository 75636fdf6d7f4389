package records

import (
	"encoding/json"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// notIn holds when the field has none of the operands. In a row rule, one that stands for
// nothing would let every row through, so there it lets none through.
func (c *condition) notIn(operands []operand) query.Expr {
	test, understood := c.equals(operands)
	switch {
	case !c.isRule():
		return query.Negate(test)
	case !understood:
		c.lookup.config.Logger.WarnContext(c.lookup.ctx, "a row rule leaves out what names no record, or several, so it gives no rows",
			"itemtype", c.itemtype.Name, "field", c.field.Path, "user", c.lookup.caller.User)
		return query.Any()
	}
	either := []query.Expr{test}
	for _, o := range operands {
		either = append(either, c.respelt(o)...)
	}
	return query.All(c.not(query.Any(either...)), c.withinEnum())
}

// not holds when a test of the field does not. A row rule cannot tell that of a value that
// it cannot read, nor where a single value stands in place of an object on the way.
func (c *condition) not(test query.Expr) query.Expr {
	all := []query.Expr{query.Negate(test)}
	if !c.isRule() {
		return all[0]
	}
	if unreadable := c.field.Unreadable(); !never(unreadable) {
		all = append(all, query.Negate(unreadable))
	}
	for _, i := range dots(c.field.Path) {
		outer := query.Field{Path: c.field.Path[:i], Kind: query.Text}
		if sh := c.itemtype.at(outer.Path); sh != nil && sh.Element().Is(schema.Object) {
			all = append(all, query.Negate(outer.Test(query.Contains, "")))
		}
	}
	return query.All(all...)
}

// withinEnum holds unless the field has an enum, and only values outside it.
func (c *condition) withinEnum() query.Expr {
	enum := c.enum()
	if enum == nil {
		return query.All()
	}
	return query.Any(c.field.Is(enum...), query.Negate(c.field.Exists()))
}

// respelt holds where the field may have an operand in a spelling that it does not read:
// a target's label for its id or, without a type, "true" or "on" for true.
func (c *condition) respelt(o operand) []query.Expr {
	if ref, ok := c.reference(); ok {
		return c.storedLabel(c.lookup.wholeLabel(c.lookup.byID[c.lookup.refTo(ref, o.text())]))
	}
	typed := query.Field{Path: c.field.Path, Kind: query.Text}
	if c.field.Kind != query.Untyped || o.value == nil {
		return nil
	}
	switch o.value.(type) {
	case bool:
		typed.Kind = query.Bool
		return []query.Expr{typed.Is(o.value), typed.Unreadable()}
	case json.Number:
		typed.Kind = query.Number
	}
	return []query.Expr{typed.Is(o.value)}
}
