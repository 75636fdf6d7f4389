package joetools_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestGetObject(t *testing.T) {
	f := start(t, options{})

	expect(t, f.ok("viewer", "getObject", `{"_id": "<Write the homepage copy>"}`), map[string]string{
		"due_date": "2025-03-14", "priority": "1", "project": f.ids["Website relaunch"],
	})
	expect(t, f.ok("viewer", "getObject", `{"_id": "<Write the homepage copy>", "schema": "task", "flatten": true}`), map[string]string{
		"project.name": "Website relaunch", "project.client": f.ids["Harbor Books"], "subtasks.1.assignee.email": "cy@example.com", "tags.0.name": "design",
	})
	expect(t, f.ok("viewer", "getObject", `{"_id": "<Set up redirects>", "depth": 2.0}`), map[string]string{
		"project.client.seats": "31", "legacyId": "WEB-17", "blocked_by": fmt.Sprint(f.stored("Set up redirects")["blocked_by"]),
	})
	refused(t, f.call("viewer", "getObject", `{"_id": "<ann>", "itemtype": "task"}`), runtime.NotFound, "")
	refused(t, f.call("viewer", "getObject", `{"_id": "<Order printed brochures>"}`), runtime.NotFound, "")
	refused(t, f.call("viewer", "getObject", `{"_id": "<ann>", "itemtype": "user", "schema": "task"}`), runtime.InvalidArguments, "older spelling")
	refused(t, f.call("viewer", "getObject", `{"_id": "<ann>", "depth": 1e30}`), runtime.ResourceLimit, "reference depth")
}

func TestCyclesEndInNames(t *testing.T) {
	f := start(t, options{})

	got := f.ok("viewer", "getObject", `{"_id": "<Web team>", "depth": 3}`)

	expect(t, got, map[string]string{
		"members.2.name": "Everyone", "members.2.members.0.name": "Web team", "members.2.members.0.members": absent, "members.2.members.1.role": "viewer",
	})
}

func TestExpansionReadsOncePerLevel(t *testing.T) {
	f := start(t, options{})

	got := f.ok("viewer", "search", `{"itemtype": "task", "sortBy": "name", "depth": 3}`)

	expect(t, got, map[string]string{"items.0.project.client.manager.name": "dee", "items.11.project.name": "Website relaunch"})
	if gets := f.store.gets.Load(); gets > 3 {
		t.Errorf("%d reads for three levels", gets)
	}
}

func TestExpansionIsBounded(t *testing.T) {
	f := start(t, options{})
	var groups []object
	var everyone, many []any
	for i := range 150 {
		everyone = append(everyone, fmt.Sprint("g", i))
	}
	for i := range 2500 {
		many = append(many, fmt.Sprint("g", i))
	}
	for _, id := range everyone {
		groups = append(groups, object{"_id": id, "itemtype": "group", "name": id, "members": everyone})
	}
	f.put(append(groups, object{"_id": "wide", "itemtype": "group", "name": "wide", "members": many})...)

	refused(t, f.call("viewer", "understandObject", `{"_id": "g0", "depth": 3}`), runtime.ResourceLimit, "result size")
	refused(t, f.call("viewer", "understandObject", `{"_id": "wide"}`), runtime.ResourceLimit, "expanded references")
	expect(t, f.ok("viewer", "understandObject", `{"_id": "wide", "depth": 0}`), map[string]string{"related": "[]"})
}

func TestUnderstandObject(t *testing.T) {
	f := start(t, options{})

	got := f.ok("viewer", "understandObject", `{"_id": "<Fix the broken search box>", "depth": 2}`)

	expect(t, got, map[string]string{
		"object.assignee": f.ids["bo"], "flattened.assignee.first_name": "Bo", "flattened.blocked_by.0.blocked_by.0.name": "Fix the broken search box",
		"schemas.task.labelField": "name", "schemas.client.name": "client", "related.0.field": "assignee", "related.3.field": "project.client",
	})
	for list, want := range map[string]string{
		"related":  "Harbor Books, Migrate the product catalogue, Website relaunch, ann, bo, dee",
		"tags":     "backend, design, urgent",
		"statuses": "In progress, Open",
	} {
		if names := sortedNames(got[list]); names != want {
			t.Errorf("%s: %s", list, names)
		}
	}
}

func TestSearch(t *testing.T) {
	f := start(t, options{})

	for _, c := range []struct{ tool, args, want string }{
		{"search", `{"itemtype": "task", "query": {"project": "<Website relaunch>", "due_date": {"$lt": "2025-12-31"}}, "sortBy": "due_date"}`,
			"Choose a typeface, Write the homepage copy, Migrate the product catalogue, Fix the broken search box"},
		{"search", `{"itemtype": "project", "query": {"budget": {"$gt": 9000}}, "sortBy": "budget", "sortDir": "desc"}`, "Website relaunch, Checkout redesign"},
		{"search", `{"itemtype": "task", "query": {"subtasks.assignee": "<cy>"}, "source": "storage"}`, "Write the homepage copy"},
		{"search", `{"itemtype": "task", "query": {"due_date": {"$exists": false}}, "sortBy": "name"}`, "Send reminders by push message, Set up redirects"},
		{"search", `{"itemtype": "status", "sortDir": "desc", "limit": 2, "offset": 1}`, "Sent, Done"},
		{"search", `{"query": {"name": {"$regex": "^Harbor"}}, "sortBy": "name"}`, "Harbor Books, Harbor Books, spring"},
		{"search", `{"ids": ["<urgent>", "<ann>", "<MODEL_API_KEY>", "none"], "sortBy": "name"}`, "ann, urgent"},
		{"search", `{"ids": []}`, ""},
		{"findObjectsByTag", `{"tags": ["URGENT", "<backend>"]}`, "Fix the broken search box"},
		{"findObjectsByTag", `{"tags": ["billing"], "sortBy": "name"}`, "Harbor Books, Harbor Books, spring"},
		{"findObjectsByTag", `{"tags": ["billing"], "itemtype": "task"}`, ""},
		{"findObjectsByStatus", `{"status": "in progress", "itemtype": "project"}`, "Website relaunch"},
		{"findObjectsByStatus", `{"status": "<Done>", "slim": true}`, "Choose a typeface"},
		{"fuzzySearch", `{"q": "wbesite relaunch", "limit": 1}`, "Website relaunch"},
		{"fuzzySearch", `{"q": "Lindgrn", "itemtype": "user"}`, "bo"},
		{"fuzzySearch", `{"q": "brochures"}`, ""},
	} {
		if got := names(f.ok("viewer", c.tool, c.args)["items"]); got != c.want {
			t.Errorf("%s %s gives %s", c.tool, c.args, got)
		}
	}
}

func TestCountsPagesAndSlimResults(t *testing.T) {
	f := start(t, options{})

	for args, want := range map[string]map[string]string{
		`"countOnly": true`:                           {"count": "12", "items": "[]", "nextOffset": absent},
		`"withCount": true, "limit": 5`:               {"count": "12", "nextOffset": "5", "items.5": absent},
		`"withCount": true, "limit": 5, "offset": 10`: {"count": "12", "nextOffset": absent, "items.1.itemtype": "task"},
		`"withCount": true, "offset": 50`:             {"count": "12", "items": "[]"},
		`"slim": true, "sortBy": "name"`:              {"count": absent, "items.0.name": "Add a card payment provider", "items.0.project": absent},
		`"fields": ["project"], "flatten": true`:      {"items.0.project.name": "Mobile app", "items.0.name": absent},
	} {
		expect(t, f.ok("viewer", "search", `{"itemtype": "task", `+args+`}`), want)
	}
}

func TestANameStandsForItsID(t *testing.T) {
	f := start(t, options{})

	byName := f.ok("viewer", "search", `{"itemtype": "task", "query": {"status": "Open"}, "countOnly": true}`)
	byID := f.ok("viewer", "search", `{"itemtype": "task", "query": {"status": "<Open>"}, "countOnly": true}`)

	expect(t, byName, map[string]string{"count": "8"})
	expect(t, byID, map[string]string{"count": "8"})
}

func TestBadSearches(t *testing.T) {
	f := start(t, options{})

	refused(t, f.call("viewer", "search", `{"itemtype": "task", "query": {"asignee": "x"}}`), runtime.InvalidArguments, `"assignee"`)
	refused(t, f.call("viewer", "search", `{"itemtype": "task", "query": {"$where": "true"}}`), runtime.InvalidArguments, "$where")
	refused(t, f.call("viewer", "search", `{"itemtype": "task", "sortBy": "prority"}`), runtime.InvalidArguments, `"priority"`)
	refused(t, f.call("viewer", "search", `{"sortDir": "asc"}`), runtime.InvalidArguments, "sortBy")
	refused(t, f.call("viewer", "search", `{"itemType": "task"}`), runtime.InvalidArguments, `"itemtype"`)
	refused(t, f.call("viewer", "search", `{"itemtype": "task", "limit": 201}`), runtime.ResourceLimit, "200")
	refused(t, f.call("viewer", "findObjectsByTag", `{"tags": ["urgnet"]}`), runtime.NotFound, `did you mean "urgent"?`)
	refused(t, f.call("viewer", "findObjectsByStatus", `{"status": ".*"}`), runtime.NotFound, "no status")
}

// The demo's credentials all start with "demo-".
func TestNoToolShowsACredential(t *testing.T) {
	f := start(t, options{})

	for _, c := range [][2]string{
		{"getObject", `{"_id": "<ann>"}`},
		{"getObject", `{"_id": "<Harbor Books>", "depth": 3}`},
		{"understandObject", `{"_id": "<Kick-off meeting>", "depth": 3}`},
		{"search", `{"limit": 200, "flatten": true}`},
		{"findObjectsByTag", `{"tags": ["billing"], "depth": 2}`},
		{"fuzzySearch", `{"q": "demo password token portal key"}`},
		{"getSchemas", `{"summaryOnly": false}`},
		{"hydrate", `{"itemtypes": ["user", "client"]}`},
	} {
		got := strings.ToLower(encode(f.ok("super", c[0], c[1])))
		for _, secret := range []string{"demo-", "password", `"token"`, "apikey", "model_api_key"} {
			if strings.Contains(got, secret) {
				t.Errorf("%s shows %s", c[0], secret)
			}
		}
	}
	refused(t, f.call("super", "search", `{"itemtype": "user", "query": {"password": {"$regex": "^demo"}}}`), runtime.InvalidArguments, "password")
	refused(t, f.call("super", "getObject", `{"_id": "<MODEL_API_KEY>"}`), runtime.NotFound, "")
}

func TestPolicyReachesNestedRecords(t *testing.T) {
	f := start(t, options{policy: `
version: 1
roles:
  support:
    tools: ["*"]
    records:
      task: {allow: [read], hide: [assignee]}
      project: {allow: [read], hide: [budget], where: {name: Website relaunch}}
      tag: {allow: [read], hide: [name]}
`})

	got := f.ok("support", "understandObject", `{"_id": "<Migrate the product catalogue>", "depth": 3}`)
	outside := f.ok("support", "getObject", `{"_id": "<Fix the crash on sign-in>", "flatten": true}`)

	expect(t, got, map[string]string{
		"flattened.project.name": "Website relaunch", "flattened.project.client": f.ids["Harbor Books"], "statuses": "[]", "tags.0.name": absent,
	})
	for _, hidden := range []string{`"assignee":"` + f.ids["bo"], `"name":"assignee"`, "budget", "backend"} {
		if strings.Contains(encode(got), hidden) {
			t.Errorf("the result shows %s", hidden)
		}
	}
	expect(t, outside, map[string]string{"project": f.ids["Mobile app"]})
	refused(t, f.call("support", "findObjectsByTag", `{"tags": ["urgent"]}`), runtime.NotFound, "no tag with that id or name")
	expect(t, f.ok("support", "findObjectsByStatus", `{"status": "<Done>"}`), map[string]string{"items.0.name": "Choose a typeface"})
}
