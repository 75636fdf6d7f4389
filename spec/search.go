package spec

import "github.com/joinery-mcp/joinery/spec/schema"

// The tools that an endpoint lists in ListSearch mode.
const (
	FindTools     = "find_tools"
	DescribeTool  = "describe_tool"
	CallReadTool  = "call_read_tool"
	CallWriteTool = "call_write_tool"
)

// SearchTools returns their contracts, sorted by name. The two that call another
// tool have no Output, since they answer with that tool's.
func SearchTools() []*Tool {
	type members = map[string]*schema.Schema
	object := func(properties members, required ...string) *schema.Schema {
		return &schema.Schema{Type: schema.Object, Properties: properties, Required: required, AdditionalProperties: schema.False()}
	}
	text := func(description string) *schema.Schema {
		return &schema.Schema{Type: schema.String, Description: description}
	}
	open := &schema.Schema{Type: schema.Object}
	name := text("A name from find_tools.")
	call := object(members{"name": name, "arguments": {Type: schema.Object, Description: "As describe_tool gives them."}}, "name")
	lookup := Annotations{ReadOnly: true, Idempotent: true}
	return []*Tool{{
		Name: CallReadTool, Title: "Call a reading tool", Effect: Read, Annotations: Read.Annotations(), Input: call,
		Description: "Calls a tool that only reads, and refuses any other.",
	}, {
		Name: CallWriteTool, Title: "Call a writing tool", Effect: Write, Annotations: Destructive.Annotations(), Input: call,
		Description: "Calls a tool that creates, changes or deletes something.",
	}, {
		Name: DescribeTool, Title: "Describe a tool", Effect: Read, Annotations: lookup,
		Description: "Returns a tool's arguments and result, and which tool calls it.",
		Input: object(members{
			"name": name,
			"path": text(`Only this part of a schema that was cut, such as "input.body.spec".`),
		}, "name"),
		Output: object(members{
			"name": text(""), "description": text(""), "annotations": open, "callWith": text(""),
			"inputSchema": open, "outputSchema": open, "schema": open,
			"cut": {Type: schema.Boolean, Description: "Deep levels are left out; ask for them with path."},
		}, "name"),
	}, {
		Name: FindTools, Title: "Find tools", Effect: Read, Annotations: lookup,
		Description: "Finds the tools for a task among those that you may use, best first. Start here.",
		Input: object(members{
			"query": {Type: schema.String, MaxLength: new(1000), Description: `The task in plain words, such as "close an issue".`},
			"limit": {Type: schema.Integer, Minimum: "1", Maximum: "50", Description: "10 unless given."},
		}, "query"),
		Output: object(members{
			"tools": {Type: schema.Array, Items: object(members{"name": text(""), "description": text("")}, "name", "description")},
		}, "tools"),
	}}
}
