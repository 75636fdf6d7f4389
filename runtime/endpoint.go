package runtime

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/text/clip"
	"github.com/joinery-mcp/joinery/internal/text/suggest"
	"github.com/joinery-mcp/joinery/runtime/internal/finder"
	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

// An endpoint is one URL path, with its own tools, on its own SDK server.
type endpoint struct {
	spec.Endpoint
	*core
	// only is nil for an endpoint that has every tool.
	only  map[string]bool
	index atomic.Pointer[toolIndex]

	sdk      *mcp.Server
	handlers sdk.Handlers
	// These are the whole server's.
	hosts    *hosts
	sessions *sessions
	draining context.Context
}

// toolIndex is the index for one state of the live tools.
type toolIndex struct {
	*finder.Index
	live *wiring.LiveTools
}

// A delivery is what a transport knows of a message.
type delivery struct {
	id Identity
	// http is the stateless HTTP request, whose end cancels the call.
	http *http.Request
	// reply is set where the answer is one JSON object.
	reply *sdk.Reply
	// refresh says that id outlives one request, so it is refreshed for each.
	refresh bool
	// err is why the directory could not vouch for id. It answers every message.
	err error
}

type deliveryKey struct{}

// contractOf returns nil for a tool that is not on this endpoint.
func (e *endpoint) contractOf(ctx context.Context, name string) (*spec.Tool, error) {
	if e.only != nil && !e.only[name] {
		return nil, nil
	}
	return e.tools.contractOf(ctx, name)
}

// all returns the endpoint's tools, whoever may use them.
func (e *endpoint) all(ctx context.Context) ([]*spec.Tool, error) {
	tools := make([]*spec.Tool, 0, len(e.tools.names))
	for _, name := range e.tools.names {
		tool, err := e.contractOf(ctx, name)
		if err != nil {
			return nil, err
		}
		if tool != nil {
			tools = append(tools, tool)
		}
	}
	if e.only == nil {
		tools = append(tools, e.tools.discover(ctx)...)
	}
	return tools, nil
}

func (e *endpoint) usable(ctx context.Context, c *call) ([]*spec.Tool, error) {
	tools, err := e.all(ctx)
	return slices.DeleteFunc(tools, func(tool *spec.Tool) bool { return c.mayUse(ctx, tool) != nil }), err
}

var searchTools = spec.SearchTools()

// searchTool returns the search tool of that name, if the endpoint lists them.
func (e *endpoint) searchTool(name string) *spec.Tool {
	if i := slices.IndexFunc(searchTools, func(t *spec.Tool) bool { return t.Name == name }); i >= 0 && e.Listing == spec.ListSearch {
		return searchTools[i]
	}
	return nil
}

func (e *endpoint) unknownTool(ctx context.Context, c *call, name string) string {
	const longestName = 128
	message := fmt.Sprintf("unknown tool %q", clip.Text(name, longestName))
	if nearest := suggest.Nearest(name, e.tools.names); nearest != "" {
		if tool, _ := e.contractOf(ctx, nearest); tool != nil && c.mayUse(ctx, tool) == nil {
			message += fmt.Sprintf("; did you mean %q?", nearest)
		}
	}
	return message
}
