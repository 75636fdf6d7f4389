package query

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// instant has a fixed width, so that instants compare as text.
const instant = "2006-01-02T15:04:05.000000000Z"

// Normalize returns what a stored scalar means in a field of this kind, or false
// when it is no value: null, "", a list, an object, or something that does not
// fit. A Number is a json.Number, a Date is "2006-01-02", and a DateTime is RFC
// 3339 in UTC with nine decimals. Normalizing twice changes nothing.
func (k Kind) Normalize(v any) (any, bool) {
	switch s := v.(type) {
	case string:
		if k == Text || k == Untyped {
			return present(v, s != "")
		}
		return k.parse(strings.TrimSpace(s))
	case json.Number:
		if k == Text {
			return string(s), true
		}
		return present(v, (k == Number || k == Untyped) && jsonvalue.Short(s))
	case bool:
		if k == Text {
			return strconv.FormatBool(s), true
		}
		return present(v, k == Bool || k == Untyped)
	}
	return nil, false
}

func present(v any, ok bool) (any, bool) {
	if !ok {
		return nil, false
	}
	return v, true
}

func (k Kind) parse(s string) (any, bool) {
	switch k {
	case Number:
		return parseNumber(s)
	case Bool:
		yes := strings.EqualFold(s, "true")
		return present(yes, yes || strings.EqualFold(s, "false"))
	case Date:
		t, ok := parseTime(s)
		return present(t.Format(time.DateOnly), ok)
	}
	t, ok := parseTime(s)
	t = t.UTC()
	return present(t.Format(instant), ok && t.Year() >= 0 && t.Year() <= 9999)
}

// typedNumber is a number as people type it, such as "+5", "007" or ".5".
var typedNumber = regexp.MustCompile(`^(?:\+|(-))?0*(\d*)(?:\.(\d*))?$`)

func parseNumber(s string) (any, bool) {
	if jsonvalue.IsNumber(s) {
		return json.Number(s), true
	}
	m := typedNumber.FindStringSubmatch(s)
	if m == nil || !strings.ContainsAny(s, "0123456789") {
		return nil, false
	}
	s = strings.TrimSuffix(m[1]+cmp.Or(m[2], "0")+"."+m[3], ".")
	return present(json.Number(s), jsonvalue.IsNumber(s))
}

var (
	dashed = []string{
		time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700",
		"2006-01-02 15:04:05Z07:00", time.DateTime, "2006-01-02 15:04", "2006-1-2",
	}
	slashed = []string{
		"1/2/2006", "1/2/2006 15:04", "1/2/2006 15:04:05", "1/2/2006 3:04 PM", "1/2/2006 3:04:05 PM",
		"1/2/2006, 3:04:05 PM", "2006/1/2",
	}
)

// parseTime reads ISO 8601 and JOE's month-first dates. Without a zone it is UTC.
func parseTime(s string) (time.Time, bool) {
	layouts := dashed
	if strings.Contains(s, "/") {
		layouts = slashed
	} else if len(s) <= len(time.DateOnly) {
		layouts = dashed[len(dashed)-1:]
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, strings.ToUpper(s)); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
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

// Key returns text whose bytes order as Compare orders the values. Its first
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
	if digits = strings.TrimRight(digits, "0"); digits == "" {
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

// Deleted applies JOE's rule: a record is live only when "_deleted" is missing,
// false, "false" or "False".
func Deleted(fields map[string]any) bool {
	v, ok := fields["_deleted"]
	return ok && v != false && v != "false" && v != "False"
}
