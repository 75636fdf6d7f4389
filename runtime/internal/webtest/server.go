// Package webtest holds what the tests of OAuth, the console and skills share: a
// small server, and a browser. Only tests import it.
package webtest

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

const (
	// Password is every account's.
	Password = "correct horse battery"
	// Markup would show as an image and run a script, were it not kept as text.
	Markup = `<img src=x onerror=alert(1)><marquee>"hi"`
	// Skill is the server's SKILL.md.
	Skill = "---\nname: notes\ndescription: Reads and writes notes. Use it for anything about notes.\nmetadata:\n  version: \"1\"\n---\n\n# Notes\n\nSee [errors](references/errors.md).\n"
)

// A Note is what every tool takes and returns, with the caller as its user.
type Note struct {
	User string `json:"user,omitempty"`
	Text string `json:"text,omitempty"`
}

// Config returns a server with the endpoints /mcp and /mcp/v2, and one tool of
// each effect: whoami, save_note and delete_note, which asks for approval.
func Config(t testing.TB) *runtime.Config {
	t.Helper()
	text := &schema.Schema{Type: schema.ParseType("string"), Description: "What the note says."}
	note := &schema.Schema{Type: schema.ParseType("object"), Properties: map[string]*schema.Schema{"user": text, "text": text}, AdditionalProperties: schema.False()}
	server := &spec.Server{Name: "notes", Endpoints: []spec.Endpoint{{Path: "/mcp", Listing: spec.ListDirect}, {Path: "/mcp/v2", Listing: spec.ListDirect}}}
	var handlers []runtime.Option
	for name, effect := range map[string]spec.Effect{"whoami": spec.Read, "save_note": spec.Write, "delete_note": spec.Destructive} {
		server.Tools = append(server.Tools, &spec.Tool{
			Name: name, Description: "Works on a note. " + Markup, Input: note, Output: note,
			Effect: effect, Roles: effect.Roles(), Annotations: effect.Annotations(), Binding: spec.Binding{Kind: spec.BindHandler},
		})
		handlers = append(handlers, runtime.Handle(runtime.Tool[Note, Note]{Name: name}, answer))
	}
	files, err := server.ContractFiles()
	if err != nil {
		t.Fatal(err)
	}
	fsys := fstest.MapFS{"skills/notes/SKILL.md": {Data: []byte(Skill)}, "skills/notes/references/errors.md": {Data: []byte("# Errors\n")}}
	for path, data := range files {
		fsys["contracts/"+path] = &fstest.MapFile{Data: data}
	}
	cfg := runtime.NewConfig(spec.OpenContracts(fsys), fsys).With(handlers...)
	cfg.Logger = slog.New(slog.DiscardHandler)
	return cfg
}

func answer(ctx context.Context, in Note) (Note, error) {
	caller := runtime.CallerFrom(ctx)
	in.User = caller.User
	if caller.ToolName() != "delete_note" {
		return in, nil
	}
	return in, partapi.CallFrom(ctx).Approve(ctx, runtime.ApprovalRequest{Digest: in.Text, Summary: "Delete 1 note", Changes: []runtime.Change{
		{Action: "delete", Itemtype: "note", ID: "n1", Label: in.Text, Before: map[string]any{"text": in.Text}},
	}}, policy.ApproveDelete)
}

// State returns a new store with the accounts ada, an admin, and eve, an editor.
func State(t testing.TB) stores.State {
	t.Helper()
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	for user, role := range map[string]string{"ada": spec.Admin, "eve": spec.Editor} {
		if err := account.New(db.State()).Add(t.Context(), runtime.Identity{User: user, Roles: []string{role}}, Password, false); err != nil {
			t.Fatal(err)
		}
	}
	return db.State()
}

// Serve runs the server that cfg makes, and whatever mounts beside it, on loopback.
func Serve(t testing.TB, cfg *runtime.Config, mounts ...func(*runtime.Server, *http.ServeMux)) *httptest.Server {
	t.Helper()
	server, err := runtime.New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", server)
	for _, mount := range mounts {
		mount(server, mux)
	}
	running := httptest.NewServer(mux)
	t.Cleanup(running.Close)
	return running
}
