package frontmatter

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// splice replaces a span of the text. Each edit also changes the tree, and is
// refused unless the new text means exactly that tree.
func (d *Document) splice(from, to int, text string) {
	wanted := d.Root()
	if d.Err != nil || from > to || d.load(d.text[:from]+text+d.text[to:]) != nil || !d.Root().sameAs(wanted) {
		d.Refuse("the frontmatter cannot take this edit in place; it is too long, or its YAML is unusual")
	}
}

// cut is splice for a span that holds these nodes, and must hold no comment.
func (d *Document) cut(from, to int, text string, nodes ...*yaml.Node) {
	if d.comments(from, to, nodes...) != nil {
		d.Refuse("the edit would remove a comment")
	}
	d.splice(from, to, text)
}

func (d *Document) dump(n *yaml.Node) string {
	// Dump strips the tags of the nodes that it is given, so it gets copies.
	text, err := yaml.Dump(Value{n}.written(), yaml.WithV4Defaults(), yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1), yaml.WithQuotePreference(yaml.QuoteDouble))
	if err != nil {
		d.Refuse("the value cannot be written as YAML: %w", err)
	}
	return string(text)
}

// inline writes a list's item, or a mapping's key and value, on one line.
func (d *Document) inline(kind yaml.Kind, member ...*yaml.Node) string {
	text := d.dump(&yaml.Node{Kind: kind, Style: yaml.FlowStyle, Content: member})
	if d.Err != nil {
		return ""
	}
	return text[1 : len(text)-len("]\n")]
}

// add puts a member at the end of a collection.
func (d *Document) add(parent *yaml.Node, member ...*yaml.Node) {
	at, text := len(d.text), ""
	switch last := len(parent.Content) - 1; {
	case isFlow(parent) && last < 0:
		at, text = d.content(parent)+1, d.inline(parent.Kind, member...)
	case isFlow(parent):
		at, text = d.end(parent.Content[last]), ", "+d.inline(parent.Kind, member...)
	default:
		indent := 0
		if last >= 0 {
			first := d.memberStart(parent, 0)
			indent = first - lineStart(d.text, first)
		}
		if parent != d.root {
			at = lineEnd(d.text, d.end(parent))
		}
		for line := range strings.Lines(d.dump(&yaml.Node{Kind: parent.Kind, Content: member})) {
			text += strings.Repeat(" ", indent) + strings.TrimSuffix(line, "\n") + d.Newline
		}
	}
	if !d.Fenced() {
		d.open, d.close = "---"+d.Newline, "---"+d.Newline
	}
	parent.Content = append(parent.Content, member...)
	d.splice(at, at, text)
}

// memberStart returns where the member that starts with Content[i] does: at its key, its dash or itself.
func (d *Document) memberStart(parent *yaml.Node, i int) int {
	switch {
	case parent.Kind == yaml.MappingNode || isFlow(parent):
		return d.start(parent.Content[i])
	case i == 0:
		return d.content(parent)
	}
	return d.skip(d.end(parent.Content[i-1]), "")
}

// replace swaps a scalar for a value.
func (d *Document) replace(parent *yaml.Node, i int, value *yaml.Node) {
	old := parent.Content[i]
	from, to := d.start(old), d.end(old)
	text := strings.TrimSuffix(d.dump(value), "\n")
	if isFlow(parent) || value.Kind != yaml.ScalarNode {
		text = d.inline(yaml.SequenceNode, value)
	}
	if from == to {
		text = " " + text
	}
	parent.Content[i] = value
	d.cut(from, to, text, old)
}

// remove takes out the member whose value is Content[i], and leaves its comments.
func (d *Document) remove(parent *yaml.Node, i int) {
	first := i
	if parent.Kind == yaml.MappingNode {
		first--
	}
	member := slices.Clone(parent.Content[first : i+1])
	from, to := d.memberStart(parent, first), d.end(member[len(member)-1])
	indent := d.text[lineStart(d.text, from):from]
	ownLines := !isFlow(parent) && strings.TrimSpace(indent) == ""
	switch {
	case ownLines:
		from, to = from-len(indent), lineEnd(d.text, to)
	case i+1 < len(parent.Content):
		if next := d.memberStart(parent, i+1); isFlow(parent) || d.comments(to, next) == nil {
			to = next
		}
	case first > 0:
		from = d.end(parent.Content[first-1])
	}
	parent.Content = slices.Delete(parent.Content, first, i+1)
	if !ownLines {
		d.cut(from, to, "", member...)
		return
	}
	var kept strings.Builder
	for _, at := range d.comments(from, to, member...) {
		if before := d.text[lineStart(d.text, at):at]; strings.TrimSpace(before) == "" {
			kept.WriteString(before)
		} else {
			kept.WriteString(indent)
		}
		kept.WriteString(d.text[at:lineEnd(d.text, at)])
	}
	d.splice(from, to, kept.String())
}

// wrapInList turns the mapping at Content[i] into a list of it.
func (d *Document) wrapInList(parent *yaml.Node, i int) {
	item := parent.Content[i]
	from, to := d.start(item), d.end(item)
	text := "[" + d.text[from:to] + "]"
	if !isFlow(item) {
		text = "- " + strings.ReplaceAll(d.text[from:to], "\n", "\n  ")
	}
	parent.Content[i] = List(Value{item}).node
	d.splice(from, to, text)
}
