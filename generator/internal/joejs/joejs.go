// Package joejs reads JOE's _schemas, which are CommonJS files, by running them
// with no network, no files outside the project, a fixed clock and a time limit.
// It links a JavaScript engine, so no server may import it. It may import spec,
// joe and source.
package joejs

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dop251/goja"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Reader reads the schemas of one project.
type Reader struct {
	// Project is the folder whose files a schema may require. Schemas that lie
	// elsewhere may also require those of their own folder, or of the npm package
	// whose top holds that folder.
	Project string
	// Limit bounds the run of one file. Zero is five seconds.
	Limit time.Duration

	// required gathers the files that were loaded for another.
	required map[string]bool
}

// Read reads what joe.ReadDefinitions does, and JavaScript too: whole files, and
// the source of a "fields" function in a JSON export.
func (r Reader) Read(path string, from spec.Pos, diags *spec.Diagnostics) []joe.Definition {
	scripts, found := map[*source.Node]bool{}, map[string]spec.Diagnostics{}
	r.required = map[string]bool{}
	defs := joe.ReadDefinitions(path, from, func(path string, _ *spec.Diagnostics) *source.Node {
		var own spec.Diagnostics
		n := r.file(path, &own)
		scripts[n], found[path] = true, own
		return n
	}, diags)
	// A file that others require, and that exports no schema, is only their helper.
	defs = slices.DeleteFunc(defs, func(def joe.Definition) bool {
		return r.required[def.Node.Pos.File] && def.Node.Get("fields") == nil && def.Node.Get("summary") == nil && def.Node.Get("error") == nil
	})
	for _, file := range jsonvalue.Keys(found) {
		if !r.required[file] || found[file].Err() == nil {
			*diags = append(*diags, found[file]...)
		}
	}
	for _, def := range defs {
		if fields := def.Node.Get("fields"); !scripts[def.Node] && joe.IsFunction(fields.Str()) && !def.Node.Get("summary", "fields").Is(source.List) {
			r.exported(def.Name, fields, diags)
		}
	}
	return defs
}

func (r Reader) file(path string, diags *spec.Diagnostics) *source.Node {
	dir := filepath.Dir(path)
	roots := []string{r.Project, dir}
	if _, err := os.Stat(filepath.Join(dir, "..", "package.json")); err == nil {
		roots = append(roots, filepath.Join(dir, ".."))
	}
	var failure string
	var loaded []string
	n, err := r.evaluate(roots, func(s *sandbox) (goja.Value, error) {
		exports, err := s.load(path)
		loaded = jsonvalue.Keys(s.modules)
		if err != nil {
			return nil, err
		}
		return s.call("schema", exports, s.vm.ToValue(func(reason string) { failure = reason }))
	})
	if err != nil {
		*diags = append(*diags, diagnose(path, err)...)
		return nil
	}
	for _, module := range loaded {
		r.required[module] = r.required[module] || module != path
	}
	text, _ := source.ReadText(path, spec.Pos{File: path}, diags)
	locate(n, text, 0, spec.Pos{File: path, Line: 1, Col: 1})
	if failure != "" {
		diags.Notef(n.PosOf("fields"), "JOE_FIELDS_UNKNOWN", "\"fields\" cannot run outside JOE (%.200s); give the schema a summary", failure)
	}
	return n
}

// exported replaces the source of a function with the list that it returns.
func (r Reader) exported(name string, fields *source.Node, diags *spec.Diagnostics) {
	list, err := r.evaluate(nil, func(s *sandbox) (goja.Value, error) {
		f, err := s.vm.RunString("(" + fields.Text + "\n)")
		if err != nil {
			// The source of a method lacks the word "function".
			f, err = s.vm.RunString("Object.values({" + fields.Text + "\n})[0]")
			if err != nil {
				return nil, err
			}
		}
		return s.call("fields", f)
	})
	if err != nil {
		diags.Notef(fields.Pos, "JOE_FIELDS_UNKNOWN", "the \"fields\" of %q cannot run apart from their file (%.200s); read the _schemas folder instead", name, reason(err))
		return
	}
	locate(list, nil, 0, fields.Pos)
	if list.Is(source.List) {
		fields.Kind, fields.Text, fields.Children = source.List, "", list.Children
	}
}

// evaluate runs work, which returns JSON text. Work that looks at the clock or
// draws a random number runs again at another time, to find the choices that
// depend on it.
func (r Reader) evaluate(roots []string, work func(*sandbox) (goja.Value, error)) (*source.Node, error) {
	s := newSandbox(roots, time.Date(2020, time.June, 15, 12, 0, 0, 0, time.UTC))
	n, err := s.run(r.Limit, work)
	if err != nil || !s.varies {
		return n, err
	}
	later, err := newSandbox(roots, time.Date(2031, time.November, 20, 12, 0, 0, 0, time.UTC)).run(r.Limit, work)
	forgetChanged(n, later)
	return n, err
}

func forgetChanged(n, later *source.Node) {
	if (n.Key == "values" || n.Key == "enumValues") && !jsonvalue.Equal(n.Value(), later.Value()) {
		n.Kind, n.Text, n.Children = source.String, "function () {}", nil
	}
	for i, child := range n.Children {
		if n.Is(source.Object) {
			forgetChanged(child, later.Get(child.Key))
		} else if i < len(later.Items()) {
			forgetChanged(child, later.Children[i])
		}
	}
}

// locate gives a computed value the line where its key or name is next written,
// or else its parent's.
func locate(n *source.Node, text []byte, offset int, pos spec.Pos) {
	words := []string{n.Key + ":", n.Key + `":`, n.Key + "("}
	if n.Key == "" {
		name := n.Get("name").Str()
		words = []string{"'" + name + "'", `"` + name + `"`}
	}
	if len(words[0]) > len("''") && (n.Key == "" || len(n.Children) > 0 || slices.Contains([]string{"error", "fields"}, n.Key)) {
		for _, word := range words {
			if i := bytes.Index(text[offset:], []byte(word)); i >= 0 {
				pos.Line += bytes.Count(text[offset:offset+i], []byte("\n"))
				offset += i
				pos.Col = offset - bytes.LastIndexByte(text[:offset], '\n')
				break
			}
		}
	}
	n.Pos, n.KeyPos = pos, pos
	for _, child := range n.Children {
		locate(child, text, offset, pos)
	}
}
