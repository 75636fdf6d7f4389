package joetools_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// An agent is an editor who follows the skill, and knows only what calls return.
type agent struct {
	*fixture
	calls, bytes int
}

func (a *agent) do(tool, args string, values ...any) object {
	a.t.Helper()
	args = fmt.Sprintf(args, values...)
	result := a.User("pat", "editor").Call(tool, args)
	if result.Err != nil {
		a.t.Fatalf("%s %s: %v", tool, args, result.Err)
	}
	a.calls++
	a.bytes += len(args) + len(strings.Join(result.Texts, ""))
	return result.Value
}

func (a *agent) checkBudget() {
	a.t.Helper()
	a.t.Logf("%d calls, %d bytes", a.calls, a.bytes)
	if a.calls > 6 || a.bytes > 20_000 {
		a.t.Error("the budget is six calls and 20 KB")
	}
}

func idOf(list any, name string) any {
	return at(list.([]any)[slices.Index(nameList(list), name)], "_id")
}

func TestMovingOverdueTasks(t *testing.T) {
	f := start(t, options{})
	f.put(object{"_id": "apollo", "itemtype": "project", "name": "Apollo migration"})
	var tasks []object
	overdue := map[any]bool{}
	for i := range 800 {
		task := object{"_id": fmt.Sprint("t", i), "itemtype": "task", "name": fmt.Sprint("Step ", i), "project": "apollo", "assignee": f.ids["bo"], "priority": "2"}
		// As text, a slashed date in any year sorts before today's.
		past, future := time.Now().AddDate(0, 0, -2-i), time.Now().AddDate(0, 0, 2+i)
		task["due_date"] = []any{
			past.Format("01/02/2006"), past.Format(time.DateOnly), past.Format("1/2/2006"), past.UTC().Format(time.RFC3339), past.Format("01/02/2006"),
			future.Format("01/02/2006"), future.Format(time.DateOnly), "",
		}[i%8]
		overdue[task["_id"]] = i%8 < 5
		if i%16 == 7 {
			delete(task, "due_date")
		}
		if tags := []any{[]any{f.ids["design"], "a deleted tag"}, []any{f.ids["urgent"]}, f.ids["backend"], "", []any{}, nil, nil}[i%7]; tags != nil {
			task["tags"] = tags
		}
		tasks = append(tasks, task)
	}
	f.put(tasks...)
	elsewhere := encode(f.stored("Fix the crash on sign-in"))
	a := &agent{fixture: f}

	context := a.do("hydrate", `{"itemtypes": ["task"]}`)
	project := at(a.do("fuzzySearch", `{"q": "Apollo", "itemtype": "project"}`), "items.0._id")
	ann := at(a.do("fuzzySearch", `{"q": "Ann", "itemtype": "user"}`), "items.0._id")
	filter := fmt.Sprintf(`"project": %q, "due_date": {"$lt": %q}`, project, context["today"])
	steps := fmt.Sprintf(`[{"action": "update", "itemtype": "task", "filter": {%s}, "set": {"assignee": %q}, "add": {"tags": [%q]}}]`,
		filter, ann, idOf(context["tags"], "urgent"))
	preview := a.do("previewChanges", `{"steps": %s}`, steps)
	applied := a.do("applyChanges", `{"steps": %s, "digest": %q}`, steps, preview["digest"])
	verified := a.do("search", `{"itemtype": "task", "query": {%s, "assignee": %q}, "countOnly": true}`, filter, ann)

	a.checkBudget()
	expect(t, object{"applied": applied, "verified": verified}, map[string]string{"applied.counts.update": "500", "verified.count": "500"})
	for _, before := range tasks {
		after := f.stored(before["name"].(string))
		if overdue[before["_id"]] {
			tags, _ := before["tags"].([]any)
			if lone, _ := before["tags"].(string); lone != "" {
				tags = []any{lone}
			}
			if !slices.Contains(tags, any(f.ids["urgent"])) {
				tags = append(tags, f.ids["urgent"])
			}
			before["tags"], before["assignee"], before["joeUpdated"] = tags, f.ids["ann"], after["joeUpdated"]
		}
		if encode(after) != encode(before) {
			t.Fatalf("got  %s\nwant %s", encode(after), encode(before))
		}
	}
	if encode(f.stored("Fix the crash on sign-in")) != elsewhere {
		t.Error("another project's overdue task changed")
	}
}

func TestCreatingAProjectWithFiveTasks(t *testing.T) {
	a := &agent{fixture: start(t, options{})}

	open := idOf(a.do("hydrate", `{"itemtypes": ["project", "task"]}`)["statuses"], "Open")
	plan := []string{`{"action": "create", "itemtype": "project", "label": "p", "set": {"name": "Office move"}}`}
	for _, name := range []string{"Ask", "Book", "Carry", "Decorate", "Enjoy"} {
		plan = append(plan, fmt.Sprintf(`{"action": "create", "itemtype": "task", "set": {"name": %q, "project": "$p", "status": %q}}`, name, open))
	}
	steps := strings.Join(plan, ", ")
	preview := a.do("previewChanges", `{"steps": [%s]}`, steps)
	project := at(a.do("applyChanges", `{"steps": [%s], "digest": %q}`, steps, preview["digest"]), "created.0._id")
	found := a.do("search", `{"itemtype": "task", "query": {"project": %q}, "slim": true}`, project)

	a.checkBudget()
	if got := sortedNames(found["items"]); got != "Ask, Book, Carry, Decorate, Enjoy" {
		t.Errorf("got %s", got)
	}
}
