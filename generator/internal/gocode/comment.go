package gocode

import (
	"strings"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/spec/schema"
)

const (
	lineWidth = 96
	// maxSummary keeps comments short; the contracts hold the whole text.
	maxSummary = 400
)

// documentation returns the description of s, or else a title that says more than its name.
func documentation(s *schema.Schema, name string) string {
	if s.Description != "" || strings.EqualFold(names.Pascal(s.Title), name) {
		return strings.TrimSpace(s.Description)
	}
	return strings.TrimSpace(s.Title)
}

// summary returns the start of a description's first paragraph.
func summary(text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(strings.ReplaceAll(text, "\r", "")), "\n\n")
	short := clip.Text(text, maxSummary)
	if end := strings.LastIndex(short, ". "); short != text && end > 0 {
		return short[:end+1]
	}
	return short
}

// comment writes paragraphs, the later ones as summaries. Whatever a source
// put in them stays a comment.
func comment(g *jen.Group, paragraphs ...string) {
	for i, paragraph := range paragraphs {
		if i > 0 {
			paragraph = summary(paragraph)
		}
		words := strings.FieldsFunc(paragraph, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) })
		if len(words) == 0 {
			continue
		}
		if i > 0 {
			g.Comment("//")
		}
		line := "//"
		for _, word := range words {
			if len(line)+len(word) >= lineWidth && line != "//" {
				g.Comment(line)
				line = "//"
			}
			if line == "//" && strings.HasPrefix(word, "+build") {
				word = `\` + word // gofmt would make a build constraint of the line
			}
			line += " " + word
		}
		g.Comment(line)
	}
}
