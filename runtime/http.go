package runtime

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	fast "github.com/segmentio/encoding/json"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// sessionless is the first protocol revision without sessions.
const sessionless = "2026-07-28"

// ServeHTTP answers at each endpoint's path.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Endpoint(r.URL.Path).ServeHTTP(w, r)
}

// Endpoint returns the handler of the endpoint with that path, to mount anywhere.
func (s *Server) Endpoint(path string) http.Handler {
	if e := s.endpoint(path); e != nil {
		return e
	}
	return http.NotFoundHandler()
}

func (s *Server) endpoint(path string) *endpoint {
	for _, e := range s.endpoints {
		if e.Path == path || e.Path == strings.TrimSuffix(path, "/") {
			return e
		}
	}
	return nil
}

// Local speaks MCP as id, without sessions, at the endpoint of the request's path
// or else the main one. It authenticates nobody: the caller has done so.
func (s *Server) Local(id Identity) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		e := s.endpoint(r.URL.Path)
		if e == nil {
			e = s.endpoints[0]
		}
		e.serve(w, r, &origin{id: id}, false)
	})
}

func (e *endpoint) newHTTPHandlers() {
	handler := func(options mcp.StreamableHTTPOptions) http.Handler {
		options.DisableLocalhostProtection = true // AllowsHost knows the public URL too
		options.PropagateRequestCancellation = true
		options.MaxRequestBodyBytes = int64(e.server.config.Limits.BodyBytes)
		return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return e.sdk }, &options)
	}
	e.plain = handler(mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	e.streaming = handler(mcp.StreamableHTTPOptions{Stateless: true})
	e.stateful = handler(mcp.StreamableHTTPOptions{SessionTimeout: e.server.config.Limits.SessionTime})
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := e.server
	if !s.admitOrigin(w, r) {
		return
	}
	id, err := s.config.Authenticate(r)
	authenticated := err == nil
	if authenticated {
		id, err = s.refresh(r.Context(), id)
	}
	switch _, ours := errors.AsType[*Error](err); {
	case err == nil:
		e.serve(w, r, &origin{id: id}, s.config.Stateful)
	case errors.Is(err, ErrUnauthenticated):
		w.Header().Set("WWW-Authenticate", e.signIn(r))
		refuse(w, http.StatusUnauthorized, refusedCode, ErrUnauthenticated.Error())
	case ours && authenticated:
		e.serve(w, r, &origin{err: err}, false)
	default:
		s.logError(r.Context(), err)
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusServiceUnavailable, refusedCode, "the server cannot check credentials now; try again")
	}
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, from *origin, stateful bool) {
	s, id := e.server, from.id
	var body []byte
	if r.Method == http.MethodPost {
		var ok bool
		if body, ok = s.readMessage(w, r); !ok || !e.admitScope(w, r, id, body) {
			return
		}
	}
	ctx, handler := r.Context(), e.plain
	from.http = r
	if r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == "subscriptions/listen" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(s.draining, cancel)()
	}
	switch {
	case stateful && r.Header.Get("Mcp-Protocol-Version") < sessionless:
		if session := r.Header.Get("Mcp-Session-Id"); session != "" && !s.sessions.use(session, id) {
			refuse(w, http.StatusNotFound, refusedCode, "session not found; initialize again")
			return
		}
		from.http, handler = nil, e.stateful
	case bytes.Contains(body, []byte(`"progressToken"`)):
		handler = e.streaming
	default:
		from.splicer = &splicer{ResponseWriter: w}
		w = from.splicer
	}
	r = r.WithContext(context.WithValue(ctx, originKey{}, from))
	r.Body = io.NopCloser(bytes.NewReader(body))
	handler.ServeHTTP(w, r)
}

// readMessage reads one JSON-RPC message. A batch would pass the checks that are
// made once for each request, so it is refused in every revision.
func (s *Server) readMessage(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	limit := int64(s.config.Limits.BodyBytes)
	var body []byte
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		refuse(w, http.StatusRequestEntityTooLarge, refusedCode, fmt.Sprintf("%s: the request passes the body size limit of %d bytes", ResourceLimit, limit))
	case nestsPast(body, sdkNesting):
		refuse(w, http.StatusBadRequest, refusedCode, fmt.Sprintf("%s: the request passes the nesting limit of %d levels", ResourceLimit, s.config.Limits.Nesting))
	case err != nil || !fast.Valid(body):
		refuse(w, http.StatusBadRequest, jsonrpc.CodeParseError, "the request is not JSON")
	case bytes.TrimSpace(body)[0] != '{':
		refuse(w, http.StatusBadRequest, jsonrpc.CodeInvalidRequest, "send one JSON-RPC message in each request; batches are not accepted")
	case r.Header.Get("Mcp-Protocol-Version") == "" && s.known[methodOf(body)]:
		refuse(w, http.StatusBadRequest, jsonrpc.CodeMethodNotFound, `a tool is not a method here; send "tools/call" with the params {name, arguments}`)
	default:
		return body, true
	}
	return nil, false
}

// methodOf is for clients of JOE's legacy route, where a tool's name is the method.
func methodOf(body []byte) string {
	var message struct{ Method string }
	if fast.Unmarshal(body, &message) != nil || message.Method == "initialize" || message.Method == "ping" {
		return ""
	}
	return message.Method
}

// sdkNesting is the depth past which the SDK would refuse a message, before the
// call path could name its own limit.
const sdkNesting = 1000

func nestsPast(body []byte, depth int) bool {
	return bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) > depth && jsonvalue.Measure(body).Depth > depth
}

func refuse(w http.ResponseWriter, status int, code int64, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// A client that has gone needs no answer.
	_ = json.NewEncoder(w).Encode(map[string]any{"jsonrpc": "2.0", "id": nil, "error": jsonrpc.Error{Code: code, Message: message}})
}
