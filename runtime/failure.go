package runtime

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// ErrorKey is the key, in a failed result's _meta, of its [Error].
const ErrorKey = "joinery/error"

var errCallTime = errors.New("the call time limit has passed")

// failure decides what the caller learns of err. Interrupted says that a write
// may have been under way.
func (c *core) failure(ctx context.Context, err error, interrupted bool) *Error {
	failure, ours := errors.AsType[*Error](err)
	ended := ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errCallTime))
	switch late := errors.Is(context.Cause(ctx), errCallTime); {
	case ours && failure != nil && (failure.Code != Cancelled || !late):
		if failure.Cause != nil {
			c.logError(ctx, failure.Cause)
		}
		return failure
	case late && (ended || ours):
		failure = Errorf(ResourceLimit, "the call passed the call time limit of %s; ask for less at once", c.config.Limits.CallTime)
		if interrupted {
			failure.Message += ", and read before you write again"
		}
		return failure
	case ended:
		return Errorf(Cancelled, "the call was cancelled")
	case errors.Is(err, ErrUnauthenticated):
		return Errorf(Forbidden, "%v", ErrUnauthenticated)
	}
	c.logError(ctx, err)
	if errors.Is(err, syscall.ENOSPC) {
		return Errorf(UpstreamError, "the server's disk is full, so the call stopped at a write; tell the server's operator, and read before you write again")
	}
	return Errorf(Internal, "the server met an error, which is in its log")
}

func (e *Error) envelope() json.RawMessage {
	wire := *e
	if wire.Diagnostics == nil {
		wire.Diagnostics = []Diagnostic{}
	}
	data, err := jsonvalue.Encode(wire)
	if err != nil { // only Details can fail to encode
		wire.Details = nil
		return wire.envelope()
	}
	return data
}

// result has no structuredContent, which clients would check against the
// schema of a success.
func (e *Error) result() *mcp.CallToolResult {
	envelope := e.envelope()
	content := []mcp.Content{&mcp.TextContent{Text: string(envelope)}}
	if e.Text != "" {
		content = append(content, &mcp.TextContent{Text: e.Text})
	}
	return &mcp.CallToolResult{IsError: true, Content: content, Meta: mcp.Meta{ErrorKey: envelope}}
}

// refusedCode is outside the range that JSON-RPC and MCP reserve.
const refusedCode = -31000

// protocolError words a failure outside a tool's result, hiding what is not
// meant for the caller.
func (c *core) protocolError(ctx context.Context, err error) error {
	if _, ours := errors.AsType[*Error](err); !ours {
		if _, ok := errors.AsType[*jsonrpc.Error](err); ok {
			return err
		}
	}
	failure := c.failure(ctx, err, false)
	code := int64(refusedCode)
	switch failure.Code {
	case InvalidArguments, NotFound:
		code = jsonrpc.CodeInvalidParams
	case Internal:
		code = jsonrpc.CodeInternalError
	}
	return &jsonrpc.Error{Code: code, Message: failure.Error(), Data: failure.envelope()}
}

func invalidParams(format string, args ...any) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf(format, args...)}
}

// refuse answers an HTTP request that never reaches the SDK.
func refuse(w http.ResponseWriter, status int, code int64, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// A client that has gone needs no answer.
	_ = json.NewEncoder(w).Encode(map[string]any{"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: code, Message: message}})
}
