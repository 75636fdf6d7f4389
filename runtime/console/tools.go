package console

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/internal/page"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

var toolsPage = page.Parse[toolsData](pages, "pages/tools.html")

type toolsData struct {
	Query string
	Total int
	Tools []*spec.Tool
}

func (c *Console) listTools(v *visit) error {
	tools, err := c.server.Tools(v.r.Context(), v.Identity)
	if err != nil {
		return err
	}
	data := toolsData{Query: v.r.FormValue("q"), Total: len(tools)}
	data.Tools = slices.DeleteFunc(tools, func(t *spec.Tool) bool { return !matches(data.Query, t.Name, t.Title, t.Description) })
	return show(v, toolsPage, "Tools", data)
}

// A description is one tool as the visitor's clients see it.
type description struct {
	Text      string
	Effect    spec.Effect
	Arguments []argument
	// Contract is the tool's entry in tools/list, and Blank its required arguments, as JSON.
	Contract, Blank string
}

type argument struct {
	Name, Type, Text string
	Choices          []string
	Required         bool
}

func (c *Console) describe(v *visit, tool *spec.Tool) (*description, error) {
	entry, err := c.server.Describe(v.r.Context(), v.Identity, tool.Name)
	if err != nil {
		return nil, err
	}
	var listed struct {
		Input struct {
			Properties map[string]property `json:"properties"`
			Required   []string            `json:"required"`
		} `json:"inputSchema"`
	}
	if err := json.Unmarshal(entry, &listed); err != nil {
		return nil, err
	}
	d := &description{Text: tool.Description, Effect: tool.Effect, Contract: indent(entry)}
	blank := map[string]json.RawMessage{}
	var optional []argument
	for _, name := range jsonvalue.Keys(listed.Input.Properties) {
		p := listed.Input.Properties[name]
		a := argument{Name: name, Type: strings.Join(p.types(), " or "), Text: p.Description, Required: slices.Contains(listed.Input.Required, name)}
		for _, choice := range p.Enum {
			a.Choices = append(a.Choices, string(choice))
		}
		if a.Required {
			d.Arguments, blank[name] = append(d.Arguments, a), p.blank()
		} else {
			optional = append(optional, a)
		}
	}
	text, err := jsonvalue.Indent(blank)
	d.Arguments, d.Blank = append(d.Arguments, optional...), string(text)
	return d, err
}

// A property is the part of an advertised schema that the page shows.
type property struct {
	Type        json.RawMessage   `json:"type"`
	Description string            `json:"description"`
	Enum        []json.RawMessage `json:"enum"`
	AnyOf       []property        `json:"anyOf"`
}

func (p property) types() []string {
	types := strings.FieldsFunc(string(p.Type), func(r rune) bool { return r < 'a' || r > 'z' }) // one name, or a list
	for _, branch := range p.AnyOf {
		types = append(types, branch.types()...)
	}
	return slices.Compact(types)
}

func (p property) blank() json.RawMessage {
	if len(p.Enum) > 0 {
		return p.Enum[0]
	}
	blanks := map[string]string{"string": `""`, "integer": "0", "number": "0", "boolean": "false", "array": "[]", "object": "{}"}
	return json.RawMessage(cmp.Or(blanks[cmp.Or(p.types()...)], "null"))
}
