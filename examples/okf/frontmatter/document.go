// Package frontmatter reads the YAML at the top of a Markdown file, and edits it
// in place, so that every other byte stays. It imports nothing of this module.
package frontmatter

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	maxYAML = 1 << 20
	bom     = "\uFEFF"
)

// ErrEncoding says that a file is not UTF-8.
var ErrEncoding = errors.New("the file is not UTF-8")

// A Document is a Markdown file.
type Document struct {
	// Body is all that follows the closing fence.
	Body string
	// Newline is the file's own line ending.
	Newline string
	// Err is why an edit was refused. Once it is set, edits do nothing.
	Err error

	mark, open, close string
	source
	root *yaml.Node
}

// Parse reads a file, with or without frontmatter.
func Parse(text string) (*Document, error) {
	if !utf8.ValidString(text) {
		return nil, ErrEncoding
	}
	d := &Document{Body: strings.TrimPrefix(text, bom), Newline: "\n", root: Map().node}
	d.mark = text[:len(text)-len(d.Body)]
	rest := d.Body
	first := rest[:lineEnd(rest, 0)]
	if strings.HasSuffix(first, "\r\n") {
		d.Newline = "\r\n"
	}
	if !isFence(first) {
		return d, nil
	}
	at := len(first)
	for line := range strings.Lines(rest[at:]) {
		if isFence(line) {
			d.open, d.close, d.Body = first, line, rest[at+len(line):]
			return d, d.load(rest[len(first):at])
		}
		at += len(line)
	}
	return nil, errors.New("the frontmatter has no closing --- line")
}

// Join returns the file that has this frontmatter and body.
func Join(frontmatter, body string) string {
	newline := "\n"
	if strings.Contains(frontmatter, "\r\n") {
		newline = "\r\n"
	}
	if !strings.HasSuffix(frontmatter, "\n") {
		frontmatter += newline
	}
	return "---" + newline + strings.TrimPrefix(frontmatter, bom) + "---" + newline + body
}

func isFence(line string) bool { return strings.TrimRight(line, " \t\r\n") == "---" }

func (d *Document) load(text string) error {
	if len(text) > maxYAML {
		return errors.New("the frontmatter is longer than 1 MiB")
	}
	var doc, next yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	switch err := decoder.Decode(&doc); {
	case errors.Is(err, io.EOF):
		doc.Content = []*yaml.Node{Map().node}
	case err != nil:
		return fmt.Errorf("the frontmatter is not YAML: %w", err)
	case doc.Content[0].Kind != yaml.MappingNode || !errors.Is(decoder.Decode(&next), io.EOF):
		return errors.New("the frontmatter is not one YAML mapping")
	}
	if budget := 4 * maxYAML; !fits(doc.Content[0], &budget, 0) {
		return errors.New("the frontmatter nests too deeply, or its aliases make it too large")
	}
	d.source, d.root = source{text: text}, doc.Content[0]
	return nil
}

// fits reports whether a value, with its aliases written out, is within a budget.
func fits(n *yaml.Node, budget *int, depth int) bool {
	const deepest = 100
	n = valueOf(n).node
	*budget -= 1 + len(n.Value)
	for _, child := range n.Content {
		if depth > deepest || !fits(child, budget, depth+1) {
			return false
		}
	}
	return *budget >= 0
}

// Fenced reports whether the file has frontmatter.
func (d *Document) Fenced() bool { return d.open != "" }

// YAML returns the frontmatter as it is written.
func (d *Document) YAML() string { return d.text }

// Root returns the frontmatter's mapping, as it is until the next edit.
func (d *Document) Root() Value { return Value{d.root} }

// Get returns a member of the frontmatter.
func (d *Document) Get(key string) Value { return d.Root().Get(key) }

// Span returns the offsets in the file of a member of the frontmatter, or zeros.
func (d *Document) Span(key string) (start, end int) {
	i := indexOf(d.root, key)
	if i < 0 {
		return 0, 0
	}
	head := len(d.mark) + len(d.open)
	return head + d.start(d.root.Content[i-1]), head + d.end(d.root.Content[i])
}

// BodyOffset returns where in the file the body starts.
func (d *Document) BodyOffset() int { return len(d.mark) + len(d.open) + len(d.text) + len(d.close) }

// String returns the file.
func (d *Document) String() string {
	closing := d.close
	if d.Fenced() && d.Body != "" && !strings.HasSuffix(closing, "\n") {
		closing += d.Newline
	}
	return d.mark + d.open + d.text + closing + d.Body
}

// Refuse records why an edit cannot be made, unless one was refused before.
func (d *Document) Refuse(format string, args ...any) {
	if d.Err == nil {
		d.Err = fmt.Errorf(format, args...)
	}
}
