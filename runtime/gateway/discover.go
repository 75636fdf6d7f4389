package gateway

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
)

// tools is one reading of the instance's own tools.
type tools struct {
	*runtime.LiveTools
	faults []string
}

// discover returns the tools that JOE has now. Nobody has reviewed them, so no
// role has one until a policy names it.
func (g *Gateway) discover(ctx context.Context) (*runtime.LiveTools, error) {
	client, err := g.client(ctx)
	if err != nil {
		return nil, err
	}
	read, err := g.tools.get(ctx, g.SchemaAge, func(ctx context.Context, old *tools) (*tools, error) {
		var diags spec.Diagnostics
		manifest, err := client.Manifest(ctx, &diags)
		if err != nil {
			return nil, err
		}
		live := new(runtime.LiveTools)
		live.Tools, live.Defs = manifest.Forwarded(&diags)
		for _, tool := range live.Tools {
			tool.Roles = []string{}
		}
		if old == nil {
			old = new(tools)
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
