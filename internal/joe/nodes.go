package joe

import (
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
)

// payload passes the JSON-RPC reply and the tool result that a saved answer may
// still be in. It returns nil after reporting an answer that is an error.
func payload(n *source.Node, diags *spec.Diagnostics) *source.Node {
	if n.Get("jsonrpc") != nil {
		if n.Get("result") == nil {
			diags.Errorf(n.Pos, "JOE_REPLY_ERROR", "this is JOE's refusal (%.200q), not a result; mend the request and export again", n.Get("error", "message").Str())
			return nil
		}
		n = n.Get("result")
	}
	content := n.Get("content", "0", "text")
	switch {
	case n.Get("isError").True():
		diags.Errorf(n.Pos, "JOE_REPLY_ERROR", "this is JOE's refusal (%.200q), not a result; mend the request and export again", content.Str())
		return nil
	case n.Get("structuredContent") != nil:
		return n.Get("structuredContent")
	case content.Is(source.String):
		return source.Parse(content.Pos.String()+": text.json", []byte(content.Text), diags)
	}
	return n
}

func text(s string, pos spec.Pos) *source.Node {
	return &source.Node{Kind: source.String, Pos: pos, Text: s}
}

func object(pos spec.Pos) *source.Node { return &source.Node{Kind: source.Object, Pos: pos} }

// with returns a copy of the object n with one member set, or removed by nil.
func with(n *source.Node, key string, value *source.Node) *source.Node {
	c := *n
	c.Children = slices.DeleteFunc(slices.Clone(n.Children), func(member *source.Node) bool { return member.Key == key })
	if value != nil {
		member := *value
		if member.Key != key {
			member.Key, member.KeyPos = key, value.Pos
		}
		i, _ := slices.BinarySearchFunc(c.Children, key, func(n *source.Node, key string) int { return strings.Compare(n.Key, key) })
		c.Children = slices.Insert(c.Children, i, &member)
	}
	return &c
}

// first returns the first of these members that is present and not null.
func first(n *source.Node, keys ...string) *source.Node {
	for _, key := range keys {
		if member := n.Get(key); member != nil && member.Kind != source.Null {
			return member
		}
	}
	return nil
}

// texts returns the distinct strings of a list, in order.
func texts(n *source.Node) []string {
	var list []string
	for _, item := range n.Items() {
		if s := item.Str(); s != "" && !slices.Contains(list, s) {
			list = append(list, s)
		}
	}
	return list
}
