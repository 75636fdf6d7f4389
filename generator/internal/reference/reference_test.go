package reference_test

import (
	"bytes"
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/generator/internal/reference"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/schema"
)

var update = flag.Bool("update", false, "rewrite the expected page")

func TestPage(t *testing.T) {
	var diags spec.Diagnostics
	server := generator.Load(config.Load("testdata/joinery.yaml", &diags), &diags)
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	delete(server.Defs, "ToolError")

	got := reference.Markdown(server)

	if *update {
		if err := os.WriteFile("testdata/want.md", got, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if want, _ := os.ReadFile("testdata/want.md"); !bytes.Equal(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

// saying returns a server in which every text that a user gives is the same.
func saying(text string) *spec.Server {
	field := &schema.Schema{Description: text, Enum: []any{text}, Pattern: text, Format: text, Default: new(any(text))}
	object := &schema.Schema{Type: schema.Object, Description: text, Properties: map[string]*schema.Schema{text: field}}
	return &spec.Server{
		Name: text, Instructions: text, Endpoints: []spec.Endpoint{{Path: text, Toolsets: []string{text}}}, Toolsets: map[string][]string{text: {"get"}},
		Tools: []*spec.Tool{{
			Name: "get", Title: text, Description: text, Input: object, Output: &schema.Schema{Ref: "Task"}, Roles: []string{text},
			Binding: spec.Binding{Route: &spec.Route{Method: "GET", Path: text}},
		}},
		Prompts:   []spec.Prompt{{Name: text, Description: text, Arguments: object}},
		Resources: []*spec.Resource{{Name: text, Def: "Task", Hidden: []string{text}, References: []spec.Reference{{Field: text}}}},
		Defs:      schema.Defs{"Task": object},
	}
}

func TestUsersTextAddsNoMarkup(t *testing.T) {
	tags := func(text string) string {
		var out bytes.Buffer
		parser := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
		if err := parser.Convert(reference.Markdown(saying(text)), &out); err != nil {
			t.Fatal(err)
		}
		// Lines become paragraphs, so those may differ.
		return strings.Join(regexp.MustCompile(`<(pre|[^p/][^>]*)>`).FindAllString(out.String(), -1), "")
	}

	got := tags("a | b\n\n# head\n```\n<img src=x> ![x](y) `c` **d** \\| --> <!--\n---\n    code\n- item")

	if want := tags("plain"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestSizeGrowsWithTheContractsAlone(t *testing.T) {
	size := func(n int) int {
		deep, defs := &schema.Schema{Ref: "d"}, schema.Defs{}
		for i := range n {
			next := &schema.Schema{Ref: "d" + string(rune('一'+i+1))}
			defs["d"+string(rune('一'+i))] = &schema.Schema{Properties: map[string]*schema.Schema{"left": next, "right": next}}
			deep = &schema.Schema{Properties: map[string]*schema.Schema{"a_rather_long_name": deep}}
		}
		return len(reference.Markdown(&spec.Server{Tools: []*spec.Tool{{Name: "get", Input: deep}}, Defs: defs}))
	}

	if small, large := size(50), size(500); large > 11*small {
		t.Errorf("ten times the contracts give %d bytes, not %d", large, 10*small)
	}
}
