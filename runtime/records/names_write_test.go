package records_test

import (
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestAWriteTakesALabelForItsTarget(t *testing.T) {
	f := office(t, "")
	admin := f.as("admin")

	expect(t, admin.update("t1", `"set":{"status":"done","assignee":"ann lee"},"add":{"tags":["Très urgent"]}`), runtime.OK)
	holds(t, f.stored("t1"), `{"status":"done","assignee":"u1","tags":["urgent"]}`)

	expect(t, admin.update("t1", `"set":{"status":"OPEN"},"remove":{"tags":["très urgent"]},"add":{"subtasks":[{"assignee":"Ann Lee"}]}`), runtime.OK)
	holds(t, f.stored("t1"), `{"status":"open","tags":[],"subtasks":[{"title":"x","assignee":"u2"},{"assignee":"u1"}]}`)

	expect(t, admin.update("t1", `"each":{"subtasks":{"where":{"assignee":{"ne":"Ann Lee"}},"set":{"assignee":"ann lee"}}}`), runtime.OK)
	holds(t, f.stored("t1"), `{"subtasks":[{"title":"x","assignee":"u1"},{"assignee":"u1"}]}`)
	expect(t, admin.update("t1", `"each":{"subtasks":{"where":{"assignee":{"ne":"Ann Li"}},"set":{"title":"y"}}}`), runtime.InvalidArguments, `did you mean "Ann Lee"?`)

	expect(t, admin.update("t3", `"set":{"project":"gone","status":"Done"}`), runtime.OK)
	holds(t, f.stored("t3"), `{"project":"gone","status":"done"}`)

	holds(t, admin.must("saveObject", `{"object":{"_id":"t3","_rev":%q,"size":"Large"}}`, admin.rev("task", "t3")), `{"size":"large"}`)

	expect(t, admin.update("t1", `"set":{"assignee":"Bo Chen"}`), runtime.InvalidArguments, `"u2"`, `"u3"`)
	expect(t, admin.update("t1", `"set":{"project":"Websitte"}`), runtime.InvalidArguments, `did you mean "Website"?`)
	expect(t, admin.update("t1", `"remove":{"tags":["urgnet"]}`), runtime.InvalidArguments, `did you mean "Très urgent"?`)
}

func TestAPlanTakesLabels(t *testing.T) {
	f := office(t, "")
	admin := f.as("admin")
	apply := func(steps string) runtime.Code {
		preview := admin.must("previewChanges", `{"steps":%s}`, steps)
		return admin.call("applyChanges", `{"steps":%s,"digest":%q}`, steps, preview["digest"]).Code()
	}

	code := apply(`[{"action":"create","itemtype":"project","id":"p3","set":{"name":"Spring"}},
		{"action":"update","itemtype":"task","filter":{"status":{"$ne":"Done"}},"set":{"project":"spring"}}]`)

	if got := admin.found(`{"project":"p3"}`); code != runtime.OK || got != "t1 t3" {
		t.Errorf("the plan gave %s, and moved %q", code, got)
	}
	expect(t, admin.call("previewChanges", `{"steps":[{"action":"create","itemtype":"project","set":{"name":"Website"}},
		{"action":"update","id":"t1","set":{"project":"Website"}}]}`), runtime.InvalidArguments, "several records")
}

func TestAPlansLabelsFollowItsEarlierSteps(t *testing.T) {
	admin := office(t, "").seed(`tag/old {"name":"Très urgent"}`).as("admin")

	preview := admin.call("previewChanges", `{"steps":[{"action":"update","id":"p2","set":{"name":"Takeover"}},{"action":"delete","id":"old"},
		{"action":"update","id":"t3","set":{"project":"takeover","assignee":"Ann Lee","tags":["urgent","Très urgent"]}}]}`)

	expect(t, preview, runtime.OK, `"after":{"assignee":"u1","project":"p2","tags":["urgent"]}`)
}

func TestALabelThatMovesStopsThePlan(t *testing.T) {
	admin := office(t, "").as("admin")
	steps := `[{"action":"update","id":"t3","set":{"project":"Website"}}]`
	preview := admin.must("previewChanges", `{"steps":%s}`, steps)
	admin.must("saveObjects", `{"objects":[{"_id":"p1","_rev":%q,"name":"Old"},{"_id":"p2","_rev":%q,"name":"Website"}]}`, admin.rev("project", "p1"), admin.rev("project", "p2"))

	applied := admin.call("applyChanges", `{"steps":%s,"digest":%q}`, steps, preview["digest"])

	expect(t, applied, runtime.PlanMismatch)
}

func TestANewRecordHasItsDefaultStatus(t *testing.T) {
	f := office(t, "task: {allow: [read, create], lock: [status]}")
	create := func(c client, fields string) object {
		return f.stored(c.must("saveObject", `{"object":{"name":"n",%s}}`, fields)["_id"].(string))
	}
	admin := f.as("admin")

	holds(t, create(admin, `"itemtype":"task"`), `{"status":"open"}`)
	holds(t, create(f.as("clerk"), `"itemtype":"task"`), `{"status":"open"}`)
	holds(t, create(admin, `"itemtype":"task","status":"Done"`), `{"status":"done"}`)
	holds(t, create(admin, `"itemtype":"project"`), `{"status":null}`)
	holds(t, admin.update("t3", `"set":{"rank":1}`).Value, `{"status":null,"rank":1}`)

	f.seed(`status/new {"name":"New","default":"true","datasets":["task"]}`)
	holds(t, create(admin, `"itemtype":"task"`), `{"status":null}`)
}

func TestAStatusOrTagOfOtherItemtypesIsRefused(t *testing.T) {
	f := office(t, "").seed(`task/t4 {"name":"d","tags":["vip"]}`)
	admin := f.as("admin")

	expect(t, admin.update("t1", `"set":{"status":"finished"}`), runtime.InvalidArguments, "not for task records", `"Open"`)
	expect(t, admin.update("t1", `"add":{"tags":["VIP"]}`), runtime.InvalidArguments, "not for task records")
	expect(t, admin.update("t4", `"add":{"tags":["urgent"]}`), runtime.OK)
}

func TestAPlanCountsUnreadableValues(t *testing.T) {
	admin := office(t, "").seed(`task/r1 {"name":"n","rank":"high"}`).as("admin")

	preview := admin.call("previewChanges", `{"steps":[{"action":"update","itemtype":"task","filter":{"rank":{"ne":1}},"set":{"dept":"z"}}]}`)

	expect(t, preview, runtime.OK, "1 record has a value in rank")
}
