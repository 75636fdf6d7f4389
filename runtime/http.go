package runtime

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	fast "github.com/segmentio/encoding/json"

	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
)

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.hosts.admit(w, r, e.authenticate)
}

func (e *endpoint) authenticate(w http.ResponseWriter, r *http.Request) {
	id, err := e.config.Authenticate(r)
	authenticated := err == nil
	if authenticated {
		id, err = e.refresh(r.Context(), id)
	}
	switch _, ours := errors.AsType[*Error](err); {
	case err == nil:
		e.serve(w, r, &delivery{id: id}, e.config.Stateful)
	case errors.Is(err, ErrUnauthenticated):
		w.Header().Set("WWW-Authenticate", e.signIn(r))
		refuse(w, http.StatusUnauthorized, refusedCode, ErrUnauthenticated.Error())
	case ours && authenticated:
		e.serve(w, r, &delivery{err: err}, false)
	default:
		e.logError(r.Context(), err)
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusServiceUnavailable, refusedCode, "the server cannot check credentials now; try again")
	}
}

func (e *endpoint) serve(w http.ResponseWriter, r *http.Request, from *delivery, stateful bool) {
	var body []byte
	if r.Method == http.MethodPost {
		var ok bool
		body, ok = e.readMessage(w, r)
		if !ok || !e.isMCP(w, r, body) || !e.admitScope(w, r, from.id, body) {
			return
		}
	}
	ctx, handler := r.Context(), e.handlers.Plain
	from.http = r
	if r.Method == http.MethodGet || r.Header.Get("Mcp-Method") == "subscriptions/listen" {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(e.draining, cancel)()
	}
	switch {
	case stateful && sdk.HasSessions(r):
		if session := r.Header.Get("Mcp-Session-Id"); session != "" && !e.sessions.use(session, from.id) {
			refuse(w, http.StatusNotFound, refusedCode, "session not found; initialize again")
			return
		}
		from.http, handler = nil, e.handlers.Stateful
	case sdk.WantsProgress(body):
		handler = e.handlers.Streaming
	default:
		from.reply = &sdk.Reply{ResponseWriter: w}
		w = from.reply
	}
	r = r.WithContext(context.WithValue(ctx, deliveryKey{}, from))
	r.Body = io.NopCloser(bytes.NewReader(body))
	handler.ServeHTTP(w, r)
}

// readMessage reads one JSON-RPC message. A batch would pass the checks that are
// made once for each request, so it is refused in every revision.
func (e *endpoint) readMessage(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	limit := int64(e.config.Limits.BodyBytes)
	var body []byte
	var err error = &http.MaxBytesError{}
	if r.ContentLength <= limit {
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	}
	_, tooLarge := errors.AsType[*http.MaxBytesError](err)
	switch {
	case tooLarge:
		refuse(w, http.StatusRequestEntityTooLarge, refusedCode, fmt.Sprintf("%s: the request passes the body size limit of %d bytes", ResourceLimit, limit))
	case sdk.TooDeep(body):
		refuse(w, http.StatusBadRequest, refusedCode, fmt.Sprintf("%s: the request passes the nesting limit of %d levels", ResourceLimit, e.config.Limits.Nesting))
	case err != nil || !fast.Valid(body):
		refuse(w, http.StatusBadRequest, jsonrpc.CodeParseError, "the request is not JSON")
	case bytes.TrimSpace(body)[0] != '{':
		refuse(w, http.StatusBadRequest, jsonrpc.CodeInvalidRequest, "send one JSON-RPC message in each request; batches are not accepted")
	default:
		return body, true
	}
	return nil, false
}

// isMCP answers, and returns false for, a message in which a part recognises another protocol.
func (e *endpoint) isMCP(w http.ResponseWriter, r *http.Request, body []byte) bool {
	if e.wiring.UnknownMethod == nil {
		return true
	}
	advice := e.wiring.UnknownMethod(r, body)
	if advice != "" {
		refuse(w, http.StatusBadRequest, jsonrpc.CodeMethodNotFound, advice)
	}
	return advice == ""
}
