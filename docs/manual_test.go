// Package docs has no code. Its tests hold the manual, which is every Markdown
// file that is not generated, to the product.
package docs

import (
	"bytes"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/policy"
)

var checkout = os.DirFS("..")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := fs.ReadFile(checkout, name)
	must(t, err)
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

// files lists the checkout's files of one kind, less test data.
func files(t *testing.T, ext string) (names []string) {
	t.Helper()
	must(t, fs.WalkDir(checkout, ".", func(name string, entry fs.DirEntry, err error) error {
		if base := path.Base(name); err == nil && entry.IsDir() && name != "." &&
			(base[0] == '.' || slices.Contains([]string{"testdata", "node_modules", "dist"}, base)) {
			return fs.SkipDir
		}
		if path.Ext(name) == ext {
			names = append(names, name)
		}
		return err
	}))
	return names
}

type page struct {
	name           string
	links, anchors []string
	blocks         []block
}

// A block is fenced code, at "file:line".
type block struct{ at, language, text string }

// notInAnchors is what GitHub drops from a heading to make its anchor.
var notInAnchors = regexp.MustCompile(`[^\pL\pN_ -]`)

func readPage(t *testing.T, name string) page {
	t.Helper()
	p, data := page{name: name}, read(t, name)
	root := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(data))
	must(t, ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Link:
			p.links = append(p.links, string(n.Destination))
		case *ast.Image:
			p.links = append(p.links, string(n.Destination))
		case *ast.Heading:
			title := notInAnchors.ReplaceAllString(strings.ToLower(string(n.Lines().Value(data))), "")
			p.anchors = append(p.anchors, strings.ReplaceAll(title, " ", "-"))
		case *ast.FencedCodeBlock:
			line := bytes.Count(data[:n.Lines().At(0).Start], []byte("\n"))
			p.blocks = append(p.blocks, block{fmt.Sprint(name, ":", line), string(n.Language(data)), string(n.Lines().Value(data))})
		}
		return ast.WalkContinue, nil
	}))
	return p
}

func manual(t *testing.T) (pages []page) {
	t.Helper()
	for _, name := range files(t, ".md") {
		if !strings.Contains("/"+name, "/generated/") {
			pages = append(pages, readPage(t, name))
		}
	}
	return pages
}

func blocks(t *testing.T, languages ...string) (found []block) {
	t.Helper()
	for _, p := range manual(t) {
		for _, b := range p.blocks {
			if slices.Contains(languages, b.language) {
				found = append(found, b)
			}
		}
	}
	if found == nil {
		t.Fatalf("the manual has no block of %v", languages)
	}
	return found
}

func TestLinksResolve(t *testing.T) {
	unlinked, _ := fs.Glob(checkout, "docs/*.md")
	for _, p := range manual(t) {
		for _, link := range p.links {
			u, err := url.Parse(link)
			must(t, err)
			if u.IsAbs() {
				continue
			}
			target := p.name
			if u.Path != "" {
				target = path.Join(path.Dir(p.name), u.Path)
			}
			if _, err := fs.Stat(checkout, target); err != nil {
				t.Errorf("%s links to %s, which does not exist", p.name, link)
			} else if u.Fragment != "" && !slices.Contains(readPage(t, target).anchors, u.Fragment) {
				t.Errorf("%s links to %s, but there is no such heading", p.name, link)
			}
			unlinked = slices.DeleteFunc(unlinked, func(name string) bool { return p.name == "README.md" && name == target })
		}
	}
	if len(unlinked) > 0 {
		t.Errorf("the README does not link to %v", unlinked)
	}
}

func TestGoBlocksAreCompiledCode(t *testing.T) {
	squeeze := func(code string) string { return strings.Join(strings.Fields(code), "") }
	var code strings.Builder
	for _, name := range files(t, ".go") {
		if data := read(t, name); !bytes.Contains(data, []byte("//go:build "+"ignore")) {
			code.WriteString(squeeze(string(data)) + "\n")
		}
	}

	for _, b := range blocks(t, "go") {
		if !strings.Contains(code.String(), squeeze(b.text)) {
			t.Errorf("%s: no Go file holds this block", b.at)
		}
	}
}

// shapeRules are the findings that do not depend on files which the manual does not show.
var shapeRules = []string{"UNKNOWN_KEY", "DUPLICATE_KEY", "SOURCE_INVALID", "KEY_MISSING"}

func TestYAMLBlocksAreConfigsOrPolicies(t *testing.T) {
	for _, b := range blocks(t, "yaml") {
		var diags spec.Diagnostics
		name, text := b.at, b.text
		root := source.Parse(name, []byte(text), &diags)
		// A block may show only a part of a file.
		complete := func(key, value string) {
			if root.Get(key) == nil {
				text += key + ": " + value + "\n"
			}
		}
		complete("version", "1")
		switch {
		case root == nil, root.Get("jobs") != nil: // a workflow
		case root.Get("roles") != nil:
			if _, err := policy.Parse(name, []byte(text)); err != nil {
				t.Error(err)
			}
		default:
			complete("name", "example")
			if cfg := config.Decode(name, source.Parse(name, []byte(text), &diags), &diags); diags.Err() == nil {
				generator.Load(cfg, &diags)
				diags = slices.DeleteFunc(diags, func(d spec.Diagnostic) bool { return !slices.Contains(shapeRules, d.Rule) })
			}
		}
		if err := diags.Err(); err != nil {
			t.Error(err)
		}
	}
}
