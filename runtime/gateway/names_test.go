package gateway_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/runtime"
)

func idsIn(page object) (ids []string) {
	for _, item := range page["items"].([]any) {
		ids = append(ids, item.(object)["_id"].(string))
	}
	return ids
}

func (b binary) testNamesAndUnreadableValuesWorkInFrontOfJOE(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.Define("status", joetest.Summary("name", "default:boolean"))
		s.Define("task", joetest.Summary("name", "due:date", "status:>status", "assignee:>user"))
		s.Seed(
			object{"_id": "s1", "itemtype": "status", "name": "Open", "default": true}, object{"_id": "s2", "itemtype": "status", "name": "Erledigt ✓ Ärger"},
			task("t1", object{"status": "s1", "assignee": s.annID, "due": "soon"}), task("t2", object{"status": "s2", "assignee": s.annID}),
			task("t3", object{"status": "s1", "due": "later"}),
		)
		s.serve("version: 1\nextends: defaults\nroles: {editor: {records: {task: {where: {assignee: $user}}}}}")
		editor := s.agent(ann)

		open := editor.call("search", object{"itemtype": "task", "query": object{"status": object{"$ne": "erledigt ✓ arger"}}})
		overdue := editor.want(runtime.OK, "search", object{"itemtype": "task", "query": object{"due": object{"$lt": "2030-01-01"}}})
		created := editor.call("saveObject", object{"object": object{"itemtype": "task", "name": "new", "assignee": "ANN"}})

		editor.want(runtime.InvalidArguments, "search", object{"itemtype": "task", "query": object{"status": "Shut"}})
		if got := idsIn(open); !slices.Equal(got, []string{"t1"}) {
			t.Errorf("ann's open tasks are %v", got)
		}
		if !strings.Contains(overdue.warnings, "1 record has a value in due") {
			t.Errorf("the warnings are %q", overdue.warnings)
		}
		if created["status"] != "s1" || created["assignee"] != s.annID {
			t.Errorf("the new task is %v", created)
		}
	})
}

func (b binary) testACursorKeepsItsPlaceInFrontOfJOE(t *testing.T) {
	s := b.newSite(t, joetest.Options{})
	var want, got []string
	for i := range 9 {
		want = append(want, recordID(i))
		s.Seed(task(recordID(i), object{"name": "n", "joeUpdated": fmt.Sprintf("2026-01-0%dT00:00:00.000Z", i+1)}))
	}
	s.serve("")
	editor := s.agent(ann)

	for cursor := any(""); cursor != nil && len(got) < 20; {
		page := editor.call("search", object{"itemtype": "task", "sortBy": "joeUpdated", "limit": 2, "cursor": cursor})
		for _, id := range idsIn(page) {
			got = append(got, id)
			editor.call("saveObject", editor.patch(id, object{"points": len(got)}))
		}
		cursor = page["nextCursor"]
	}

	if !slices.Equal(got, want) {
		t.Errorf("reached %v, want %v", got, want)
	}
}
