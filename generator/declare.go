package generator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/closing"
	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/names"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// declareTools applies the config's tools, and returns the entry of each tool
// that has one.
func (l *loader) declareTools() map[*spec.Tool]*config.Tool {
	given := map[string]*spec.Tool{}
	for _, tool := range l.server.Tools {
		given[names.Tool(tool.Name, l.config.MaxToolName)] = tool
	}
	for _, tool := range l.server.Tools {
		given[tool.Name] = tool
	}
	entries := map[*spec.Tool]*config.Tool{}
	for _, name := range jsonvalue.Keys(l.config.Tools) {
		entry, tool, pos := l.config.Tools[name], given[name], l.config.Node.PosOf("tools", name)
		if tool == nil {
			if entry.Input == nil && entry.Output == nil {
				if meant := suggest.Nearest(name, jsonvalue.Keys(given)); meant != "" {
					l.diags.Errorf(pos, "TOOL_UNKNOWN", "no source gives the tool %q; did you mean %q? To declare a new tool, give it an input", name, meant)
					continue
				} else if entry.Description == "" {
					l.diags.Errorf(pos, "TOOL_UNKNOWN", "no source gives the tool %q; to declare it, give it a description and an input", name)
					continue
				}
			}
			tool = &spec.Tool{
				Name: name, Effect: spec.Destructive, Annotations: spec.Destructive.Annotations(),
				Binding: spec.Binding{Kind: spec.BindHandler}, Pos: pos,
			}
			l.server.Tools = append(l.server.Tools, tool)
		}
		l.adjust(tool, entry)
		entries[tool] = entry
	}
	return entries
}

func (l *loader) adjust(tool *spec.Tool, entry *config.Tool) {
	kind := tool.Binding.Kind
	if entry.Name != "" {
		l.sourceNames[tool], tool.Name, tool.Pos = tool.Name, entry.Name, entry.Node.PosOf("name")
	}
	tool.Title, tool.Description = cmp.Or(entry.Title, tool.Title), cmp.Or(entry.Description, tool.Description)
	if entry.Effect != "" && entry.Effect != tool.Effect {
		hints := entry.Effect.Annotations()
		hints.OpenWorld = tool.Annotations.OpenWorld
		tool.Effect, tool.Annotations = entry.Effect, hints
		// Where row rules cannot reach, the roles do not follow the effect.
		if kind != spec.BindForward && kind != spec.BindUpstream {
			tool.Roles = nil
		}
	}
	tool.Annotations = entry.Annotations.Over(tool.Annotations)
	if entry.Roles != nil {
		tool.Roles = slices.Clone(entry.Roles)
		slices.Sort(tool.Roles)
		tool.Roles = slices.Compact(tool.Roles)
	}
	if entry.Forward && kind != spec.BindForward {
		l.diags.Errorf(entry.Node.PosOf("forward"), "TOOL_NOT_FORWARDABLE", "%s is not one of a JOE source's read tools; remove forward", tool.Name)
	}
	if given := cmp.Or(entry.Input, entry.Output); given != nil && (kind == spec.BindResource || kind == spec.BindJOE) {
		l.diags.Errorf(given.KeyPos, "TOOL_DUPLICATE", "%s is also a built-in tool, whose schemas follow from its records; declare yours under another name", tool.Name)
		return
	}
	if entry.Input != nil {
		tool.Input = l.reference(entry.Input)
	}
	if entry.Output != nil {
		tool.Output = l.reference(entry.Output)
	}
}

const resourceScheme = "resource"

// reference reads a schema of a tool or a prompt. A file becomes a definition,
// so that its users share a Go type.
func (l *loader) reference(n *source.Node) *schema.Schema {
	if !n.Is(source.String) {
		return l.schemas.Read(n)
	}
	if name, ok := strings.CutPrefix(n.Text, resourceScheme+":"); ok {
		return l.shape(name, n.Pos)
	}
	return l.file(n)
}

var shapes = []string{"record", "create", "update", "filter"}

// shape resolves a name such as "task/create".
func (l *loader) shape(name string, from spec.Pos) *schema.Schema {
	itemtype, shape, _ := strings.Cut(name, "/")
	resource, shape := l.resource(itemtype), cmp.Or(shape, shapes[0])
	switch {
	case resource == nil:
		var known []string
		for _, r := range l.server.Resources {
			known = append(known, r.Name)
		}
		l.diags.Errorf(from, "RESOURCE_UNKNOWN", "there is no resource %q; %s", itemtype, suggest.Hint(itemtype, known))
	case !slices.Contains(shapes, shape):
		l.diags.Errorf(from, "UNKNOWN_VALUE", "a resource has no shape %q; %s", shape, suggest.Hint(shape, shapes))
	default:
		return shapeOfResource(l.reading, resource, shape)
	}
	return new(schema.Schema)
}

// openObjects applies the config's open keys.
func (l *loader) openObjects(entries map[*spec.Tool]*config.Tool) {
	defs := l.server.Defs
	open := func(s *schema.Schema, path []string, pos spec.Pos) *schema.Schema {
		opened, err := closing.Open(s, path[1:], defs)
		if err != nil {
			l.diags.Errorf(pos, "OPEN_UNKNOWN", "cannot open %s: %v", strings.Join(path, "."), err)
			return s
		}
		return opened
	}
	for _, place := range l.config.Open {
		path, pos := strings.Split(place, "."), l.config.Node.PosOf("open")
		var known []string
		for _, key := range jsonvalue.Keys(defs) {
			name := defName(jsonschema.Name(key))
			known = append(known, name)
			if name == path[0] {
				defs[key] = open(defs[key], path, pos)
			}
		}
		if !slices.Contains(known, path[0]) {
			l.diags.Errorf(pos, "OPEN_UNKNOWN", "there is no definition %q; %s", path[0], suggest.Hint(path[0], known))
		}
	}
	for tool, entry := range entries {
		for _, place := range entry.Open {
			switch path, pos := strings.Split(place, "."), entry.Node.PosOf("open"); path[0] {
			case "input":
				tool.Input = open(tool.Input, path, pos)
			case "output":
				tool.Output = open(tool.Output, path, pos)
			default:
				l.diags.Errorf(pos, "OPEN_UNKNOWN", "%q names no side of the tool; start it with input or output", place)
			}
		}
	}
}

func (l *loader) declarePrompts() {
	for _, name := range jsonvalue.Keys(l.config.Prompts) {
		entry := l.config.Prompts[name]
		prompt := spec.Prompt{Name: name, Title: entry.Title, Description: entry.Description, Text: entry.Text}
		if entry.Arguments != nil {
			prompt.Arguments = l.reference(entry.Arguments)
		}
		if entry.Text == "" {
			l.diags.Errorf(l.config.Node.PosOf("prompts", name), "KEY_MISSING", "the prompt has no text; add it")
		}
		l.server.Prompts = append(l.server.Prompts, prompt)
	}
}

// checkPrompts needs closed arguments, whose properties are all at the top.
func (l *loader) checkPrompts() {
	for _, prompt := range l.server.Prompts {
		arguments := jsonvalue.Keys(cmp.Or(prompt.Arguments, new(schema.Schema)).Properties)
		for _, name := range prompt.Placeholders() {
			if !slices.Contains(arguments, name) {
				l.diags.Errorf(l.config.Node.PosOf("prompts", prompt.Name, "text"), "PROMPT_ARGUMENT_UNKNOWN",
					"the prompt has no argument %q; %s", name, suggest.Hint(name, arguments))
			}
		}
	}
}
