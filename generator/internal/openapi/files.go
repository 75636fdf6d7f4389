package openapi

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// follow returns what n stands for: itself, or the end of its chain of references.
func (r *reader) follow(n *source.Node) (*source.Node, error) {
	const longestChain = 32
	for range longestChain {
		ref := n.Get("$ref")
		if !ref.Is(source.String) {
			return n, nil
		}
		var err error
		n, err = r.target(ref)
		if err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("the reference %q leads back to itself", n.Get("$ref").Str())
}

// target returns what one reference points at, in its own file or another local one.
func (r *reader) target(ref *source.Node) (*source.Node, error) {
	file, pointer, _ := strings.Cut(ref.Text, "#")
	if strings.Contains(file, "://") || strings.HasPrefix(file, "//") {
		return nil, fmt.Errorf("the reference %q is not fetched (save it as a local file)", ref.Text)
	}
	path := ref.Pos.File
	file = filepath.FromSlash(unescape(file))
	if filepath.IsAbs(file) {
		path = file
	} else if file != "" {
		path = filepath.Join(filepath.Dir(path), file)
	}
	n := r.file(path, ref.Pos)
	pointer = strings.TrimPrefix(pointer, "/")
	if pointer != "" {
		for step := range strings.SplitSeq(pointer, "/") {
			n = n.Get(schema.UnescapeToken(unescape(step)))
		}
	}
	if n == nil {
		return nil, fmt.Errorf("the reference %q leads nowhere", ref.Text)
	}
	return n, nil
}

// file reads each file once. One that cannot be read is an error: the
// description is not faulty then, but incomplete.
func (r *reader) file(path string, from spec.Pos) *source.Node {
	if path == r.root.Pos.File || filepath.Clean(path) == filepath.Clean(r.root.Pos.File) {
		return r.root
	}
	n, read := r.files[path]
	if !read {
		n = source.ReadFile(path, from, r.diags)
		r.files[path] = n
	}
	return n
}

// unescape keeps a name with a stray "%" as it is written.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// text returns a scalar as text: YAML makes numbers of names such as 2024.
func text(n *source.Node) string {
	if n == nil {
		return ""
	}
	return n.Text
}

// texts returns a list of scalars, or a lone one as a list.
func texts(n *source.Node) []string {
	var list []string
	if text(n) != "" {
		list = append(list, n.Text)
	}
	for _, item := range n.Items() {
		if item.Text != "" {
			list = append(list, item.Text)
		}
	}
	return list
}

// flag reads a boolean, quoted or not.
func flag(n *source.Node) bool { return n.True() || text(n) == "true" }
