package records_test

import (
	"encoding/json"
	"log/slog"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec"
)

// fuzzed returns an admin of a server for a fuzz target, which may not log through its F.
func fuzzed(f *testing.F, model func() (*spec.Server, error)) client {
	quiet := func(cfg *runtime.Config) { cfg.Logger = slog.New(slog.DiscardHandler) }
	return start(f, model, quiet).seed(`project/p {"name":"Roof"}`, `task/a {"name":"Mend","count":2,"tags":["x"],"project":"p"}`).as("admin")
}

// survives requires an answer that is no fault of the server's. A panic is answered as one.
func survives(t *testing.T, c client, tool, arguments string) {
	t.Helper()
	if result := c.Call(tool, arguments); result.Code() == runtime.Internal {
		t.Errorf("%s %s: %v", tool, arguments, result.Err)
	}
}

func FuzzFilter(f *testing.F) {
	typedServer, joeServer := fuzzed(f, typed), fuzzed(f, joe)
	for _, seed := range []string{
		`{"count":{"gte":2,"in":[1,2.5e3]},"tags":"x"}`, `{"created":{"lt":"2030-01-31"},"project":{"exists":true}}`,
		`{"$or":[{"name":{"$regex":"^m","$options":"i"}},{"$and":[{"tags":{"$all":["x"]}},{"count":{"$nin":[null,"3"]}}]}]}`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, filter string) {
		if !json.Valid([]byte(filter)) {
			t.Skip()
		}
		survives(t, typedServer, "list_tasks", `{"filter":`+filter+`}`)
		survives(t, joeServer, "search", `{"itemtype":"task","query":`+filter+`}`)
	})
}

func FuzzCall(f *testing.F) {
	typedServer, joeServer := fuzzed(f, typed), fuzzed(f, joe)
	for _, seed := range [][2]string{
		{"list_tasks", `{"search":"me \"nd","sort":"-count","fields":["name"],"limit":"1","cursor":null}`},
		{"create_task", `{"_id":"b","name":"x","tags":"[\"y\"]","count":1e0,"project":"p"}`},
		{"update_task", `{"id":"a","expected_revision":"r","set":{"name":"y"},"unset":["count"],"add":{"tags":["z"]}}`},
		{"preview_changes", `{"steps":[{"action":"create","itemtype":"project","label":"l","set":{"name":"n"}},{"action":"update","id":"a","set":{"project":"$l"}}]}`},
		{"saveObject", `{"object":{"itemtype":"task","name":"n","count":"3"}}`},
		{"understandObject", `{"_id":"a","depth":2}`},
		{"fuzzySearch", `{"q":"mned","limit":3}`},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, tool, arguments string) {
		if strings.Contains(tool, "_") {
			survives(t, typedServer, tool, arguments)
		} else {
			survives(t, joeServer, tool, arguments)
		}
	})
}
