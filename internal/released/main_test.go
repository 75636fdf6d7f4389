// Package released has no code. Its tests hold the checkout to what users of the
// release at commit 0f18e2c already have: Go programs, stores and archives. When
// one fails, mend the product, not the test or its fixture.
package released

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/console"
	"github.com/joinery-mcp/joinery/runtime/gateway"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/oauth"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores/mongo"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// asServer, in the environment, makes the test binary run as joe-mcp, which saves
// linking a second program.
const asServer = "RELEASED_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		cli.Main(joe.New(nil), sqlite.Part, mongo.Part, gateway.PartForAnyInstance, records.Part, joetools.Part, oauth.Part, console.Part)
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// command prepares to run joe-mcp on a store, with none of the developer's settings.
func command(t *testing.T, store string, args ...string) *exec.Cmd {
	t.Helper()
	program, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), program, args...)
	// By default, a program built with -race sleeps for a second before it exits.
	cmd.Env = []string{asServer + "=1", "JOINERY_STORE=" + store, "GORACE=atexit_sleep_ms=0"}
	return cmd
}

// wantSameJSON compares two sequences of JSON values. Numbers compare as they are
// spelled, so that a lost digit shows.
func wantSameJSON(t *testing.T, got, want []byte) {
	t.Helper()
	gotValues, wantValues := decodeAll(t, got), decodeAll(t, want)
	for i := range min(len(gotValues), len(wantValues)) {
		if !reflect.DeepEqual(gotValues[i], wantValues[i]) {
			t.Fatalf("value %d is\n%v\nbut the release gave\n%v", i+1, gotValues[i], wantValues[i])
		}
	}
	if len(gotValues) != len(wantValues) {
		t.Fatalf("got %d values, but the release gave %d", len(gotValues), len(wantValues))
	}
}

func decodeAll(t *testing.T, data []byte) (values []any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	for decoder.More() {
		var value any
		must(t, decoder.Decode(&value))
		values = append(values, value)
	}
	return values
}

// A server is a running joe-mcp. The tests speak plain HTTP to it, as the clients
// of the release do, so that no helper can change along with the product.
type server struct{ url string }

func serve(t *testing.T, store string, env ...string) server {
	t.Helper()
	// A link is good only at the address that it was made for.
	cmd := command(t, store, "serve", "--oauth", "--listen", "127.0.0.1:0", "--public-url", "https://mcp.example.com")
	cmd.Env = append(cmd.Env, env...)
	return server{testenv.Start(t, cmd).URL}
}

const formType = "application/x-www-form-urlencoded"

// post follows no redirect, since the status is the answer to a sign-in.
func (s server) post(t *testing.T, path, token, contentType, body string) (status int, reply []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.url+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept", "application/json, text/event-stream")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	must(t, err)
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, reply
}

// call returns the structured result of a call that must succeed.
func (s server) call(t *testing.T, token, tool, arguments string) json.RawMessage {
	t.Helper()
	status, body := s.post(t, "/mcp", token, "application/json",
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`","arguments":`+arguments+`}}`)
	var reply struct {
		Result struct{ StructuredContent json.RawMessage }
	}
	if err := json.Unmarshal(body, &reply); err != nil || reply.Result.StructuredContent == nil {
		t.Fatalf("%s gave status %d: %s", tool, status, body)
	}
	return reply.Result.StructuredContent
}

// signsIn reports whether the console accepts a name and a secret.
func (s server) signsIn(t *testing.T, user, secret string) bool {
	t.Helper()
	status, _ := s.post(t, "/console", "", formType, url.Values{"action": {"sign-in"}, "user": {user}, "password": {secret}}.Encode())
	return status == http.StatusSeeOther
}
