package runtime

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec"
)

// An endpoint is one URL path, with its own tools, on its own SDK server. The
// SDK's tool registry stays empty: it is shared by all callers and filled at
// start, while ours differs by caller and is read on first use.
type endpoint struct {
	spec.Endpoint
	server *Server
	sdk    *mcp.Server
	// only is nil for an endpoint that has every tool.
	only  map[string]bool
	index atomic.Pointer[toolIndex]

	plain, streaming, stateful http.Handler
}

// origin is what a transport knows of a request.
type origin struct {
	id Identity
	// http is the stateless HTTP request, whose end cancels the call.
	http *http.Request
	// splicer is set where the reply is one JSON object.
	splicer *splicer
	// refresh says that id outlives one request, so it is refreshed for each.
	refresh bool
	// err is why the directory could not vouch for id. It answers every message.
	err error
}

type originKey struct{}

// private keeps shared caches from giving one identity's answer to another.
var private = mcp.Cacheable{CacheScope: "private"}

func (s *Server) newEndpoint(config spec.Endpoint) *endpoint {
	e := &endpoint{Endpoint: config, server: s}
	if len(config.Toolsets) > 0 {
		e.only = map[string]bool{}
	}
	for _, toolset := range config.Toolsets {
		for _, name := range s.contract.Toolsets[toolset] {
			e.only[name] = true
		}
	}
	capabilities := &mcp.ServerCapabilities{
		Tools:     &mcp.ToolCapabilities{ListChanged: s.config.Stateful},
		Prompts:   &mcp.PromptCapabilities{},
		Resources: &mcp.ResourceCapabilities{},
	}
	for _, name := range s.config.Extensions {
		capabilities.AddExtension(name, map[string]any{})
	}
	e.sdk = mcp.NewServer(
		&mcp.Implementation{Name: s.contract.Name, Version: cmp.Or(s.config.Version, s.contract.Version, "0.0.0")},
		&mcp.ServerOptions{
			Instructions: cmp.Or(s.config.Instructions, s.contract.Instructions),
			Capabilities: capabilities,
			SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { *c = private },
		})
	s.addPrompts(e.sdk)
	for _, extend := range s.config.Extend {
		extend(e.sdk)
	}
	e.sdk.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := e.receive(ctx, method, req, next)
			if err != nil {
				return nil, s.protocolError(ctx, err)
			}
			return result, nil
		}
	})
	e.newHTTPHandlers()
	return e
}

// receive is where every message of every transport starts.
func (e *endpoint) receive(ctx context.Context, method string, req mcp.Request, next mcp.MethodHandler) (_ mcp.Result, err error) {
	defer recoverInto(&err)
	growStack(len(method))
	s := e.server
	from, _ := ctx.Value(originKey{}).(*origin)
	if from == nil {
		return nil, ErrUnauthenticated
	}
	id, err := from.id, from.err
	if from.refresh {
		id, err = s.refresh(ctx, id)
	}
	accessFrom(ctx).note(func(a *access) { a.user, a.method = id.User, method })
	if err != nil && method == "tools/call" {
		return s.failure(ctx, err, false).result(), nil
	} else if err != nil {
		return nil, err
	}
	ctx = s.As(ctx, id)
	if method == "subscriptions/listen" {
		return next(ctx, method, req)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, s.config.Limits.CallTime, errCallTime)
	defer cancel()
	if from.http != nil {
		defer context.AfterFunc(from.http.Context(), cancel)()
	}
	if call, ok := req.(*mcp.CallToolRequest); ok {
		return e.callTool(ctx, call, from)
	}
	if err := s.rates.take(id, s.config.Limits.Rate); err != nil {
		return nil, err
	}
	switch req := req.(type) {
	case *mcp.ListToolsRequest:
		return e.listTools(ctx, req, from.splicer)
	case *mcp.ServerRequest[*mcp.InitializeParams]:
		s.sessions.add(req.Session, id, s.config.Limits.Sessions)
	}
	return next(ctx, method, req)
}

func (s *Server) refresh(ctx context.Context, id Identity) (Identity, error) {
	if s.config.Directory == nil {
		return id, nil
	}
	fresh, err := s.config.Directory.Refresh(ctx, id)
	fresh.Scopes, fresh.Client = id.Scopes, id.Client // these are the token's, not the person's
	return fresh, err
}

// refusedCode is outside the range that JSON-RPC and MCP reserve.
const refusedCode = -31000

// protocolError words a failure outside a tool's result, hiding what is not
// meant for the caller.
func (s *Server) protocolError(ctx context.Context, err error) error {
	if _, ours := errors.AsType[*Error](err); !ours {
		if _, ok := errors.AsType[*jsonrpc.Error](err); ok {
			return err
		}
	}
	failure := s.failure(ctx, err, false)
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

// growStack makes room for a whole call at once. The SDK gives each message a new
// goroutine, whose small stack would otherwise be copied several times, each
// time with more frames to adjust.
//
//go:noinline
func growStack(i int) byte {
	var frame [20 << 10]byte
	frame[i%len(frame)] = 1
	return frame[len(frame)-1]
}
