package joestore

import (
	"encoding/json"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// unreadable matches each record with a value that the field cannot read, and none whose
// values are all spelt in the usual ways. It uses no negation, which in a list would let
// one good member hide a bad one.
func unreadable(f query.Field) filter {
	path := f.Path
	booleans := oneOf(path, []any{true, false})
	switch f.Kind {
	case query.Text:
		return anyObject(path)
	case query.Number:
		return or(anyObject(path), booleans, on(path, "$regex", `[^\d.-]|.-|\..*\.|^[.-]+$|^.{300}`))
	case query.Bool:
		zero, one := json.Number("0"), json.Number("1")
		return or(anyObject(path), on(path, "$lt", zero), between(path, zero, one), on(path, "$gt", one),
			between(path, "", "false"), between(path, "false", "true"), on(path, "$gt", "true"))
	case query.Time:
		return or(anyObject(path), notText(path), unlike(path, "00:00:00Z"), on(path, "$regex", `^(2[4-9]|[3-9])|:[6-9]`))
	}
	usual := []string{"0000-00-00T00:00:00.000Z", "0000-00-00T00:00:00Z", "0000-00-00", "00/00/0000", "0/00/0000", "00/0/0000", "0/0/0000"}
	return or(anyObject(path), notText(path), unlike(path, usual...), on(path, "$regex", doubtfulDate))
}

// doubtfulDate matches a usual spelling whose numbers may make no date or time.
const doubtfulDate = `-(00|1[3-9]|[2-9]\d)-|-(00|3[2-9]|[4-9]\d)(T|$)|-02-(29|3)|-(0[469]|11)-31|T(2[4-9]|[3-9])|:[6-9]` +
	`|(^|/)(0?0|3[2-9]|[4-9]\d)/|^(1[3-9]|[23]\d)/(1[3-9]|[23]\d)/|^0?2/(29|3\d)|^(0?[469]|11)/31|^(29|3\d)/0?2/|^31/(0?[469]|11)/`

func between(path string, low, high any) filter {
	return and(on(path, "$gt", low), on(path, "$lt", high))
}

// anyObject matches objects. To MongoDB they all lie between these two, and JavaScript
// makes the same text of each.
func anyObject(path string) filter {
	return and(on(path, "$gte", object{}), on(path, "$lte", object{"\uffff": true}))
}

// unlike matches text, other than "", that has none of the forms. In them, 0 is any digit.
func unlike(path string, forms ...string) filter {
	var all []filter
	for _, form := range forms {
		pattern, cutShort := `[\s\S]`, ""
		for i := len(form) - 1; i >= 0; i-- {
			expected := strings.Replace(form[i:i+1], "0", `\d`, 1)
			pattern, cutShort = "[^"+expected+"]|["+expected+"]("+cutShort+pattern+")", "$|"
		}
		all = append(all, on(path, "$regex", "^("+pattern+")"))
	}
	return and(all...)
}
