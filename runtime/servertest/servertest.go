// Package servertest calls a server in process, as any identity, through its HTTP handler
// and the whole call path. Start one with [New], get a [Client] from [Server.User], and use
// [Call] with a generated tool, or [Client.Call] with JSON. It may import runtime.
package servertest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Server is a server under test.
type Server struct {
	*runtime.Server
	t testing.TB
}

type identityKey struct{}

// New starts a server that takes each Client's identity on trust, has no rate
// limit and no sessions, and logs to the test. It needs no part for the built-in tools
// that the test does not call.
func New(t testing.TB, config *runtime.Config) *Server {
	t.Helper()
	c := *config
	c.Limits.Rate, c.Stateful = 0, false
	wiring.Of(&c).Incomplete = true
	c.Authenticate = func(r *http.Request) (runtime.Identity, error) {
		if id, ok := r.Context().Value(identityKey{}).(runtime.Identity); ok {
			return id, nil
		}
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	if c.Logger == slog.Default() {
		c.Logger = slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	}
	server, err := runtime.New(&c)
	if err != nil {
		t.Fatal(err)
	}
	return &Server{server, t}
}

// A Client calls as one identity. It is safe for concurrent use.
type Client struct {
	// Path is the endpoint, at first the main one.
	Path string
	// Context, at first the test's, can cancel a call.
	Context  context.Context
	Identity runtime.Identity
	server   *Server
}

// Client returns a client for id.
func (s *Server) Client(id runtime.Identity) *Client {
	return &Client{Path: s.Paths()[0], Context: s.t.Context(), Identity: id, server: s}
}

// User returns a client for a person with these roles.
func (s *Server) User(name string, roles ...string) *Client {
	return s.Client(runtime.Identity{User: name, Roles: roles})
}

// Call calls a tool with its own types. A failure is a *runtime.Error.
func Call[In, Out any](c *Client, tool runtime.Tool[In, Out], in In) (out Out, err error) {
	result := c.Call(tool.Name, in)
	if result.Err != nil {
		return out, result.Err
	}
	err = jsonvalue.Into(result.Value, &out)
	return out, err
}

// A Result is the answer to a call.
type Result struct {
	// Value is the structured content, with exact numbers.
	Value map[string]any
	// Texts holds the text blocks: the result or error, then any warnings.
	Texts []string
	// Err is set for a failure, a protocol error included.
	Err *runtime.Error
}

// Code is the failure's code, or runtime.OK.
func (r Result) Code() runtime.Code {
	if r.Err == nil {
		return runtime.OK
	}
	return r.Err.Code
}

// ProtocolError is the Code of a Result that was a JSON-RPC or HTTP error.
const ProtocolError runtime.Code = "protocol_error"

// Call calls a tool by name. The arguments are a Go value, or a string of JSON.
func (c *Client) Call(tool string, arguments any) Result {
	if text, ok := arguments.(string); ok {
		arguments = json.RawMessage(text)
	}
	var reply struct {
		Content    []struct{ Type, Text string }
		Structured map[string]any             `json:"structuredContent"`
		Meta       map[string]json.RawMessage `json:"_meta"`
		IsError    bool
	}
	err := c.Request("tools/call", map[string]any{"name": tool, "arguments": arguments}, &reply)
	result := Result{Value: reply.Structured}
	for _, block := range reply.Content {
		if block.Type == "text" {
			result.Texts = append(result.Texts, block.Text)
		}
	}
	if reply.IsError {
		err = decode(reply.Meta[runtime.ErrorKey], &result.Err)
	}
	if err != nil {
		result.Err = runtime.Errorf(ProtocolError, "%v", err)
	}
	return result
}

// Listed is an entry of tools/list: its Name, Title, Description, Annotations, and its
// Input and Output schemas as JSON.
type Listed = advertise.Listed

// Tools returns what tools/list gives the client.
func (c *Client) Tools() []Listed {
	c.server.t.Helper()
	var list struct{ Tools []Listed }
	if err := c.Request("tools/list", map[string]any{}, &list); err != nil {
		c.server.t.Fatal(err)
	}
	return list.Tools
}

// Request sends any method, and decodes its result into what result points to.
func (c *Client) Request(method string, params map[string]any, result any) error {
	body, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
	if err != nil {
		return err
	}
	ctx := context.WithValue(c.Context, identityKey{}, c.Identity)
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "http://localhost"+c.Path, bytes.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("Accept", "application/json, text/event-stream")
	r.Header.Set("Mcp-Protocol-Version", "2025-11-25")
	w := httptest.NewRecorder()
	c.server.ServeHTTP(w, r)
	var reply struct {
		Result json.RawMessage
		Error  *jsonrpc.Error
	}
	if err := json.Unmarshal(w.Body.Bytes(), &reply); err != nil {
		return fmt.Errorf("HTTP %d: %s", w.Code, w.Body)
	}
	if reply.Error != nil {
		return reply.Error
	}
	return decode(reply.Result, result)
}

func decode(data []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.UseNumber()
	return d.Decode(into)
}
