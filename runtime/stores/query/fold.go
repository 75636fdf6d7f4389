package query

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold returns text as it is sorted and searched: in lower case, without accents, and in
// one Unicode form. Marks that make another letter stay, as in й, が and the vowels of
// Indic scripts.
func Fold(text string) string {
	if isASCII(text) {
		return strings.ToLower(text)
	}
	folded := make([]byte, 0, len(text))
	var base rune
	for _, r := range norm.NFKD.String(text) {
		if isAccent(r, base) {
			continue
		}
		// By way of upper case, ς becomes σ and ı becomes i.
		base = unicode.ToLower(unicode.ToUpper(r))
		if plain, ok := plainLetters[base]; ok {
			folded = append(folded, plain...)
		} else {
			folded = utf8.AppendRune(folded, base)
		}
	}
	return string(norm.NFC.Bytes(folded))
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// plainLetters holds what people type for characters that Unicode does not take apart.
var plainLetters = map[rune]string{
	'ß': "ss", 'æ': "ae", 'œ': "oe", 'þ': "th", 'ø': "o", 'ł': "l", 'đ': "d", 'ð': "d", 'ħ': "h", 'ŧ': "t", '’': "'",
}

// isAccent reports whether r is a mark that leaves base the same letter.
func isAccent(r, base rune) bool {
	const grave, acute, diaeresis = '\u0300', '\u0301', '\u0308'
	switch {
	case r < grave:
		return false
	case r > '\u036f':
		// Hebrew and Arabic are mostly written without their points.
		isPoint := r >= '\u0591' && r <= '\u0670' && unicode.Is(unicode.Mn, r)
		return isPoint || unicode.Is(unicode.Variation_Selector, r)
	case unicode.Is(unicode.Cyrillic, base):
		isStress := r == grave || r == acute && base != 'г' && base != 'к'
		return isStress || r == diaeresis && base == 'е'
	}
	return unicode.IsLetter(base)
}

// bare is [Fold] without the space around the text.
func bare(text string) string {
	return strings.TrimFunc(Fold(text), func(r rune) bool { return r <= ' ' })
}
