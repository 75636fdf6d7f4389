package main

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func connect(t *testing.T, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	must(t, err)
	t.Cleanup(func() { _ = session.Close() }) // the server may have stopped first
	return session
}

type record struct {
	ID       string `json:"_id"`
	Rev      string `json:"_rev"`
	Name     string
	Priority int
	Items    []record
	Schemas  []string
}

func call[Out any](t *testing.T, session *mcp.ClientSession, tool, args string) (out Out) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	must(t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		t.Fatalf("%s: %s", tool, text)
	}
	must(t, json.Unmarshal([]byte(text), &out))
	return out
}

func TestProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("builds and runs the server")
	}
	program := testenv.Build(t, "cmd/joe-mcp")
	t.Run("demo", func(t *testing.T) { testDemo(t, program) })
	t.Run("another instance", func(t *testing.T) { testAnotherInstance(t, program) })
}

func testDemo(t *testing.T, program string) {
	server := testenv.Serve(t, program, "--demo")
	url, token := server.Await(t, `URL: +(\S+)\n`), server.Await(t, `Token: (\S+)\n`)
	client := &http.Client{Transport: bearer(token)}
	session := connect(t, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: client})
	second := connect(t, &mcp.StreamableClientTransport{Endpoint: url + "/v2", HTTPClient: client})

	tools, err := session.ListTools(t.Context(), nil)
	must(t, err)
	itemtypes := call[record](t, session, "listSchemas", `{}`).Schemas
	id := call[record](t, session, "fuzzySearch", `{"q": "broken serch box", "itemtype": "task"}`).Items[0].ID
	understood := call[struct {
		Object    record
		Flattened struct{ Project record }
	}](t, session, "understandObject", `{"_id": "`+id+`"}`)
	saved := call[record](t, session, "saveObject", `{"object": {"_id": "`+id+`", "_rev": "`+understood.Object.Rev+`", "priority": 1}}`)
	read := call[record](t, second, "getObject", `{"_id": "`+id+`"}`)

	if len(tools.Tools) != 20 || len(itemtypes) != 11 {
		t.Errorf("got %d tools and the itemtypes %v", len(tools.Tools), itemtypes)
	}
	if understood.Object.Priority != 2 || understood.Flattened.Project.Name != "Website relaunch" {
		t.Errorf("understood %+v", understood)
	}
	if read.Priority != 1 || read.Name != "Fix the broken search box" || read.Rev != saved.Rev || read.Rev == understood.Object.Rev {
		t.Errorf("saved %+v, and read back %+v", saved, read)
	}
}

func testAnotherInstance(t *testing.T, program string) {
	t.Chdir(t.TempDir())
	write := func(name, text string) { must(t, os.WriteFile(name, []byte(text), 0o600)) }
	write("schemas.json", `{"animal": {"fields": ["name"]}}`)
	write("records.json", `[{"_id": "1", "itemtype": "animal", "name": "Emu", "priority": "31"}, {"_id": "2", "itemtype": "animal", "name": "Yak", "priority": 4}]`)
	testenv.Output(t, exec.CommandContext(t.Context(), program, "import", "--store", "zoo.db", "records.json"))
	session := connect(t, &mcp.CommandTransport{
		Command: exec.CommandContext(t.Context(), program, "serve", "--stdio", "--user", "pat", "--role", "viewer", "--store", "zoo.db", "--schemas", "schemas.json"),
	})
	before := call[record](t, session, "listSchemas", `{}`).Schemas

	write("schemas.json", `{"animal": {"fields": ["name", {"name": "priority", "type": "number"}]}, "plant": {"fields": ["name"]}}`)

	after := call[record](t, session, "listSchemas", `{}`).Schemas
	found := call[record](t, session, "search", `{"itemtype": "animal", "query": {"priority": {"$gt": 10}}}`).Items
	if len(before) != 1 || len(after) != 2 || len(found) != 1 || found[0].Priority != 31 {
		t.Errorf("got %v, then %v and %+v", before, after, found)
	}
}
