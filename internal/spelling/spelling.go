// Package spelling says which value a scalar of open JSON stands for in a place of
// another type, as "31" does for 31. Stored indexes rest on these answers. Servers
// link it; it may import jsonvalue.
package spelling

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Text returns a scalar as it is written.
func Text(v any) (string, bool) {
	switch v := v.(type) {
	case string:
		return v, true
	case json.Number:
		return string(v), true
	case bool:
		return strconv.FormatBool(v), true
	}
	return "", false
}

// trimmed returns text without the space around it, and "" for any other value.
func trimmed(v any) string {
	text, _ := v.(string)
	return strings.TrimSpace(text)
}

// Bool reads the text "true" or "false", in any case.
func Bool(v any) (value, ok bool) {
	text := trimmed(v)
	value = strings.EqualFold(text, "true")
	return value, value || strings.EqualFold(text, "false")
}

// typedNumber is a number as people type it, such as "+5", "007" or ".5".
var typedNumber = regexp.MustCompile(`^(?:\+|(-))?0*(\d*)(?:\.(\d*))?$`)

// Number reads text as a decimal number.
func Number(v any) (json.Number, bool) {
	text := trimmed(v)
	if jsonvalue.IsNumber(text) {
		return json.Number(text), true
	}
	m := typedNumber.FindStringSubmatch(text)
	if m == nil || !strings.ContainsAny(text, "0123456789") {
		return "", false
	}
	text = strings.TrimSuffix(m[1]+cmp.Or(m[2], "0")+"."+m[3], ".")
	return json.Number(text), jsonvalue.IsNumber(text)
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

// Time reads text in ISO 8601 or as JOE's month-first dates. Without a zone it is UTC.
func Time(v any) (time.Time, bool) {
	text, layouts := trimmed(v), dashed
	if strings.Contains(text, "/") {
		layouts = slashed
	} else if len(text) <= len(time.DateOnly) {
		layouts = dashed[len(dashed)-1:]
	}
	for _, layout := range layouts {
		if t, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// Instant is Time in UTC, if RFC 3339 can write that.
func Instant(v any) (time.Time, bool) {
	t, ok := Time(v)
	t = t.UTC()
	return t, ok && t.Year() >= 0 && t.Year() <= 9999
}
