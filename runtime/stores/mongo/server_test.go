package mongo_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
)

// A program is cmd/joe-mcp, with the one itemtype "counter".
type program struct{ path, schemas string }

func build(t *testing.T) program {
	t.Helper()
	if testing.Short() {
		t.Skip("builds and runs servers")
	}
	testenv.Var(t, "JOINERY_TEST_MONGO")
	t.Setenv("JOINERY_SECRET_KEY", strings.Repeat("ab", 32))
	p := program{testenv.Build(t, "cmd/joe-mcp"), filepath.Join(t.TempDir(), "schemas.json")}
	must(t, os.WriteFile(p.schemas, []byte(`{"counter": {"fields": ["name", {"name": "n", "type": "number"}]}}`), 0o600))
	return p
}

func (p program) run(t *testing.T, store, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), p.path, append(args, "--store", store)...)
	cmd.Stdin = strings.NewReader(stdin)
	return testenv.Output(t, cmd)
}

func (p program) token(t *testing.T, store string) string {
	t.Helper()
	return p.run(t, store, "", "token", "create", "--user", "ann", "--role", "admin")
}

// serve starts a replica, and returns its URL.
func (p program) serve(t *testing.T, store string, flags ...string) string {
	t.Helper()
	if len(flags) == 0 || flags[0] != "--joe" {
		flags = append(flags, "--schemas", p.schemas)
	}
	return testenv.Serve(t, p.path, append(flags, "--store", store, "--rate-limit", "0", "--access-log=false")...).URL
}

var web = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}

// A client calls one replica with one token.
type client struct {
	t          *testing.T
	url, token string
}

// An answer is an HTTP status, and a tool's result or error.
type answer struct {
	status int
	text   string

	Code       runtime.Code
	Retryable  bool
	Rev        string `json:"_rev"`
	N, Count   int
	Digest     string
	Items      []json.RawMessage
	NextCursor string
}

func (a answer) ok() bool { return a.status == http.StatusOK && a.Code == "" }

func (a answer) String() string { return fmt.Sprint(a.status, " ", a.text) }

func (c client) send(method, path, body string) answer {
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		return answer{text: err.Error()}
	}
	request.Header = http.Header{
		"Authorization": {"Bearer " + c.token}, "Content-Type": {"application/json"},
		"Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {"2025-11-25"},
	}
	response, err := web.Do(request)
	if err != nil {
		return answer{text: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return answer{status: response.StatusCode, text: string(text)}
}

func (c client) ready() bool { return c.send(http.MethodGet, "/readyz", "").ok() }

func (c client) call(tool, format string, args ...any) answer {
	a := c.send(http.MethodPost, "/mcp",
		fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, fmt.Sprintf(format, args...)))
	var reply struct {
		Result struct{ Content []struct{ Text string } }
	}
	if json.Unmarshal([]byte(a.text), &reply) != nil || len(reply.Result.Content) == 0 {
		a.Code = "protocol_error"
		return a
	}
	a.text = reply.Result.Content[0].Text
	if err := json.Unmarshal([]byte(a.text), &a); err != nil {
		a.Code = "protocol_error"
	}
	return a
}

func (c client) must(tool, format string, args ...any) answer {
	c.t.Helper()
	a := c.call(tool, format, args...)
	if !a.ok() {
		c.t.Fatalf("%s: %v", tool, a)
	}
	return a
}

// add adds one to the counter "c", again after each conflict.
func (c client) add() {
	for {
		a := c.call("getObject", `{"_id":"c","itemtype":"counter"}`)
		if a.ok() {
			a = c.call("saveObject", `{"object":{"_id":"c","itemtype":"counter","_rev":%q,"n":%d}}`, a.Rev, a.N+1)
		}
		if a.ok() {
			return
		}
		if a.Code != runtime.RevisionConflict {
			c.t.Errorf("adding: %v", a)
			return
		}
	}
}

func (c client) history(id string) (entries int) {
	c.t.Helper()
	for more := ""; ; {
		page := c.must("getHistory", `{"_id":%q%s}`, id, more)
		entries += len(page.Items)
		if page.NextCursor == "" {
			return entries
		}
		more = fmt.Sprintf(`,"cursor":%q`, page.NextCursor)
	}
}
