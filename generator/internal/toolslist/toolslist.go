// Package toolslist reads a saved tools/list result. It may import spec, config,
// source and jsonschema.
package toolslist

import (
	"cmp"

	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
)

// Read returns the tools that keep accepts, from a result, the JSON-RPC reply
// around one, or a bare list. Each needs a handler.
func Read(root *source.Node, keep func(name string) bool, schemas *jsonschema.Reader, diags *spec.Diagnostics) []*spec.Tool {
	result := cmp.Or(root.Get("result"), root)
	list := cmp.Or(result.Get("tools"), result)
	if !list.Is(source.List) {
		diags.Errorf(list.Pos, "TOOLS_MISSING", "there is no list of tools; save the result of tools/list, which reads {\"tools\": [...]}")
	}
	if cursor := result.Get("nextCursor"); cursor.Str() != "" {
		diags.Warnf(cursor.KeyPos, "TOOLS_PARTIAL", "this is one page of a longer list; add the other pages' tools and remove nextCursor")
	}
	var tools []*spec.Tool
	for _, n := range list.Items() {
		if name := n.Get("name").Str(); name == "" {
			diags.Errorf(n.Pos, "KEY_MISSING", "the tool has no name; add one")
		} else if keep(name) {
			tools = append(tools, read(n, schemas))
		}
	}
	return tools
}

func read(n *source.Node, schemas *jsonschema.Reader) *spec.Tool {
	hint := func(name string) *bool {
		if value := n.Get("annotations", name); value.Is(source.Bool) {
			return new(value.True())
		}
		return nil
	}
	stated := config.Annotations{ReadOnly: hint("readOnlyHint"), OpenWorld: hint("openWorldHint")}
	effect := spec.Read
	// By the protocol, the other two hints mean something only for a tool that writes.
	if !n.Get("annotations", "readOnlyHint").True() {
		stated.Destructive, stated.Idempotent = hint("destructiveHint"), hint("idempotentHint")
		effect = spec.Destructive
		if stated.Destructive != nil && !*stated.Destructive {
			effect = spec.Write
		}
	}
	tool := &spec.Tool{
		Name:        n.Get("name").Str(),
		Title:       cmp.Or(n.Get("title").Str(), n.Get("annotations", "title").Str()),
		Description: n.Get("description").Str(),
		Effect:      effect,
		Annotations: stated.Over(effect.Annotations()),
		Binding:     spec.Binding{Kind: spec.BindHandler},
		Pos:         n.PosOf("name"),
	}
	if input := n.Get("inputSchema"); input != nil && !input.Is(source.Null) {
		tool.Input = schemas.Read(input)
	}
	if output := n.Get("outputSchema"); output != nil && !output.Is(source.Null) {
		tool.Output = schemas.Read(output)
	}
	return tool
}
