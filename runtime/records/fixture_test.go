package records_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/mongotest"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/mongo"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

type object = map[string]any

// The same itemtypes, from JSON Schemas and from a JOE export.
var typed, joe = model("typed.yaml"), model("joe.yaml")

func model(file string) func() (*spec.Server, error) {
	return sync.OnceValues(func() (*spec.Server, error) {
		var diags spec.Diagnostics
		server := generator.Load(config.Load(filepath.Join("testdata", file), &diags), &diags)
		return server, diags.Err()
	})
}

// A fixture is a server on a store of its own.
type fixture struct {
	*servertest.Server
	t     testing.TB
	model func() (*spec.Server, error)
	db    stores.DB
}

func start(t testing.TB, model func() (*spec.Server, error), options ...runtime.Option) *fixture {
	t.Helper()
	db, err := openStore(t)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return (&fixture{t: t, model: model, db: db}).replica(db.Records(), options...)
}

// openStore opens SQLite, or MongoDB for the subtests of a test whose name ends in OnMongoDB.
func openStore(t testing.TB) (stores.DB, error) {
	if strings.Contains(t.Name(), "OnMongoDB/") {
		url, _ := mongotest.Database(t)
		return mongo.Open(t.Context(), url)
	}
	return sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "work.db"))
}

func TestOnMongoDB(t *testing.T) {
	testenv.Var(t, "JOINERY_TEST_MONGO")
	for name, test := range map[string]func(*testing.T){
		"counter": TestCounter, "secrecy": TestNoAnswerDependsOnWhatIsHidden, "patches": TestPatches, "types": TestListComparesByTheSchemasType,
		"plan": TestAPlanAppliesOnceAcrossReplicas, "mismatch": TestAChangeSinceThePreviewStopsThePlan, "batch": TestSaveObjectsIsAllOrNothingAndBounded,
		"delete": TestADeleteAndANewReferenceNeverBothWin, "cursors": TestCursorsSurviveWrites, "racing": TestASortedListIsWholeWhileOthersWrite,
		"tenants": TestHistoryKeepsTenantsApart,
	} {
		t.Run(name, test)
	}
}

// scaled cuts a number of repeats down, unless the long tests run.
func scaled(n int) int {
	if os.Getenv("JOINERY_TEST_LONG") == "" {
		return max(1, n/10)
	}
	return n
}

// replica starts another server on the fixture's state.
func (f *fixture) replica(store stores.Records, options ...runtime.Option) *fixture {
	f.t.Helper()
	server, err := f.model()
	f.check(err)
	cfg := servertest.Config(f.t, server)
	cfg.Policy, err = policy.Load("testdata/policy.yaml")
	f.check(err)
	cfg.Audit = state.Audit{State: f.db.State()}.Append
	f.check(records.Install(cfg.With(options...), store, f.db.State(), nil))
	joetools.Install(cfg)
	f.check(records.Start(f.t.Context(), cfg))
	return &fixture{servertest.New(f.t, cfg), f.t, f.model, f.db}
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func parse(t testing.TB, text string) any {
	t.Helper()
	value, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// seed stores documents as they are. Each is "itemtype/id {…}", and belongs to the
// tenant acme unless it says otherwise.
func (f *fixture) seed(documents ...string) *fixture {
	f.t.Helper()
	var change stores.Change
	for _, document := range documents {
		name, text, _ := strings.Cut(document, " ")
		itemtype, id, _ := strings.Cut(name, "/")
		fields := parse(f.t, text).(object)
		fields["_id"], fields["itemtype"], fields["created"] = id, itemtype, "2026-01-01T00:00:00.000Z"
		if _, ok := fields["org"]; !ok && (itemtype == "task" || itemtype == "project") {
			fields["org"] = "acme"
		}
		change.Writes = append(change.Writes, stores.Record{Fields: fields})
	}
	_, err := f.db.Records().Commit(f.t.Context(), change)
	f.check(err)
	return f
}

// stored returns a document as the store holds it, or nil.
func (f *fixture) stored(id string) object {
	f.t.Helper()
	found, err := f.db.Records().Get(f.t.Context(), []stores.Ref{{ID: id}})
	f.check(err)
	if len(found) == 0 {
		return nil
	}
	return found[0].Fields
}

func (f *fixture) audit() (entries []runtime.AuditEntry) {
	for row, err := range (state.Audit{State: f.db.State()}).Newest(f.t.Context(), "") {
		f.check(err)
		entries = append(entries, row.AuditEntry)
	}
	return entries
}

type client struct {
	*servertest.Client
	t testing.TB
}

// as returns ann of acme, in these roles.
func (f *fixture) as(roles ...string) client {
	return client{f.Client(runtime.Identity{User: "ann", Tenant: "acme", Roles: roles}), f.t}
}

func (c client) call(tool, format string, args ...any) servertest.Result {
	return c.Call(tool, fmt.Sprintf(format, args...))
}

func (c client) must(tool, format string, args ...any) object {
	c.t.Helper()
	result := c.call(tool, format, args...)
	if result.Err != nil {
		c.t.Fatalf("%s: %v", tool, result.Err)
	}
	return result.Value
}

func (c client) rev(itemtype, id string) any {
	c.t.Helper()
	return c.must("get_"+itemtype, `{"id":%q}`, id)["_rev"]
}

// update patches a task at its current revision.
func (c client) update(id, patch string) servertest.Result {
	c.t.Helper()
	return c.call("update_task", `{"id":%q,"expected_revision":%q,%s}`, id, c.rev("task", id), patch)
}

// plan previews steps, and applies them if it can.
func (c client) plan(steps string) servertest.Result {
	preview := c.call("preview_changes", `{"steps":%s}`, steps)
	if preview.Err != nil {
		return preview
	}
	return c.call("apply_changes", `{"steps":%s,"digest":%q}`, steps, preview.Value["digest"])
}

func ids(page object) string {
	var ids []string
	items, _ := page["items"].([]any)
	for _, item := range items {
		ids = append(ids, item.(object)["_id"].(string))
	}
	return strings.Join(ids, " ")
}

// expect checks a result's code, and that its text holds each of the parts.
func expect(t testing.TB, got servertest.Result, code runtime.Code, parts ...string) {
	t.Helper()
	text := strings.ReplaceAll(strings.Join(got.Texts, "\n"), `\"`, `"`)
	if got.Code() != code {
		t.Fatalf("got %s %s (%v), want %s", got.Code(), text, got.Err, code)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %s", part, text)
		}
	}
}

// holds checks the members that want names. A null stands for absence.
func holds(t testing.TB, got object, want string) {
	t.Helper()
	for name, value := range parse(t, want).(object) {
		if !jsonvalue.Equal(got[name], value) {
			t.Errorf("%s is %#v, want %#v", name, got[name], value)
		}
	}
}
