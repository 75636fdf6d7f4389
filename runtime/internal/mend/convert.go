package mend

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/spelling"
	"github.com/joinery-mcp/joinery/spec/schema"
)

const numeric = schema.Number | schema.Integer

// Respell returns a record's stored scalar as filters read it, so that the record
// shows the value by which it is found, or false if it stands for none. It stays as
// it is where the place has several types, or where it cannot be converted.
func Respell(stored any, sh *shape.Shape) (any, bool) {
	text, isText := stored.(string)
	_, isNumber := stored.(json.Number)
	_, isBool := stored.(bool)
	switch {
	case isText && text == "":
		return stored, sh.Types.Has(schema.String) && sh.Format == "" && (sh.Enum == nil || slices.Contains(sh.Enum, stored))
	case isText && sh.Is(schema.String):
		// Text that stays as it is need not be allocated again.
		if respelt := respellText(text, sh); respelt != text {
			return respelt, true
		}
	case isNumber && sh.Types.Has(numeric), isBool && sh.Types.Has(schema.Boolean):
		// It has its type already.
	case sh.Is(schema.String) && (sh.Format == "date" || sh.Format == "date-time"):
		// A number is no date, and stays a number.
	case hasOneScalarType(sh):
		if value, ok := retype(stored, sh.Types); ok {
			return value, true
		}
	}
	return stored, true
}

func respellText(text string, sh *shape.Shape) string {
	const clock = "15:04:05.999999999Z07:00"
	switch sh.Format {
	case "date":
		if m, ok := spelling.Date(text, sh.DateOrder); ok {
			return m.Written.Format(time.DateOnly)
		}
	case "date-time":
		if _, err := time.Parse(time.RFC3339, text); err != nil {
			return respellInstant(text, sh)
		}
	case "time":
		_, err := time.Parse(clock, strings.ToUpper(text))
		if t, ok := spelling.Clock(text); ok && err != nil {
			return t.Format(clock)
		}
	default:
		return spelling.Member(text, sh.Texts)
	}
	return text
}

// respellInstant gives a time without a zone the server's offset, so that it shows the
// day and the hour that were stored.
func respellInstant(text string, sh *shape.Shape) string {
	m, isDate := spelling.Date(text, sh.DateOrder)
	t, ok := m.Instant(time.Local)
	if !isDate || !ok {
		return text
	}
	// RFC 3339 cannot write the seconds that offsets once had.
	if _, offset := t.Local().Zone(); !m.HasZone && offset%60 == 0 {
		t = t.Local()
	}
	return t.Format(time.RFC3339Nano)
}

func hasOneScalarType(sh *shape.Shape) bool {
	return sh.Is(schema.String) || sh.Is(numeric) || sh.Is(schema.Boolean)
}

// retype reads text as a number, either as a boolean, and those as text, if that is wanted.
func retype(v any, want schema.Types) (any, bool) {
	if _, isText := v.(string); !isText && want.Has(schema.String) {
		return spelling.Text(v)
	}
	if want.Has(numeric) {
		if n, ok := spelling.Number(v); ok {
			return n, true
		}
	}
	value, ok := spelling.Bool(v)
	return value, ok && want.Has(schema.Boolean)
}

// convert returns what a value of the wrong type stands for in data that we do not
// own, or the value itself. Unlike a record's, such data follows no custom that we
// know: "007" may be a code, "010" octal and "01/02/2027" in February. So a scalar
// changes only where its new type writes it the same way.
func convert(v any, sh *shape.Shape) any {
	if sh.Is(schema.Array) && v != "" && !sh.Element().Is(schema.Array) {
		return []any{v}
	}
	value, ok := retype(v, sh.Types)
	was, _ := spelling.Text(v)
	is, _ := spelling.Text(value)
	if hasOneScalarType(sh) {
		was = strings.TrimSpace(was)
	} else if schema.TypeOf(v) == schema.Boolean {
		return v // beside a number, true could as well be 1
	}
	if ok && strings.EqualFold(was, is) {
		return value
	}
	return v
}
