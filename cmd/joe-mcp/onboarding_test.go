package main

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/oauthtest"
	"github.com/joinery-mcp/joinery/internal/testenv"
)

// The steps are those of docs/joe.md and docs/connect.md. The binary runs in an
// empty folder, with an empty PATH and no other variable than these name.
func TestATeamWithoutGoLinksAClient(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and runs the server")
	}
	const agentToken = "ann-agent-token"
	program, dir := testenv.Build(t, "cmd/joe-mcp"), t.TempDir()
	instance := joetest.Start(t, joetest.Options{})
	instance.AddUser(joetest.User{Name: "ann", Role: "editor", Token: agentToken})
	instance.Define("beehive", joetest.Summary("name", "priority:number"))
	instance.Seed(joetest.Object{"_id": "b1", "itemtype": "beehive", "name": "By the orchard", "priority": 3})
	command := func(args string, env ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), program, strings.Fields(args)...)
		cmd.Dir, cmd.Env = dir, append([]string{"PATH=" + dir, "JOINERY_JOE=" + instance.URL, "JOINERY_SECRET_KEY=" + strings.Repeat("ab", 32)}, env...)
		return cmd
	}

	version := testenv.Output(t, command("version"))
	testenv.Output(t, command("doctor", "JOINERY_JOE_TOKEN="+agentToken))
	testenv.Output(t, command("token create --user ann", "JOINERY_JOE_TOKEN="+agentToken))
	server := testenv.Start(t, command("serve --oauth --listen 127.0.0.1:0"))
	linked, _ := oauthtest.New(t, "ann", agentToken, server.URL).Link("write")
	session := connect(t, &mcp.StreamableClientTransport{Endpoint: server.URL + "/mcp", HTTPClient: &http.Client{Transport: bearer(linked)}})
	read := call[record](t, session, "getObject", `{"_id": "b1"}`)
	call[record](t, session, "saveObject", `{"object": {"_id": "b1", "_rev": "`+read.Rev+`", "name": "By the pond"}}`)

	saves := instance.History()
	if read.Name != "By the orchard" || len(saves) != 1 || saves[0].User != "ann" || saves[0].Record["name"] != "By the pond" {
		t.Errorf("read %+v, and JOE's history is %+v", read, saves)
	}
	if !strings.Contains(version, "\njoinery ") {
		t.Errorf("the version is %q", version)
	}
}
