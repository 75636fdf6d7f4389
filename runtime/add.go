package runtime

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

var toolName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_-]{0,63}$`)

// AddTool serves a tool that no contract declares, on the endpoints that have
// every tool. A schema that tool lacks is inferred from In or Out, closed, with
// descriptions from `jsonschema` tags. Roles and annotations follow its effect,
// which is destructive unless given.
func AddTool[In, Out any](tool spec.Tool, h Handler[In, Out]) Option {
	return func(c *Config) {
		c.add(tool, reflect.TypeFor[In](), reflect.TypeFor[Out]())
		Handle(Tool[In, Out]{tool.Name}, h)(c)
	}
}

// AddPrompt serves a prompt that Go renders, in place of any of that name in
// the contracts. Unless p has Arguments, they are inferred as [AddTool] does.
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

func (c *Config) add(tool spec.Tool, in, out reflect.Type) {
	if !toolName.MatchString(tool.Name) {
		c.errs = append(c.errs, fmt.Errorf("hosts refuse the tool name %q; use up to 64 letters, digits, _ and -", tool.Name))
	}
	tool.Effect = cmp.Or(tool.Effect, spec.Destructive)
	tool.Annotations = cmp.Or(tool.Annotations, tool.Effect.Annotations())
	if tool.Roles == nil {
		tool.Roles = tool.Effect.Roles()
	}
	tool.Binding = spec.Binding{Kind: spec.BindHandler}
	tool.Input, tool.Output = c.objectSchema(tool.Name, tool.Input, in), c.objectSchema(tool.Name, tool.Output, out)
	c.added = append(c.added, &tool)
}

// objectSchema checks the given schema, or infers one from t.
func (c *Config) objectSchema(owner string, given *schema.Schema, t reflect.Type) *schema.Schema {
	s, err := given, error(nil)
	if s == nil {
		s, err = infer(t)
	}
	if err == nil {
		_, err = validate.Compile(s, c.Contracts.Def)
	}
	if err == nil && s.Admits(c.Contracts.Def) != schema.Object {
		err = fmt.Errorf("%s is not an object; use a struct", t)
	}
	if err != nil {
		c.errs = append(c.errs, fmt.Errorf("%s: %w", owner, err))
	}
	return s
}

func infer(t reflect.Type) (*schema.Schema, error) {
	inferred, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[json.Number]():     {Type: "number"},
		reflect.TypeFor[json.RawMessage](): {},
		reflect.TypeFor[[]byte]():          {Type: "string", ContentEncoding: "base64"},
		reflect.TypeFor[time.Time]():       {Type: "string", Format: "date-time"},
	}})
	if err != nil {
		return nil, err
	}
	value, err := jsonvalue.From(inferred)
	if err != nil {
		return nil, err
	}
	s, err := schema.FromValue(value)
	if err != nil {
		return nil, err
	}
	s.Walk(func(s *schema.Schema) {
		if s.Type.Has(schema.Array) { // lists are never null
			s.Type &^= schema.Null
		}
	})
	return s, nil
}
