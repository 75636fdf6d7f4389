package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/internal/spelling"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Normalize returns what a stored scalar means in a field of this kind, or false
// when it is no value: null, "", a list, an object, or something that does not
// fit. A Number is a json.Number, a Date is "2006-01-02", and a DateTime is RFC
// 3339 in UTC with nine decimals. Normalizing twice changes nothing.
func (k Kind) Normalize(v any) (any, bool) {
	// A value that has the kind's type is returned as it came, so that a scan allocates nothing.
	switch scalar := v.(type) {
	case string:
		if k == Text || k == Untyped {
			return present(v, scalar != "")
		}
	case json.Number:
		if k == Number || k == Untyped {
			return present(v, jsonvalue.Short(scalar))
		}
	case bool:
		if k == Bool || k == Untyped {
			return v, true
		}
	default:
		return nil, false
	}
	switch k {
	case Text:
		return present(spelling.Text(v))
	case Number:
		return present(spelling.Number(v))
	case Bool:
		return present(spelling.Bool(v))
	case Date:
		t, ok := spelling.Time(v)
		return present(t.Format(time.DateOnly), ok)
	}
	t, ok := spelling.Instant(v)
	return present(t.Format(instant), ok)
}

// instant has a fixed width, so that instants compare as text.
const instant = "2006-01-02T15:04:05.000000000Z"

func present[T any](v T, ok bool) (any, bool) {
	if !ok {
		return nil, false
	}
	return v, true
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

var kindNames = [...]string{"untyped", "text", "number", "boolean", "date", "date-time"}

func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return fmt.Sprintf("Kind(%d)", k)
	}
	return kindNames[k]
}
