package query

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// All holds when every one of args does.
func All(args ...Expr) Expr {
	var kept []Expr
	for _, arg := range args {
		if arg.Op == And {
			kept = append(kept, arg.Args...)
		} else {
			kept = append(kept, arg)
		}
	}
	if len(kept) == 1 {
		return kept[0]
	}
	return Expr{Op: And, Args: kept}
}

// Any holds when one of args does. Any() matches no record.
func Any(args ...Expr) Expr {
	if len(args) == 1 {
		return args[0]
	}
	return Expr{Op: Or, Args: args}
}

// Negate holds when e does not.
func Negate(e Expr) Expr { return Expr{Op: Not, Args: []Expr{e}} }

// Is holds when the field has one of the values, as [Field.Read] reads them. It leaves
// out those that do not fit the field. Text must be the same to the byte.
func (f Field) Is(values ...any) Expr {
	is, days := Expr{Op: In, Field: f}, Expr{Op: During, Field: f}
	for _, v := range values {
		v, ok := f.Read(v)
		first, last, isDay := f.day(v)
		switch {
		case isDay && first < last:
			days.Values = append(days.Values, first, last)
		case ok && !isDay:
			is.Values = append(is.Values, v)
		}
	}
	slices.SortFunc(days.Values, Compare)
	days.Values = slices.Compact(days.Values)
	switch {
	case days.Values == nil:
		return is
	case is.Values == nil:
		return days
	}
	return Any(is, days)
}

// OneOf is [Field.Is] for names and ids. Without any that is a value, as for a caller
// who lacks a tenant, nothing matches.
func (f Field) OneOf(texts ...string) Expr {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	if test := f.Is(values...); len(test.Values)+len(test.Args) > 0 {
		return test
	}
	return Any()
}

// Test applies Lt, Lte, Gt, Gte, Contains or Regexp to the field. A bound that
// does not fit the field matches no record.
func (f Field) Test(op Op, v any) Expr {
	if op == Contains || op == Regexp {
		return Expr{Op: op, Field: f.written(), Values: []any{v}}
	}
	v, ok := f.Read(v)
	if !ok {
		return Any()
	}
	if first, last, isDay := f.day(v); isDay {
		v = first
		if op == Lte || op == Gt {
			v = last
		}
	}
	return Expr{Op: op, Field: f, Values: []any{v}}
}

// written returns the field as a search for text reads it: a Time as it is stored, and a
// DateTime in UTC, so that the words in an index do not depend on a server's zone.
func (f Field) written() Field {
	switch f.Kind {
	case Time:
		f.Kind = Text
	case DateTime:
		f.Zone = time.UTC
	}
	return f
}

// Exists holds when the field has a value, or an object.
func (f Field) Exists() Expr { return Expr{Op: Exists, Field: f} }

// Same holds when the field has the text, whatever its case, accents and Unicode form,
// and the space around it. In a field that holds no text it is [Field.Is].
func (f Field) Same(text string) Expr {
	if f.Kind != Text && f.Kind != Untyped {
		return f.OneOf(text)
	}
	return Expr{Op: Same, Field: f, Values: []any{bare(text)}}
}

// Unreadable holds when the field, or a member of its list, stores something that every
// other test passes over: "soon" for a date, or an object for text. Null and "" are
// merely absent, and an Untyped field reads everything.
func (f Field) Unreadable() Expr {
	if f.Kind == Untyped || f == ID || f == Itemtype {
		return Any()
	}
	return Expr{Op: Unreadable, Field: f}
}

// Fields lists the fields that e tests.
func (e Expr) Fields() []Field {
	if e.Op > Not {
		return []Field{e.Field}
	}
	var fields []Field
	for _, arg := range e.Args {
		fields = append(fields, arg.Fields()...)
	}
	return fields
}

// Match reports whether e holds for a record. For many records, use [Expr.Matcher].
func (e Expr) Match(fields map[string]any) bool { return e.Matcher()(fields) }

// Matcher prepares e for testing many records.
func (e Expr) Matcher() func(fields map[string]any) bool {
	switch e.Op {
	case And, Or, Not:
		args := make([]func(map[string]any) bool, len(e.Args))
		for i, arg := range e.Args {
			args[i] = arg.Matcher()
		}
		// And looks for an argument that fails; Or and Not, for one that holds.
		return func(fields map[string]any) bool {
			found := slices.ContainsFunc(args, func(arg func(map[string]any) bool) bool { return arg(fields) != (e.Op == And) })
			return found == (e.Op == Or)
		}
	case Exists:
		return func(fields map[string]any) bool {
			return reach(fields, e.Field.Path, func(stored any) bool {
				_, isObject := stored.(map[string]any)
				_, isValue := e.Field.Value(stored)
				return isObject || isValue
			})
		}
	case Unreadable:
		return e.Field.HasUnreadable
	}
	test := e.test()
	return func(fields map[string]any) bool { return e.Field.some(fields, test) }
}

// test returns e's test of one value.
func (e Expr) test() func(any) bool {
	if e.Op == In {
		keys := make(map[string]bool, len(e.Values))
		for _, v := range e.Values {
			keys[Key(v)] = true
		}
		return func(v any) bool { return keys[Key(v)] }
	}
	operand := e.Values[0]
	text, _ := operand.(string)
	switch e.Op {
	case Contains:
		part := Fold(text)
		return onText(func(s string) bool { return strings.Contains(Fold(s), part) })
	case During:
		return during(e.Values)
	case Same:
		return onText(func(s string) bool { return bare(s) == text })
	case Regexp:
		pattern, err := regexp.Compile(text)
		return onText(func(s string) bool { return err == nil && pattern.MatchString(s) })
	}
	holds := func(c int) bool {
		return c < 0 && e.Op <= Lte || c > 0 && e.Op >= Gt || c == 0 && (e.Op == Lte || e.Op == Gte)
	}
	if text != "" && e.Field.Folds() {
		bound := Fold(text)
		return onText(func(s string) bool { return holds(strings.Compare(Fold(s), bound)) })
	}
	return func(v any) bool { return class(v) == class(operand) && holds(Compare(v, operand)) }
}

func onText(test func(string) bool) func(any) bool {
	return func(v any) bool {
		s, ok := v.(string)
		return ok && test(s)
	}
}
