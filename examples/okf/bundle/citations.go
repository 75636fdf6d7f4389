package bundle

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/examples/okf/outline"
)

// A citation is a line of a 0.1 Citations section.
type citation struct {
	outline.Span
	// line is as written, and text is without its number or bullet.
	line, text string
	// number is zero for a line that is no citation. Unless it is written, it is a bullet's place.
	number  int
	written bool
}

func (c *Concept) citationSections() []outline.Section {
	if !strings.Contains(c.Body, "Citations") {
		return nil
	}
	return c.outline().Sections("Citations")
}

var citationSyntax = regexp.MustCompile(`^ ?(?:(?:[-*+][ \t]+)?\[([1-9][0-9]{0,8})\]|([1-9][0-9]{0,8})[.)]|[-*+])[ \t]+(\S.*)$`)

func citations(body string, section outline.Section) (entries []citation) {
	count := 0
	for _, block := range section.Blocks {
		at := block.Start
		for line := range strings.Lines(body[block.Start:block.End]) {
			entry := citation{Span: outline.Span{Start: at, End: at + len(line)}, line: strings.TrimRight(line, " \t\r\n")}
			at = entry.End
			if match := citationSyntax.FindStringSubmatch(entry.line); match != nil && (block.Kind == outline.Prose || block.Kind == outline.List) {
				count++
				number, _ := strconv.Atoi(match[1] + match[2]) // zero for a bullet
				entry.text, entry.number, entry.written = match[3], cmp.Or(number, count), number > 0
			}
			if entry.line != "" {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

var bareURL = regexp.MustCompile(`\bhttps?://[^\s<>]*[^\s<>.,;:]`)

// source returns what a citation points to, and whether it points to only that.
func (c citation) source() (source Source, certain bool) {
	var links []outline.Link
	if strings.ContainsAny(c.text, "[<") {
		links = outline.Parse(c.text).Links
	}
	if links == nil {
		for _, url := range bareURL.FindAllString(c.text, -1) {
			if !strings.Contains(url, "(") {
				url = strings.TrimSuffix(url, ")")
			}
			links = append(links, outline.Link{Target: url})
		}
	}
	if links == nil {
		return Source{}, false
	}
	first := links[0]
	return Source{Resource: first.Target, Title: first.Text}, first.Target != "" && !slices.ContainsFunc(links, func(l outline.Link) bool { return l.Target != first.Target })
}
