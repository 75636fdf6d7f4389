// Package jsonschema reads JSON Schema as users write it, in drafts 4 to
// 2020-12, and hoists whatever is referred to into definitions. What it cannot
// keep exact it refuses. It may import spec, schema, source, jsonvalue and suggest.
package jsonschema

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// A Reader reads schemas that may share files. After it reports an error, what
// it returns is well formed but admits too much.
type Reader struct {
	// Schemes resolves references such as "resource:task", by their scheme.
	// A function gets the text after the colon, and reports its own errors.
	Schemes map[string]func(name string, from spec.Pos) *schema.Schema

	defs  schema.Defs
	diags *spec.Diagnostics
	// files holds nil for a file that could not be read.
	files map[string]*document
	// faults holds what is wrong with the files that are shared but not yet used.
	faults map[string]spec.Diagnostics
	// shared holds what every file declares, by URI.
	shared  map[string]place
	hoisted map[place]string
	pending []place
	dynamic []dynamicRef
	quoting []quoting
}

// NewReader returns a Reader that adds definitions to defs.
func NewReader(defs schema.Defs, diags *spec.Diagnostics) *Reader {
	return &Reader{
		defs: defs, diags: diags,
		files: map[string]*document{}, faults: map[string]spec.Diagnostics{}, shared: map[string]place{}, hoisted: map[place]string{},
	}
}

// Read reads a schema that stands alone: "#" means n, and relative references
// start from n's file. A nil n admits everything.
func (r *Reader) Read(n *source.Node) *schema.Schema {
	if n == nil {
		return new(schema.Schema)
	}
	doc := r.index(n)
	s := r.convert(place{doc, n})
	r.finish(doc)
	return s
}

// Share makes a file's $id known, so that other files can refer to it by that.
// The file may be a template or no schema at all, so its faults are reported
// only once something uses it.
func (r *Reader) Share(path string) {
	var faults spec.Diagnostics
	loud := r.diags
	r.diags = &faults
	r.open(path, spec.Pos{File: path})
	r.diags, r.faults[fileURL(path).String()] = loud, faults
}

// File reads a file into a definition, once, and returns a reference to it.
func (r *Reader) File(path string, from spec.Pos) *schema.Schema {
	doc := r.open(path, from)
	if doc == nil {
		return &schema.Schema{Ref: r.Define(stem(path), new(schema.Schema))}
	}
	s := &schema.Schema{Ref: r.hoist(place{doc, doc.root})}
	r.finish(doc)
	return s
}

// Define adds a definition, and returns the key to refer to it by.
func (r *Reader) Define(name string, s *schema.Schema) string {
	key := name
	for n := len(r.defs); r.defs[key] != nil || key == ""; n++ {
		key = strconv.Itoa(n) + "#" + name
	}
	r.defs[key] = s
	return key
}

// Name returns the name that a definition's key was made from.
func Name(key string) string { return key[strings.LastIndexByte(key, '#')+1:] }

func (r *Reader) open(path string, from spec.Pos) *document {
	uri := fileURL(path).String()
	doc, known := r.files[uri]
	if known {
		*r.diags = append(*r.diags, r.faults[uri]...)
		delete(r.faults, uri)
		return doc
	}
	if root := source.ReadFile(path, from, r.diags); root != nil {
		doc = r.index(root)
		for id, n := range doc.ids {
			if first, taken := r.shared[id]; taken && !strings.Contains(id, "#") {
				doc.ambiguous[id], first.doc.ambiguous[id] = first.node.Pos, n.Pos
			} else if !taken {
				r.shared[id] = place{doc, n}
			}
		}
	}
	r.files[uri] = doc
	return doc
}

// hoist names the definition for a place, and leaves it for finish to fill, so
// that a cycle or a long chain of references costs no stack.
func (r *Reader) hoist(p place) string {
	key, ok := r.hoisted[p]
	if !ok {
		key = r.Define(p.name(), new(schema.Schema))
		r.hoisted[p], r.pending = key, append(r.pending, p)
	}
	return key
}

func (r *Reader) finish(doc *document) {
	for len(r.pending) > 0 {
		p := r.pending[0]
		r.pending = r.pending[1:]
		r.defs[r.hoisted[p]] = r.convert(p)
	}
	r.checkDynamic(doc)
	for _, q := range r.quoting {
		q.retype(r.defs.Get)
	}
	r.quoting = nil
}

func fileURL(path string) *url.URL {
	abs, _ := filepath.Abs(path) // without a working directory, reading fails and says so
	return &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/")}
}

// stem is a file's name without its extensions.
func stem(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return strings.TrimSuffix(name, ".schema")
}
