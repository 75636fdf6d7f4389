package gateway_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/gateway"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

type object = map[string]any

func user(name, role string) joetest.User {
	return joetest.User{Name: name, Role: role, Token: "agent-token-of-" + name, Password: "password-of-" + name}
}

var ann, root = user("ann", "editor"), user("root", "admin")

// A link is a gateway to a stand-in that has the users ann and root. It trusts
// nothing that it has read.
type link struct {
	*gateway.Gateway
	joe   *joetest.JOE
	annID string
	state stores.State
}

func newLink(t *testing.T, options joetest.Options) link {
	t.Helper()
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "state.db"))
	must(t, err)
	t.Cleanup(func() { db.Close() })
	l := link{joe: joetest.Start(t, options), state: db.State()}
	l.annID = l.joe.AddUser(ann)
	l.joe.AddUser(root)
	l.Gateway, err = gateway.New(l.state, state.Key{1}, gateway.Options{URL: l.joe.URL})
	must(t, err)
	t.Cleanup(func() { l.Close() })
	l.AccountAge, l.SchemaAge = 0, 0
	return l
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (l link) signIn(t *testing.T, u joetest.User) runtime.Identity {
	t.Helper()
	id, err := l.SignIn(t.Context(), u.Name, u.Password)
	must(t, err)
	return id
}

// serve starts a server with one forwarded tool that reads, and one that writes.
func (l link) serve(t *testing.T, rules string) *servertest.Server {
	t.Helper()
	model := &spec.Server{Name: "test"}
	for name, effect := range map[string]spec.Effect{"compilePipeline": spec.Read, "runThoughtAgent": spec.Destructive} {
		open := &schema.Schema{Type: schema.Object, AdditionalProperties: new(schema.Schema)}
		model.Tools = append(model.Tools, &spec.Tool{
			Name: name, Input: open, Output: open, Effect: effect, Roles: []string{spec.Admin}, Binding: spec.Binding{Kind: spec.BindForward, Operation: name},
		})
	}
	config := servertest.Config(t, model)
	if rules != "" {
		var err error
		config.Policy, err = policy.Parse("policy.yaml", []byte(rules))
		must(t, err)
	}
	l.Install(config)
	return servertest.New(t, config)
}

func answering(name string, result any) joetest.Tool {
	return joetest.Tool{Name: name, Params: object{"type": "object"}, Run: func(string, object) (any, error) { return result, nil }}
}

func TestAnAgentTokenSignsInOnlyItsBoundUser(t *testing.T) {
	l := newLink(t, joetest.Options{Routes: joetest.OnlyV2})
	_, unbound := l.SignIn(t.Context(), "ann", ann.Token)
	wrong := l.Bind(t.Context(), "ann", "not-a-token")
	nobody := l.Bind(t.Context(), "nobody", ann.Token)

	must(t, l.Bind(t.Context(), "ann", ann.Token))
	id, err := l.SignIn(t.Context(), "ann", ann.Token)
	_, asAdmin := l.SignIn(t.Context(), "root", ann.Token)

	must(t, err)
	if !slices.Equal(id.Roles, []string{"editor"}) || bytes.Contains(id.Credential, []byte(ann.Token)) || l.Secret(t.Context()) != "JOE agent token" {
		t.Errorf("signed in as %+v", id)
	}
	for i, err := range []error{unbound, wrong, nobody, asAdmin} {
		if !errors.Is(err, runtime.ErrUnauthenticated) {
			t.Errorf("attempt %d: %v", i, err)
		}
	}
}

func TestAPasswordIsChecked(t *testing.T) {
	l := newLink(t, joetest.Options{Routes: joetest.OnlyLegacy})

	for _, secret := range []string{"wrong", "", root.Password, ann.Token} {
		if _, err := l.SignIn(t.Context(), "ann", secret); !errors.Is(err, runtime.ErrUnauthenticated) {
			t.Errorf("%q: %v", secret, err)
		}
	}
	if id := l.signIn(t, ann); id.User != "ann" || l.Secret(t.Context()) != "JOE password" {
		t.Errorf("signed in as %+v", id)
	}
}

func TestAnInstanceThatAcceptsAWrongCredentialIsRefused(t *testing.T) {
	l := newLink(t, joetest.Options{Open: true})

	_, password := l.SignIn(t.Context(), "root", root.Password)
	token := l.Bind(t.Context(), "root", root.Token)

	for _, err := range []error{password, token} {
		if !strings.Contains(fmt.Sprint(err), "accepts a wrong credential") {
			t.Error(err)
		}
	}
}

func TestTheRoleFollowsTheUsersRecord(t *testing.T) {
	l := newLink(t, joetest.Options{})
	id := l.signIn(t, ann)
	l.joe.Edit(l.annID, object{"role": "viewer", "schemas": []string{"task"}, "items": []string{"t1"}})

	fresh, err := l.Refresh(t.Context(), id)

	must(t, err)
	if want := (map[string][]string{"id": {l.annID}}); !slices.Equal(fresh.Roles, []string{"viewer"}) || !reflect.DeepEqual(fresh.Attributes, want) {
		t.Errorf("refreshed to %+v", fresh)
	}
}

func TestAccessEnds(t *testing.T) {
	for name, end := range map[string]func(link, *runtime.Identity){
		"deleted":          func(l link, _ *runtime.Identity) { l.joe.Edit(l.annID, object{"_deleted": true}) },
		"another password": func(l link, _ *runtime.Identity) { l.joe.Edit(l.annID, object{"password": "changed"}) },
		"name reused": func(l link, _ *runtime.Identity) {
			l.joe.Edit(l.annID, object{"name": "anne"})
			l.joe.AddUser(ann)
		},
		"another's credential": func(_ link, id *runtime.Identity) { id.User = "root" },
		"never linked":         func(_ link, id *runtime.Identity) { id.Credential = nil },
	} {
		l := newLink(t, joetest.Options{})
		id := l.signIn(t, ann)
		end(l, &id)

		if _, err := l.Refresh(t.Context(), id); !errors.Is(err, runtime.ErrUnauthenticated) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnOutageSuspendsAccessAndSignsNobodyOut(t *testing.T) {
	l := newLink(t, joetest.Options{})
	client := l.serve(t, "").Client(l.signIn(t, root))

	l.joe.Fail(joetest.HTML)
	during := client.Call("compilePipeline", "{}")
	l.joe.Fail(joetest.Healthy)
	after := client.Call("compilePipeline", "{}")

	if during.Code() != runtime.UpstreamError || after.Code() != runtime.OK {
		t.Errorf("during: %v; after: %v", during.Err, after.Err)
	}
}

func TestAnAccountIsReadOnceInItsAge(t *testing.T) {
	l := newLink(t, joetest.Options{})
	id := l.signIn(t, ann)
	l.AccountAge = time.Hour
	l.joe.Calls()

	for range 5 {
		_, err := l.Refresh(t.Context(), id)
		must(t, err)
	}

	if calls := l.joe.Calls(); len(calls) != 1 {
		t.Errorf("%d calls", len(calls))
	}
}

func TestABadReloadKeepsTheLastGoodSchemas(t *testing.T) {
	l := newLink(t, joetest.Options{})
	l.joe.Define("task", joetest.Summary("name"))
	ctx := l.serve(t, "").As(t.Context(), l.signIn(t, ann))
	read := func() *stores.Schemas {
		schemas, err := l.Catalog(ctx)
		must(t, err)
		return schemas
	}
	first := read()

	unchanged := read()
	l.joe.Define("task", object{"error": "Unexpected token"})
	broken := read()
	l.joe.Define("zone", joetest.Summary("name"))
	grown := read()
	l.joe.Fail(joetest.Slow)
	slow := read()

	if unchanged != first || broken != first || slow != grown {
		t.Error("the schemas changed without cause")
	}
	if len(grown.Resources) != 4 || grown.Resources[1].Schema.Properties["name"] == nil {
		t.Errorf("one broken schema held up the others: %v", grown.Resources)
	}
	if _, err := l.Catalog(t.Context()); !errors.Is(err, stores.ErrUnavailable) {
		t.Errorf("without a caller: %v", err)
	}
}

func TestAForwardedResultIsSwept(t *testing.T) {
	l := newLink(t, joetest.Options{})
	l.joe.AddTool(answering("compilePipeline", object{
		"user":     object{"name": "kept", "resetToken": "MARK", "tokenCount": 7, "nested": []any{object{"api_key": "MARK"}}},
		"settings": []any{object{"itemtype": "setting", "name": "OPENAI", "value": "MARK"}, object{"itemtype": "task", "value": "kept"}},
		"json":     `[{"itemtype":"setting","value":["MARK"]},{"name":"kept"}]`,
		"prompt":   `Context: {"name": "kept", "password": "MARK\"MARK"} and {"itemtype": "setting", "value": "MARK"} as ` + root.Password,
	}))

	result := l.serve(t, "").Client(l.signIn(t, root)).Call("compilePipeline", "{}")

	text := strings.Join(result.Texts, "\n")
	if strings.Contains(text, "MARK") || strings.Contains(text, root.Password) || strings.Count(text, "kept") != 4 || !strings.Contains(text, "tokenCount") {
		t.Error(text)
	}
}

func TestForwardingSendsNoScript(t *testing.T) {
	l := newLink(t, joetest.Options{})
	client := l.serve(t, "").Client(l.signIn(t, root))

	for _, arguments := range []string{`{"query":{"$or":[{"$where":"1"}]}}`, `{"query":"{\"$where\":\"1\"}"}`} {
		if result := client.Call("compilePipeline", arguments); result.Code() != runtime.InvalidArguments {
			t.Errorf("%s: %v", arguments, result.Texts)
		}
	}
	if sent := fmt.Sprint(l.joe.Calls()); strings.Contains(sent, "$where") {
		t.Error(sent)
	}
}

func TestAForwardedWriteWithoutAnAnswerIsUnknown(t *testing.T) {
	l := newLink(t, joetest.Options{})
	client := l.serve(t, "").Client(l.signIn(t, root))
	l.joe.After(func(_ context.Context, call joetest.Call) {
		if call.Tool != "search" {
			l.joe.Hangup()
		}
	})

	write, read := client.Call("runThoughtAgent", "{}"), client.Call("compilePipeline", "{}")

	if write.Code() != runtime.OutcomeUnknown || read.Code() != runtime.UpstreamError || !read.Err.Retryable {
		t.Errorf("the write: %v; the read: %v", write.Err, read.Err)
	}
}

func TestANewToolIsServedOnceAPolicyNamesIt(t *testing.T) {
	for _, routes := range []joetest.Routes{joetest.OnlyV2, joetest.OnlyLegacy} {
		l := newLink(t, joetest.Options{Routes: routes})
		server := l.serve(t, "version: 1\nextends: defaults\nroles:\n  editor: {tools: [sendInvoice]}\n  admin: {tools: ['*']}\n")
		as := func(u joetest.User) *servertest.Client {
			if routes == joetest.OnlyV2 {
				must(t, l.Bind(t.Context(), u.Name, u.Token))
				u.Password = u.Token
			}
			return server.Client(l.signIn(t, u))
		}
		editor, admin := as(ann), as(root)
		before := editor.Call("sendInvoice", `{"invoice":"i1"}`)

		l.joe.AddTool(joetest.Tool{
			Name: "sendInvoice", Params: object{"type": "object", "properties": object{"invoice": object{"type": "string"}}, "required": []string{"invoice"}},
			Run: func(user string, args object) (any, error) { return []any{user, args["invoice"]}, nil },
		})

		if result := editor.Call("sendInvoice", `{"invoice":"i1"}`); before.Err == nil || !reflect.DeepEqual(result.Value, object{"result": []any{"ann", "i1"}}) {
			t.Errorf("before: %v; after: %v", before.Texts, result.Texts)
		}
		if result := editor.Call("sendInvoice", `{"invoice":"i1","other":1}`); result.Code() != runtime.InvalidArguments {
			t.Errorf("an unknown argument: %v", result.Texts)
		}
		listed := func(tool advertise.Listed) bool { return tool.Name == "sendInvoice" }
		if !slices.ContainsFunc(editor.Tools(), listed) || slices.ContainsFunc(admin.Tools(), listed) || admin.Call("sendInvoice", `{"invoice":"i1"}`).Err == nil {
			t.Error("the tool is not for exactly the role that the policy names")
		}
	}
}
