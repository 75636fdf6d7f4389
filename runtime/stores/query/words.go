package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/joinery-mcp/joinery/internal/text/typo"
)

// Lengths of words, in letters.
const (
	// ShortestFuzzy is the shortest word that may have a typo, or stand for a
	// word that it begins.
	ShortestFuzzy = 3
	// LongWord is the shortest word that may have two typos, after a Stem without.
	LongWord = 8
	Stem     = 4
	// LongestWord is where Words cuts a word.
	LongestWord = 32
)

// Words splits the [Fold] of text into runs of letters and runs of digits. In scripts
// without spaces each character is a word.
func Words(text string) []string {
	var words []string
	var word []rune
	flush := func() {
		if len(word) > 0 {
			words = append(words, string(word[:min(len(word), LongestWord)]))
			word = word[:0]
		}
	}
	for _, r := range Fold(text) {
		switch {
		case r >= utf8.RuneSelf && unicode.IsMark(r):
			if len(word) > 0 && !unicode.IsDigit(word[0]) {
				word = append(word, r)
			}
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai):
			flush()
			words = append(words, string(r))
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if len(word) > 0 && unicode.IsDigit(r) != unicode.IsDigit(word[0]) {
				flush()
			}
			word = append(word, r)
		default:
			flush()
		}
	}
	flush()
	return words
}

// Words returns the words of the field's values in a record.
func (f Field) Words(fields map[string]any) []string {
	var words []string
	for _, v := range f.written().Values(fields) {
		words = append(words, Words(fmt.Sprint(v))...)
	}
	return words
}

// Fuzzy reports whether a word may match others than itself. Numbers and very
// short words may not.
func Fuzzy(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return utf8.RuneCountInString(word) >= ShortestFuzzy && !unicode.IsDigit(first)
}

// Likeness tells how well a typed word stands for a stored one: 1 when they are
// the same, less for a beginning or a typo, and 0 when it does not.
func Likeness(typed, stored string) float64 {
	switch {
	case typed == stored:
		return 1
	case !Fuzzy(typed) || !Fuzzy(stored):
		return 0
	case strings.HasPrefix(stored, typed):
		return 0.7 + 0.2*float64(len(typed))/float64(len(stored))
	}
	a, b := []rune(typed), []rune(stored)
	switch {
	case typo.Count(a, b, 1) <= 1:
		return 0.75
	case min(len(a), len(b)) >= LongWord && slices.Equal(a[:Stem], b[:Stem]) && typo.Count(a, b, 2) <= 2:
		return 0.5
	}
	return 0
}
