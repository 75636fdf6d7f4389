package outline

import (
	"bytes"
	"regexp"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// markdownParser is CommonMark with footnotes. Goldmark's own extension drops
// the markers and definitions that have no partner, which a validator must see.
var markdownParser = parser.NewParser(
	parser.WithBlockParsers(blockParsers()...),
	parser.WithInlineParsers(append(parser.DefaultInlineParsers(), util.Prioritized(markerParser{}, 101), util.Prioritized(runawayLinkParser{}, 102))...),
	parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
)

// deepest bounds nested blocks, and nested brackets in a link's destination.
// Without it goldmark's time grows with the square of a line's length.
const deepest = 32

func blockParsers() []util.PrioritizedValue {
	all := append(parser.DefaultBlockParsers(), util.Prioritized(definitionParser{extension.NewFootnoteBlockParser()}, 999))
	for i := range all {
		if p := all[i].Value.(parser.BlockParser); p.Trigger() != nil {
			all[i].Value = shallowParser{p}
		}
	}
	return all
}

// shallowParser leaves a block that is nested too deeply as text.
type shallowParser struct{ parser.BlockParser }

func (p shallowParser) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	depth := 0
	for n := parent; n != nil; n = n.Parent() {
		depth++
	}
	if depth > 2*deepest && parent.Kind() != ast.KindList { // a list must get its item
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// runawayLinkParser leaves a link as text if its destination keeps opening brackets.
type runawayLinkParser struct{}

func (runawayLinkParser) Trigger() []byte { return []byte("]") }

func (runawayLinkParser) Parse(_ ast.Node, reader text.Reader, _ parser.Context) ast.Node {
	line, segment := reader.PeekLine()
	angled := bytes.HasPrefix(line, []byte("](<"))
	for i, depth := 1, 0; i < len(line) && (angled || line[i] != ' '); i++ {
		switch line[i] {
		case '(', '<':
			depth++
		case ')', '>':
			depth--
		}
		if depth > deepest {
			reader.Advance(1)
			return ast.NewTextSegment(segment.WithStop(segment.Start + 1))
		} else if depth <= 0 {
			break
		}
	}
	return nil
}

// definitionParser leaves a footnote's definition where it stands.
type definitionParser struct{ parser.BlockParser }

func (definitionParser) Close(ast.Node, text.Reader, parser.Context) {}

type marker struct {
	ast.BaseInline
	Marker
	footnote bool
}

var markerKind = ast.NewNodeKind("Marker")

func (m *marker) Kind() ast.NodeKind            { return markerKind }
func (m *marker) Dump(source []byte, level int) { ast.DumpHelper(m, source, level, nil, nil) }

type markerParser struct{}

var markerSyntax = regexp.MustCompile(`^(!?)\[(?:\^([^\[\]\r\n]+)|([0-9]{1,9}))\]`)

// Trigger has "!" since "Yes![^1]" would otherwise open an image.
func (markerParser) Trigger() []byte { return []byte("![") }

func (markerParser) Parse(_ ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	line, segment := reader.PeekLine()
	match := markerSyntax.FindSubmatch(line)
	if match == nil {
		return nil
	}
	size, footnote, number := len(match[0]), string(match[2]), string(match[3])
	if _, defined := pc.Reference(number); number != "" && (defined || size < len(line) && line[size] == '(') {
		return nil // a link
	}
	reader.Advance(size)
	return &marker{Marker: Marker{Span{segment.Start + len(match[1]), segment.Start + size}, footnote + number}, footnote: footnote != ""}
}
