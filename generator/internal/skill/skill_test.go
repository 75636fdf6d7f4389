package skill_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator/internal/skill"
	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func plain(name string) *spec.Server {
	return &spec.Server{Name: name, Tools: []*spec.Tool{{
		Name: "ship_order", Binding: spec.Binding{Kind: spec.BindHandler},
		Input: &schema.Schema{Type: schema.Object, Required: []string{"id"}},
	}}}
}

func render(server *spec.Server, own config.Skill) (path, text, diagnostics string) {
	var diags spec.Diagnostics
	path, data := skill.Render(server, own, &diags)
	return path, string(data), diags.Error()
}

func frontmatter(t *testing.T, text string) *source.Node {
	t.Helper()
	var diags spec.Diagnostics
	root := source.Parse("SKILL.yaml", []byte(strings.SplitN(text, "---\n", 3)[1]), &diags)
	if root == nil {
		t.Fatal(diags)
	}
	return root
}

func TestTheFrontmatterIsValidWhateverTheUserWrites(t *testing.T) {
	const description = `Say "hi": # now --- name: other \ 日本`
	valid := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	for _, server := range []string{"My Shop_2", "日本", "true", "123", strings.Repeat("abc_", 30)} {
		path, text, diags := render(plain(server), config.Skill{Description: strings.ReplaceAll(description, " ", "\n")})

		root := frontmatter(t, text)
		name := root.Get("name").Str()
		if !valid.MatchString(name) || len(name) > 64 || path != "skills/"+name+"/SKILL.md" || diags != "" {
			t.Errorf("%q gives the name %q at %s: %s", server, name, path, diags)
		}
		if got := root.Get("description").Str(); got != description || len(root.Members()) != 3 {
			t.Errorf("the description is %q", got)
		}
	}
}

func TestTheVersionFollowsTheContent(t *testing.T) {
	version := func(own string) string {
		_, text, _ := render(plain("shop"), config.Skill{Text: own})
		return frontmatter(t, text).Get("metadata", "version").Str()
	}

	if a, crlf, other := version("a\nb"), version("a\r\nb\r\n"), version("c"); a == "" || a != crlf || a == other {
		t.Errorf("got %q, %q and %q", a, crlf, other)
	}
}

func TestAServerGetsOnlyThePartsThatApply(t *testing.T) {
	records := &spec.Server{Name: "shop", Tools: []*spec.Tool{{Name: "list_tasks", Binding: spec.Binding{Kind: spec.BindResource, Itemtype: "task"}}}}
	for _, op := range []resource.Operation{resource.Preview, resource.Apply} {
		tool := resource.Shared(op, "id")
		tool.Name, tool.Binding = "my_"+string(op), spec.Binding{Kind: spec.BindResource, Operation: string(op)}
		records.Tools = append(records.Tools, tool)
	}
	searched := plain("shop")
	searched.Endpoints = []spec.Endpoint{{Listing: spec.ListSearch}}
	for _, c := range []struct {
		server     *spec.Server
		has, lacks []string
	}{
		{plain("shop"), []string{"`outcome_unknown`"}, []string{"ship_order", "itemtype", "find_tools"}},
		{records, []string{"expected_revision", `my_preview {"steps"`, "`my_apply`"}, []string{"task", "hydrate", "joeUpdated"}},
		{searched, []string{"find_tools {", "describe_tool {", "call_read_tool {"}, []string{"ship_order"}},
	} {
		_, text, _ := render(c.server, config.Skill{})

		for _, part := range c.has {
			if !strings.Contains(text, part) {
				t.Errorf("%q is missing from:\n%s", part, text)
			}
		}
		for _, part := range c.lacks {
			if strings.Contains(text, part) {
				t.Errorf("%q shows in:\n%s", part, text)
			}
		}
	}
}

func TestTheUsersTextIsChecked(t *testing.T) {
	for want, own := range map[string]config.Skill{
		"":                          {Text: "```mcp\nship_order {\"id\": 1}\n```\n```\nnot a call\n```"},
		"id: is required":           {Text: "```mcp\nship_order {}\n```"},
		`did you mean "ship_order"`: {Text: "```mcp\nship_ordr {}\n```"},
		"SKILL_TOO_LONG":            {Text: strings.Repeat("line\n", 150)},
		"SKILL_DESCRIPTION":         {Description: "<b>"},
	} {
		_, _, diags := render(plain("shop"), own)

		if !strings.Contains(diags, want) || want == "" && diags != "" {
			t.Errorf("got %q, want %q", diags, want)
		}
	}
}
