package source

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Limits on one file.
const (
	MaxBytes = 64 << 20
	MaxDepth = 200
	// maxValues bounds a file's lines, and each kind of mark that starts a value.
	maxValues = 3_000_000
	// maxAliased bounds the values that YAML aliases may add. Text counts as one
	// more for each aliasedText bytes.
	maxAliased, aliasedText = 1_000_000, 32
)

// Text decodes a file's bytes: UTF-8, or what its byte-order mark says.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(encoding.UTF8Validator))
}

// ReadText returns a file's text, or reports why it cannot at from, the place
// that names the file.
func ReadText(path string, from spec.Pos, diags *spec.Diagnostics) ([]byte, bool) {
	data, err := readText(path)
	switch pathErr, unreadable := errors.AsType[*fs.PathError](err); {
	case unreadable:
		diags.Errorf(from, "FILE_UNREADABLE", "cannot read %s: %v; check the path", path, pathErr.Err)
	case err != nil:
		pos := spec.Pos{File: path, Line: bytes.Count(data, []byte("\n")) + 1}
		diags.Errorf(pos, "FILE_ENCODING", "the file is not UTF-8; save it as UTF-8")
	case len(data) > MaxBytes:
		diags.Errorf(spec.Pos{File: path}, "FILE_TOO_LARGE", "the file passes %d MiB; split it", MaxBytes>>20)
	default:
		return data, true
	}
	return nil, false
}

func readText(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(Text(f), MaxBytes+1))
}

// ReadFile parses a file, or reports why it cannot and returns nil.
func ReadFile(path string, from spec.Pos, diags *spec.Diagnostics) *Node {
	data, ok := ReadText(path, from, diags)
	if !ok {
		return nil
	}
	return Parse(path, data, diags)
}

// Parse reads JSON when the name ends in ".json", and YAML otherwise. It
// returns nil after reporting an error.
func Parse(name string, data []byte, diags *spec.Diagnostics) *Node {
	p := parser{name: name}
	var root *Node
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		p.diags.Errorf(spec.Pos{File: name}, "FILE_EMPTY", "the file is empty; add its content")
	case slices.ContainsFunc(valueMarks, func(mark string) bool { return bytes.Count(data, []byte(mark)) > maxValues }):
		p.diags.Errorf(spec.Pos{File: name}, "FILE_TOO_LARGE", "the file holds more than %d values or lines; split it", maxValues)
	case strings.EqualFold(filepath.Ext(name), ".json"):
		root = p.json(data)
	default:
		root = p.yaml(data)
	}
	*diags = append(*diags, p.diags...)
	if len(p.diags) > 0 {
		return nil
	}
	return root
}

// valueMarks are counted before parsing, since a parsed value takes a hundred
// times the memory of its shortest spelling.
var valueMarks = []string{"\n", "\r", ",", "[", "{", "- ", "? "}

// pastDepth is in the error by which either library refuses deep nesting.
const pastDepth = "exceeded max depth"

type parser struct {
	name    string
	diags   spec.Diagnostics
	aliased int
}

func (p *parser) tooDeep(pos spec.Pos) {
	p.diags.Errorf(pos, "TOO_DEEP", "values nest more than %d deep; flatten them", MaxDepth)
}

func (p *parser) number(n *Node, literal string) {
	n.Kind, n.Text = Number, literal
	if !jsonvalue.IsNumber(literal) {
		p.diags.Errorf(n.Pos, "NUMBER_TOO_LONG", "the number or its exponent passes %d digits; shorten it", jsonvalue.MaxNumber)
	}
}

// sortMembers makes key order irrelevant, and refuses a key given twice.
func (p *parser) sortMembers(n *Node) {
	slices.SortStableFunc(n.Children, func(a, b *Node) int { return strings.Compare(a.Key, b.Key) })
	for i := 1; i < len(n.Children); i++ {
		if first, again := n.Children[i-1], n.Children[i]; first.Key == again.Key {
			p.diags.Errorf(again.KeyPos, "DUPLICATE_KEY", "key %q is also on line %d; keep one", again.Key, first.KeyPos.Line)
		}
	}
}

func findKey(members []*Node, key string) (int, bool) {
	return slices.BinarySearchFunc(members, key, func(n *Node, key string) int { return strings.Compare(n.Key, key) })
}
