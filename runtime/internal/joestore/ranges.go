package joestore

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

var operators = map[query.Op]string{query.Lt: "$lt", query.Lte: "$lte", query.Gt: "$gt", query.Gte: "$gte"}

// shortNumber has so few digits that, as a float, it keeps its place among others.
var shortNumber = regexp.MustCompile(`^[-.\d]{1,15}$`)

// comparison covers a comparison with a bound.
func comparison(f query.Field, op query.Op, bound any) translation {
	s, isText := bound.(string)
	n, _ := bound.(json.Number)
	below := op <= query.Lte
	switch {
	case f.Kind == query.Date || f.Kind == query.DateTime:
		return translation{or(isoComparison(f, op, s), otherComparison(f, s, below)), everything}
	case shortNumber.MatchString(string(n)):
		// JavaScript may take null, a boolean or any text for a number.
		uncertain := or(on(f.Path, "$regex", "^"), oneOf(f.Path, []any{nil, true, false}))
		return translation{or(on(f.Path, operators[op], n), on(f.Path, "$regex", numerals(string(n), below))), uncertain}
	case isText && f.Folds():
		return translation{or(on(f.Path, "$regex", foldingBeyond(s, below)), notText(f.Path)), everything}
	}
	return translation{on(f.Path, "$exists", true), everything}
}

// during covers the values between the first and the last of any pair of bounds.
func during(f query.Field, bounds []any) filter {
	if len(bounds) > 2*mostPatterns {
		bounds = []any{bounds[0], bounds[len(bounds)-1]}
	}
	var spans []filter
	for pair := range slices.Chunk(bounds, 2) {
		spans = append(spans, and(comparison(f, query.Gte, pair[0]).superset, comparison(f, query.Lte, pair[1]).superset))
	}
	return or(spans...)
}

// ordersAlike reports whether JavaScript puts other text on the same side of s as we do.
func ordersAlike(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= firstSurrogate })
}

// numerals matches a number in text whose whole part is that of bound, or is
// below or else above it. It matches any with an exponent, or with marks other than one point.
func numerals(bound string, below bool) string {
	const unusual = `|\d[^\d.]|\.\d+\.`
	whole, _, _ := strings.Cut(bound, ".")
	switch negative := whole[0] == '-'; {
	case negative && below:
		return `-|^\D*[0.]*(\D|$)`
	case negative, whole == "0" && !below:
		return `\d`
	case below:
		return fmt.Sprintf(`-|^\D*0*(\d{0,%d}|%s|%s)(\D|$)`, len(whole)-1, whole, digitsBeyond(whole, true)) + unusual
	}
	return fmt.Sprintf(`^\D*0*([1-9]\d{%d}|%s|%s)`, len(whole), whole, digitsBeyond(whole, false)) + unusual
}

// digitsBeyond matches as many digits as given, that are below or else above them.
func digitsBeyond(digits string, below bool) string {
	forms := []string{`x`} // for when there are none
	for i, digit := range []byte(digits) {
		from, to := digit+1, byte('9')
		if below {
			from, to = '0', digit-1
		}
		if from <= to {
			forms = append(forms, fmt.Sprintf(`%s[%c-%c]\d{%d}`, digits[:i], from, to, len(digits)-i-1))
		}
	}
	return strings.Join(forms, "|")
}

// otherComparison covers a comparison for the dates that do not begin like "2006-01-02".
func otherComparison(f query.Field, bound string, below bool) filter {
	day, _ := time.Parse(time.DateOnly, bound[:len(time.DateOnly)])
	if f.Kind == query.DateTime && day.Year() > 0 && day.Year() < 9999 {
		// In its own zone, a time can be a day from its day in UTC.
		day = day.AddDate(0, 0, map[bool]int{true: 1, false: -1}[below])
	}
	bound = day.Format(time.DateOnly)
	dayFirst := f.DateOrder == spec.DayFirst
	// Dates that can only be read in the other order are rare, like all without slashes.
	rare := `^\D|^\d{4}([/.]|-\d\D|-\d\d[/.]|-\d\d-\d(\D|$))|^\d\d?[^\d/]|^\d+/(\D|\d+([^\d/]|/\D))|`
	if dayFirst {
		rare += `^\d+/(1[3-9]|[23]\d)/`
	} else {
		rare += `^(1[3-9]|[23]\d)/`
	}
	year := fmt.Sprintf(`(^|\D)(%s|%s)`, bound[:4], digitsBeyond(bound[:4], below))
	return or(on(f.Path, "$regex", slashedDates(bound, below, dayFirst)), and(on(f.Path, "$regex", rare), on(f.Path, "$regex", year)))
}

// slashedDates matches dates like "01/02/2006" on the bound's day, or below or else above it.
func slashedDates(bound string, below, dayFirst bool) string {
	year, month, day := bound[:4], bound[5:7], bound[8:10]
	// either matches two digits, with or without a leading zero.
	either := func(digits string, last int, itself bool) string {
		at, _ := strconv.Atoi(digits)
		forms := []string{`x`}
		for n := 1; n <= last; n++ {
			if n == at && itself || n != at && n < at == below {
				forms = append(forms, strconv.Itoa(n))
			}
		}
		return "0?(" + strings.Join(forms, "|") + ")"
	}
	months := [2]string{either(month, 12, false), `\d+`}
	days := [2]string{"0?" + strings.TrimPrefix(month, "0"), either(day, 31, true)}
	if dayFirst {
		slices.Reverse(months[:])
		slices.Reverse(days[:])
	}
	return fmt.Sprintf(`^\d+/\d+/(%s)|^(%s/%s|%s/%s)/%s`, digitsBeyond(year, below), months[0], months[1], days[0], days[1], year)
}

const (
	joeTime = "2006-01-02T15:04:05.000Z"
	// irregularTime matches each time that is not written like joeTime.
	irregularTime = `[^Z]$|^.{1,23}$|^.{25}|[^\dTZ:.-]|T\d\D`
)

// isoComparison covers a comparison for dates that begin like "2006-01-02", and so
// are in order as text.
func isoComparison(f query.Field, op query.Op, bound string) filter {
	below := op <= query.Lte
	dashed := on(f.Path, "$regex", `^\d{4}-`)
	fromDay := func(day string) filter { return on(f.Path, map[bool]string{true: "$lt", false: "$gte"}[below], day) }
	if f.Kind == query.Date {
		if op == query.Lte || op == query.Gt {
			bound = bound[:len(bound)-1] + string(bound[len(bound)-1]+1) // past every text that begins with the day
		}
		return and(fromDay(bound), dashed)
	}
	at, err := time.Parse(time.RFC3339Nano, bound)
	if err != nil || at.Year() == 9999 {
		return dashed
	}
	if !at.Truncate(time.Millisecond).Equal(at) {
		op = map[bool]query.Op{true: query.Lte, false: query.Gt}[below]
	}
	// Written with a zone, a time can be up to two days from its day in UTC.
	margin := at.AddDate(0, 0, map[bool]int{true: 3, false: -2}[below]).Format(time.DateOnly)
	return and(or(on(f.Path, operators[op], at.Format(joeTime)), and(fromDay(margin), on(f.Path, "$regex", irregularTime))), dashed)
}
