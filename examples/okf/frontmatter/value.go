package frontmatter

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// A Value is a YAML value, seen through aliases and merge keys. The zero Value is absent.
type Value struct{ node *yaml.Node }

// duplicate is the value of a key that is given twice: present, and of no kind.
var duplicate = Value{new(yaml.Node)}

func valueOf(n *yaml.Node) Value {
	if n.Kind == yaml.AliasNode {
		return Value{n.Alias}
	}
	return Value{n}
}

func (v Value) is(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

// Present reports whether there is a value, even a null or malformed one.
func (v Value) Present() bool { return v.node != nil }

// IsMap reports whether v is a mapping.
func (v Value) IsMap() bool { return v.is(yaml.MappingNode) }

// IsList reports whether v is a sequence.
func (v Value) IsList() bool { return v.is(yaml.SequenceNode) }

// IsNull reports whether v is present and null.
func (v Value) IsNull() bool { return v.is(yaml.ScalarNode) && v.node.ShortTag() == "!!null" }

// IsString reports whether v is a string, or a date that could be one.
func (v Value) IsString() bool {
	return v.is(yaml.ScalarNode) && (v.node.ShortTag() == "!!str" || v.node.ShortTag() == "!!timestamp")
}

// Text returns a scalar as it is spelt, and "" for null and all else.
func (v Value) Text() string {
	if !v.is(yaml.ScalarNode) || v.IsNull() {
		return ""
	}
	return v.node.Value
}

// Items returns a list's items.
func (v Value) Items() (items []Value) {
	if v.IsList() {
		for _, n := range v.node.Content {
			items = append(items, valueOf(n))
		}
	}
	return items
}

// Fields returns a mapping's own members.
func (v Value) Fields() (fields []Field) {
	for i := 0; v.IsMap() && i < len(v.node.Content); i += 2 {
		fields = append(fields, F(valueOf(v.node.Content[i]).Text(), valueOf(v.node.Content[i+1])))
	}
	return fields
}

// Get returns a mapping's member.
func (v Value) Get(key string) (found Value) {
	for i := 0; v.IsMap() && i < len(v.node.Content); i += 2 {
		if valueOf(v.node.Content[i]).node.Value != key {
			continue
		}
		if found.Present() {
			return duplicate
		}
		found = valueOf(v.node.Content[i+1])
	}
	if found.Present() {
		return found
	}
	return v.merged(key)
}

func (v Value) merged(key string) Value {
	for i := 0; v.IsMap() && i < len(v.node.Content); i += 2 {
		if k := v.node.Content[i]; k.Value != "<<" || k.ShortTag() != "!!merge" {
			continue
		}
		from := valueOf(v.node.Content[i+1])
		for _, m := range append(from.Items(), from) {
			if found := m.Get(key); found.Present() {
				return found
			}
		}
	}
	return Value{}
}

// String returns a string to write. The empty one is absent.
func String(s string) Value {
	v := Time(s)
	if v.Present() {
		v.node.Tag = "!!str"
		// Readers of YAML 1.1 take these words for booleans.
		if strings.ContainsAny(s, "\n\r\u0085\u2028\u2029") || slices.Contains([]string{"yes", "no", "on", "off"}, strings.ToLower(s)) {
			v.node.Style = yaml.DoubleQuotedStyle
		}
	}
	return v
}

// Literal returns a number or a boolean to write. The empty one is absent.
func Literal(s string) Value {
	var doc yaml.Node
	if s == "" || yaml.Unmarshal([]byte(s), &doc) != nil {
		return Value{}
	}
	return Value{doc.Content[0]}
}

// Time returns a date or time to write, without quotes where YAML allows. The empty one is absent.
func Time(s string) Value {
	if s == "" {
		return Value{}
	}
	return Value{&yaml.Node{Kind: yaml.ScalarNode, Value: s}}
}

// List returns a list to write.
func List(items ...Value) Value {
	n := &yaml.Node{Kind: yaml.SequenceNode}
	for _, item := range items {
		n.Content = append(n.Content, item.node)
	}
	return Value{n}
}

// A Field is a member of a mapping.
type Field struct {
	Key   string
	Value Value
}

// F returns a Field.
func F(key string, value Value) Field { return Field{key, value} }

// Map returns a mapping to write. Set removes the members whose value is absent.
func Map(fields ...Field) Value {
	n := &yaml.Node{Kind: yaml.MappingNode}
	for _, f := range fields {
		n.Content = append(n.Content, String(f.Key).node, f.Value.node)
	}
	return Value{n}
}

// written returns a copy of a value, without its absent members.
func (v Value) written() *yaml.Node {
	n := *v.node
	n.Content = nil
	for i, child := range v.node.Content {
		if child != nil && (!v.IsMap() || v.node.Content[i|1] != nil) {
			n.Content = append(n.Content, Value{child}.written())
		}
	}
	return &n
}

// sameAs compares what two values mean, and not how they are spelt.
func (v Value) sameAs(other Value) bool {
	a, b := v.node, other.node
	switch {
	case a.Kind != b.Kind || a.Value != b.Value || a.Anchor != b.Anchor:
		return false
	case a.Kind == yaml.ScalarNode:
		return a.ShortTag() == b.ShortTag() || v.IsString() && other.IsString()
	}
	return slices.EqualFunc(a.Content, b.Content, func(a, b *yaml.Node) bool { return Value{a}.sameAs(Value{b}) })
}
