package joeclient

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// maxIdle bounds the sessions, and the connections, that wait for a next call.
const maxIdle = 64

// A session is the SDK's client for one token. It serves one call at a time,
// because in older revisions of the protocol one failure ends all of its calls.
type session struct {
	*mcp.ClientSession
	client Client
	// lastFault is what was wrong with the latest reply, which the SDK gives only as text.
	lastFault atomic.Pointer[Fault]
	status    atomic.Int64
	streamed  atomic.Bool
}

// RoundTrip is the session's HTTP transport.
func (s *session) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", s.client.header())
	response, err := s.client.instance.exchange(request)
	if f, ok := errors.AsType[*Fault](err); ok {
		s.lastFault.Store(f)
		return nil, err
	}
	s.lastFault.Store(nil)
	s.status.Store(int64(response.StatusCode))
	s.streamed.Store(strings.HasPrefix(response.Header.Get("Content-Type"), eventStream))
	return response, nil
}

func (s *session) explain(ctx context.Context, err error) *Fault {
	if ctx.Err() != nil { // last may be about the SDK's notice of cancellation
		return &Fault{Problem: Interrupted}
	}
	if f := s.lastFault.Load(); f != nil {
		return f
	}
	status := int(s.status.Load())
	// The SDK words its own failures as JSON-RPC errors too.
	const rejectedByTransport = -32005
	failure, ok := errors.AsType[*jsonrpc.Error](err)
	switch {
	case ok && failure.Code != rejectedByTransport && !errors.Is(err, mcp.ErrConnectionClosed):
		return &Fault{Problem: Refused, Status: status, detail: failure.Message}
	case s.streamed.Load():
		return &Fault{Problem: Interrupted, Cause: err}
	}
	return &Fault{Problem: problemOfStatus(status), Status: status, detail: "a reply that is not MCP", Cause: err}
}

// A sessionPool spares each call the handshake.
type sessionPool struct {
	mu   sync.Mutex
	idle []*session
}

func (p *sessionPool) take(token string) *session {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, func(s *session) bool { return s.client.Token == token })
	if i < 0 {
		return nil
	}
	s := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	return s
}

func (p *sessionPool) put(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
	if len(p.idle) > maxIdle {
		go p.idle[0].Close()
		p.idle = slices.Delete(p.idle, 0, 1)
	}
}

func (p *sessionPool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.idle {
		s.Close()
	}
	p.idle = nil
}

func (c Client) connect(ctx context.Context) (*session, *Fault) {
	s := &session{client: c}
	transport := &mcp.StreamableClientTransport{
		Endpoint: c.instance.url + routeV2, HTTPClient: &http.Client{Transport: s},
		MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: maxReply,
	}
	var err error
	if s.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "joinery", Version: "1"}, nil).Connect(ctx, transport, nil); err != nil {
		f := s.explain(ctx, err)
		f.unsent = true
		return nil, f
	}
	return s, nil
}

func (c Client) callV2(ctx context.Context, tool string, args object) (any, *Fault) {
	s := c.instance.sessions.take(c.Token)
	if s == nil {
		var f *Fault
		s, f = c.connect(ctx)
		if f != nil {
			return nil, f
		}
	}
	result, err := s.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		f := s.explain(ctx, err)
		go s.Close()
		return nil, f
	}
	c.instance.sessions.put(s)
	return valueOf(result)
}

// valueOf assumes that a result is structured content, or else JSON as text.
// Any other text is the result as it is.
func valueOf(result *mcp.CallToolResult) (any, *Fault) {
	var texts []string
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, block.Text)
		}
	}
	joined := strings.Join(texts, "\n")
	if result.IsError {
		return nil, &Fault{Problem: Refused, detail: joined}
	}
	if _, null := result.StructuredContent.(json.RawMessage); result.StructuredContent != nil && !null {
		return result.StructuredContent, nil
	}
	if len(texts) > 0 {
		if value, err := jsonvalue.Decode([]byte(texts[0])); err == nil {
			return value, nil
		}
	}
	return joined, nil
}

// listTools uses a session of its own, since a session may remember the list.
func (c Client) listTools(ctx context.Context) (any, *Fault) {
	s, f := c.connect(ctx)
	if f != nil {
		return nil, f
	}
	defer func() { go s.Close() }()
	tools := []*mcp.Tool{}
	for tool, err := range s.Tools(ctx, nil) {
		if err != nil {
			return nil, s.explain(ctx, err)
		}
		tools = append(tools, tool)
	}
	list, err := jsonvalue.From(object{"tools": tools})
	if err != nil {
		return nil, &Fault{Problem: Malformed, detail: err.Error()}
	}
	return list, nil
}
