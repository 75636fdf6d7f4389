// Package sdk holds every workaround for the MCP SDK's server. Its tests pin the
// behaviour that each one rests on, and fail when an upgrade changes it. It may
// import the SDK and jsonvalue.
package sdk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Private keeps shared caches from giving one identity's answer to another. The
// SDK calls a result public unless it is told otherwise.
var Private = mcp.Cacheable{CacheScope: "private"}

// CustomResult is what the SDK adds only to the results of its own methods. The result
// of any other embeds one from [Complete].
type CustomResult struct {
	mcp.ResultBase
	mcp.Cacheable
	ResultType string `json:"resultType"`
}

// Complete marks a result as final, and as one identity's.
func Complete() CustomResult { return CustomResult{Cacheable: Private, ResultType: "complete"} }

type toolList struct {
	mcp.ListToolsResult
	Tools json.RawMessage `json:"tools"`
}

// ToolList returns the result of tools/list for entries that are already encoded.
// Middleware answers with it, since the SDK's registry is shared by all callers and
// filled at start, while our tools differ by caller and are read on first use.
func ToolList(entries []json.RawMessage, reply *Reply) mcp.Result {
	size := len("[]")
	for _, entry := range entries {
		size += len(entry) + len(",")
	}
	list := append(make([]byte, 0, size), '[')
	for i, entry := range entries {
		if i > 0 {
			list = append(list, ',')
		}
		list = append(list, entry...)
	}
	return &toolList{mcp.ListToolsResult{Cacheable: Private}, reply.JSON(append(list, ']'))}
}

// NotifyToolsChanged tells the server's clients to list its tools again. The SDK
// does so only when its registry changes, which is never served.
func NotifyToolsChanged(server *mcp.Server) {
	server.AddTool(&mcp.Tool{Name: "changed", InputSchema: map[string]any{"type": "object"}}, nil)
}

// ToolsAddedBy runs the extensions on a server that has no middleware yet, and returns the
// names in its registry. The SDK shows these only to a session, so one asks for
// them, past any middleware that they add.
func ToolsAddedBy(server *mcp.Server, extensions []func(*mcp.Server)) (names []string, err error) {
	var registry mcp.MethodHandler
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		registry = next
		return next
	})
	for _, extend := range extensions {
		extend(server)
	}
	ctx := context.Background()
	transport, _ := mcp.NewInMemoryTransports()
	session, err := server.Connect(ctx, transport, nil)
	if err != nil {
		return nil, err
	}
	result, err := registry(ctx, "tools/list", &mcp.ListToolsRequest{Session: session})
	if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
		for _, tool := range list.Tools {
			names = append(names, tool.Name)
		}
	}
	return names, errors.Join(err, session.Close())
}

// Recover turns a panic into an error that names the function and line, and no
// file. Defer it: the SDK runs handlers where net/http's recovery cannot reach.
func Recover(err *error) {
	value := recover()
	if value == nil {
		return
	}
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(2, callers)])
	frame, more := frames.Next()
	for more && strings.HasPrefix(frame.Function, "runtime.") {
		frame, more = frames.Next()
	}
	*err = fmt.Errorf("panic in %s, line %d: %v", frame.Function, frame.Line, value)
}
