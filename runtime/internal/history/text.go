package history

import (
	"encoding/json"
	"strings"
	"unicode"
	"unicode/utf8"
)

// margin is how many bytes of a text are kept on each side of a change.
const margin = 40

func diffTexts(before, after string) (stretches []delta) {
	start := 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	if start == len(before) && start == len(after) {
		return unchangedText(after, true, false)
	}
	end := 0
	for start+end < min(len(before), len(after)) && before[len(before)-1-end] == after[len(after)-1-end] {
		end++
	}
	start = min(runeStart(before, start), runeStart(after, start))
	for end > 0 && !utf8.RuneStart(after[len(after)-end]) {
		end--
	}
	was, is := wordBounds(before, start, len(before)-end), wordBounds(after, start, len(after)-end)
	same := func(i, j int) bool { return before[was[i]:was[i+1]] == after[is[j]:is[j+1]] }
	hunks, done := align(len(was)-1, len(is)-1, same), 0
	for i := 0; i < len(hunks); i++ {
		h := hunks[i]
		for ; i+1 < len(hunks) && is[hunks[i+1].after]-is[h.afterEnd] < margin; i++ {
			h.beforeEnd, h.afterEnd = hunks[i+1].beforeEnd, hunks[i+1].afterEnd
		}
		stretches = append(stretches, unchangedText(after[done:is[h.after]], len(stretches) > 0, true)...)
		done = is[h.afterEnd]
		stretches = append(stretches, delta{Before: encode(before[was[h.before]:was[h.beforeEnd]]), After: encode(after[is[h.after]:done])})
	}
	return append(stretches, unchangedText(after[done:], true, false)...)
}

// runeStart returns the start of the character at an offset.
func runeStart(text string, offset int) int {
	for offset > 0 && offset < len(text) && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// wordBounds cuts a part of a text into words, and returns the offsets around them.
func wordBounds(text string, from, to int) []int {
	const longestWord = 32
	bounds, inWord := []int{from}, true
	for i, r := range text[from:to] {
		if !inWord || from+i-bounds[len(bounds)-1] >= longestWord {
			bounds = append(bounds, from+i)
		}
		inWord = unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	if from < to {
		bounds = append(bounds, to)
	}
	return bounds
}

// unchangedText keeps the margin at a stretch's head, its tail or both, and skips the rest.
func unchangedText(text string, head, tail bool) []delta {
	if len(text) <= 3*margin {
		return []delta{{Same: encode(text)}}
	}
	from, to := 0, len(text)
	if head {
		from = runeStart(text, margin)
	}
	if tail {
		to = runeStart(text, len(text)-margin)
	}
	return []delta{{Same: encode(text[:from])}, {Skip: to - from}, {Same: encode(text[to:])}}
}

// decodeText returns "" for an absent text.
func decodeText(data json.RawMessage) string {
	text, _ := decode(data).(string)
	return text
}

func revertText(stretches []delta, after string) string {
	var before strings.Builder
	for _, d := range stretches {
		unchanged := d.Skip + len(decodeText(d.Same))
		before.WriteString(after[:unchanged])
		before.WriteString(decodeText(d.Before))
		after = after[unchanged+len(decodeText(d.After)):]
	}
	return before.String()
}
