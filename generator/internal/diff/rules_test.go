package diff

import (
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

var update = flag.Bool("update", false, "rewrite what the fixtures expect")

// sketch builds a server with the tool get_task from YAML that says how it
// differs: "input", "output" and "tool" for that tool, "other" for a second,
// "resource" for the itemtype task, "defs" and "server".
func sketch(t testing.TB, text string) *spec.Server {
	t.Helper()
	var diags spec.Diagnostics
	root := source.Parse("sketch.yaml", []byte(text), &diags)
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	read := func(key string, target any) bool {
		if root.Get(key) == nil {
			return false
		}
		if err := jsonvalue.Into(root.Get(key).Value(), target); err != nil {
			t.Fatal(err)
		}
		return true
	}
	s := serving(new(schema.Schema), new(schema.Schema), schema.Defs{})
	read("input", s.Tools[0].Input)
	read("output", s.Tools[0].Output)
	read("tool", s.Tools[0])
	read("defs", &s.Defs)
	read("server", s)
	if other := newTool("other", new(schema.Schema), new(schema.Schema)); read("other", other) {
		s.Tools = append(s.Tools, other)
	}
	fields := &schema.Schema{Properties: map[string]*schema.Schema{"cost": {}, "owner": {}, "org": {}}}
	if r := (&spec.Resource{Name: "task", Def: "Task", Schema: fields}); read("resource", r) {
		s.Resources = append(s.Resources, r)
	}
	return s
}

func newTool(name string, input, output *schema.Schema) *spec.Tool {
	return &spec.Tool{Name: name, Input: input, Output: output, Effect: spec.Read, Annotations: spec.Read.Annotations(), Roles: []string{spec.Admin}}
}

func serving(input, output *schema.Schema, defs schema.Defs) *spec.Server {
	return &spec.Server{
		Name: "shop", Listing: spec.ListAuto, Endpoints: []spec.Endpoint{{Path: "/mcp", Listing: spec.ListDirect}},
		Tools: []*spec.Tool{newTool("get_task", input, output)}, Defs: defs,
	}
}

func compared(t testing.TB, before, after *spec.Server, options Options) *Report {
	t.Helper()
	report, err := Compare(before, after, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestEachRuleHasAFixture(t *testing.T) {
	for rule := range classOf {
		t.Run(string(rule), func(t *testing.T) {
			path := "testdata/rules/" + string(rule) + ".txtar"
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			files := byName(archive.Files, func(f txtar.File) string { return f.Name })
			before, after := sketch(t, string(files["before.yaml"].Data)), sketch(t, string(files["after.yaml"].Data))
			var options Options
			if text := files["policy.yaml"].Data; text != nil {
				options.Policy, err = policy.Parse("policy.yaml", text)
				if err != nil {
					t.Fatal(err)
				}
			}

			report := compared(t, before, after, options)

			lines := slices.DeleteFunc(report.Lines(), func(line string) bool { return line == howToAccept || strings.HasPrefix(line, "    id: ") })
			got := strings.Join(lines, "\n") + "\n"
			if *update {
				archive.Files[len(archive.Files)-1].Data = []byte(got)
				if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			} else if want := string(files["want"].Data); got != want {
				t.Errorf("got:\n%swant:\n%s", got, want)
			}
			if !slices.ContainsFunc(report.Changes, func(c Change) bool { return c.Rule == rule }) {
				t.Errorf("the fixture does not show its rule:\n%s", got)
			}
			if again := compared(t, after, after, options); len(again.Changes) > 0 {
				t.Errorf("a version differs from itself: %v", again.Lines())
			}
		})
	}
}

func TestEachRuleHasARowInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/review.md")
	if err != nil {
		t.Fatal(err)
	}
	for rule, class := range classOf {
		if class == byDirection {
			class = "by direction"
		}
		if !regexp.MustCompile("(?m)^\\| `" + string(rule) + "` \\| " + string(class)).Match(manual) {
			t.Errorf("no row says that %s is %s", rule, class)
		}
	}
}
