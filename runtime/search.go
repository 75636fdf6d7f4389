package runtime

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/runtime/internal/finder"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// search answers a search tool. Any caller may use them: each authorises the
// tools that it finds, describes or calls.
func (e *endpoint) search(ctx context.Context, c *call, tool *spec.Tool, args map[string]any) (any, error) {
	if _, err := c.checkInput(c.narrowed(tool), args); err != nil {
		return nil, err
	}
	if tool.Name == spec.FindTools {
		return e.findTools(ctx, c, args)
	}
	name, _ := args["name"].(string)
	inner, err := e.contractOf(ctx, name)
	if err != nil {
		return nil, err
	}
	if inner == nil {
		return nil, Errorf(NotFound, "%s", e.unknownTool(ctx, c, name))
	}
	switch {
	case tool.Name == spec.DescribeTool:
		path, _ := args["path"].(string)
		return describe(ctx, c, inner, path)
	case tool.Name == spec.CallReadTool && inner.Effect != spec.Read:
		c.caller.toolName = inner.Name
		return nil, Errorf(Forbidden, "%s writes; call it through %s", inner.Name, spec.CallWriteTool)
	}
	arguments, ok := args["arguments"].(map[string]any)
	if !ok {
		arguments = map[string]any{}
	}
	return c.run(ctx, inner, arguments)
}

func (e *endpoint) findTools(ctx context.Context, c *call, args map[string]any) (any, error) {
	const summaryLength = 300
	request := struct {
		Query string `json:"query"`
		Limit int    `json:"limit"`
	}{Limit: 10}
	if err := jsonvalue.Into(args, &request); err != nil {
		return nil, err
	}
	e.tools.discover(ctx)
	index := e.index.Load()
	if live := e.tools.live.Load(); index == nil || index.live != live {
		tools, err := e.all(ctx)
		if err != nil {
			return nil, err
		}
		index = &toolIndex{finder.New(tools), live}
		e.index.Store(index)
	}
	found := []any{}
	for _, tool := range index.Search(request.Query, request.Limit, func(t *spec.Tool) bool { return c.mayUse(ctx, t) == nil }) {
		found = append(found, map[string]any{"name": tool.Name, "description": clip.Text(tool.Description, summaryLength)})
	}
	return map[string]any{"tools": found}, nil
}

// describe keeps each schema small enough for a model's context, and the whole
// within the result limit.
func describe(ctx context.Context, c *call, tool *spec.Tool, path string) (any, error) {
	if err := c.mayUse(ctx, tool); err != nil {
		return nil, err
	}
	t := c.narrowed(tool)
	budget := min(c.config.Limits.ResultBytes/2, 32<<10)
	result := struct {
		Name        string           `json:"name"`
		Description string           `json:"description"`
		Annotations spec.Annotations `json:"annotations"`
		CallWith    string           `json:"callWith"`
		Input       json.RawMessage  `json:"inputSchema,omitempty"`
		Output      json.RawMessage  `json:"outputSchema,omitempty"`
		Part        json.RawMessage  `json:"schema,omitempty"`
		Cut         bool             `json:"cut,omitempty"`
	}{Name: t.Name, Description: clip.Text(t.Description, budget/8), Annotations: t.Annotations, CallWith: spec.CallWriteTool}
	if t.Effect == spec.Read {
		result.CallWith = spec.CallReadTool
	}
	var err error
	if path != "" {
		result.Part, result.Cut, err = describePart(t, path, budget)
		return result, err
	}
	if result.Input, result.Cut, err = advertise.Within(t.Input, t.Defs, budget); err != nil {
		return nil, err
	}
	var cut bool
	result.Output, cut, err = advertise.Within(t.Output, t.Defs, budget/4)
	result.Cut = result.Cut || cut
	return result, err
}

func describePart(t *view.Tool, path string, budget int) (json.RawMessage, bool, error) {
	steps := strings.Split(path, ".")
	if side := map[string]func() (*view.Checker, error){"input": t.InputChecker, "output": t.OutputChecker}[steps[0]]; side != nil {
		compiled, err := side()
		if err != nil {
			return nil, false, err
		}
		if part := compiled.At(steps[1:]); part != nil {
			return advertise.Within(part, t.Defs, budget)
		}
	}
	return nil, false, Errorf(InvalidArguments, "the tool has no such part").At("path", `must be "input" or "output", then property names, joined by dots`)
}
