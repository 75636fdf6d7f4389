package joetools_test

import (
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func (f *fixture) rev(name string) any {
	f.t.Helper()
	return f.ok("viewer", "getObject", `{"_id": "<`+name+`>"}`)["_rev"]
}

func TestSaveObjectPatchesWithARevision(t *testing.T) {
	f := start(t, options{})
	const task = "Write the homepage copy"
	const patch = `{"object": {"_id": "<` + task + `>", "_rev": %q, "priority": 2, "due_date": null},
		"unset": ["description"], "add": {"tags": ["<urgent>"]}, "remove": {"tags": ["<design>"]}}`
	rev := f.rev(task)

	saved := f.ok("editor", "saveObject", patch, rev)

	expect(t, saved, map[string]string{"priority": "2", "name": task, "description": absent, "tags": "[" + f.ids["urgent"] + "]", "_rev": f.rev(task).(string)})
	expect(t, f.stored(task), map[string]string{"due_date": "03/14/2025"})
	expect(t, f.ok("viewer", "getHistory", `{"_id": "<`+task+`>"}`), map[string]string{
		"items.0.user": "pat", "items.0.tool": "saveObject", "items.0.before.priority": "1", "items.0.after.priority": "2", "items.1": absent,
	})
	refused(t, f.call("editor", "saveObject", patch, rev), runtime.RevisionConflict, "")
	refused(t, f.call("editor", "saveObject", `{"object": {"_id": "<`+task+`>", "priority": 3}}`), runtime.RevisionRequired, "")
}

func TestARecordSentBackAsReadLosesNothing(t *testing.T) {
	f := start(t, options{})
	for _, name := range []string{"Harbor Books", "Fern Cycles", "Set up redirects", "Harbor Books, spring", "Open work by project"} {
		read, before := f.ok("editor", "getObject", `{"_id": "<`+name+`>"}`), f.stored(name)
		read["name"] = "Renamed"

		f.ok("editor", "saveObject", encode(object{"object": read}))

		after := f.stored(name)
		before["name"], before["joeUpdated"] = "Renamed", after["joeUpdated"]
		if encode(after) != encode(before) {
			t.Errorf("got  %s\nwant %s", encode(after), encode(before))
		}
	}
}

func TestBadSaves(t *testing.T) {
	f := start(t, options{})

	for args, says := range map[string]string{
		`"name": "x"`:        "itemtype",
		`"itemtype": "task"`: "name",
		`"itemtype": "task", "name": "x", "priority": 9`:      "priority",
		`"itemtype": "task", "name": "x", "project": "<ann>"`: "project",
		`"itemtype": "task", "name": "x", "asignee": "<ann>"`: `"assignee"`,
		`"itemtype": "task", "name": "x", "_deleted": true`:   "_deleted",
	} {
		refused(t, f.call("editor", "saveObject", `{"object": {`+args+`}}`), runtime.InvalidArguments, says)
	}
	refused(t, f.call("super", "saveObject", `{"object": {"_id": "<cy>", "_rev": %q, "role": "super"}}`, f.rev("cy")), runtime.Forbidden, "")
	if result := f.call("viewer", "saveObject", `{"object": {"itemtype": "task", "name": "x"}}`); result.Err == nil {
		t.Error("a viewer saved a record")
	}
	expect(t, f.ok("viewer", "search", `{"itemtype": "task", "countOnly": true}`), map[string]string{"count": "12"})
}

func TestSaveObjectsIsAllOrNone(t *testing.T) {
	f := start(t, options{})
	const note = `{"itemtype": "note", "name": "New"}`

	refused(t, f.call("editor", "saveObjects", `{"objects": [`+note+`, {"itemtype": "note"}], "stopOnError": true}`), runtime.InvalidArguments, "name")
	refused(t, f.call("editor", "saveObjects", `{"objects": [`+note+`, {"itemtype": "note"}]}`), runtime.InvalidArguments, "name")
	refused(t, f.call("editor", "saveObjects", `{"objects": [`+strings.Repeat(note+",", 25)+note+`]}`), runtime.ResourceLimit, "25")
	saved := f.ok("editor", "saveObjects", `{"objects": [`+note+`, {"_id": "<urgent>", "_rev": %q, "color": "red"}]}`, f.rev("urgent"))

	expect(t, saved, map[string]string{"items.0.name": "New", "items.1.color": "red"})
	expect(t, f.ok("viewer", "search", `{"itemtype": "note", "countOnly": true}`), map[string]string{"count": "3"})
}

func TestSaveObjectsCanGoOnPastAnError(t *testing.T) {
	f := start(t, options{})
	const good, nameless, stale = `{"itemtype": "note", "name": "New"}`, `{"itemtype": "note"}`, `{"_id": "<urgent>", "_rev": "old", "color": "red"}`

	refused(t, f.call("editor", "saveObjects", `{"objects": [`+nameless+`,`+stale+`], "stopOnError": false}`), runtime.InvalidArguments, "name")
	saved := f.ok("editor", "saveObjects", `{"objects": [`+nameless+`,`+good+`,`+stale+`], "stopOnError": false}`)

	expect(t, saved, map[string]string{
		"items.0.name": "New", "items.1": absent,
		"errors.0.index": "0", "errors.0.message": "name is required", "errors.1.index": "2", "errors.1.code": "revision_conflict",
	})
	expect(t, f.ok("viewer", "search", `{"itemtype": "note", "countOnly": true}`), map[string]string{"count": "3"})
}

func TestDeleteAndRestore(t *testing.T) {
	f := start(t, options{})
	refused(t, f.call("admin", "search", `{"query": {"_deleted": true}}`), runtime.InvalidArguments, `"deleted": true`)
	const note = `{"_id": "<Search findings>"}`
	const deletion = `{"_id": "<%s>", "expected_revision": %q}`

	if f.call("editor", "deleteObject", deletion, "Search findings", f.rev("Search findings")).Err == nil {
		t.Error("an editor deleted a record")
	}
	refused(t, f.call("admin", "deleteObject", deletion, "Mobile app", f.rev("Mobile app")), runtime.InvalidArguments, "refer")
	expect(t, f.ok("admin", "deleteObject", deletion, "Search findings", f.rev("Search findings")), map[string]string{"_deleted": "true"})
	refused(t, f.call("admin", "getObject", note), runtime.NotFound, "")
	expect(t, f.ok("admin", "search", `{"itemtype": "note", "deleted": true}`), map[string]string{"items.0.name": "Search findings", "items.1": absent})
	f.ok("admin", "restoreObject", note)

	expect(t, f.ok("viewer", "getObject", note), map[string]string{"name": "Search findings"})
	expect(t, f.ok("viewer", "getHistory", note), map[string]string{"items.0.action": "restore", "items.1.action": "delete"})
}
