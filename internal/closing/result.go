package closing

import (
	"cmp"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// ObjectResult makes a tool's output an object, as the protocol requires. It
// returns the key that another kind of result now goes under, or "".
func ObjectResult(tool *spec.Tool, defs schema.Lookup) (key string) {
	output := cmp.Or(tool.Output, &schema.Schema{Type: schema.Object, AdditionalProperties: new(schema.Schema)}).Copy()
	types := output.Admits(defs)
	// What a built-in handler returns is not ours to narrow.
	untyped := types == schema.Any && (tool.Binding.Kind == spec.BindHandler || output.Resolve(defs).Properties != nil)
	if untyped && output.Ref != "" {
		// The definition admits more than objects, so the output needs a type of its own.
		output.AllOf, output.Ref = append([]*schema.Schema{defs(output.Ref)}, output.AllOf...), ""
	}
	if types == schema.Object || untyped {
		output.Type, tool.Output = schema.Object, output
		return ""
	}
	key = "result"
	if types&^schema.Null == schema.Array {
		key = "items"
	}
	tool.Output = &schema.Schema{Type: schema.Object, Properties: map[string]*schema.Schema{key: output}, Required: []string{key}}
	if tool.Binding.Kind != spec.BindHandler {
		tool.Binding.Result = key
	}
	return key
}
