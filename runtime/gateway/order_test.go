package gateway_test

import (
	"context"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"golang.org/x/oauth2"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/gateway"
	"github.com/joinery-mcp/joinery/runtime/internal/webtest"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

var parts = map[string]cli.Part{"sqlite": sqlite.Part, "gateway": gateway.Part, "records": records.Part, "joetools": joetools.Part}

func orders(names ...string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		if len(names) == 0 {
			yield(nil)
		}
		for i, first := range names {
			for rest := range orders(slices.Delete(slices.Clone(names), i, i+1)...) {
				if !yield(append([]string{first}, rest...)) {
					return
				}
			}
		}
	}
}

func programOf(names ...string) webtest.Program {
	p := webtest.Program{Config: func(testing.TB) *runtime.Config { return joe.New(nil) }}
	for _, name := range names {
		p.Parts = append(p.Parts, parts[name])
	}
	return p
}

// instance starts a stand-in, and returns the flags that put a new store in front of it.
func instance(t *testing.T) (standIn *joetest.JOE, store, flags string) {
	t.Setenv("JOINERY_SECRET_KEY", strings.Repeat("ab", 32))
	t.Setenv("JOINERY_JOE_TOKEN", ann.Token)
	standIn, store = joetest.Start(t, joetest.Options{}), filepath.Join(t.TempDir(), "state.db")
	standIn.AddUser(ann)
	standIn.Define("task", joetest.Summary("name"))
	return standIn, store, fmt.Sprintf("--joe %s --store %s", standIn.URL, store)
}

func TestASaveReachesJOEInEveryOrderOfTheParts(t *testing.T) {
	tried := 0
	for order := range orders("sqlite", "gateway", "records", "joetools") {
		tried++
		t.Run(strings.Join(order, " "), func(t *testing.T) {
			standIn, store, flags := instance(t)
			program := programOf(order...)
			token := program.Run(t, "token create --user ann "+flags, "", "jnr_")
			url, _ := program.Serve(t, flags)
			client := oauth2.NewClient(t.Context(), oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token}))
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url + "/mcp", HTTPClient: client}, nil)
			must(t, err)
			defer session.Close()

			result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "saveObject", Arguments: object{"object": object{"itemtype": "task", "name": "Plane the door"}}})

			must(t, err)
			if saves := standIn.History(); result.IsError || len(saves) != 1 || saves[0].User != "ann" || saves[0].Record["name"] != "Plane the door" {
				t.Errorf("the call gave %v, and JOE saved %v", result.Content[0], saves)
			}
			db, err := sqlite.Open(t.Context(), store)
			must(t, err)
			defer db.Close()
			if local, err := db.Records().Count(t.Context(), query.Query{}); local != 0 || err != nil {
				t.Errorf("the server's own store has %d records, %v", local, err)
			}
		})
	}
	if tried != 24 {
		t.Errorf("tried %d orders", tried)
	}
}

func TestTwoSourcesOfSchemasAreRefusedInEitherOrder(t *testing.T) {
	_, _, flags := instance(t)
	for order := range orders("gateway", "joetools") {
		program := programOf(append(order, "records", "sqlite")...)

		program.Run(t, "serve --listen 127.0.0.1:0 --schemas ../../cmd/joe-mcp/export/schemas.json "+flags, "", "error: --joe and --schemas each give the server its schemas")
	}
}

func TestRecordsOnAnotherStoreAreRefusedInFrontOfJOE(t *testing.T) {
	_, _, flags := instance(t)
	program := programOf("sqlite", "gateway", "joetools")
	program.Parts = append(program.Parts, func(app *cli.App) {
		app.OnSetup(func(ctx context.Context) error {
			db, err := app.Store(ctx)
			must(t, err)
			return records.Install(app.Config, db.Records(), db.State(), nil)
		})
	})

	program.Run(t, "serve --listen 127.0.0.1:0 "+flags, "", "error: the server stands in front of JOE, but would write records to another store")
}

func TestAMissingPartStopsTheServer(t *testing.T) {
	for missing, want := range map[string]string{
		"gateway": "compilePipeline, runThoughtAgent; give cli.Main gateway.Part", "records": "give cli.Main records.Part", "joetools": "give cli.Main joetools.Part",
	} {
		program := programOf(slices.DeleteFunc([]string{"sqlite", "gateway", "records", "joetools"}, func(name string) bool { return name == missing })...)

		got := program.Run(t, "serve --demo --listen 127.0.0.1:0", "", "error: nothing answers ")

		if !strings.Contains(got, want) {
			t.Errorf("without %s: %s", missing, got)
		}
	}
}

func TestWithoutAnInstanceAForwardedToolSaysWhatIsMissing(t *testing.T) {
	url, _ := programOf("sqlite", "gateway", "records", "joetools").Serve(t, "--demo --no-auth --role admin")
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: url + "/mcp"}, nil)
	must(t, err)
	defer session.Close()

	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "runThoughtAgent", Arguments: object{"agent_id": "a", "user_input": "b"}})

	must(t, err)
	if text := result.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, "unsupported") || !strings.Contains(text, "--joe URL") {
		t.Errorf("got %s", text)
	}
}
