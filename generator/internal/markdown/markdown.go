// Package markdown writes users' text into Markdown so that it stays text. It
// imports no other package of this module.
package markdown

import (
	"regexp"
	"strings"
	"unicode"
)

var (
	// An underscore inside a word is no emphasis, so names stay readable.
	inline     = regexp.MustCompile("[\\\\`*\\[\\]<>&|~#$]|\\b_+|_+\\b|_+[^[:ascii:]]|://|(?i:www\\.)")
	blockStart = regexp.MustCompile(`^(\d*)([-+=.):])`)
	backticks  = regexp.MustCompile("`+")
)

// oneLine turns each run of spaces and control characters into one space.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
}

// Text returns text as one line, fit for a paragraph, a heading or a table cell.
func Text(text string) string {
	text = inline.ReplaceAllStringFunc(oneLine(text), func(found string) string {
		var b strings.Builder
		for _, r := range found {
			if r < unicode.MaxASCII && !unicode.IsLetter(r) && r != '/' {
				b.WriteByte('\\')
			}
			b.WriteRune(r)
		}
		return b.String()
	})
	return blockStart.ReplaceAllString(text, `$1\$2`)
}

// Code returns text as a code span, fit for a table cell.
func Code(text string) string {
	text = oneLine(text)
	if text == "" || strings.Contains(text, "|") {
		// A bar needs an escape in a table and must have none outside; this form suits both.
		return "<code>" + Text(text) + "</code>"
	}
	ticks := ticksAround(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// Fence returns text as a block of code.
func Fence(language, text string) string {
	ticks := ticksAround(text, 3)
	return ticks + language + "\n" + strings.TrimRight(text, "\n") + "\n" + ticks + "\n"
}

func ticksAround(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}
