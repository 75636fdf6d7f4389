package joe

import (
	"encoding/json"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"
	"unicode"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// The patterns in this file mean the same to JavaScript, MongoDB and Go, take no
// options, and cannot make an engine backtrack far.

// firstSurrogate is where JavaScript's order of text, and its idea of one
// character, begin to differ from ours.
const firstSurrogate = 0xD800

const (
	// irregularDate matches each date that does not begin like "2006-01-02".
	irregularDate = `/|^\D|^\d{4}-(\d-|\d\d-\d(\D|$))`
	// irregularTime matches each time that is not written like joeUpdated.
	irregularTime = `[^Z]$|^.{1,23}$|^.{25}|[\st,]|T\d:`
	joeTime       = "2006-01-02T15:04:05.000Z"
)

// beyondTime covers a comparison for dates that begin like "2006-01-02", and so
// are in order as text.
func beyondTime(f query.Field, op query.Op, bound string) filter {
	upper := op <= query.Lte
	day := bound[:len(time.DateOnly)]
	if f.Kind == query.Date {
		if op == query.Lte || op == query.Gt {
			day = day[:len(day)-1] + string(day[len(day)-1]+1) // past every text that begins with the day
		}
		return beforeOrFrom(f.Path, upper, day)
	}
	at, err := time.Parse(time.RFC3339Nano, bound)
	if err != nil || at.Year() == 9999 {
		return everything
	}
	if !at.Truncate(time.Millisecond).Equal(at) {
		op = map[bool]query.Op{true: query.Lte, false: query.Gt}[upper]
	}
	// Written with a zone, a time can be up to two days from its day in UTC.
	margin := map[bool]int{true: 3, false: -2}[upper]
	return or(
		and(on(f.Path, "$gt", ""), on(f.Path, operators[op], at.Format(joeTime))),
		and(beforeOrFrom(f.Path, upper, at.AddDate(0, 0, margin).Format(time.DateOnly)), on(f.Path, "$regex", irregularTime)),
	)
}

func beforeOrFrom(path string, before bool, day string) filter {
	if before {
		return and(on(path, "$gt", ""), on(path, "$lt", day))
	}
	return on(path, "$gte", day)
}

// onDay covers equality with a date or a time.
func onDay(f query.Field, value string) filter {
	irregular := on(f.Path, "$regex", irregularDate)
	if f.Kind == query.Date {
		irregular = and(irregular, on(f.Path, "$regex", value[:len("2006")]))
	}
	return or(and(beyondTime(f, query.Gte, value), beyondTime(f, query.Lte, value)), irregular)
}

// digitsOf matches text that has the significant digits of n.
func digitsOf(n json.Number) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(string(n)), "e")
	digits := strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "-0")
	if digits == "" {
		return `^\D*0[0.]*(\D|$)`
	}
	return `^\D*(0[0.]*)?` + strings.Join(strings.Split(digits, ""), `\.?`) + `[0.]*(\D|$)`
}

// anyCase matches the start of part, whatever its case.
func anyCase(part string) string {
	const longest = 100
	var pattern strings.Builder
	for i, r := range []rune(strings.ToLower(part)) {
		if i == longest || r >= firstSurrogate || r < ' ' {
			break
		}
		pattern.WriteString(letter(r, ""))
	}
	if pattern.Len() == 0 {
		return "^"
	}
	return pattern.String()
}

// letter matches r in every case and, if r has cases, the characters of a class.
func letter(r rune, class string) string {
	cases := string(r)
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		cases += string(other)
	}
	switch {
	case r == 'i':
		cases += "İ"
	case cases == string(r):
		return regexp.QuoteMeta(cases)
	}
	return "[" + cases + class + "]"
}

// literalOf returns text that every match of a pattern contains, or "".
func literalOf(pattern string) string {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	parts := []*syntax.Regexp{parsed}
	if parsed.Op == syntax.OpConcat {
		parts = parsed.Sub
	}
	var longest []rune
	for _, part := range parts {
		if part.Op == syntax.OpLiteral && len(part.Rune) > len(longest) {
			longest = part.Rune
		}
	}
	return string(longest)
}

// spelt matches a word as query.Words gives it, in any case and with any accents.
func spelt(word []rune) string {
	var pattern strings.Builder
	for _, r := range word {
		switch {
		case r >= firstSurrogate || unicode.Is(unicode.Hangul, r):
			// Words takes such characters apart, so the stored ones are not these.
			return "[^ -~]"
		case r <= unicode.MaxASCII:
			pattern.WriteString(letter(r, "À-ɏḀ-ỿ"))
		default:
			pattern.WriteString(letter(r, "Ά-ΐά-ΰϊ-ώЁЇЙйёї"))
		}
		if !unicode.IsDigit(r) {
			pattern.WriteString("[\u0300-\u036f]?")
		}
	}
	return pattern.String()
}

// misspelt matches a word despite one typo.
func misspelt(word []rune) string {
	if !query.Fuzzy(string(word)) {
		return spelt(word)
	}
	// A typo leaves one side of the middle letter whole, which is enough to go by
	// in a word of this length.
	const long = 7
	if middle := len(word) / 2; len(word) >= long {
		return spelt(word[:middle]) + "|" + spelt(word[middle+1:])
	}
	forms := []string{spelt(word[1:]), spelt(word[:len(word)-1])}
	for i := range len(word) - 1 {
		forms = append(forms, spelt(word[:i])+spelt(word[i+1:i+2])+spelt(word[i:i+1])+spelt(word[i+2:]))
		if i > 0 {
			forms = append(forms, spelt(word[:i])+".{0,2}"+spelt(word[i+1:]))
		}
	}
	return strings.Join(forms, "|")
}
