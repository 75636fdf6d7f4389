// Package advertise makes what tools/list shows of a contract: a self-contained
// schema that every host accepts. It may admit more than the contract, never
// less. Servers link it; it may import the light parts of spec.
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
	var err error
	if listed.Input, err = Root(tool.Input, defs); err == nil && tool.Output != nil {
		listed.Output, err = Root(tool.Output, defs)
	}
	return listed, err
}

// Root returns a tool's input or output as a plain object schema.
func Root(s *schema.Schema, defs schema.Lookup) (json.RawMessage, error) {
	l := newLoosener(s, defs, -1)
	return l.root(s).Bundle(l.kept.Get)
}

// Within returns s in about maxBytes at most, and whether levels were cut to
// get there. Where a level is cut only its type and description stay.
func Within(s *schema.Schema, defs schema.Lookup, maxBytes int) (data json.RawMessage, cut bool, err error) {
	const deepest = 8
	view := func(levels int) (json.RawMessage, error) {
		l := newLoosener(s, defs, levels)
		return l.loosen(s, 0).Bundle(l.kept.Get)
	}
	if data, err = view(-1); err != nil || len(data) <= maxBytes {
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
