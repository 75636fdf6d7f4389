// Package outline finds the headings, lists, code, links and footnotes of
// Markdown, with their places. It imports nothing of this module.
package outline

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A Span is a range of bytes.
type Span struct{ Start, End int }

// An Outline is the structure of a text. What is in code or raw HTML is not part of it.
type Outline struct {
	// Blocks are the blocks at the top level.
	Blocks []Block
	Links  []Link
	// Footnotes are the markers [^label], and Numbers the markers [1].
	Footnotes, Numbers []Marker
	Definitions        []Definition
	// Anchors holds the fragments that lead into the text, as GitHub names them.
	Anchors map[string]bool
}

// Kind is what a block is.
type Kind int

// The kinds of block.
const (
	Prose Kind = iota
	Heading
	List
	Code
	// Unseen blocks are comments and link definitions.
	Unseen
)

// A Block spans whole lines.
type Block struct {
	Span
	Kind Kind
	// Level is a heading's.
	Level int
	// Text is a heading's title, or the code.
	Text, Language string
	// Unlinked counts a list's items that have no link.
	Unlinked int
}

// A Link is a link's text and destination.
type Link struct{ Text, Target string }

// A Marker is a label in brackets.
type Marker struct {
	Span
	Label string
}

// A Definition is a footnote's text.
type Definition struct{ Label, Text, Raw string }

// Parse outlines a text.
func Parse(markdown string) *Outline {
	w := &walker{Outline: &Outline{Anchors: map[string]bool{}}, text: markdown, source: []byte(markdown), titles: map[string]int{}}
	for n := markdownParser.Parse(text.NewReader(w.source)).FirstChild(); n != nil; n = n.NextSibling() {
		block := Block{Span: Span{w.lineStart(n.Pos()), len(markdown)}}
		if last := len(w.Blocks) - 1; last >= 0 {
			block.Start = max(block.Start, w.Blocks[last].Start)
			w.Blocks[last].End = min(w.Blocks[last].End, block.Start)
		}
		w.describe(n, &block)
		w.Blocks = append(w.Blocks, block)
	}
	return w.Outline
}

// A Section is a first-level heading, with the blocks up to the next.
type Section struct {
	Span
	Heading Block
	Blocks  []Block
}

// Sections returns the first-level sections that have exactly this title.
func (o *Outline) Sections(title string) (sections []Section) {
	inside := false
	for _, b := range o.Blocks {
		last := len(sections) - 1
		switch {
		case b.Level == 1:
			if inside {
				sections[last].End = b.Start
			}
			inside = b.Text == title
			if inside {
				sections = append(sections, Section{Span: b.Span, Heading: b})
			}
		case inside:
			sections[last].Blocks, sections[last].End = append(sections[last].Blocks, b), b.End
		}
	}
	return sections
}

// Normalize returns the form in which CommonMark compares labels.
func Normalize(label string) string { return util.ToLinkReference([]byte(label)) }

type walker struct {
	*Outline
	text   string
	source []byte
	titles map[string]int
}

func (w *walker) lineStart(at int) int {
	return strings.LastIndexByte(w.text[:min(max(at, 0), len(w.text))], '\n') + 1
}

func (w *walker) lineEnd(at int) int {
	if i := strings.IndexByte(w.text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(w.text)
}

func (w *walker) lines(n ast.Node) string { return string(n.Lines().Value(w.source)) }

func (w *walker) describe(n ast.Node, b *Block) {
	switch n := n.(type) {
	case *ast.Heading:
		b.Kind, b.Level, b.Text = Heading, n.Level, strings.TrimSpace(w.lines(n))
	case *ast.FencedCodeBlock:
		b.Kind, b.Text, b.Language = Code, w.lines(n), string(n.Language(w.source))
		b.End = w.lineEnd(max(w.lineEnd(b.Start), lastLine(n))) // through the closing fence
	case *ast.CodeBlock:
		b.Kind, b.Text, b.End = Code, w.lines(n), lastLine(n)
	case *ast.LinkReferenceDefinition:
		b.Kind = Unseen
	case *ast.HTMLBlock:
		if n.HTMLBlockType == ast.HTMLBlockType2 {
			b.Kind = Unseen
		}
	case *ast.List:
		b.Kind = List
		for item := n.FirstChild(); item != nil; item = item.NextSibling() {
			before := len(w.Links)
			w.collect(item, false)
			if len(w.Links) == before {
				b.Unlinked++
			}
		}
		return
	}
	w.collect(n, false)
}

// lastLine returns where the last line inside a block ends.
func lastLine(n ast.Node) int {
	for ; n != nil && n.Type() == ast.TypeBlock; n = n.LastChild() {
		if lines := n.Lines(); lines.Len() > 0 {
			return lines.At(lines.Len() - 1).Stop
		}
	}
	return 0
}

var (
	codeTag    = regexp.MustCompile(`(?i)^<(/?)(code|pre|kbd|samp)[\s>]`)
	htmlAnchor = regexp.MustCompile(`\s(?:id|name)=["']([^"']+)`)
	notInSlug  = regexp.MustCompile(`[^\pL\pM\pN _-]`)
)

// collect gathers what is in a node. Markers do not count in literal text.
func (w *walker) collect(n ast.Node, literal bool) {
	switch n := n.(type) {
	case *ast.Heading:
		slug := strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(w.plain(n)), ""), " ", "-")
		w.titles[slug]++
		if w.titles[slug] > 1 {
			slug = fmt.Sprint(slug, "-", w.titles[slug]-1)
		}
		w.Anchors[slug] = true
	case *ast.HTMLBlock:
		w.anchorsIn(w.lines(n))
	case *ast.Link:
		w.Links, literal = append(w.Links, Link{w.plain(n), unescape(n.Destination)}), true
	case *ast.AutoLink:
		w.Links = append(w.Links, Link{Target: string(n.URL(w.source))})
	case *ast.Image:
		return
	case *extast.Footnote:
		start := min(n.Pos(), len(w.text))
		raw := strings.TrimSpace(w.text[start:w.lineEnd(max(start, lastLine(n)-1))])
		_, prose, _ := strings.Cut(raw, "]:")
		w.Definitions = append(w.Definitions, Definition{string(n.Ref), strings.TrimSpace(prose), raw})
	case *marker:
		if !literal && n.footnote {
			w.Footnotes = append(w.Footnotes, n.Marker)
		} else if !literal {
			w.Numbers = append(w.Numbers, n.Marker)
		}
	}
	inCode := false
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		if html, ok := child.(*ast.RawHTML); ok {
			tag := string(html.Segments.Value(w.source))
			w.anchorsIn(tag)
			if match := codeTag.FindStringSubmatch(tag); match != nil {
				inCode = match[1] == ""
			}
		}
		w.collect(child, literal || inCode)
	}
}

func (w *walker) anchorsIn(html string) {
	for _, match := range htmlAnchor.FindAllStringSubmatch(html, -1) {
		w.Anchors[match[1]] = true
	}
}

// plain returns a node's text, without markup.
func (w *walker) plain(n ast.Node) string {
	var all strings.Builder
	for child := n.FirstChild(); child != nil; child = child.NextSibling() {
		switch child := child.(type) {
		case *ast.Text:
			all.WriteString(unescape(child.Value(w.source)))
		case *marker:
			all.WriteString(w.text[child.Start:child.End])
		default:
			all.WriteString(w.plain(child))
		}
	}
	return all.String()
}

func unescape(text []byte) string {
	return string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(text))))
}
