package sdk

import (
	"bytes"
	"context"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// Handlers are one server's HTTP handlers. The SDK fixes for each whether it keeps
// sessions and whether it streams, and we choose for each request.
type Handlers struct {
	// Plain answers with one JSON object, in one write.
	Plain http.Handler
	// Streaming answers with events, so that progress can come first.
	Streaming http.Handler
	// Stateful keeps sessions.
	Stateful http.Handler
}

// NewHandlers returns handlers that check neither Host nor Origin: the SDK's check
// does not know a public URL.
func NewHandlers(server *mcp.Server, bodyBytes int, sessionTime time.Duration) Handlers {
	handler := func(options mcp.StreamableHTTPOptions) http.Handler {
		options.DisableLocalhostProtection = true
		options.PropagateRequestCancellation = true
		options.MaxRequestBodyBytes = int64(bodyBytes)
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &options)
	}
	return Handlers{
		Plain:     handler(mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}),
		Streaming: handler(mcp.StreamableHTTPOptions{Stateless: true}),
		Stateful:  handler(mcp.StreamableHTTPOptions{SessionTimeout: sessionTime}),
	}
}

// HasSessions reports whether a request is of a protocol revision that has
// sessions. The Stateful handler refuses the others.
func HasSessions(r *http.Request) bool { return r.Header.Get("Mcp-Protocol-Version") < "2026-07-28" }

// WantsProgress reports whether a message may need the Streaming handler.
func WantsProgress(body []byte) bool { return bytes.Contains(body, []byte(`"progressToken"`)) }

// CancelWith has the end of a stateless request cancel its handler, until stop is
// called. The SDK does so only in the revisions without sessions.
func CancelWith(r *http.Request, cancel context.CancelFunc) (stop func() bool) {
	return context.AfterFunc(r.Context(), cancel)
}

// TooDeep reports whether the SDK would refuse a message for its nesting, before the
// call path could name its own limit.
func TooDeep(body []byte) bool {
	const deepest = 1000
	return bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) > deepest && jsonvalue.Measure(body).Depth > deepest
}
