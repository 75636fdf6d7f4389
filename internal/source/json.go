package source

import (
	"encoding/json"
	"errors"
	"strings"
	"unicode/utf8"

	fast "github.com/segmentio/encoding/json"

	"github.com/joinery-mcp/joinery/spec"
)

// cursor turns rising byte offsets into positions.
type cursor struct {
	data   []byte
	offset int
	pos    spec.Pos
}

func (c *cursor) at(offset int) spec.Pos {
	for ; c.offset < offset; c.offset++ {
		if b := c.data[c.offset]; b == '\n' {
			c.pos.Line, c.pos.Col = c.pos.Line+1, 1
		} else if utf8.RuneStart(b) {
			c.pos.Col++
		}
	}
	return c.pos
}

func (p *parser) json(data []byte) *Node {
	c := cursor{data: data, pos: spec.Pos{File: p.name, Line: 1, Col: 1}}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		if pos := c.at(int(syntax.Offset) - 1); strings.Contains(syntax.Error(), pastDepth) {
			p.tooDeep(pos)
		} else {
			p.diags.Errorf(pos, "SYNTAX", "%v; mend the JSON, which allows no comments, single quotes or trailing commas", syntax)
		}
		return nil
	}
	open := []*Node{{}}
	n := new(Node)
	for t := fast.NewTokenizer(data); t.Next(); {
		parent := open[len(open)-1]
		switch t.Delim {
		case ',', ':':
			continue
		case '}':
			p.sortMembers(parent)
			fallthrough
		case ']':
			open = open[:len(open)-1]
			continue
		}
		n.Pos = c.at(len(data) - t.Remaining() - len(t.Value))
		if t.Delim == 0 && parent.Kind == Object && n.KeyPos.Line == 0 {
			n.Key, n.KeyPos = string(t.String()), n.Pos
			continue
		}
		switch t.Kind().Class() {
		case fast.Object:
			n.Kind, open = Object, append(open, n)
		case fast.Array:
			n.Kind, open = List, append(open, n)
		case fast.String:
			n.Kind, n.Text = String, string(t.String())
		case fast.Bool:
			n.Kind, n.Text = Bool, string(t.Value)
		case fast.Num:
			p.number(n, string(t.Value))
		}
		if len(open) > MaxDepth {
			p.tooDeep(n.Pos)
			return nil
		}
		parent.Children, n = append(parent.Children, n), new(Node)
	}
	return open[0].Children[0]
}
