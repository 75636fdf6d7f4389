package gateway

import (
	"context"
	"slices"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/redact"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

// WithoutInstance is the [runtime.Option] for a server that has JOE's tools and no JOE
// behind it: those that run inside JOE then answer unsupported. It yields to [Gateway.Install].
func WithoutInstance(config *runtime.Config) {
	backends := wiring.Of(config).Backends
	if backends[spec.BindForward] != nil {
		return
	}
	backends[spec.BindForward] = func(_ context.Context, tool *spec.Tool, _ map[string]any) (any, error) {
		return nil, runtime.Errorf(runtime.Unsupported, "%s runs inside JOE, and this server has no JOE instance; its operator can name one with --joe URL", tool.Name)
	}
}

// forward runs a tool inside JOE.
func (g *Gateway) forward(ctx context.Context, tool *spec.Tool, args map[string]any) (any, error) {
	if operator := scriptIn(args); operator != "" {
		return nil, runtime.Errorf(runtime.InvalidArguments, "%s would run as JavaScript inside JOE, and is never sent; use plain comparisons", operator)
	}
	client, err := g.client(ctx)
	if err != nil {
		return nil, err
	}
	result, err := client.Run(ctx, tool.Binding.Operation, args, tool.Effect != spec.Read)
	if err != nil {
		return nil, err
	}
	result, swept := redact.Value(result, client.Mask)
	if swept {
		runtime.CallerFrom(ctx).Warn("credentials in JOE's result are left out")
	}
	if _, isObject := result.(map[string]any); !isObject && tool.Binding.Result == "" && result != nil {
		return map[string]any{"result": result}, nil
	}
	return result, nil
}

var scripts = []string{"$where", "$function", "$accumulator"}

// scriptIn returns an operator in v that takes code, or "". It looks into text
// that is JSON, since a tool may parse its query.
func scriptIn(v any) string {
	var inner []any
	switch v := v.(type) {
	case []any:
		inner = v
	case string:
		if parsed := redact.JSONIn(v); parsed != nil {
			inner = []any{parsed}
		}
	case map[string]any:
		for key, member := range v {
			if slices.Contains(scripts, key) {
				return key
			}
			inner = append(inner, member)
		}
	}
	for _, item := range inner {
		if operator := scriptIn(item); operator != "" {
			return operator
		}
	}
	return ""
}
