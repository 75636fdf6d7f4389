package generator_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

const fullConfig = `
version: 1
name: a
sources: [{tools: {file: none.json}, prefix: a}]
resources: {task: {schema: {properties: {t: {type: string}}}, references: {t: task}, names: {get: g}}}
open: [Task]
tools:
  b:
    description: B.
    effect: read
    open: [output.l]
    input: {properties: {"k<": {$ref: "#/$defs/d"}, f: {$ref: "resource:task/filter"}}, $defs: {d: {enum: [a, 1], pattern: "^(?!a)b{2}"}}}
    output: {properties: {l: {items: {oneOf: [{properties: {k: {const: 1}}}, {$ref: "#"}]}}}, allOf: [{required: [l]}]}
prompts: {p: {text: "{{x}}", arguments: {properties: {x: {type: integer, maximum: 5}}}}}
toolsets: {s: [b]}
endpoints: [{path: /mcp, toolsets: [s]}]
skill: {text: Hello.}
`

// generateFrom requires that a config gives findings with positions, or code that parses.
func generateFrom(t *testing.T, file string, root *source.Node) {
	t.Helper()
	var diags spec.Diagnostics
	cfg := config.Decode(file, root, &diags)
	if cfg == nil {
		return
	}
	if server := generator.Load(cfg, &diags); diags.Err() == nil {
		generator.Render(cfg, server, &diags)
	}
	for _, d := range diags {
		if d.File == "" || d.Rule == "RENDER_FAILED" {
			t.Error(d)
		}
	}
}

func TestAnyValueAnywhereInAConfig(t *testing.T) {
	testenv.Long(t)
	file := filepath.Join(t.TempDir(), config.FileName)
	parse := func(text string) *source.Node { return source.Parse(file, []byte(text), new(spec.Diagnostics)) }
	for _, text := range []string{fullConfig, strings.Replace(fullConfig, "sources:", "#", 1)} {
		root := parse(text)
		var replace func(n *source.Node)
		replace = func(n *source.Node) {
			original := *n
			for _, value := range []string{`null`, `false`, `-1.5`, `""`, `"#"`, `"a\n*/"`, `[]`, `[null]`, `{}`, `{$ref: "#"}`} {
				*n = *parse(value)
				n.Key, n.KeyPos = original.Key, original.KeyPos
				generateFrom(t, file, root)
			}
			*n = original
			for _, child := range n.Children {
				replace(child)
			}
		}
		replace(root)
	}
}
