// Package source reads JSON and YAML files into one tree that keeps positions.
// It may import spec, jsonvalue and suggest.
package source

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Kind is the JSON type of a Node.
type Kind uint8

// The kinds.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Object
)

func (k Kind) String() string {
	return [...]string{"null", "true or false", "a number", "text", "a list", "an object"}[k]
}

// A Node is one value in a file. Its methods accept a nil Node, as absent.
type Node struct {
	Kind Kind
	// Unquoted marks what YAML takes for a number or a boolean, but may be meant as text.
	// One that JSON does not spell so, such as 010, is a String.
	Unquoted bool
	Pos      spec.Pos
	// Text is a string's value, or a number or boolean as it is written.
	Text string
	// Key and KeyPos name a member of an object.
	Key    string
	KeyPos spec.Pos
	// Children are a list's items, or an object's members sorted by key.
	Children []*Node
}

// Is reports whether n is present and of that kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Get follows keys and list indexes, and returns nil where one is missing.
func (n *Node) Get(path ...string) *Node {
	for _, step := range path {
		n = n.child(step)
	}
	return n
}

func (n *Node) child(step string) *Node {
	if n.Is(Object) {
		if i, ok := findKey(n.Children, step); ok {
			return n.Children[i]
		}
	} else if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(n.Items()) {
		return n.Children[i]
	}
	return nil
}

// PosOf returns the position of the path's last step that exists: of its key,
// where it has one.
func (n *Node) PosOf(path ...string) spec.Pos {
	pos := n.Pos
	for _, step := range path {
		parent := n
		n = n.child(step)
		if n == nil {
			break
		}
		pos = n.Pos
		if parent.Kind == Object {
			pos = n.KeyPos
		}
	}
	return pos
}

// Items returns a list's items, or nil.
func (n *Node) Items() []*Node {
	if !n.Is(List) {
		return nil
	}
	return n.Children
}

// Members returns an object's members, sorted by key, or nil.
func (n *Node) Members() []*Node {
	if !n.Is(Object) {
		return nil
	}
	return n.Children
}

// Str returns a string's value, or "".
func (n *Node) Str() string {
	if !n.Is(String) {
		return ""
	}
	return n.Text
}

// True reports whether n is the boolean true.
func (n *Node) True() bool { return n.Is(Bool) && strings.EqualFold(n.Text, "true") }

// Number returns the number that n stands for where only a number fits. A leading zero
// never means octal: 010 is ten.
func (n *Node) Number() (json.Number, bool) {
	if n.Is(Number) {
		return json.Number(n.Text), true
	}
	if !n.Is(String) || !n.Unquoted || len(n.Text) > jsonvalue.MaxNumber {
		return "", false
	}
	text := strings.ReplaceAll(n.Text, "_", "")
	if m := decimal.FindStringSubmatch(text); m != nil {
		text = strings.TrimSuffix(m[1]+cmp.Or(m[2], "0")+"."+m[3], ".") + m[4]
	} else if whole, ok := new(big.Int).SetString(text, 0); ok {
		text = whole.String()
	}
	return json.Number(text), jsonvalue.IsNumber(text)
}

var decimal = regexp.MustCompile(`^(?:\+|(-))?0*(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$`)

// Value returns n as open JSON.
func (n *Node) Value() any {
	if n == nil {
		return nil
	}
	switch n.Kind {
	case Bool:
		return n.True()
	case Number:
		return json.Number(n.Text)
	case String:
		return n.Text
	case List:
		items := make([]any, len(n.Children))
		for i, item := range n.Children {
			items[i] = item.Value()
		}
		return items
	case Object:
		members := make(map[string]any, len(n.Children))
		for _, member := range n.Children {
			members[member.Key] = member.Value()
		}
		return members
	default:
		return nil
	}
}
