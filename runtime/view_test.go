package runtime_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func TestEffectsGiveDefaultRoles(t *testing.T) {
	server := servertest.New(t, threeTools(t))
	for role, want := range map[string]string{
		"viewer": "echo", "editor": "echo save", "admin": "echo purge save", "super": "echo purge save", "intern": "",
	} {
		t.Run(role, func(t *testing.T) {
			client := server.User("ann", role)

			equal(t, names(client.Tools()), want)
			for _, name := range []string{"echo", "save", "purge"} {
				if code := client.Call(name, `{}`).Code(); strings.Contains(want, name) {
					equal(t, code, runtime.OK)
				} else {
					equal(t, code, runtime.Forbidden)
				}
			}
		})
	}
}

func TestAnAddedToolWithoutAnEffectIsForAdmins(t *testing.T) {
	server := servertest.New(t, threeTools(t).With(runtime.AddTool(spec.Tool{Name: "extra"}, same)))

	equal(t, server.User("ann", "editor").Call("extra", `{}`).Code(), runtime.Forbidden)
	equal(t, server.User("ann", "admin").Call("extra", `{}`).Code(), runtime.OK)
}

func TestAContractCanNameItsOwnRole(t *testing.T) {
	server := servertest.New(t, threeTools(t, func(m *spec.Server) { m.Tools[2].Roles = []string{"warehouse"} }))

	equal(t, names(server.User("ann", "warehouse").Tools()), "save")
}

func TestAHiddenFieldStaysHiddenUnderAMendedName(t *testing.T) {
	config := threeTools(t, func(m *spec.Server) {
		m.Tools[2] = tool("save", spec.Write, `{"x-writes": "task", "type": "object", "properties": {"unit_cost": {}, "name": {}}}`, open)
		m.Tools[2].Binding.Arguments = map[string]string{"unit_cost": "unit cost"}
	})
	config.Policy = parsePolicy(t, "version: 1\nextends: defaults\nroles: {editor: {records: {task: {hide: [unit cost]}}}}")

	listed := encode(servertest.New(t, config).User("ann", "editor").Tools())

	contains(t, listed, `"properties":{"name":{}}`)
}

func TestSuggestionsNameOnlyUsableTools(t *testing.T) {
	server := servertest.New(t, threeTools(t))

	contains(t, server.User("ann", "admin").Call("purje", `{}`).Err.Message, `did you mean "purge"`)
	lacks(t, server.User("ann", "viewer").Call("purje", `{}`).Err.Message, "purge")
}

func TestScopesOnlyNarrow(t *testing.T) {
	server := servertest.New(t, threeTools(t))
	as := func(role string, scopes ...spec.Effect) *servertest.Client {
		return server.Client(runtime.Identity{User: "ann", Roles: []string{role}, Scopes: append([]spec.Effect{}, scopes...)})
	}

	equal(t, as("admin").Call("echo", `{}`).Code(), runtime.Forbidden)
	equal(t, as("admin", spec.Read).Call("save", `{}`).Code(), runtime.Forbidden)
	equal(t, as("admin", spec.Write).Call("echo", `{}`).Code(), runtime.OK)
	equal(t, as("viewer", spec.Destructive).Call("save", `{}`).Code(), runtime.Forbidden)
}

func TestAFunctionGrantsAndDenies(t *testing.T) {
	config := threeTools(t)
	config.Decide = func(_ context.Context, q runtime.Question) runtime.Decision {
		if q.Tool == "echo" && q.Identity.User == "bob" {
			return runtime.Decision{Deny: "not on Sundays"}
		}
		return runtime.Decision{Grant: q.Tool == "purge" && q.Identity.User == "bob"}
	}
	server := servertest.New(t, config)

	equal(t, names(server.User("bob", "viewer").Tools()), "purge")
	equal(t, names(server.User("ann", "viewer").Tools()), "echo")
	equal(t, server.User("bob", "viewer").Call("echo", `{}`).Err.Message, "not on Sundays")
}

// tasks serves hand-written tools that speak of an itemtype's fields.
func tasks(t *testing.T) *servertest.Server {
	config := threeTools(t, func(m *spec.Server) {
		const fields = `"type": "object", "additionalProperties": false, "properties": {"name": {"type": "string"}, "cost": {"type": "integer"},
			"status": {"type": "string"}, "apiToken": {"type": "string"}, "sites": {"type": "array", "items": {"$ref": "../defs/Site.json"}}}`
		m.Defs = schema.Defs{
			"Task": parse(`{"x-reads": "task", "required": ["cost"], ` + fields + `}`),
			"Site": parse(`{"type": "object", "additionalProperties": false, "properties": {"city": {"type": "string"}, "zip": {"type": "string"}}}`),
		}
		m.Tools[0] = tool("echo", spec.Read, `{"type": "object", "properties": {"sort": {"x-reads": "task", "enum": ["name", "cost", "-cost"]}}}`, `{"$ref": "../defs/Task.json"}`)
		m.Tools[2] = tool("save", spec.Write, `{"x-writes": "task", `+fields+`}`, open)
	}).With(runtime.Handle(echo, func(context.Context, object) (object, error) {
		return object{"name": "a", "cost": 9, "apiToken": "t", "sites": []object{{"city": "Oslo", "zip": "0150"}}}, nil
	}))
	config.Policy = parsePolicy(t, `
version: 1
extends: defaults
roles:
  support:
    tools: [echo, save]
    records: {task: {allow: [read, update], hide: [cost, sites.zip], lock: [status]}}`)
	return servertest.New(t, config)
}

func TestHiddenFieldsLeaveEveryPartOfTheView(t *testing.T) {
	support := tasks(t).User("ann", "support")

	listed := encode(support.Tools())
	result := support.Call("echo", `{}`)
	refusals := support.Call("save", `{"cots": 1}`).Texts[0] + support.Call("echo", `{"sort": "cots"}`).Texts[0]

	for _, hidden := range []string{"cost", "zip", "apiToken"} {
		lacks(t, listed+refusals, hidden)
	}
	contains(t, listed, "city")
	equal(t, strings.Join(result.Texts, "\n"), `{"name":"a","sites":[{"city":"Oslo"}]}`)
	for _, arguments := range []string{`{"cost": 1}`, `{"status": "x"}`, `{"sites": [{"zip": "1"}]}`} {
		equal(t, support.Call("save", arguments).Code(), runtime.InvalidArguments)
	}
}

func TestOneRolesViewDoesNotNarrowAnothers(t *testing.T) {
	server := tasks(t)
	server.User("ann", "support").Call("echo", `{}`)

	result := server.User("bob", "admin").Call("echo", `{"sort": "-cost"}`)

	equal(t, result.Texts[0], `{"cost":9,"name":"a","sites":[{"city":"Oslo","zip":"0150"}]}`)
}

func TestGuards(t *testing.T) {
	viewer := []string{"viewer"}
	ann := runtime.Identity{User: "ann", Roles: viewer, Tenant: "acme", TenantRoles: []string{"owner"}}
	anonymous := runtime.Identity{Roles: viewer}
	isAnn := runtime.Require("only Ann may", func(ctx context.Context, id runtime.Identity) bool {
		return id.User == "ann" && runtime.CallerFrom(ctx).User == "ann"
	})
	for name, c := range map[string]struct {
		guard   runtime.Guard
		refused runtime.Identity
		message string
	}{
		"signed in":   {runtime.SignedIn(), anonymous, "signed-in"},
		"has tenant":  {runtime.HasTenant(), anonymous, "belongs to a tenant"},
		"in tenant":   {runtime.InTenant("acme"), runtime.Identity{Roles: viewer, Tenant: "other"}, "not for your tenant"},
		"global role": {runtime.AnyRole("viewer", "x"), runtime.Identity{Tenant: "acme", TenantRoles: viewer}, "viewer, x"},
		"tenant role": {runtime.AnyTenantRole("owner"), runtime.Identity{Roles: []string{"viewer", "owner"}, Tenant: "acme"}, "within your tenant"},
		"all":         {runtime.All(runtime.SignedIn(), isAnn), runtime.Identity{User: "bob", Roles: viewer}, "only Ann may"},
		"any":         {runtime.Any(runtime.AnyRole("admin"), isAnn), anonymous, "admin"},
	} {
		for way, option := range map[string]runtime.Option{"one tool": runtime.GuardTool(echo, c.guard), "every tool": runtime.GuardAll(c.guard)} {
			t.Run(name+"/"+way, func(t *testing.T) {
				server := servertest.New(t, threeTools(t).With(option))

				refused := server.Client(c.refused).Call("echo", `{}`)

				equal(t, refused.Code(), runtime.Forbidden)
				contains(t, refused.Err.Message, c.message)
				equal(t, server.Client(ann).Call("echo", `{}`).Code(), runtime.OK)
			})
		}
	}
}

func TestEachEndpointHasItsOwnTools(t *testing.T) {
	config := threeTools(t, func(m *spec.Server) {
		m.Toolsets = map[string][]string{"reading": {"echo"}}
		m.Endpoints = []spec.Endpoint{{Path: "/mcp"}, {Path: "/mcp/read", Toolsets: []string{"reading"}}}
	})
	client := servertest.New(t, config).User("ann", "admin")

	client.Path = "/mcp/read"

	equal(t, names(client.Tools()), "echo")
	contains(t, client.Call("save", `{}`).Err.Message, `unknown tool "save"`)
}

func TestSearchListingAuthorisesTheInnerTool(t *testing.T) {
	server := servertest.New(t, threeTools(t, func(m *spec.Server) {
		m.Endpoints = []spec.Endpoint{{Path: "/mcp", Listing: spec.ListSearch}}
	}))
	viewer, editor := server.User("ann", "viewer"), server.User("bob", "editor")

	equal(t, names(viewer.Tools()), "call_read_tool call_write_tool describe_tool find_tools")
	equal(t, viewer.Call("find_tools", `{"query": "save"}`).Texts[0], `{"tools":[]}`)
	equal(t, editor.Call("find_tools", `{"query": "save"}`).Texts[0], `{"tools":[{"description":"The save tool.","name":"save"}]}`)
	equal(t, viewer.Call("describe_tool", `{"name": "save"}`).Code(), runtime.Forbidden)
	equal(t, editor.Call("describe_tool", `{"name": "save"}`).Value["callWith"], "call_write_tool")
	equal(t, viewer.Call("call_write_tool", `{"name": "save"}`).Code(), runtime.Forbidden)
	equal(t, editor.Call("call_read_tool", `{"name": "save"}`).Code(), runtime.Forbidden)
	equal(t, editor.Call("call_write_tool", `{"name": "save", "arguments": "{\"a\": 1}"}`).Texts[0], `{"a":1}`)
	equal(t, editor.Call("call_write_tool", `{"name": "call_write_tool"}`).Code(), runtime.NotFound)
}

func TestALiveToolNeedsThePolicyToNameIt(t *testing.T) {
	var live atomic.Pointer[wiring.LiveTools]
	publish := func(input string) {
		report := tool("monthlyReport", spec.Read, input, open)
		report.Binding.Kind = spec.BindForward
		live.Store(&wiring.LiveTools{Tools: []*spec.Tool{report}})
	}
	config := threeTools(t)
	wiring.Of(config).Discover = func(context.Context) (*wiring.LiveTools, error) { return live.Load(), nil }
	wiring.Of(config).Backends[spec.BindForward] = func(_ context.Context, _ *spec.Tool, args object) (any, error) { return args, nil }
	config.Policy = parsePolicy(t, "version: 1\nroles: {admin: {tools: ['*']}, analyst: {tools: [monthlyReport]}}")
	server := servertest.New(t, config)

	publish(open)

	equal(t, server.User("ann", "admin").Call("monthlyReport", `{}`).Code(), runtime.Forbidden)
	equal(t, server.User("bob", "analyst").Call("monthlyReport", `{}`).Code(), runtime.OK)
	publish(`{"type": "object", "required": ["month"]}`)
	equal(t, server.User("bob", "analyst").Call("monthlyReport", `{}`).Code(), runtime.InvalidArguments)
}
