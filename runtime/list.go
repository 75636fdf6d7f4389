package runtime

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// toolList is a tools/list result whose entries are already encoded.
type toolList struct {
	mcp.ListToolsResult
	Tools json.RawMessage `json:"tools"`
}

func (e *endpoint) listTools(ctx context.Context, req *mcp.ListToolsRequest, large *splicer) (mcp.Result, error) {
	if req.Params != nil && req.Params.Cursor != "" {
		return nil, invalidParams("the list has one page, and no cursor")
	}
	c := CallerFrom(ctx)
	tools := searchTools
	if e.Listing != spec.ListSearch {
		var err error
		if tools, err = e.usable(ctx, c); err != nil {
			return nil, err
		}
	}
	entries, size := make([]json.RawMessage, len(tools)), len("[]")
	for i, tool := range tools {
		var err error
		if entries[i], err = c.viewed(tool).Listed(); err != nil {
			return nil, err
		}
		size += len(entries[i]) + len(",")
	}
	list := append(make([]byte, 0, size), '[')
	for i, entry := range entries {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, entry...)
	}
	return &toolList{mcp.ListToolsResult{Cacheable: private}, large.json(append(list, ']'))}, nil
}

// all returns the endpoint's tools, whoever may use them.
func (e *endpoint) all(ctx context.Context) ([]*spec.Tool, error) {
	tools := make([]*spec.Tool, 0, len(e.server.names))
	for _, name := range e.server.names {
		tool, err := e.contractOf(ctx, name)
		if err != nil {
			return nil, err
		}
		if tool != nil {
			tools = append(tools, tool)
		}
	}
	if e.only == nil {
		tools = append(tools, e.server.liveTools(ctx)...)
	}
	return tools, nil
}

func (e *endpoint) usable(ctx context.Context, c *Caller) ([]*spec.Tool, error) {
	tools, err := e.all(ctx)
	return slices.DeleteFunc(tools, func(tool *spec.Tool) bool { return c.mayUse(ctx, tool) != nil }), err
}

// contractOf returns nil for a tool that is not on this endpoint.
func (e *endpoint) contractOf(ctx context.Context, name string) (*spec.Tool, error) {
	if e.only != nil && !e.only[name] {
		return nil, nil
	}
	return e.server.contractOf(ctx, name)
}

// security tells ChatGPT which scope a tool needs.
type security struct {
	Schemes []securityScheme `json:"securitySchemes,omitempty"`
}

type securityScheme struct {
	Type   string        `json:"type"`
	Scopes []spec.Effect `json:"scopes"`
}

func (s *Server) listEntry(t *view.Tool) (json.RawMessage, error) {
	var entry struct {
		advertise.Listed
		security
		Meta *security `json:"_meta,omitempty"`
	}
	var err error
	if entry.Listed, err = advertise.Tool(t.Tool, t.Defs); err != nil {
		return nil, err
	}
	if s.config.Challenge != nil {
		entry.Schemes = []securityScheme{{"oauth2", []spec.Effect{t.Effect}}}
		entry.Meta = &entry.security
	}
	return jsonvalue.Encode(entry)
}
