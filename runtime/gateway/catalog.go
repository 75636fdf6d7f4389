package gateway

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// schemas is one reading of the instance's itemtypes and apps.
type schemas struct {
	*stores.Schemas
	summaries map[string]*joe.Summary
	faults    []string
}

// Catalog returns the instance's itemtypes, read at most SchemaAge ago with the
// credential of some caller. Outside a request it gives stores.ErrUnavailable.
func (g *Gateway) Catalog(ctx context.Context) (*stores.Schemas, error) {
	if _, err := g.client(ctx); err != nil {
		return nil, err
	}
	read, err := g.schemas.get(ctx, g.SchemaAge, func(ctx context.Context, old *schemas) (*schemas, error) {
		client, _ := g.client(ctx)
		read, err := g.readSchemas(ctx, client, old)
		if err != nil && old != nil {
			g.logger.WarnContext(ctx, "JOE's schemas cannot be read, so the last good ones stay", "error", err.Error())
		}
		return read, err
	})
	if err != nil {
		return nil, err
	}
	return read.Schemas, nil
}

func (g *Gateway) readSchemas(ctx context.Context, client joestore.Client, old *schemas) (*schemas, error) {
	if old == nil {
		old = &schemas{Schemas: &stores.Schemas{Apps: map[string]any{}}}
	}
	var diags spec.Diagnostics
	summaries, err := client.Summaries(ctx, &diags)
	if err != nil {
		return nil, joestore.Explain(err)
	}
	read := &schemas{Schemas: new(stores.Schemas), summaries: map[string]*joe.Summary{}, faults: g.logFaults(ctx, diags, old.faults)}
	for name, summary := range summaries {
		if summary != nil {
			read.summaries[name] = summary
		} else if old.summaries[name] != nil {
			read.summaries[name] = old.summaries[name]
		}
	}
	if read.Apps, err = client.Apps(ctx); err != nil {
		read.Apps = old.Apps
	}
	if old.summaries != nil && sameJSON(read.summaries, old.summaries) && sameJSON(read.Apps, old.Apps) {
		read.Schemas = old.Schemas
		return read, nil
	}
	for _, name := range jsonvalue.Keys(read.summaries) {
		read.Resources = append(read.Resources, read.summaries[name].Resource())
	}
	g.logger.InfoContext(ctx, "read JOE's schemas", "itemtypes", len(read.Resources))
	return read, nil
}

// logFaults logs the errors among diags that were not there the last time, and
// returns them all.
func (g *Gateway) logFaults(ctx context.Context, diags spec.Diagnostics, before []string) (faults []string) {
	for _, d := range diags {
		if d.Severity != spec.Error {
			continue
		}
		faults = append(faults, d.Message)
		if !slices.Contains(before, d.Message) {
			g.logger.WarnContext(ctx, "JOE describes something that cannot be served as it is", "fault", d.Message)
		}
	}
	return faults
}

func sameJSON(a, b any) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && string(x) == string(y)
}
