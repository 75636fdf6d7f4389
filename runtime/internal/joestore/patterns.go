package joestore

import (
	"encoding/json"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// The patterns in this file mean the same to JavaScript, MongoDB and Go, take no
// options, and cannot make an engine backtrack far.

// firstSurrogate is where JavaScript's order of text, and its idea of one
// character, begin to differ from ours.
const firstSurrogate = 0xD800

// digitsOf matches text that has the significant digits of n.
func digitsOf(n json.Number) string {
	mantissa, _, _ := strings.Cut(strings.ToLower(string(n)), "e")
	digits := strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "-0")
	if digits == "" {
		return `^\D*0[0.,]*(\D|$)`
	}
	return `^\D*(0[0.,]*)?` + strings.Join(strings.Split(digits, ""), `\D?`) + `[0.]*(\D|$)`
}

// anyCase matches the text, or one that begins like a long one, whatever its case and
// the space around it.
func anyCase(text string) string {
	const longest, space = 40, "[^!-~]*"
	pattern := "^" + space
	for i, r := range []rune(text) {
		if i == longest || r >= firstSurrogate || r < ' ' {
			return pattern
		}
		pattern += letter(r, "")
	}
	return pattern + space + "$"
}

// letter matches r in every case and, if r has cases, the characters of a class.
func letter(r rune, class string) string {
	cases := []rune{r}
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	switch {
	case r == 'i':
		cases = append(cases, 'İ', 'ı')
	case len(cases) == 1:
		return regexp.QuoteMeta(string(r))
	}
	return "[" + string(cases) + class + "]"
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

// ligatures holds the letters that query.Fold writes as two.
var ligatures = map[string]string{"ss": "ßẞ", "ae": "æÆǣǢǽǼ", "oe": "œŒ", "th": "þÞ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ", "ij": "ĳĲ"}

// wordPattern matches a word as query.Words gives it, in any case and with any accents.
func wordPattern(word []rune) string {
	var pattern strings.Builder
	for i := 0; i < len(word); i++ {
		if word[i] >= firstSurrogate {
			return "[^ -~]"
		}
		if joined, ok := ligatures[string(word[i:min(i+2, len(word))])]; ok {
			pattern.WriteString("(" + accented(word[i]) + accented(word[i+1]) + "|[" + joined + "])")
			i++
		} else {
			pattern.WriteString(accented(word[i]))
		}
	}
	return pattern.String()
}

// accented matches a letter of a word, and its accents.
func accented(r rune) string {
	const accents = "[\u0300-\u036f]*"
	parts := []rune(norm.NFD.String(string(r)))
	switch {
	case unicode.IsDigit(r):
		return string(r)
	case r <= unicode.MaxASCII:
		return letter(r, "À-ɏḀ-ỿ") + accents
	case len(parts) > 1:
		return "(" + letter(r, "") + "|" + letter(parts[0], "") + string(parts[1:]) + ")"
	case unicode.In(r, unicode.Hebrew, unicode.Arabic):
		return "[" + string(r) + "آ-ئ][" + combining + "]*"
	}
	return letter(r, "Ά-ΐά-ΰϊ-ώἀ-ῼЀЁЍѐёѝ") + accents
}

// typoPattern matches a word despite one typo.
func typoPattern(word []rune) string {
	if !query.Fuzzy(string(word)) {
		return wordPattern(word)
	}
	// A typo leaves one side of the middle letter whole, which is enough to go by
	// in a word of this length.
	const long = 7
	if middle := len(word) / 2; len(word) >= long {
		return wordPattern(word[:middle]) + "|" + wordPattern(word[middle+1:])
	}
	forms := []string{wordPattern(word[1:]), wordPattern(word[:len(word)-1])}
	for i := range len(word) - 1 {
		forms = append(forms, wordPattern(word[:i])+wordPattern(word[i+1:i+2])+wordPattern(word[i:i+1])+wordPattern(word[i+2:]))
		if i > 0 {
			forms = append(forms, wordPattern(word[:i])+".{0,2}"+wordPattern(word[i+1:]))
		}
	}
	return strings.Join(forms, "|")
}
