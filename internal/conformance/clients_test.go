package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

// demo starts the JOE server as the README does.
func demo(t *testing.T) (url, token string) {
	t.Helper()
	needNode(t)
	server := testenv.Serve(t, testenv.Build(t, "cmd/joe-mcp"), "--demo")
	return server.URL + "/mcp", server.Await(t, `Token: (\S+)`)
}

func TestTheTypeScriptClientsWorkOnJOERecords(t *testing.T) {
	url, token := demo(t)
	for kind, revision := range map[string]string{"v1": legacy, "v2": legacy, "v2-modern": modern} {
		t.Run(kind, func(t *testing.T) {
			got := testenv.Output(t, testenv.Script(t, "testdata/client.mjs", kind, url, token))

			want := fmt.Sprintf(`{"revision":%q,"tools":20,"discovered":true,"name":"Saved by %s","stale":"revision_conflict"}`, revision, kind)
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestTheInspectorListsAndCalls(t *testing.T) {
	url, token := demo(t)
	t.Setenv("MCP_STORAGE_DIR", t.TempDir())
	t.Setenv("MCP_INSPECTOR_SECRET_STORE", "memory")
	for _, era := range []string{"legacy", "modern"} {
		for want, request := range map[string][]string{
			"runThoughtAgent":  {"--method", "tools/list", "--strict"},
			"Website relaunch": {"--method", "tools/call", "--tool-name", "fuzzySearch", "--tool-args-json", `{"q": "websit relanch"}`},
		} {
			t.Run(era+"/"+request[1], func(t *testing.T) {
				got := testenv.Output(t, testenv.Node(t, append([]string{
					"node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js", "--cli", url, "--transport", "http",
					"--protocol-era", era, "--header", "Authorization: Bearer " + token, "--stored-auth-only", "--format", "json",
				}, request...)...))

				if !strings.Contains(got, want) {
					t.Errorf("%q is missing from %s", want, got)
				}
			})
		}
	}
}

func TestStdioRunsAsTheIdentityOnItsCommandLine(t *testing.T) {
	program := testenv.Build(t, "internal/conformance")
	for role, allowed := range map[string]bool{"viewer": true, "intern": false} {
		for _, revision := range []string{legacy, modern} {
			transport := &mcp.CommandTransport{Command: exec.CommandContext(t.Context(), program, "serve", "--stdio", "--user", "ann", "--role", role)}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: revision})
			if err != nil {
				t.Fatal(err)
			}

			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "test_simple_text"})

			if err != nil || result.IsError == allowed {
				t.Errorf("as %s in %s: got %+v, %v", role, revision, result, err)
			}
			if err := session.Close(); err != nil {
				t.Errorf("the server did not end cleanly: %v", err)
			}
		}
	}
}
