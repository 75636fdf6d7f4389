package upstream_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// An api is a loopback upstream that keeps what it is sent.
type api struct {
	*httptest.Server
	mu   sync.Mutex
	seen []seen
}

type seen struct {
	*http.Request
	body string
}

func newAPI(t testing.TB, handler http.HandlerFunc) *api {
	t.Helper()
	a := new(api)
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		a.mu.Lock()
		a.seen = append(a.seen, seen{r.Clone(t.Context()), string(body)})
		a.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(a.Close)
	return a
}

// take returns the requests since it was last called.
func (a *api) take() []seen {
	a.mu.Lock()
	defer a.mu.Unlock()
	all := a.seen
	a.seen = nil
	return all
}

// only returns the one request since take was last called.
func (a *api) only(t *testing.T) seen {
	t.Helper()
	all := a.take()
	if len(all) != 1 {
		t.Fatalf("the API got %d requests, want 1", len(all))
	}
	return all[0]
}

// answer replies with a status, a body, and headers as names and values.
func answer(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

var empty = answer(http.StatusNoContent, "")

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// load resolves a description's file as "joinery generate" does, with more of joinery.yaml.
func load(t testing.TB, file, more string) *spec.Server {
	t.Helper()
	var diags spec.Diagnostics
	settings := write(t, t.TempDir(), "joinery.yaml", "version: 1\nname: api\n"+more+"\nsources: [{openapi: {file: "+encode(file)+"}}]")
	server := generator.Load(config.Load(settings, &diags), &diags)
	if err := diags.Err(); err != nil {
		t.Fatal(err)
	}
	return server
}

// configure returns the config for a description, which is OpenAPI 3.0 unless it says otherwise.
func configure(t testing.TB, description string) *runtime.Config {
	t.Helper()
	if !strings.Contains(description, "swagger:") && !strings.Contains(description, "openapi:") {
		description = "openapi: 3.0.3\n" + description
	}
	return servertest.Config(t, load(t, write(t, t.TempDir(), "api.yaml", description), "listing: direct"))
}

func connect(t testing.TB, cfg *runtime.Config, apis ...upstream.API) *servertest.Server {
	t.Helper()
	option, err := upstream.Use(apis...)
	if err != nil {
		t.Fatal(err)
	}
	return servertest.New(t, cfg.With(option))
}

// serve returns an admin of a description's server, and the API behind it.
func serve(t *testing.T, description string, handler http.HandlerFunc) (*servertest.Client, *api) {
	t.Helper()
	a := newAPI(t, handler)
	return connect(t, configure(t, description), upstream.API{URL: a.URL}).User("ada", spec.Admin), a
}

func succeed(t testing.TB, c *servertest.Client, tool string, arguments any) servertest.Result {
	t.Helper()
	result := c.Call(tool, arguments)
	if result.Err != nil {
		t.Fatalf("%s: %v", tool, result.Err)
	}
	return result
}

func fail(t *testing.T, c *servertest.Client, tool string, arguments any, code runtime.Code) runtime.Error {
	t.Helper()
	result := c.Call(tool, arguments)
	if result.Code() != code {
		t.Fatalf("%s gave %v, want %s", tool, result.Texts, code)
	}
	return *result.Err
}

func encode(v any) string {
	data, _ := jsonvalue.Encode(v)
	return string(data)
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %s", part, text)
		}
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in %s", part, text)
		}
	}
}
