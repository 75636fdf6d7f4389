package frontmatter

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// A source finds nodes in YAML text. The parser gives only the line and column where each starts.
type source struct {
	text string
	// The place found last, counted from zero, which the next search goes on from.
	line, column, offset int
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

// lineEnd returns the start of the next line.
func lineEnd(text string, at int) int {
	if i := strings.IndexByte(text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(text)
}

func (s *source) start(n *yaml.Node) int {
	line, column := n.Line-1, n.Column-1
	if line < s.line || line == s.line && column < s.column {
		*s = source{text: s.text}
	}
	for s.offset < len(s.text) && (s.line < line || s.line == line && s.column < column) {
		r, size := utf8.DecodeRuneInString(s.text[s.offset:])
		s.offset, s.column = s.offset+size, s.column+1
		if strings.ContainsRune("\n\u0085\u2028\u2029", r) || r == '\r' && !strings.HasPrefix(s.text[s.offset:], "\n") {
			s.line, s.column = s.line+1, 0
		}
	}
	return s.offset
}

// skip passes comments, white space and the other characters given.
func (s *source) skip(at int, others string) int {
	for {
		at = len(s.text) - len(strings.TrimLeft(s.text[at:], " \t\r\n"+others))
		if !strings.HasPrefix(s.text[at:], "#") {
			return at
		}
		at = lineEnd(s.text, at)
	}
}

// content returns where a node starts, after its anchor and tag.
func (s *source) content(n *yaml.Node) int {
	at := s.start(n)
	for at < len(s.text) && (s.text[at] == '&' || s.text[at] == '!') {
		at += max(1, strings.IndexAny(s.text[at:], " \t\r\n"))
		if n.Kind != yaml.ScalarNode || n.Value != "" || n.Style&^yaml.TaggedStyle != 0 {
			at = s.skip(at, "")
		}
	}
	return at
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func (s *source) end(n *yaml.Node) int {
	switch last := len(n.Content) - 1; {
	case n.Kind == yaml.ScalarNode || n.Kind == yaml.AliasNode:
		_, end := s.scalar(n)
		return end
	case last < 0:
		return min(s.skip(s.content(n), "[{")+1, len(s.text))
	case isFlow(n):
		return min(s.skip(s.end(n.Content[last]), ",")+1, len(s.text))
	default:
		return s.end(n.Content[last])
	}
}

// scalar returns the span in which a # is text, and starts no comment.
func (s *source) scalar(n *yaml.Node) (start, end int) {
	start = s.content(n)
	if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		for end = start + 1; end < len(s.text); end++ {
			switch quote, c := s.text[start], s.text[end]; {
			case quote == '"' && c == '\\', quote == '\'' && strings.HasPrefix(s.text[end:], "''"):
				end++
			case c == quote:
				return start, end + 1
			}
		}
		return start, len(s.text)
	}
	if n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		start += len(strings.TrimRight(s.text[start:lineEnd(s.text, start)], "\r\n"))
	}
	// In the other styles only white space differs between the text and the value.
	end = start
	for word := range strings.FieldsSeq(n.Value) {
		end = min(end+max(0, strings.Index(s.text[end:], word))+len(word), len(s.text))
	}
	return start, end
}

// comments returns the offsets of the comments in a span that holds these nodes.
func (s *source) comments(from, to int, nodes ...*yaml.Node) (found []int) {
	gap := func(until int) {
		for from < until {
			i := strings.IndexByte(s.text[from:until], '#')
			if i < 0 {
				return
			}
			found, from = append(found, from+i), lineEnd(s.text, from+i)
		}
	}
	var walk func([]*yaml.Node)
	walk = func(nodes []*yaml.Node) {
		for _, n := range nodes {
			walk(n.Content)
			if n.Kind == yaml.ScalarNode {
				start, end := s.scalar(n)
				gap(start)
				from = max(from, end)
			}
		}
	}
	walk(nodes)
	gap(to)
	return found
}
