// Package advertise makes what tools/list shows of a contract: a self-contained
// schema that every host accepts. It may admit more than the contract, never
// less. Servers link it; it may import spec, schema and jsonvalue.
package advertise

import (
	"encoding/json"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// Listed is one entry of tools/list.
type Listed struct {
	Name        string           `json:"name"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description"`
	Annotations spec.Annotations `json:"annotations"`
	Input       json.RawMessage  `json:"inputSchema"`
	Output      json.RawMessage  `json:"outputSchema,omitempty"`
}

// Tool returns the entry for a tool.
func Tool(tool *spec.Tool, defs schema.Lookup) (Listed, error) {
	listed := Listed{Name: tool.Name, Title: tool.Title, Description: tool.Description, Annotations: tool.Annotations}
	input, kept := root(tool.Input, defs, forModels)
	var err error
	listed.Input, err = input.Bundle(kept.Get)
	if err == nil && tool.Output != nil {
		output, kept := root(tool.Output, defs, forValidators)
		listed.Output, err = output.Bundle(kept.Get)
	}
	return listed, err
}

// Input returns the input schema of a tool's entry, without its "$defs".
func Input(tool *spec.Tool, defs schema.Lookup) *schema.Schema {
	input, _ := root(tool.Input, defs, forModels)
	return input
}

// root returns a plain object schema and its definitions, each part respelled.
func root(s *schema.Schema, defs schema.Lookup, respell func(*schema.Schema) *schema.Schema) (*schema.Schema, schema.Defs) {
	var all func(schema.Step, *schema.Schema) *schema.Schema
	all = func(_ schema.Step, s *schema.Schema) *schema.Schema { return respell(s.Map(all)) }
	l := newLoosener(s, defs, -1)
	object := all(schema.Step{}, l.root(s))
	for name, def := range l.kept {
		l.kept[name] = all(schema.Step{}, def)
	}
	return object, l.kept
}

// Within returns s in about maxBytes at most, and whether levels were cut to
// get there. Where a level is cut only its type and description stay.
func Within(s *schema.Schema, defs schema.Lookup, maxBytes int) (data json.RawMessage, cut bool, err error) {
	const deepest = 8
	view := func(levels int) (json.RawMessage, error) {
		l := newLoosener(s, defs, levels)
		return l.loosen(s, 0).Bundle(l.kept.Get)
	}
	data, err = view(-1)
	if err != nil || len(data) <= maxBytes {
		return data, false, err
	}
	for levels := range deepest {
		next, err := view(levels)
		if err != nil || levels > 0 && len(next) > maxBytes {
			return data, true, err
		}
		data = next
	}
	return data, true, nil
}
