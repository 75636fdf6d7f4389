package spelling

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/spec"
)

const (
	weekday = `(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?`
	ordinal = `(?P<a>\d\d?)(?:st|nd|rd|th|\.)?`
	// rest is the time of day.
	rest = `(?:(?:t|,? |,? at )(?P<clock>\d.*))?$`
)

// In these forms, a is the day and b the month, unless there is a mark between them.
var dateForms = []*regexp.Regexp{
	regexp.MustCompile(`^(?P<year>\d{4})[-/.](?P<b>\d\d?)[-/.](?P<a>\d\d?)` + rest),
	regexp.MustCompile(`^(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)[-/.] ?(?P<year>\d{4})` + rest),
	regexp.MustCompile(`^` + weekday + `(?P<b>[a-z]{3,9})\.? ` + ordinal + `,? (?P<year>\d{4})` + rest),
	regexp.MustCompile(`^` + weekday + ordinal + `(?: of |[- ])(?P<b>[a-z]{3,9})\.?,?[- ](?P<year>\d{4})` + rest),
}

// Date reads text as a date, perhaps with a time of day. The year has four digits, and
// a month's name is English. The order decides only where both orders give a date.
func Date(v any, order spec.DateOrder) (Moment, bool) {
	text := trimmed(v)
	if m, ok := isoDate(text); ok || text == "" {
		return m, ok
	}
	text = plain(text)
	for _, form := range dateForms {
		match := form.FindStringSubmatch(text)
		if match == nil {
			continue
		}
		part := func(name string) string {
			if i := form.SubexpIndex(name); i >= 0 {
				return match[i]
			}
			return ""
		}
		year, day, month := number(part("year")), number(part("a")), monthOf(part("b"))
		if mark := part("mark"); mark != "" {
			day, month = dayAndMonth(day, month, cmp.Or(order, usualOrders[mark]))
		}
		date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
		if date.Day() != day || int(date.Month()) != month {
			return Moment{}, false
		}
		if part("clock") == "" {
			return Moment{Written: date}, true
		}
		return at(date, part("clock"))
	}
	return Moment{}, false
}

// isoDate is the quick way for the two spellings that servers write.
func isoDate(text string) (Moment, bool) {
	if len(text) < len(time.DateOnly) || text[4] != '-' {
		return Moment{}, false
	}
	layout, timed := time.DateOnly, len(text) > len(time.DateOnly)
	if timed {
		layout = time.RFC3339
	}
	t, err := time.Parse(layout, text)
	return Moment{Written: t, HasClock: timed, HasZone: timed}, err == nil
}

// plain returns text in lower case, with single spaces.
func plain(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), " ") }

// usualOrders holds the order that a mark implies. A dash implies none.
var usualOrders = map[string]spec.DateOrder{"/": spec.MonthFirst, ".": spec.DayFirst}

// dayAndMonth tells which of two numbers is which, or returns zeros.
func dayAndMonth(first, second int, order spec.DateOrder) (day, month int) {
	switch {
	case first > 12 || first == second:
		return first, second
	case second > 12 || order == spec.MonthFirst:
		return second, first
	case order == spec.DayFirst:
		return first, second
	}
	return 0, 0
}

// monthOf reads a month's number or the start of its name, or returns zero.
func monthOf(text string) int {
	if n := number(text); n > 0 {
		return n
	}
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), text) {
			return int(month)
		}
	}
	return 0
}

// number reads digits, and anything else as zero.
func number(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}
