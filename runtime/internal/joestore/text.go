package joestore

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// JOE cannot fold text, so these patterns spell out the characters that fold to what is
// sought. They also match any text that does not fold one character at a time.

// combining is the inside of a class: the marks and Hangul letters that query.Fold drops,
// or joins to the character before them.
const combining = "\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u1160-\u11ff\u180b-\u180f\u3099-\u309c\u3131-\u318e"

// irregular ends a pattern. It matches those, and all from firstSurrogate on.
const irregular = "|[" + combining + "]|[^\x01-\ud7ff]"

var isCombining = regexp.MustCompile("[" + combining + "]").MatchString

// folds holds what query.Fold makes of each character that it changes, below firstSurrogate.
var folds = sync.OnceValue(func() map[rune]string {
	all := map[rune]string{}
	for r := range rune(firstSurrogate) {
		if unicode.In(r, unicode.Unified_Ideograph) || r >= '가' {
			continue
		}
		if folded := query.Fold(string(r)); folded != string(r) {
			all[r] = folded
		}
	}
	return all
})

// standsAlone reports whether r, in folded text that was not irregular, comes from one
// stored character.
func standsAlone(r rune) bool {
	if r < ' ' || r >= firstSurrogate {
		return false
	}
	parts := norm.NFD.String(string(r))
	if last, size := utf8.DecodeLastRuneInString(parts); size < len(parts) {
		return isCombining(string(last))
	}
	return norm.NFC.PropertiesString(parts).BoundaryBefore()
}

// class writes characters as the inside of a class.
func class(runes []rune) string {
	slices.Sort(runes)
	var text strings.Builder
	write := func(r rune) {
		if strings.ContainsRune(`\]^-[`, r) {
			text.WriteByte('\\')
		}
		text.WriteRune(r)
	}
	for i, r := range runes {
		follows, followed := i > 0 && runes[i-1] == r-1, i+1 < len(runes) && runes[i+1] == r+1
		if follows && !followed {
			text.WriteByte('-')
		}
		if !follows || !followed {
			write(r)
		}
	}
	return text.String()
}

// foldingAround matches text whose fold contains that of part.
func foldingAround(part string) string {
	const longest = 40
	var run []rune
	for piece := range strings.FieldsFuncSeq(query.Fold(part), func(r rune) bool { return !standsAlone(r) }) {
		if letters := []rune(piece); len(letters) > len(run) {
			run = letters[:min(len(letters), longest)]
		}
	}
	if len(run) == 0 {
		return "^"
	}
	sought, sources := string(run), map[string][]rune{}
	var expanding []rune
	for r, folded := range folds() {
		if utf8.RuneCountInString(folded) == 1 {
			if strings.Contains(sought, folded) {
				sources[folded] = append(sources[folded], r)
			}
		} else if overlap(folded, sought) || overlap(sought, folded) {
			expanding = append(expanding, r)
		}
	}
	var pattern strings.Builder
	for _, r := range run {
		pattern.WriteString("[" + class(append([]rune{r}, sources[string(r)]...)) + "]")
	}
	if expanding != nil {
		pattern.WriteString("|[" + class(expanding) + "]")
	}
	return pattern.String() + irregular
}

// overlap reports whether b can begin within a.
func overlap(a, b string) bool {
	for i := range a {
		if strings.HasPrefix(a[i:], b) || strings.HasPrefix(b, a[i:]) {
			return true
		}
	}
	return false
}

// A block is a range of characters.
type block struct{ first, last rune }

func (b block) has(r rune) bool { return b.first <= r && r <= b.last }

var (
	// In these scripts, marks that are not among combining can join a letter.
	joining = block{'\u0700', '\u1dff'}
	blocks  = []block{
		{' ', '~'}, {'\u00a0', '\u024f'}, {'\u0370', '\u052f'}, {'\u0530', '\u06ff'}, joining, {'\u1e00', '\u1fff'},
		{'\u3041', '\u30ff'}, {'\u4e00', '\u9fff'}, {'\uac00', '\ud7a3'},
	}
)

// foldingBeyond matches text whose fold is that of bound, or is below or else above it.
func foldingBeyond(bound string, below bool) string {
	const longest = 40
	var pattern strings.Builder
	pattern.WriteString("^")
	// Every script is told apart in the first place. After that, ASCII and the bound's own will do.
	known, own := blocks, slices.DeleteFunc(slices.Clone(blocks), func(b block) bool { return !strings.ContainsFunc(" "+bound, b.has) })
	depth, rest := 0, ""
	if below {
		rest = "$"
	}
	for _, r := range query.Fold(bound) {
		if depth == longest || !standsAlone(r) {
			rest = ""
			break
		}
		same, opposite := sides(r, below, known)
		pattern.WriteString("(")
		if below {
			pattern.WriteString("$|")
		}
		pattern.WriteString("[^" + class(slices.Concat(same, opposite)) + "]|[" + class(same) + "]")
		depth, known = depth+1, own
	}
	return pattern.String() + rest + strings.Repeat(")", depth) + irregular
}

// sides lists characters that fold to r, and characters that put a text on the other side
// of r than is wanted. Leaving one out only lets more match, and keeps a pattern short.
func sides(r rune, below bool, known []block) (same, opposite []rune) {
	same = []rune{r}
	letter := string(r)
	for _, b := range known {
		for other := b.first; other <= b.last; other++ {
			folded, changes := folds()[other]
			switch {
			case other == r || b == joining && !norm.NFC.PropertiesString(string(other)).BoundaryAfter():
			case folded == letter:
				same = append(same, other)
			case !changes && other > r == below, changes && !strings.HasPrefix(folded, letter) && folded > letter == below:
				opposite = append(opposite, other)
			}
		}
	}
	return same, opposite
}

// otherText matches text that is not the given one.
func otherText(path, text string) filter { return or(on(path, "$lt", text), on(path, "$gt", text)) }
