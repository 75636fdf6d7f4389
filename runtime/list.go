package runtime

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func (e *endpoint) listTools(ctx context.Context, c *call, req *mcp.ListToolsRequest, reply *sdk.Reply) (_ mcp.Result, err error) {
	if req.Params != nil && req.Params.Cursor != "" {
		return nil, invalidParams("the list has one page, and no cursor")
	}
	tools := searchTools
	if e.Listing != spec.ListSearch {
		if tools, err = e.usable(ctx, c); err != nil {
			return nil, err
		}
	}
	entries := make([]json.RawMessage, len(tools))
	for i, tool := range tools {
		if entries[i], err = c.narrowed(tool).Listed(); err != nil {
			return nil, err
		}
	}
	return sdk.ToolList(entries, reply), nil
}

// security tells ChatGPT which scope a tool needs.
type security struct {
	Schemes []securityScheme `json:"securitySchemes,omitempty"`
}

type securityScheme struct {
	Type   string        `json:"type"`
	Scopes []spec.Effect `json:"scopes"`
}

func (c *core) listEntry(t *view.Tool) (json.RawMessage, error) {
	var entry struct {
		advertise.Listed
		security
		Meta *security `json:"_meta,omitempty"`
	}
	var err error
	if entry.Listed, err = advertise.Tool(t.Tool, t.Defs); err != nil {
		return nil, err
	}
	if c.wiring.Challenge != nil {
		entry.Schemes = []securityScheme{{"oauth2", []spec.Effect{t.Effect}}}
		entry.Meta = &entry.security
	}
	return jsonvalue.Encode(entry)
}
