package runtime

import (
	"context"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

type prompt struct {
	spec.Prompt
	render func(ctx context.Context, args map[string]any) ([]*mcp.PromptMessage, error)
}

// AddPrompt serves a prompt that Go renders, in place of any of that name in
// the contracts. Unless p has Arguments, they are inferred as AddTool does.
func AddPrompt[Args any](p spec.Prompt, render func(context.Context, Args) ([]*mcp.PromptMessage, error)) Option {
	return func(c *Config) {
		p := p
		p.Arguments = c.objectSchema(p.Name, p.Arguments, reflect.TypeFor[Args]())
		c.prompts = append(c.prompts, prompt{p, func(ctx context.Context, raw map[string]any) ([]*mcp.PromptMessage, error) {
			var args Args
			if err := decodeArguments(raw, &args); err != nil {
				return nil, err
			}
			return render(ctx, args)
		}})
	}
}

func (s *Server) addPrompts(sdk *mcp.Server) {
	for _, p := range s.contract.Prompts {
		s.addPrompt(sdk, prompt{p, func(_ context.Context, args map[string]any) ([]*mcp.PromptMessage, error) {
			return []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: fill(p, args)}}}, nil
		}})
	}
	for _, p := range s.config.prompts {
		s.addPrompt(sdk, p)
	}
}

func (s *Server) addPrompt(sdk *mcp.Server, p prompt) {
	defs := s.config.Contracts.Def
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
	contract := &view.Tool{Tool: &spec.Tool{Name: p.Name}, InputChecker: view.LazyChecker(arguments, defs)}
	sdk.AddPrompt(listed, func(ctx context.Context, req *mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		args := map[string]any{}
		for name, value := range req.Params.Arguments {
			if value != "" || slices.Contains(arguments.Required, name) { // forms send "" for a field left blank
				args[name] = value
			}
		}
		if err := CallerFrom(ctx).checkInput(contract, args); err != nil {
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
