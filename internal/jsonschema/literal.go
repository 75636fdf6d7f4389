package jsonschema

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/joinery-mcp/joinery/internal/shape"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Literal returns the value that n stands for in a place of that shape. YAML's unquoted
// 010 and 1.10 are text where only text fits, and numbers where no text does.
func Literal(n *source.Node, sh *shape.Shape) any {
	switch n.Kind {
	case source.List:
		items := make([]any, len(n.Children))
		for i, item := range n.Children {
			items[i] = Literal(item, sh.Items())
		}
		return items
	case source.Object:
		members := make(map[string]any, len(n.Children))
		for _, member := range n.Children {
			members[member.Key] = Literal(member, cmp.Or(sh.Member(member.Key), shape.Anything()))
		}
		return members
	}
	value, takesText := n.Value(), sh.Types.Has(schema.String)
	if number, ok := n.Number(); ok && !takesText {
		return number
	}
	if n.Unquoted && takesText && !sh.Types.Has(schema.TypeOf(value)) {
		return n.Text
	}
	return value
}

// KeywordValue returns the value of a keyword that holds no schema: a number where the
// keyword takes one, and text as it is written where it takes names.
func KeywordValue(n *source.Node) any {
	switch new(schema.Schema).Field(n.Key).(type) {
	case *json.Number, **int:
		if number, ok := n.Number(); ok {
			return number
		}
	case *string:
		return Literal(n, text)
	case *[]string:
		return Literal(n, texts)
	}
	return n.Value()
}

var (
	text  = shape.Admitted(&schema.Schema{Type: schema.String}, nil)
	texts = shape.Admitted(&schema.Schema{Type: schema.Array, Items: text.Schema}, nil)
)

// A quoting is a schema that quotes values, whose types are known only once its
// references are read.
type quoting struct {
	node   *source.Node
	schema *schema.Schema
}

// HasUnquoted reports whether one of a schema's keywords holds a value that [Literal] must read.
func HasUnquoted(n *source.Node, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(key string) bool { return holdsUnquoted(n.Get(key)) })
}

func holdsUnquoted(n *source.Node) bool {
	return n != nil && (n.Unquoted || slices.ContainsFunc(n.Children, holdsUnquoted))
}

func (r *Reader) noteQuotes(n *source.Node, s *schema.Schema) {
	if HasUnquoted(n, "enum", "const", "default", "examples") {
		r.quoting = append(r.quoting, quoting{n, s})
	}
}

// retype reads the quoted values again, by the schema's types.
func (q quoting) retype(defs schema.Lookup) {
	s := q.schema
	types := s.Copy()
	types.Enum, types.Const = nil, nil
	sh := shape.Admitted(types, defs)
	for key, values := range map[string][]any{"enum": s.Enum, "examples": s.Examples} {
		items := q.node.Get(key).Items()
		for i := range min(len(items), len(values)) {
			values[i] = Literal(items[i], sh)
		}
	}
	if s.Const != nil {
		*s.Const = Literal(q.node.Get("const"), sh)
	}
	if s.Default != nil {
		*s.Default = Literal(q.node.Get("default"), shape.Admitted(s, defs))
	}
}
