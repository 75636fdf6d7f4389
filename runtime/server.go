package runtime

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
	"github.com/joinery-mcp/joinery/spec"
)

// A Server answers MCP for one set of contracts. Make one with [New]. It is an
// [http.Handler] that answers at each endpoint's path; [Server.Endpoint] mounts one
// elsewhere, and [Server.Run] serves another transport.
type Server struct {
	core      *core
	hosts     *hosts
	endpoints []*endpoint
	drain     context.CancelFunc
}

// ServeHTTP answers at each endpoint's path.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Endpoint(r.URL.Path).ServeHTTP(w, r)
}

// Endpoint returns the handler of the endpoint with that path, to mount anywhere.
// For any other path it answers 404.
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

// Paths lists the endpoints' URL paths. The first is the main one.
func (s *Server) Paths() []string {
	paths := make([]string, len(s.endpoints))
	for i, e := range s.endpoints {
		paths[i] = e.Path
	}
	return paths
}

// AllowsHost reports whether the request names this server. A page whose own name
// was pointed at 127.0.0.1 does not. Ask it for the pages that you mount beside it.
func (s *Server) AllowsHost(r *http.Request) bool { return s.hosts.allows(r) }

// Local speaks MCP as id, without sessions, at the endpoint of the request's path
// or else the main one. It authenticates nobody: the caller has done so.
func (s *Server) Local(id Identity) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		cmp.Or(s.endpoint(r.URL.Path), s.endpoints[0]).serve(w, r, &delivery{id: id}, false)
	})
}

// Run serves the main endpoint to one client, as id, until either side ends. For
// standard input and output, the transport is an [mcp.StdioTransport].
func (s *Server) Run(ctx context.Context, transport mcp.Transport, id Identity) error {
	return s.endpoints[0].sdk.Run(context.WithValue(ctx, deliveryKey{}, &delivery{id: id, refresh: true}), transport)
}

// As returns a context for work that is done as id outside a request, such as a [Call].
func (s *Server) As(ctx context.Context, id Identity) context.Context {
	ctx, _ = s.core.begin(ctx, id)
	return ctx
}

// Tools returns the contracts of the tools that id may use on any endpoint.
// Their schemas are not narrowed: [Server.Describe] gives what id may see of one.
func (s *Server) Tools(ctx context.Context, id Identity) ([]*spec.Tool, error) {
	ctx, c := s.core.begin(ctx, id)
	return (&endpoint{core: s.core}).usable(ctx, c)
}

// Describe returns a tool's entry in tools/list, as id meets it.
func (s *Server) Describe(ctx context.Context, id Identity, name string) (json.RawMessage, error) {
	ctx, c := s.core.begin(ctx, id)
	tool, err := c.tools.contractOf(ctx, name)
	if tool == nil {
		return nil, cmp.Or[error](err, Errorf(NotFound, "there is no such tool"))
	}
	if err := c.mayUse(ctx, tool); err != nil {
		return nil, err
	}
	return c.narrowed(tool).Listed()
}

// MayRead returns nil if id may read what the server offers beside its tools: prompts,
// resources and instructions. That takes some tool, and the consent of [GuardAll].
// Ask it for the pages that you mount beside the server.
func (s *Server) MayRead(ctx context.Context, id Identity) (err error) {
	defer sdk.Recover(&err)
	ctx, c := s.core.begin(ctx, id)
	return c.mayRead(ctx)
}

// Record adds an entry from [NewAuditEntry] to the audit trail, or to the log if the
// trail refuses it.
func (s *Server) Record(ctx context.Context, e AuditEntry) { s.core.record(ctx, e) }

// ToolsChanged tells the clients of a stateful server to list its tools again,
// as after a change in what [Config.Decide] answers.
func (s *Server) ToolsChanged() {
	for _, e := range s.endpoints {
		sdk.NotifyToolsChanged(e.sdk)
	}
}

// Drain ends open streams, so that [http.Server.Shutdown] returns once the calls in
// flight have finished.
func (s *Server) Drain() { s.drain() }
