package records_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joeaccess"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/policy"
)

var drifted = []string{
	`task/a {"name":"Paint the fence","status":"open","count":"31","due":"01/02/2027","tags":"red","site":{"city":"Oslo"},"parts":[{"label":"x","size":2}]}`,
	`task/b {"name":"Mend the gate","status":"done","count":4,"due":"2026-12-31","tags":["red","blue"],"parts":[{"label":"y","size":"9"}]}`,
	`task/c {"name":"Paint the gate","status":"","count":"","due":"","tags":""}`,
	`task/gone {"name":"Paint the shed","status":"open","_deleted":true}`,
	`task/theirs {"name":"Paint the wall","status":"open","org":"rival"}`,
}

func TestListComparesByTheSchemasType(t *testing.T) {
	c := start(t, typed).seed(drifted...).as("viewer")
	for args, want := range map[string]string{
		`{}`:                                         "a b c",
		`{"filter":{"status":"open"}}`:               "a",
		`{"filter":{"status":{"ne":"open"}}}`:        "b c",
		`{"filter":{"status":{"exists":false}}}`:     "c",
		`{"filter":{"count":31}}`:                    "a",
		`{"filter":{"count":{"gte":4,"lt":31}}}`:     "b",
		`{"filter":{"count":{"nin":[4]}}}`:           "a c",
		`{"filter":{"due":{"lt":"2027-01-02"}}}`:     "b",
		`{"filter":{"due":{"gt":"2027-01-01"}}}`:     "a",
		`{"filter":{"tags":"red"}}`:                  "a b",
		`{"filter":{"tags":{"all":["red","blue"]}}}`: "b",
		`{"filter":{"tags":{"in":[]}}}`:              "",
		`{"filter":{"site.city":"Oslo"}}`:            "a",
		`{"filter":{"parts.size":{"gt":5}}}`:         "b",
		`{"filter":{"name":{"contains":"GATE"}}}`:    "b c",
		`{"filter":{"org":"rival"}}`:                 "",
		`{"search":"gate paint"}`:                    "c",
		`{"sort":"count"}`:                           "b a c",
		`{"sort":"-due"}`:                            "a b c",
	} {
		if got := ids(c.must("list_tasks", "%s", args)); got != want {
			t.Errorf("%s gave %q, want %q", args, got, want)
		}
	}
}

func TestDriftedRecordsAreReadWithoutLoss(t *testing.T) {
	c := start(t, typed).seed(drifted...).as("viewer")

	a, empty := c.call("get_task", `{"id":"a"}`), c.call("get_task", `{"id":"c"}`)
	slim := c.must("list_tasks", `{"fields":["due"],"limit":1}`)["items"].([]any)[0].(object)

	holds(t, a.Value, `{"count":31,"due":"2027-01-02","tags":["red"]}`)
	holds(t, empty.Value, `{"status":null,"count":null,"due":null,"tags":null}`)
	holds(t, slim, fmt.Sprintf(`{"name":null,"due":"2027-01-02","_rev":%q}`, a.Value["_rev"]))
	if len(a.Texts)+len(empty.Texts) != 2 {
		t.Errorf("there are warnings: %v %v", a.Texts, empty.Texts)
	}
}

func TestJOEQueries(t *testing.T) {
	c := start(t, joe).seed(drifted...).seed(`project/p {"name":"Paint","budget":"7"}`, `tag/red {"name":"Red"}`).as("viewer")
	for args, want := range map[string]string{
		`"itemtype":"task","query":{"$or":[{"count":{"$gt":"10"}},{"status":null}]}`:    "a c",
		`"itemtype":"task","query":{"name":{"$regex":"^paint","$options":"i"}}`:         "a c",
		`"itemtype":"task","query":{"$and":[{"tags":{"$in":["red",null]}},{"due":""}]}`: "c",
		`"query":{"name":{"$regex":"^Paint"}},"sortBy":"name","sortDir":"desc"`:         "c a p",
		`"query":{"budget":{"$exists":false}},"sortBy":"count","offset":1,"limit":3`:    "a c red",
		`"query":{"itemtype":{"$in":["tag","project"]}}`:                                "p red",
		`"ids":["b","p","theirs","gone","none"]`:                                        "b p",
	} {
		if got := ids(c.must("search", "{%s}", args)); got != want {
			t.Errorf("%s gave %q, want %q", args, got, want)
		}
	}
}

func TestBadQueriesAreRefused(t *testing.T) {
	c := start(t, joe).seed(drifted...).as("support")
	for query, want := range map[string]string{
		`{"staus":"open"}`:            `staus is not a field; did you mean "status"?`,
		`{"count":{"$gtee":1}}`:       "use one of $eq, $ne, $lt, $lte, $gt, $gte,",
		`{"count":"many"}`:            "must be compared with a number",
		`{"due":{"$lt":"tomorrow"}}`:  "must be compared with a date",
		`{"due":{"$lt":null}}`:        "must be compared with a date",
		`{"tags":["red"]}`:            "use in or all",
		`{"tags":{"$in":"red"}}`:      "needs a list",
		`{"$where":"true"}`:           "is not supported",
		`{"$or":[]}`:                  "one or more",
		`{"name":{"$regex":"(?=a)"}}`: "not RE2",
	} {
		expect(t, c.call("search", `{"itemtype":"task","query":%s}`, query), runtime.InvalidArguments, want)
	}
	expect(t, c.call("search", `{"query":{"$or":[{}%s]}}`, strings.Repeat(`,{}`, 200)), runtime.ResourceLimit, "conditions")
	expect(t, c.call("list_tasks", `{"limit":1e30}`), runtime.ResourceLimit, "page size")
	expect(t, c.call("list_tasks", `{"cursor":"nonsense"}`), runtime.InvalidArguments, "cursor")
}

func TestHiddenFieldsReadLikeUnknownOnes(t *testing.T) {
	c := start(t, joe).seed(`task/a {"name":"A","owner":"ann","memo":"x"}`).as("support")
	rev := c.rev("task", "a")
	for _, call := range []struct{ tool, args string }{
		{"search", `{"itemtype":"task","query":{"FIELD":"x"}}`},
		{"search", `{"query":{"FIELD":{"$exists":true}}}`},
		{"search", `{"itemtype":"task","sortBy":"FIELD"}`},
		{"list_tasks", `{"filter":{"FIELD":"x"}}`},
		{"list_tasks", `{"fields":["FIELD"]}`},
		{"create_task", `{"name":"B","FIELD":"x"}`},
		{"saveObject", fmt.Sprintf(`{"object":{"_id":"a","_rev":%q,"FIELD":"x"}}`, rev)},
		{"previewChanges", `{"steps":[{"action":"update","id":"a","unset":["FIELD"]}]}`},
		{"previewChanges", `{"steps":[{"action":"update","id":"a","add":{"FIELD":["x"]}}]}`},
	} {
		hidden, unknown := c.Call(call.tool, strings.ReplaceAll(call.args, "FIELD", "memo")), c.Call(call.tool, strings.ReplaceAll(call.args, "FIELD", "memq"))

		if hidden.Code() != runtime.InvalidArguments || strings.ReplaceAll(hidden.Texts[0], "memo", "memq") != unknown.Texts[0] {
			t.Errorf("%s %s:\n%s\n%s", call.tool, call.args, hidden.Texts, unknown.Texts)
		}
	}
}

func TestRowsOutOfScopeDoNotExist(t *testing.T) {
	var user joeaccess.User
	inFrontOfJOE := func(cfg *runtime.Config) {
		joeaccess.InstallWith(cfg, func(context.Context, runtime.Identity) (joeaccess.User, error) { return user, nil })
	}
	f := start(t, joe, inFrontOfJOE).seed(
		`task/mine {"name":"A","owner":"ann"}`, `task/bobs {"name":"B","owner":"bob"}`, `task/nobodys {"name":"C","org":""}`,
		`task/club {"name":"D","_protected":"true","members":["u-ann"]}`, `task/private {"name":"E","_protected":true,"members":["u-bob"]}`,
		`tag/red {"name":"Red"}`, `setting/key {"name":"Key"}`)
	// These keys mean nothing to the records service.
	attributes := map[string][]string{"id": {"u-bob"}, "schemas": {"none"}, "items": {"none"}}
	for _, c := range []struct {
		role, user, tenant string
		joe                joeaccess.User
		want               string
	}{
		{"admin", "ann", "acme", joeaccess.User{}, "bobs club mine private red"},
		{"admin", "ann", "", joeaccess.User{}, "red"},
		{"admin", "ann", "rival", joeaccess.User{}, "red"},
		{"support", "ann", "acme", joeaccess.User{}, "mine red"},
		{"support", "", "acme", joeaccess.User{}, "red"},
		{"viewer", "ann", "acme", joeaccess.User{ID: "u-ann"}, "bobs club mine red"},
		{"viewer", "ann", "acme", joeaccess.User{Schemas: []string{"tag"}}, "red"},
		{"viewer", "ann", "acme", joeaccess.User{Items: []string{"mine", "private"}}, "mine"},
	} {
		user = c.joe
		caller := client{f.Client(runtime.Identity{User: c.user, Tenant: c.tenant, Roles: []string{c.role}, Attributes: attributes}), t}

		got := ids(caller.must("search", `{}`))

		if got != c.want {
			t.Errorf("%+v finds %q", c, got)
		}
		for id := range strings.FieldsSeq("mine bobs nobodys club private red key") {
			if found := caller.call("getObject", `{"_id":%q}`, id).Code() != runtime.NotFound; found != strings.Contains(c.want, id) {
				t.Errorf("%+v: getting %s gave %v", c, id, found)
			}
		}
	}
}

func TestDecideGrantsDeniesAndFilters(t *testing.T) {
	f := start(t, typed, func(c *runtime.Config) {
		c.Decide = func(_ context.Context, q runtime.Question) runtime.Decision {
			switch {
			case q.Itemtype == "task" && q.Action == spec.ActRead:
				return runtime.Decision{Where: object{"cost": object{"lt": 10}}}
			case q.Itemtype == "task" && q.Action == spec.ActCreate:
				return runtime.Decision{Deny: "the quarter is closed"}
			case q.Itemtype == "project" && q.Action == spec.ActRead:
				return runtime.Decision{Grant: true}
			case q.Itemtype == "tag":
				return runtime.Decision{Where: object{"misspelt": 1}}
			}
			return runtime.Decision{}
		}
	}).seed(`task/cheap {"name":"A","cost":1}`, `task/dear {"name":"B","cost":99}`, `project/p {}`, `project/theirs {"org":"rival"}`)

	tasks, projects := f.as("reader").must("list_tasks", `{}`), f.as("reader").must("list_projects", `{}`)

	if ids(tasks) != "cheap" || ids(projects) != "p" {
		t.Errorf("got %q and %q", ids(tasks), ids(projects))
	}
	expect(t, f.as("admin").plan(`[{"action":"create","itemtype":"task","set":{"name":"C"}}]`), runtime.Forbidden, "the quarter is closed")
	expect(t, f.as("admin").call("list_tags", `{}`), runtime.Internal)
}

func (c client) resource(uri string) string {
	var result mcp.ReadResourceResult
	if err := c.Request("resources/read", object{"uri": uri}, &result); err != nil {
		return err.Error()
	}
	return result.Contents[0].Text
}

func TestSchemaResources(t *testing.T) {
	c := start(t, typed).as("reader")

	all, task, closed := c.resource("joinery://schemas"), c.resource("joinery://schemas/task"), c.resource("joinery://schemas/project")

	holds(t, parse(t, all).(object), `{"schemas":[{"name":"task","uri":"joinery://schemas/task","actions":["read"]}]}`)
	holds(t, parse(t, task).(object), `{"tenantField":"org","readOnlyFields":["org","slug"]}`)
	if !strings.Contains(task, `"due"`) || !strings.Contains(closed, "not found") {
		t.Errorf("got %s and %s", task, closed)
	}
}

func TestAMisspeltPolicyServesNothingOnLateSchemas(t *testing.T) {
	f := start(t, typed).seed(drifted...)
	server, _ := typed()
	cfg := servertest.Config(t, server)
	cfg.Policy = &policy.Policy{Extends: "defaults", Roles: map[string]*policy.Role{"viewer": {Records: map[string]*policy.Rule{"task": {Hide: []string{"cots"}}}}}}
	live := &stores.Schemas{}
	f.check(records.Install(cfg, f.db.Records(), f.db.State(), func(ctx context.Context) (*stores.Schemas, error) {
		if runtime.CallerFrom(ctx) == nil {
			return nil, stores.ErrUnavailable
		}
		return live, nil
	}))
	f.check(records.Start(t.Context(), cfg))
	f.Server = servertest.New(t, cfg)

	expect(t, f.as("viewer").call("list_tasks", `{}`), runtime.Unsupported, "policy")
}

func TestLiveSchemasKeepTheConfigsRules(t *testing.T) {
	f := start(t, joe).seed(`task/a {"name":"A","score":1}`, `task/theirs {"name":"B","org":"rival"}`)
	server, _ := joe()
	live := &stores.Schemas{}
	for _, r := range server.Resources {
		live.Resources = append(live.Resources, &spec.Resource{Name: r.Name, JOE: true, Schema: r.Schema, Defs: server.Defs.Get})
	}
	cfg := servertest.Config(t, server)
	f.check(records.Install(cfg, f.db.Records(), f.db.State(), func(context.Context) (*stores.Schemas, error) { return live, nil }))
	joetools.Install(cfg)
	f.Server = servertest.New(t, cfg)

	page := f.as("admin").must("search", `{"itemtype":"task"}`)

	if ids(page) != "a" || strings.Contains(fmt.Sprint(page), "score") {
		t.Errorf("got %v", page)
	}
}

func TestARowRuleCannotMisuseAVariable(t *testing.T) {
	f := start(t, typed)
	server, _ := typed()
	for where, want := range map[string]string{"{owner: {ne: $me}}": "unknown variable", "{tags: {contains: $user}}": "tags: $user"} {
		cfg := servertest.Config(t, server)
		cfg.Policy, _ = policy.Parse("policy.yaml", []byte("version: 1\nroles: {a: {records: {task: {where: "+where+"}}}}"))
		f.check(records.Install(cfg, f.db.Records(), f.db.State(), nil))

		err := records.Start(t.Context(), cfg)

		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "policy.yaml:2:") {
			t.Errorf("%s gave %v", where, err)
		}
	}
}
