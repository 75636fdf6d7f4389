package joe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Manifest is an instance's list of tools, repaired.
type Manifest struct {
	// Tools is sorted by name.
	Tools    []Declared
	Toolsets map[string][]string
}

// Declared is one tool as the manifest has it.
type Declared struct {
	Name, Title, Description string
	// Params is the JSON Schema of an object.
	Params *source.Node
	// Returns is a JSON Schema, or nil when the manifest gives none.
	Returns *source.Node
	// Annotations are the hints of a tools/list result, or nil.
	Annotations *source.Node
	Pos         spec.Pos
}

// ReadManifest reads a list of tools, JOE's registries side by side, or a
// tools/list result. It notes each repair, and returns nil after an error that
// leaves nothing to read.
func ReadManifest(root *source.Node, diags *spec.Diagnostics) *Manifest {
	root = payload(root, diags)
	if root == nil {
		return nil
	}
	m := &Manifest{Toolsets: map[string][]string{}}
	for _, entry := range entries(root) {
		if name := entry.Get("name").Str(); name == "" {
			diags.Errorf(entry.Pos, "JOE_TOOL_NAME", "this tool has no name; give it a \"name\"")
		} else {
			m.Tools = append(m.Tools, readTool(name, entry, diags))
		}
	}
	if len(m.Tools) == 0 {
		diags.Errorf(root.Pos, "JOE_MANIFEST_LAYOUT", "found no tools; save /.well-known/mcp/manifest.json, or a tools/list result from /mcp/v2")
		return nil
	}
	if root.Get("nextCursor").Str() != "" {
		diags.Errorf(root.PosOf("nextCursor"), "JOE_MANIFEST_PAGE", "this is one page of a longer list; join the pages' tools and remove \"nextCursor\"")
	}
	slices.SortStableFunc(m.Tools, func(a, b Declared) int { return strings.Compare(a.Name, b.Name) })
	var names []string
	for i, tool := range m.Tools {
		if i > 0 && m.Tools[i-1].Name == tool.Name {
			diags.Errorf(tool.Pos, "TOOL_DUPLICATE", "tool %q is also on line %d; keep one", tool.Name, m.Tools[i-1].Pos.Line)
		}
		names = append(names, tool.Name)
	}
	for _, set := range root.Get("toolsets").Members() {
		m.Toolsets[set.Key] = readToolset(set, names, diags)
	}
	return m
}

// entries gives each tool as one object, whatever the layout.
func entries(root *source.Node) []*source.Node {
	tools := root.Get("tools")
	if root.Is(source.List) {
		tools = root
	}
	var list []*source.Node
	byName := map[string]*source.Node{}
	entry := func(name string, pos spec.Pos) *source.Node {
		return cmp.Or(byName[name], with(object(pos), "name", text(name, pos)))
	}
	for _, tool := range slices.Concat(tools.Items(), tools.Members()) {
		switch {
		case tool.Key != "" && tool.Is(source.Object):
			list = append(list, with(tool, "name", text(tool.Key, tool.KeyPos)))
		case tool.Key != "" || tool.Is(source.String):
			name := cmp.Or(tool.Key, tool.Text)
			byName[name] = entry(name, tool.Pos)
		default:
			list = append(list, tool)
		}
	}
	if len(list) > 0 {
		return list
	}
	for _, registry := range [][2]string{{"descriptions", "description"}, {"params", "params"}, {"returns", "returns"}} {
		for _, member := range root.Get(registry[0]).Members() {
			byName[member.Key] = with(entry(member.Key, member.KeyPos), registry[1], member)
		}
	}
	for _, name := range jsonvalue.Keys(byName) {
		list = append(list, byName[name])
	}
	return list
}

func readTool(name string, n *source.Node, diags *spec.Diagnostics) Declared {
	r := repairer{name, diags}
	tool := Declared{
		Name:        name,
		Title:       cmp.Or(n.Get("title").Str(), n.Get("annotations", "title").Str()),
		Description: strings.TrimSpace(n.Get("description").Str()),
		Params:      r.params(first(n, "params", "inputSchema", "parameters"), n.Pos),
		Annotations: n.Get("annotations"),
		Pos:         n.Pos,
	}
	returns := first(n, "returns", "outputSchema")
	if _, isType := typeName(returns); returns.Is(source.String) && !isType {
		r.note(returns.Pos, "\"returns\" is prose, so the result is open")
		if !IsBound(name) && returns.Text != "" {
			tool.Description = sentences(tool.Description, "Returns: "+returns.Text)
		}
	} else if returns != nil {
		tool.Returns = r.schema(returns)
	}
	return tool
}

func readToolset(set *source.Node, names []string, diags *spec.Diagnostics) []string {
	list := cmp.Or(set.Get("tools"), set)
	if list.Str() == "*" || list.Get("0").Str() == "*" || set.Key == "all" && !list.Is(source.List) {
		return slices.Clone(names)
	}
	if !list.Is(source.List) {
		diags.Warnf(list.Pos, "JOE_TOOLSET", "toolset %q is %s, so it is empty; list its tools", set.Key, list.Kind)
	}
	members := []string{}
	for _, item := range list.Items() {
		if name := cmp.Or(item.Str(), item.Get("name").Str()); slices.Contains(names, name) {
			members = append(members, name)
		} else {
			diags.Warnf(item.Pos, "JOE_TOOLSET", "toolset %q names %q, which the manifest lacks; %s", set.Key, name, suggest.Hint(name, names))
		}
	}
	slices.Sort(members)
	return slices.Compact(members)
}
