package gateway

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

// tools is one reading of the instance's own tools.
type tools struct {
	*wiring.LiveTools
	faults []string
}

// discover returns the tools that JOE has now. Nobody has reviewed them, so no
// role has one until a policy names it.
func (g *Gateway) discover(ctx context.Context, compiled *spec.Contracts) (*wiring.LiveTools, error) {
	client, err := g.client(ctx)
	if err != nil {
		return nil, err
	}
	read, err := g.tools.get(ctx, g.SchemaAge, func(ctx context.Context, old *tools) (*tools, error) {
		if old == nil {
			old = &tools{LiveTools: new(wiring.LiveTools)}
		}
		var diags spec.Diagnostics
		manifest, err := client.Manifest(ctx, &diags)
		if err != nil {
			// One list asks many times, and a slow JOE must cost it only one wait.
			g.logger.WarnContext(ctx, "JOE's tools cannot be read, so the last good ones stay", "error", err.Error())
			return old, nil
		}
		live := &wiring.LiveTools{Newer: map[string]*spec.Tool{}}
		live.Tools, live.Defs = manifest.Forwarded(&diags)
		for _, tool := range live.Tools {
			tool.Roles = []string{}
			// A manifest that declares no parameter says less than the contract does.
			if was, _ := compiled.Tool(tool.Name); g.anyInstance && was != nil && len(tool.Input.Properties) > 0 {
				newer := *was
				newer.Input, newer.Output, newer.Binding = tool.Input, tool.Output, tool.Binding
				live.Newer[tool.Name] = &newer
			}
		}
		if sameJSON(live, old.LiveTools) {
			live = old.LiveTools
		}
		return &tools{live, g.logFaults(ctx, diags, old.faults)}, nil
	})
	if err != nil {
		return nil, err
	}
	return read.LiveTools, nil
}
