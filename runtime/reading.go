package runtime

import (
	"context"
	"errors"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
)

// mayRead returns why the caller gets nothing that the server offers beside its tools, or nil.
func (c *call) mayRead(ctx context.Context) error {
	if err := All(c.config.guards...)(ctx, c.caller.Identity); err != nil {
		return err
	}
	for _, name := range c.tools.names {
		tool, err := c.tools.contractOf(ctx, name)
		if err != nil || c.mayUse(ctx, tool) == nil {
			return err
		}
	}
	live := c.tools.discover(ctx)
	for _, tool := range live {
		if c.mayUse(ctx, tool) == nil {
			return nil
		}
	}
	// A server of prompts alone has no tool to give a role.
	if len(c.tools.names)+len(live) == 0 {
		return nil
	}
	return Errorf(Forbidden, "your roles allow nothing on this server")
}

// read answers every message that is not about tools. A method that it does not know,
// such as an extension's, needs the right to read.
func (c *call) read(ctx context.Context, method string, req mcp.Request, next mcp.MethodHandler) (mcp.Result, error) {
	switch {
	case method == "ping" || method == "logging/setLevel" || strings.HasPrefix(method, "notifications/"):
		return next(ctx, method, req)
	case method == "initialize" || method == "server/discover":
		result, err := next(ctx, method, req)
		if text := instructionsIn(result); err == nil && text != nil && *text != "" && !c.mayReadInstructions(ctx) {
			*text = ""
		}
		return result, err
	}
	err := c.mayRead(ctx)
	if err == nil {
		return next(ctx, method, req)
	}
	if refusal, ok := errors.AsType[*Error](err); ok && refusal != nil && refusal.Code == Forbidden {
		// Clients ask for these lists as they connect, and some give up on an error.
		if list := emptyList(method); list != nil {
			return list, nil
		}
		c.record(ctx, NewAuditEntry(c.caller.Identity, method, Forbidden))
	}
	return nil, err
}

// mayReadInstructions never fails, so that a refused caller can connect and learn why from a call.
func (c *call) mayReadInstructions(ctx context.Context) (may bool) {
	var panicked error
	defer sdk.Recover(&panicked)
	return c.mayRead(ctx) == nil
}

func instructionsIn(result mcp.Result) *string {
	switch result := result.(type) {
	case *mcp.InitializeResult:
		return &result.Instructions
	case *mcp.DiscoverResult:
		return &result.Instructions
	}
	return nil
}

func emptyList(method string) mcp.Result {
	switch method {
	case "prompts/list":
		return &mcp.ListPromptsResult{Cacheable: sdk.Private, Prompts: []*mcp.Prompt{}}
	case "resources/list":
		return &mcp.ListResourcesResult{Cacheable: sdk.Private, Resources: []*mcp.Resource{}}
	case "resources/templates/list":
		return &mcp.ListResourceTemplatesResult{Cacheable: sdk.Private, ResourceTemplates: []*mcp.ResourceTemplate{}}
	}
	return nil
}
