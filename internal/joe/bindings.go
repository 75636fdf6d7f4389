package joe

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/joinery-mcp/joinery/internal/resource"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

//go:embed bindings.yaml
var bindingsFile []byte

var bindings = sync.OnceValue(func() *source.Node {
	var diags spec.Diagnostics
	root := source.Parse("bindings.yaml", bindingsFile, &diags)
	if root == nil {
		panic(diags)
	}
	return root
})

// Additions are the tools that Joinery gives a JOE server, with the operation of
// the records service that each one is.
var Additions = map[string]resource.Operation{
	"deleteObject":   resource.Delete,
	"restoreObject":  resource.Restore,
	"getHistory":     resource.History,
	"previewChanges": resource.Preview,
	"applyChanges":   resource.Apply,
}

// IsBound reports whether the records service answers the tool of that name.
func IsBound(name string) bool { return Additions[name] != "" || bindings().Get("tools", name) != nil }

// BuiltinManifest stands in for an instance's manifest. It lists every bound tool
// as it is, in the toolsets that JOE has. Pos is the place that asks for them.
func BuiltinManifest(pos spec.Pos) *Manifest {
	m := &Manifest{Toolsets: map[string][]string{"minimal": {"fuzzySearch", "getSchema", "hydrate", "search", "understandObject"}}}
	for _, n := range bindings().Get("tools").Members() {
		m.Tools = append(m.Tools, Declared{Name: n.Key, Params: object(pos), Pos: pos})
		m.Toolsets["all"] = append(m.Toolsets["all"], n.Key)
		if n.Get("effect").Str() != string(spec.Write) {
			m.Toolsets["read-only"] = append(m.Toolsets["read-only"], n.Key)
		}
	}
	slices.SortFunc(m.Tools, func(a, b Declared) int { return strings.Compare(a.Name, b.Name) })
	return m
}

// binding returns a fresh contract of a bound tool, before a manifest has its say.
func binding(name string) *spec.Tool {
	var tool *spec.Tool
	if op, ok := Additions[name]; ok {
		tool = resource.Shared(op, "_id")
	} else {
		n := bindings().Get("tools", name)
		tool = &spec.Tool{Description: n.Get("description").Str(), Input: builtin(n.Get("input")), Output: builtin(n.Get("output")), Effect: spec.Read}
		tool.Annotations = spec.Annotations{ReadOnly: true, Idempotent: true}
		if n.Get("effect").Str() == string(spec.Write) {
			// A save may overwrite values, and without an id it creates each time.
			tool.Effect, tool.Annotations = spec.Write, spec.Annotations{Destructive: true}
		}
		tool.Roles = tool.Effect.Roles()
	}
	tool.Name, tool.Binding = name, spec.Binding{Kind: spec.BindJOE, Operation: name}
	return tool
}

// builtinDefs returns the definitions that the contracts of bound tools refer to.
func builtinDefs() schema.Defs {
	defs := schema.Defs{}
	for _, def := range bindings().Get("defs").Members() {
		defs[def.Key] = builtin(def)
	}
	return defs
}

func builtin(n *source.Node) *schema.Schema {
	s, err := schema.FromValue(n.Value())
	if err != nil {
		panic(err)
	}
	return s
}
