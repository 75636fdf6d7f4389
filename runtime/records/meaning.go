package records

import (
	"slices"

	"github.com/joinery-mcp/joinery/internal/spelling"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/internal/text/typo"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

// reference returns the reference that the field is, if its values can be looked up.
func (c *condition) reference() (spec.Reference, bool) {
	ref, ok := c.itemtype.reference(c.field.Path)
	return ref, ok && c.known && c.lookup != nil && c.err == nil
}

func (o operand) text() string {
	text, _ := spelling.Text(o.value)
	return text
}

// mayName reports whether an operand may be a label. The caller's name and tenant are none:
// anyone who can name a record could otherwise take them.
func (o operand) mayName() bool { return o.variable != userVariable && o.variable != tenantVariable }

// preload reads, in one batch, the records whose ids the operands may be.
func (c *condition) preload(ref spec.Reference, operands []operand) {
	var refs []stores.Ref
	for _, o := range operands {
		if o.mayName() {
			refs = append(refs, c.lookup.refTo(ref, o.text()))
		}
	}
	c.fail(c.lookup.load(refs))
}

// meaning returns the stored values that an operand stands for, and whether it is known
// to stand for anything. It always stands for itself, since a record may hold any value.
func (c *condition) meaning(o operand) (values []any, understood bool) {
	ref, isReference := c.reference()
	switch {
	case o.variable == userVariable:
		return c.user(o)
	case o.variable == tenantVariable:
		return []any{o.value}, true
	case isReference:
		return c.target(ref, o)
	}
	c.checkChoice(o)
	return []any{o.value}, true
}

// user returns what the field may call the caller.
func (c *condition) user(o operand) (values []any, understood bool) {
	values = append(anys(c.lookup.restriction.Aliases()), o.value)
	ref, isReference := c.reference()
	if !isReference || !c.lookup.knowsTargets(ref) {
		return values, true
	}
	own, err := c.lookup.ownRecords(ref)
	c.fail(err)
	return append(values, anys(own)...), own != nil
}

// target reads an operand of a reference field as an id, or as the label of one target.
func (c *condition) target(ref spec.Reference, o operand) (values []any, understood bool) {
	l, t, path, text := c.lookup, c.itemtype, c.field.Path, o.text()
	if l.planned != nil && l.planned(text) != "" {
		return []any{l.planned(text)}, true
	}
	values = []any{o.value}
	if l.isID(ref, text) {
		c.doubts.dispel(path, o.value)
		return values, true
	}
	targets := c.labelled(ref, text)
	switch {
	case len(targets) == 1:
		c.doubts.dispel(path, o.value)
		return append(values, targets[0].ID()), true
	case c.isRule():
		if len(targets) == 0 && (!c.lookup.knowsTargets(ref) || c.isHeld(c.field.Is(o.value))) {
			return values, true
		}
	case len(targets) > 1:
		c.fail(l.ambiguous(path, text, targets))
	case c.lookup.knowsTargets(ref):
		c.doubtValue(o.value, func() string { return l.unnamed(t, ref, text) })
	default:
		c.doubtValue(o.value, nil)
	}
	return values, false
}

// labelled returns the targets that a label may mean. Of several with one label, those
// that the itemtype's records may not refer to, and do not, are not meant.
func (c *condition) labelled(ref spec.Reference, label string) []stores.Record {
	targets, err := c.lookup.labelled(ref, label)
	c.fail(err)
	if suit, rest := c.lookup.suiting(c.itemtype, ref, targets); len(suit) > 0 && len(rest) > 0 && !c.isHeld(c.field.OneOf(idsOf(rest)...)) {
		return suit
	}
	return targets
}

// storedLabel returns the test for records that hold a label, in any case, where an id
// belongs. Most often there are none, and the indexes answer faster without it.
func (c *condition) storedLabel(label string) []query.Expr {
	if test := c.field.Same(label); mayBeLabel(label) && c.isHeld(test) {
		return []query.Expr{test}
	}
	return nil
}

func (c *condition) isHeld(test query.Expr) bool {
	held, err := c.lookup.holds(c.itemtype, test, false)
	c.fail(err)
	return held
}

func idsOf(records []stores.Record) []string {
	ids := make([]string, len(records))
	for i, r := range records {
		ids[i] = r.ID()
	}
	return ids
}

// labelMatches holds when the field refers to a target whose label matches a pattern.
// Where no label does, the pattern is one for ids.
func (c *condition) labelMatches(ref spec.Reference, pattern string) query.Expr {
	matches := func(f query.Field) query.Expr { return f.Test(query.Regexp, pattern) }
	l := c.lookup
	var ids []string
	for _, v := range l.targets(ref) {
		found, err := l.find(v, l.onLabel(v, matches), maxValues+1)
		c.fail(err)
		ids = append(ids, idsOf(found)...)
	}
	switch {
	case len(ids) > maxValues:
		return c.fail(runtime.Errorf(runtime.ResourceLimit, "the pattern for %s matches the names of more than %d records; narrow it", c.field.Path, maxValues))
	case ids != nil:
		return c.field.OneOf(ids...)
	}
	return matches(c.field)
}

// checkBound refuses to put in order what is no id, or no choice.
func (c *condition) checkBound(op string, o operand) {
	ref, isReference := c.reference()
	if _, isText := o.value.(string); !isReference && isText {
		c.checkChoice(o)
	} else if isReference && c.lookup.knowsTargets(ref) && !c.lookup.isID(ref, o.text()) {
		c.doubtValue(o.value, func() string { return "holds ids, so " + op + " cannot take a name; list the names after in" })
	}
}

// enum returns the values that the field may have, or nil if it may have any.
func (c *condition) enum() []any {
	if c.field == query.Itemtype && !c.isRule() {
		return anys(c.lookup.Itemtypes())
	}
	if sh := c.itemtype.at(c.field.Path); c.known && sh != nil {
		return sh.Element().Enum
	}
	return nil
}

// checkChoice doubts a value outside the field's enum, which under "ne" would match
// everything. A row rule is checked before any record is read, and JOE's records hold
// values that their schemas no longer list, so there only a near miss is a fault.
func (c *condition) checkChoice(o operand) {
	path, text := c.field.Path, o.text()
	enum := c.enum()
	var choices []string
	for _, member := range enum {
		if value, ok := c.field.Read(member); ok && query.Compare(value, o.value) == 0 {
			c.doubts.dispel(path, o.value)
			return
		}
		if choice, ok := spelling.Text(member); ok {
			choices = append(choices, choice)
		}
	}
	oneTypoAway := func(choice string) bool { return len(text) > 3 && typo.Count([]rune(text), []rune(choice), 1) <= 1 }
	refusal := func() string { return "is never " + quote(text) + "; " + suggest.Hint(text, choices) }
	switch {
	case enum == nil && c.known && c.doubts.allText:
		c.doubtValue(o.value, func() string { return "is " + quote(text) + " in no record that you can read" })
	case enum == nil || o.variable != "":
	case !c.isRule():
		c.doubtValue(o.value, refusal)
	case !c.itemtype.JOE || slices.ContainsFunc(choices, oneTypoAway):
		c.fault = refusal()
	}
}

func (c *condition) doubtValue(value any, refusal func() string) {
	c.doubts.raise(doubt{c.field.Path, value, func(f query.Field) query.Expr { return f.Is(value) }, refusal})
}
