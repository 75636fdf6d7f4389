package spelling

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

var (
	// typedNumber is a number as people type it, such as "+5", "007" or ".5".
	typedNumber = regexp.MustCompile(`^(?:\+|(-))?0*(\d*)(?:\.(\d*))?$`)
	// groupedWithPoint is like "12,500.00", "1,23,456" or "1 250".
	groupedWithPoint = regexp.MustCompile(`^[-+]?[1-9](\d{0,2}(,\d{3})+|\d?(,\d\d)+,\d{3}|\d{0,2}([\p{Zs}'’]\d{3})+)(\.\d+)?$`)
	// groupedWithComma is like "12.500,00", "1.250.000" or "12,5".
	groupedWithComma = regexp.MustCompile(`^[-+]?(\d+|[1-9]\d{0,2}((\.\d{3})+|([\p{Zs}'’]\d{3})+))(,\d+)?$`)
)

// Number reads text as a decimal number, with or without groups of digits. A lone
// point is always a decimal point, as in JSON. "12,500" has two meanings.
func Number(v any) (json.Number, bool) {
	text := trimmed(v)
	if jsonvalue.IsNumber(text) {
		return json.Number(text), true
	}
	m := typedNumber.FindStringSubmatch(text)
	if m == nil {
		m = typedNumber.FindStringSubmatch(ungrouped(text))
	}
	if !strings.ContainsAny(m[0], "0123456789") {
		return "", false
	}
	text = strings.TrimSuffix(m[1]+cmp.Or(m[2], "0")+"."+m[3], ".")
	return json.Number(text), jsonvalue.IsNumber(text)
}

// ungrouped writes a number with a point and without groups, or returns "".
func ungrouped(text string) string {
	withPoint, withComma := groupedWithPoint.MatchString(text), groupedWithComma.MatchString(text)
	if !withPoint && !withComma || withPoint && withComma && strings.Contains(text, ",") {
		return ""
	}
	decimal := ','
	if withPoint {
		decimal = '.'
	}
	return strings.Map(func(r rune) rune {
		switch {
		case r == decimal:
			return '.'
		case r == '-' || r >= '0' && r <= '9':
			return r
		}
		return -1
	}, text)
}
