// Package spelling says which value a scalar of open JSON stands for in a place of
// another type, as "31" does for 31. A spelling with two meanings stands for none.
// Stored indexes rest on these answers. Servers link it; it may import spec, schema and
// jsonvalue.
package spelling

import (
	"encoding/json"
	"strconv"
	"strings"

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

// Bool reads the numbers 1 and 0, and the texts "true", "false", "yes", "no", "1" and
// "0" in any case.
func Bool(v any) (value, ok bool) {
	if n, isNumber := v.(json.Number); isNumber {
		value = jsonvalue.Equal(n, json.Number("1"))
		return value, value || jsonvalue.Equal(n, json.Number("0"))
	}
	switch strings.ToLower(trimmed(v)) {
	case "true", "yes", "1":
		return true, true
	case "false", "no", "0":
		return false, true
	}
	return false, false
}
