package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/spelling"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Value returns what a stored scalar means in the field, or false when it is no value:
// null, "", a list, an object, or something that does not fit. A Number is a json.Number
// and a Date is "2006-01-02". A DateTime is RFC 3339 in UTC with nine decimals, and so is
// a Time, on a day of its own.
func (f Field) Value(stored any) (any, bool) {
	// A value that has the kind's type is returned as it came, so that a scan allocates nothing.
	switch scalar := stored.(type) {
	case string:
		if f.Enum != "" {
			if member := spelling.Member(scalar, f.Enum); member != scalar {
				return member, true
			}
		}
		if f.Kind == Text || f.Kind == Untyped {
			return present(stored, scalar != "")
		}
	case json.Number:
		if f.Kind == Number || f.Kind == Untyped {
			return present(stored, jsonvalue.Short(scalar))
		}
	case bool:
		if f.Kind == Bool || f.Kind == Untyped {
			return stored, true
		}
	default:
		return nil, false
	}
	switch f.Kind {
	case Text:
		return present(spelling.Text(stored))
	case Number:
		return present(spelling.Number(stored))
	case Bool:
		return present(spelling.Bool(stored))
	}
	return f.timeValue(stored)
}

// Read returns what a caller's operand means in the field, or false if it does not fit.
// [Field.Is] and [Field.Test] take the result as they take the operand. It returns a
// [Field.SortValue] unchanged.
//
// It differs from [Field.Value] in two ways. In a DateTime, a date stays "2006-01-02" and
// stands for its whole day. In a Date, a time in UTC stands for the day in which it falls
// in [Field.Location].
func (f Field) Read(v any) (any, bool) {
	if f.Kind >= Date {
		return f.timeOperand(v)
	}
	return f.Value(v)
}

func present[T any](v T, ok bool) (any, bool) {
	if !ok {
		return nil, false
	}
	return v, true
}

// Folds reports whether the field's text is ordered by its [Fold]. Ids go by their bytes.
func (f Field) Folds() bool { return f.Kind <= Text && f.Path != ID.Path }

// Compare orders two of the field's values as a sort does. It is the function [Compare],
// but text goes by its [Fold] first. Of texts that fold alike, the folded one is the least.
func (f Field) Compare(a, b any) int {
	x, isText := a.(string)
	y, bothText := b.(string)
	if !isText || !bothText || !f.Folds() || x == y {
		return Compare(a, b)
	}
	foldedX, foldedY := Fold(x), Fold(y)
	if foldedX != foldedY {
		return strings.Compare(foldedX, foldedY)
	}
	return cmp.Or(cmp.Compare(count(x != foldedX), count(y != foldedY)), strings.Compare(x, y))
}

// Compare orders two normalized values: numbers by their exact value, then text
// by its bytes, then false and true, then nil.
func Compare(a, b any) int {
	if c := cmp.Compare(class(a), class(b)); c != 0 {
		return c
	}
	if text, ok := a.(string); ok {
		other, _ := b.(string)
		return strings.Compare(text, other)
	}
	return strings.Compare(Key(a), Key(b))
}

// class is the first letter of a value's Key.
func class(v any) byte {
	switch v.(type) {
	case json.Number:
		return 'n'
	case string:
		return 's'
	case bool:
		return 't'
	}
	return 'z'
}

// Key returns text whose bytes order as [Compare] orders the values. Its first
// letter tells the JSON type.
func Key(v any) string {
	switch v := v.(type) {
	case json.Number:
		return numberKey(string(v))
	case string:
		return "s" + v
	case bool:
		if v {
			return "t1"
		}
		return "t0"
	}
	return "z"
}

// numberKey writes the sign, the place of the decimal point, and the digits. For
// a negative number the last two are complemented.
func numberKey(n string) string {
	n, negative := strings.CutPrefix(n, "-")
	point := 0
	if i := strings.IndexAny(n, "eE"); i >= 0 {
		point, _ = strconv.Atoi(n[i+1:])
		n = n[:i]
	}
	whole, fraction, _ := strings.Cut(n, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	point += len(digits) - len(fraction)
	digits = strings.TrimRight(digits, "0")
	if digits == "" {
		return "n1"
	}
	// The bias gives four digits to every number within jsonvalue.MaxNumber.
	magnitude := strconv.Itoa(5000+point) + digits
	if !negative {
		return "n2" + magnitude
	}
	return "n0" + strings.Map(func(digit rune) rune { return '0' + '9' - digit }, magnitude) + "~"
}

var kindNames = [...]string{"untyped", "text", "number", "boolean", "date", "date-time", "time"}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return fmt.Sprintf("Kind(%d)", k)
	}
	return kindNames[k]
}
