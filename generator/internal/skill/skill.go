// Package skill renders SKILL.md: how an agent should work with a server. It
// names no tool inventory and no instance data, so that a new itemtype leaves it
// as it is. It may import spec, names and templates.
package skill

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strconv"
	"strings"
	"text/template"

	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/templates"
)

// The limits of the Agent Skills format, and our own on length: a skill is read
// whole into a model's context.
const (
	maxName        = 64
	maxDescription = 1024
	maxLines       = 149
)

// features says which parts of the template apply.
type features struct {
	Name                                          string
	JOE, Typed, Records, Search, Upstream, Others bool
}

// Render returns the skill's path in the output folder, and its text.
func Render(server *spec.Server, own config.Skill, diags *spec.Diagnostics) (path string, data []byte) {
	at := func(key string) spec.Pos {
		if own.Node == nil {
			return spec.Pos{File: "joinery.yaml"}
		}
		return own.Node.PosOf(key)
	}
	name, ex := skillName(server.Name), newExamples(server)
	f := featuresOf(server, name)

	var body strings.Builder
	t := template.Must(template.New("").Funcs(template.FuncMap{"has": ex.has, "tool": ex.mention, "call": ex.call}).Parse(templates.Skill))
	if err := t.Execute(&body, f); err != nil {
		diags.Errorf(at(""), "SKILL_TEMPLATE", "%v; report this as a fault in Joinery", err)
	}
	markdown := strings.ReplaceAll(strings.ReplaceAll(body.String(), "\r\n", "\n"), leftOut+"\n", "")
	markdown = strings.ReplaceAll(markdown, "\n```mcp\n```\n", "")
	if extra := strings.TrimSpace(strings.ReplaceAll(own.Text, "\r\n", "\n")); extra != "" {
		for _, fault := range ex.check(extra) {
			diags.Errorf(at("text"), "SKILL_EXAMPLE", "%s; mend the example", fault)
		}
		markdown += "\n" + extra + "\n"
	}

	description := strings.Join(strings.Fields(cmp.Or(own.Description, f.description())), " ")
	if len([]rune(description)) > maxDescription || strings.ContainsAny(description, "<>") {
		diags.Errorf(at("description"), "SKILL_DESCRIPTION", "hosts refuse this description; keep it within %d characters, without < or >", maxDescription)
	}
	version := sha256.Sum256([]byte(name + "\n" + description + "\n" + markdown))
	file := fmt.Sprintf("---\nname: %s\ndescription: %s\nmetadata:\n  version: \"%x\"\n---\n\n%s", yamlName(name), strconv.Quote(description), version[:6], markdown)
	if over := strings.Count(file, "\n") - maxLines; over > 0 {
		diags.Errorf(at("text"), "SKILL_TOO_LONG", "the skill passes %d lines; shorten your text by %d", maxLines, over)
	}
	return "skills/" + name + "/SKILL.md", []byte(file)
}

func skillName(server string) string {
	words := strings.FieldsFunc(names.Snake(server), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := cmp.Or(strings.Join(words, "-"), "server")
	return strings.TrimRight(name[:min(len(name), maxName)], "-")
}

// yamlName quotes a name that YAML would read as something other than text.
func yamlName(name string) string {
	switch name {
	case "true", "false", "null", "yes", "no", "on", "off", "y", "n":
	default:
		if name[0] > '9' {
			return name
		}
	}
	return strconv.Quote(name)
}

func featuresOf(server *spec.Server, name string) features {
	f := features{Name: name}
	for _, tool := range server.Tools {
		kind := tool.Binding.Kind
		f.JOE = f.JOE || kind == spec.BindJOE
		f.Typed = f.Typed || kind == spec.BindResource && tool.Binding.Itemtype != ""
		f.Upstream = f.Upstream || kind == spec.BindUpstream
		f.Others = f.Others || kind != spec.BindJOE && kind != spec.BindResource
	}
	for _, endpoint := range server.Endpoints {
		f.Search = f.Search || endpoint.Listing == spec.ListSearch
	}
	f.Records = f.JOE || f.Typed
	return f
}

func (f features) description() string {
	does := "Explains how to use the tools of the " + f.Name + " MCP server safely"
	if f.JOE {
		does = "Explains how to find, read and safely change the records of a JOE instance through the " + f.Name + " MCP server"
	} else if f.Records {
		does = "Explains how to find, read and safely change records through the " + f.Name + " MCP server"
	}
	return does + ", and what to do on each error. Use before calling any of its tools."
}
