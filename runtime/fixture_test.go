package runtime_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

type (
	object = map[string]any
	raw    = json.RawMessage
)

var (
	echo  = runtime.Tool[object, object]{Name: "echo"}
	save  = runtime.Tool[object, object]{Name: "save"}
	purge = runtime.Tool[object, object]{Name: "purge"}
)

const open = `{"type": "object"}`

func parse(text string) *schema.Schema {
	s := new(schema.Schema)
	if err := json.Unmarshal([]byte(text), s); err != nil {
		panic(err)
	}
	return s
}

func tool(name string, effect spec.Effect, input, output string) *spec.Tool {
	return &spec.Tool{
		Name: name, Description: "The " + name + " tool.", Effect: effect, Annotations: effect.Annotations(),
		Input: parse(input), Output: parse(output), Binding: spec.Binding{Kind: spec.BindHandler},
	}
}

func same(_ context.Context, in object) (object, error) { return in, nil }

// threeTools has one tool of each effect, which return their arguments.
func threeTools(t *testing.T, change ...func(*spec.Server)) *runtime.Config {
	model := &spec.Server{Name: "test", Tools: []*spec.Tool{
		tool("echo", spec.Read, open, open), tool("purge", spec.Destructive, open, open), tool("save", spec.Write, open, open),
	}}
	for _, f := range change {
		f(model)
	}
	return servertest.Config(t, model).With(runtime.Handle(echo, same), runtime.Handle(save, same), runtime.Handle(purge, same))
}

// withEcho serves echo under these schemas.
func withEcho(t *testing.T, input, output string) *runtime.Config {
	return threeTools(t, func(m *spec.Server) { m.Tools[0] = tool("echo", spec.Read, input, output) })
}

func parsePolicy(t *testing.T, text string) *policy.Policy {
	t.Helper()
	p, err := policy.Parse("policy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func encode(v any) string {
	data, _ := jsonvalue.Encode(v)
	return string(data)
}

func names(tools []advertise.Listed) string {
	var all []string
	for _, listed := range tools {
		all = append(all, listed.Name)
	}
	return strings.Join(all, " ")
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func contains(t *testing.T, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%q is missing from: %s", part, text)
	}
}

func lacks(t *testing.T, text, part string) {
	t.Helper()
	if strings.Contains(text, part) {
		t.Errorf("%q shows in: %s", part, text)
	}
}

// A journal collects a server's log.
type journal struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func logOf(c *runtime.Config) *journal {
	j := new(journal)
	c.Logger = slog.New(slog.NewTextHandler(j, nil))
	return j
}

func (j *journal) Write(p []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(p)
}

func (j *journal) String() string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.String()
}

// byToken reads a bearer token of the form "user:role".
func byToken(r *http.Request) (runtime.Identity, error) {
	user, role, ok := strings.Cut(runtime.BearerToken(r), ":")
	if !ok {
		return runtime.Identity{}, runtime.ErrUnauthenticated
	}
	return runtime.Identity{User: user, Roles: []string{role}}, nil
}

// listen serves on loopback, and returns the main endpoint's URL.
func listen(t *testing.T, c *runtime.Config) (*runtime.Server, string) {
	t.Helper()
	if c.Authenticate == nil {
		c.Authenticate = byToken
	}
	if c.Logger == slog.Default() {
		logOf(c)
	}
	server, err := runtime.New(c)
	if err != nil {
		t.Fatal(err)
	}
	web := httptest.NewServer(server)
	t.Cleanup(web.Close)
	t.Cleanup(server.Drain)
	return server, web.URL + server.Paths()[0]
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// connect opens a session of the SDK's client in one protocol revision.
func connect(t *testing.T, url, token, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	transport := &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: bearer(token)}, MaxRetries: -1}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

const (
	legacy = "2025-11-25"
	modern = "2026-07-28"
)

type reply struct {
	status int
	header http.Header
	body   string
}

// send makes one raw request as ann, an editor. Headers come in pairs.
func send(t *testing.T, method, url, body string, headers ...string) reply {
	t.Helper()
	r, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	r.Header = http.Header{
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Authorization": {"Bearer ann:editor"},
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
		if headers[i] == "Host" {
			r.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return reply{response.StatusCode, response.Header, string(text)}
}

func call(name, arguments string) string {
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"` + name + `","arguments":` + arguments + `}}`
}

const (
	list       = `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`
	initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`
)
