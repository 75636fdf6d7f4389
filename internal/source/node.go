// Package source reads JSON and YAML files into one tree that keeps positions.
// It may import spec, jsonvalue and suggest.
package source

import (
	"encoding/json"
	"strconv"

	"github.com/joinery-mcp/joinery/spec"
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
	Pos  spec.Pos
	// Text is a string's value, or the JSON literal of a number or boolean.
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
func (n *Node) True() bool { return n.Is(Bool) && n.Text == "true" }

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
