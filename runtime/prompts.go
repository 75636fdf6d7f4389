package runtime

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func (e *endpoint) addPrompts() {
	for _, p := range e.contract.Prompts {
		e.addPrompt(prompt{p, func(_ context.Context, args map[string]any) ([]*mcp.PromptMessage, error) {
			return []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: fill(p, args)}}}, nil
		}})
	}
	for _, p := range e.config.prompts {
		e.addPrompt(p)
	}
}

func (e *endpoint) addPrompt(p prompt) {
	defs := e.config.Contracts.Def
	arguments := p.Arguments.Resolve(defs)
	if arguments == nil {
		arguments = &schema.Schema{Type: schema.Object, AdditionalProperties: schema.False()}
	}
	listed := &mcp.Prompt{Name: p.Name, Title: p.Title, Description: p.Description}
	for _, name := range jsonvalue.Keys(arguments.Properties) {
		listed.Arguments = append(listed.Arguments, &mcp.PromptArgument{
			Name: name, Description: arguments.Properties[name].Description, Required: slices.Contains(arguments.Required, name),
		})
	}
	// As a hand-written tool's contract, the arguments are narrowed for each caller. No tool has such a name.
	contract := &spec.Tool{Name: "the prompt " + p.Name, Input: arguments, Binding: spec.Binding{Kind: spec.BindHandler}}
	e.sdk.AddPrompt(listed, func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		args := map[string]any{}
		for name, value := range req.Params.Arguments {
			if value != "" || slices.Contains(arguments.Required, name) { // forms send "" for a field left blank
				args[name] = value
			}
		}
		c := callFrom(ctx)
		if _, err := c.checkInput(c.view.Tool(contract, nil), args); err != nil {
			return nil, err
		}
		messages, err := p.render(ctx, args)
		return &mcp.GetPromptResult{Description: p.Description, Messages: messages}, err
	})
}

func fill(p spec.Prompt, args map[string]any) string {
	return p.Fill(func(name string) string {
		value, given := args[name]
		if text, ok := value.(string); ok || !given {
			return text
		}
		data, _ := jsonvalue.Encode(value) // it was parsed from JSON
		return string(data)
	})
}
