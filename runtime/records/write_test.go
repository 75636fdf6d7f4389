package records_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

const full = `{"name":"A","owner":"ann","status":"open","count":"31","due":"01/02/2027","note":"N","cost":5,"legacy":1,"tags":["red","lost"],
	"site":{"city":"Oslo","street":"S","alarm":"1234"},"parts":[{"label":"x","size":"2","price":3,"old":true},{"label":"y"}],"extra":{"a":{"token":"T"}}}`

func TestPatches(t *testing.T) {
	f := start(t, typed).seed(`tag/red {}`, `tag/blue {}`, `project/p {}`, `project/theirs {"org":"rival"}`, `project/gone {"_deleted":true}`)
	for i, c := range []struct {
		role, patch string
		code        runtime.Code
		// stored is what changes in the store, and text what the answer says.
		stored, text string
	}{
		{"editor", `"set":{"name":"B"}`, runtime.OK, `{"name":"B"}`, ""},
		{"editor", `"set":{"name":"B","count":31,"due":"2027-01-02"}`, runtime.OK, `{"name":"B"}`, ""},
		{"editor", `"set":{"count":9007199254740993}`, runtime.OK, `{"count":9007199254740993}`, ""},
		{"editor", `"set":{"owner":null}`, runtime.OK, `{}`, "owner was null"},
		{"editor", `"set":{"note":null}`, runtime.OK, `{}`, "note was null"},
		{"editor", `"set":{"site":{"city":null}}`, runtime.OK, `{}`, "site.city was null"},
		{"editor", `"set":{"note":"M"},"unset":["note"]`, runtime.InvalidArguments, `{}`, "both set and unset"},
		{"admin", `"set":{"site":{"city":"Rome"}},"unset":["site"]`, runtime.InvalidArguments, `{}`, "both set and unset"},
		{"editor", `"remove":{"parts":[{"label":"x"}]}`, runtime.OK, `{}`, "given whole"},
		{"editor", `"unset":["name"]`, runtime.InvalidArguments, `{}`, "name is required"},
		{"editor", `"unset":["note","site.street"]`, runtime.OK, `{"note":null,"site":{"city":"Oslo","alarm":"1234"}}`, ""},
		{"support", `"set":{"site":{"city":"Rome"}}`, runtime.OK, `{"site":{"city":"Rome","street":"S","alarm":"1234"}}`, ""},
		{"editor", `"set":{"extra":{"a":{"b":1}}}`, runtime.OK, `{"extra":{"a":{"b":1,"token":"T"}}}`, ""},
		{"editor", `"add":{"tags":["blue","red","blue"]}`, runtime.OK, `{"tags":["red","lost","blue"]}`, ""},
		{"editor", `"remove":{"tags":["lost"]},"add":{"tags":["blue"]}`, runtime.OK, `{"tags":["red","blue"]}`, ""},
		{"editor", `"remove":{"tags":["lost","blue"]}`, runtime.OK, `{"tags":["red"]}`, ""},
		{"editor", `"set":{"tags":["lost","blue"]}`, runtime.OK, `{"tags":["lost","blue"]}`, ""},
		{"support", `"set":{"parts":[{"label":"x","size":2},{"label":"y"}]}`, runtime.OK, `{}`, ""},
		{"support", `"remove":{"parts":[{"label":"y"}]},"add":{"parts":[{"label":"z"}]}`, runtime.InvalidArguments, `{}`, `"each"`},
		{"support", `"remove":{"parts":[{"label":"x","size":2.0}]}`, runtime.OK, `{"parts":[{"label":"y"}]}`, ""},
		{"support", `"remove":{"parts":[{"label":"x","size":2,"price":3}]}`, runtime.OK, `{}`, ""},
		{"support", `"set":{"parts":[{"label":"x","size":3}]}`, runtime.InvalidArguments, `{}`, `"each"`},
		{"editor", `"set":{"parts":[{"label":"x","size":3,"price":3}]}`, runtime.InvalidArguments, `{}`, `"each"`},
		{"support", `"unset":["site"]`, runtime.InvalidArguments, `{}`, "field by field"},
		{"editor", `"unset":["extra"]`, runtime.InvalidArguments, `{}`, "field by field"},
		{"editor", `"set":{"site":{"password":"P"}}`, runtime.InvalidArguments, `{}`, "site.password"},
		{"support", `"set":{"owner":"bob"}`, runtime.Forbidden, `{}`, "outside"},
		{"editor", `"set":{"project":"p"}`, runtime.OK, `{"project":"p"}`, ""},
		{"editor", `"set":{"project":"theirs"}`, runtime.InvalidArguments, `{}`, "there is no project with that id"},
		{"editor", `"set":{"project":"gone"}`, runtime.InvalidArguments, `{}`, "there is no project with that id"},
		{"editor", `"set":{"project":"red"}`, runtime.InvalidArguments, `{}`, "there is no project with that id"},
		{"editor", `"add":{"tags":["green"]}`, runtime.InvalidArguments, `{}`, "there is no tag with that id"},
	} {
		t.Run(c.patch, func(t *testing.T) {
			id := fmt.Sprint(i)
			want := f.seed("task/" + id + " " + full).stored(id)

			result := f.as(c.role).update(id, c.patch)

			expect(t, result, c.code, c.text)
			got := f.stored(id)
			for name, value := range parse(t, c.stored).(object) {
				want[name], want["updated"] = value, got["updated"]
				if value == nil {
					delete(want, name)
				}
			}
			if !jsonvalue.Equal(got, want) {
				t.Errorf("stored %v, want %v", got, want)
			}
		})
	}
}

func TestPlansAreCheckedLikeTypedTools(t *testing.T) {
	f := start(t, typed).seed("task/a "+full, `tag/red {}`)
	for _, c := range []struct {
		role, step string
		code       runtime.Code
		text       string
	}{
		{"admin", `"set":{"count":"7"}`, runtime.InvalidArguments, "count must be integer, not string"},
		{"admin", `"set":{"count":-1}`, runtime.InvalidArguments, "count must be >= 0"},
		{"admin", `"set":{"name":7}`, runtime.InvalidArguments, "name must be string"},
		{"admin", `"set":{"tags":"red"}`, runtime.InvalidArguments, "tags must be array"},
		{"admin", `"set":{"status":"don"}`, runtime.InvalidArguments, `did you mean "done"`},
		{"admin", `"set":{"due":"02/03/2027"}`, runtime.InvalidArguments, "valid date"},
		{"admin", `"set":{"due":""}`, runtime.InvalidArguments, "unset"},
		{"admin", `"unset":["name"]`, runtime.InvalidArguments, "name is required"},
		{"admin", `"add":{"parts":[{"size":1}]}`, runtime.InvalidArguments, "parts[2].label is required"},
		{"admin", `"add":{"name":["x"]}`, runtime.InvalidArguments, "not a list"},
		{"admin", `"unset":["parts.size"]`, runtime.InvalidArguments, `"each"`},
		{"admin", `"set":{"nam":"x"}`, runtime.InvalidArguments, `did you mean "name"`},
		{"admin", `"set":{"_deleted":true}`, runtime.InvalidArguments, "set by the server"},
		{"admin", `"set":{"itemtype":"project"}`, runtime.InvalidArguments, "set by the server"},
		{"admin", `"set":{"org":"rival"}`, runtime.Forbidden, "org is read-only"},
		{"admin", `"unset":["org"]`, runtime.Forbidden, "org is read-only"},
		{"admin", `"set":{"slug":"x"}`, runtime.Forbidden, "slug is read-only"},
		{"support", `"set":{"status":"done"}`, runtime.Forbidden, "status is read-only"},
		{"reader", `"set":{"name":"x"}`, runtime.Forbidden, "you may not update task"},
	} {
		expect(t, f.as(c.role).plan(`[{"action":"update","id":"a",`+c.step+`}]`), c.code, c.text)
	}
	expect(t, f.as("editor").plan(`[{"action":"delete","id":"a"}]`), runtime.Forbidden, "you may not delete")
	expect(t, f.as("admin").plan(`[{"action":"update","id":"red","set":{"name":"x"}}]`), runtime.Forbidden, "you may not update tag")
}

func TestOldFaultsAreWarnings(t *testing.T) {
	c := start(t, typed).seed(`task/a {"status":"legacy","cost":"lots","parts":[{"label":"x"},{"size":1}]}`).as("editor")

	result := c.update("a", `"set":{"count":1},"remove":{"parts":[{"label":"x"}]}`)

	expect(t, result, runtime.OK, "name is required", "status is not an allowed value", "parts.label is required")
}

func TestSaveObjectIsTheSamePatch(t *testing.T) {
	f := start(t, joe).seed("task/a " + full)
	c := f.as("support")
	before := f.stored("a")
	read := c.must("getObject", `{"_id":"a"}`)
	if inner, ok := read["object"].(object); ok {
		read = inner
	}

	unchanged := c.Call("saveObject", object{"object": read})
	read["name"] = "B"
	saved, stale := c.Call("saveObject", object{"object": read}), c.Call("saveObject", object{"object": read})
	delete(read, "_rev")
	blind := c.Call("saveObject", object{"object": read})

	expect(t, unchanged, runtime.OK)
	expect(t, saved, runtime.OK)
	expect(t, stale, runtime.RevisionConflict)
	expect(t, blind, runtime.RevisionRequired)
	after := f.stored("a")
	before["name"], before["joeUpdated"] = "B", after["joeUpdated"]
	if !jsonvalue.Equal(before, after) {
		t.Errorf("stored %v, want %v", after, before)
	}
}

func TestCreate(t *testing.T) {
	f := start(t, typed).seed(`task/theirs {"name":"B","org":"rival"}`)
	c := f.as("editor")

	made := c.must("create_task", `{"name":"A","note":null,"owner":null}`)
	first, retry := c.must("create_task", `{"_id":"own","name":"B"}`), c.must("create_task", `{"_id":"own","name":"B"}`)

	stored := f.stored(made["_id"].(string))
	if _, hasNull := stored["note"]; uuid.MustParse(stored["_id"].(string)).Version() != 4 || stored["org"] != "acme" || stored["created"] != stored["updated"] || !hasNull || len(stored) != 7 {
		t.Errorf("stored %v", stored)
	}
	if !jsonvalue.Equal(first, retry) || len(c.must("get_history", `{"id":"own"}`)["items"].([]any)) != 1 {
		t.Errorf("a retry gave %v after %v", retry, first)
	}
	expect(t, c.call("create_task", `{"_id":"own","name":"C"}`), runtime.InvalidArguments, "is taken")
	expect(t, c.call("create_task", `{"_id":"theirs","name":"B"}`), runtime.InvalidArguments, "is taken")
	expect(t, c.call("create_project", `{"_id":"own"}`), runtime.InvalidArguments, "is taken")
	expect(t, c.call("create_task", `{"name":"C","org":"rival"}`), runtime.InvalidArguments, "org")
	expect(t, f.User("ann", "admin").Call("create_task", `{"name":"C"}`), runtime.Forbidden, "you have none")
	expect(t, f.as("support").call("create_task", `{"name":"C","owner":"bob"}`), runtime.Forbidden, "outside")
}

func TestRevisionsFollowContentUnderAKeptKey(t *testing.T) {
	f, other := start(t, typed).seed("task/a "+full), start(t, typed).seed("task/a "+full)
	rev := f.as("support").rev("task", "a")

	onReplica, elsewhere := f.replica(f.db.Records()).as("admin").rev("task", "a"), other.as("support").rev("task", "a")
	expect(t, f.as("admin").update("a", `"set":{"cost":6}`), runtime.OK)

	if onReplica != rev || elsewhere == rev {
		t.Errorf("the revision %v is %v on a replica, and %v in another store", rev, onReplica, elsewhere)
	}
	expect(t, f.as("support").call("update_task", `{"id":"a","expected_revision":%q,"set":{"name":"B"}}`, rev), runtime.RevisionConflict)
	expect(t, f.as("support").call("update_task", `{"id":"a","set":{"name":"B"}}`), runtime.RevisionRequired)
	expect(t, f.as("support").call("update_task", `{"id":"a","expected_revision":"","set":{"name":"B"}}`), runtime.RevisionRequired)
}

func TestDeleteRestoreAndHistory(t *testing.T) {
	f := start(t, typed).seed("task/a " + full)
	admin, support := f.as("admin"), f.as("support")
	expect(t, admin.update("a", `"set":{"name":"B","cost":6,"site":{"alarm":"0"}}`), runtime.OK)

	deleted := admin.must("delete_task", `{"id":"a","expected_revision":%q}`, admin.rev("task", "a"))
	gone, page := admin.call("get_task", `{"id":"a"}`), support.must("get_history", `{"id":"a","limit":1}`)
	older := support.must("get_history", `{"id":"a","cursor":%q}`, page["nextCursor"])
	refused, restored := f.as("editor").call("restore_record", `{"id":"a"}`), admin.call("restore_record", `{"id":"a","expected_revision":%q}`, deleted["_rev"])

	expect(t, gone, runtime.NotFound)
	holds(t, page["items"].([]any)[0].(object), `{"action":"delete","user":"ann","tool":"delete_task"}`)
	holds(t, older["items"].([]any)[0].(object), `{"action":"update","before":{"name":"A"},"after":{"name":"B"}}`)
	expect(t, refused, runtime.Forbidden)
	expect(t, restored, runtime.OK)
	holds(t, admin.must("get_task", `{"id":"a"}`), `{"name":"B","cost":6}`)
}

func TestDeletingWhatOthersReferTo(t *testing.T) {
	f := start(t, typed).seed(`project/p {"lead":"a"}`, `task/a {"name":"A","project":"p"}`, `task/b {"name":"B","project":"p"}`)
	c := f.as("admin")
	remove := fmt.Sprintf(`{"id":"p","expected_revision":%q}`, c.rev("project", "p"))

	refused, unseen := c.Call("delete_project", remove), f.as("support").Call("delete_project", remove)
	half := c.plan(`[{"action":"delete","id":"p"},{"action":"delete","id":"a"}]`)
	mended := c.plan(`[{"action":"delete","id":"p"},{"action":"delete","id":"a"},{"action":"update","itemtype":"task","filter":{"project":"p"},"unset":["project"]}]`)
	dangling, together := c.call("restore_record", `{"id":"a"}`), c.plan(`[{"action":"restore","id":"a"},{"action":"restore","id":"p"}]`)

	expect(t, refused, runtime.InvalidArguments, `task "a"`, `task "b"`)
	expect(t, unseen, runtime.InvalidArguments, `"diagnostics":[]`)
	expect(t, half, runtime.InvalidArguments, "step 1 of 2")
	expect(t, mended, runtime.OK, "update 1, delete 2 records")
	expect(t, dangling, runtime.InvalidArguments, "restore that too")
	expect(t, together, runtime.OK, "restore 2 records")
}

func TestADeleteAndANewReferenceNeverBothWin(t *testing.T) {
	f := start(t, typed)
	c := f.as("admin")
	for i := range 30 {
		id := fmt.Sprint("p", i)
		f.seed("project/" + id + " {}")
		rev := c.rev("project", id)

		var deleted, created runtime.Code
		var group sync.WaitGroup
		group.Go(func() { deleted = c.call("delete_project", `{"id":%q,"expected_revision":%q}`, id, rev).Code() })
		group.Go(func() { created = c.call("create_task", `{"name":"A","project":%q}`, id).Code() })
		group.Wait()

		if min(deleted, created) != runtime.InvalidArguments || max(deleted, created) != runtime.OK {
			t.Fatalf("the delete gave %s and the create %s", deleted, created)
		}
	}
}

func TestCounter(t *testing.T) {
	clients, additions := 32, scaled(50)
	f := start(t, typed).seed(`task/a {"name":"Counter","count":0}`)

	var group sync.WaitGroup
	for range clients {
		group.Go(func() {
			for c, done := f.as("editor"), 0; done < additions; {
				began := time.Now()
				read := c.call("get_task", `{"id":"a"}`).Value
				switch result := c.call("update_task", `{"id":"a","expected_revision":%q,"set":{"count":%d}}`, read["_rev"], integer(read["count"])+1); result.Code() {
				case runtime.OK:
					done++
				case runtime.RevisionConflict:
					time.Sleep(rand.N(time.Duration(clients) * time.Since(began)))
				default:
					t.Error(result.Err)
					return
				}
			}
		})
	}
	group.Wait()

	next := clients * additions
	holds(t, f.stored("a"), fmt.Sprintf(`{"count":%d}`, next))
	for cursor := any(nil); next > 0; {
		page := f.as("viewer").Call("get_history", object{"id": "a", "limit": 200, "cursor": cursor}).Value
		for _, event := range page["items"].([]any) {
			holds(t, event.(object), fmt.Sprintf(`{"before":{"count":%d},"after":{"count":%d}}`, next-1, next))
			next--
		}
		cursor = page["nextCursor"]
		if (cursor == nil) != (next == 0) {
			t.Fatalf("with %d writes to go, the history's cursor is %v", next, cursor)
		}
	}
}

func integer(value any) (n int) {
	_ = jsonvalue.Into(value, &n)
	return n
}

func TestHooksRunForEveryToolThatWrites(t *testing.T) {
	var written []string
	f := start(t, joe,
		records.Before(func(_ context.Context, w *records.Write) error {
			if w.After["name"] == "bad" {
				return runtime.Errorf("bad_name", "choose another name")
			}
			w.After["slug"], w.After["score"] = strings.ToLower(w.After["name"].(string)), 7
			return nil
		}),
		records.After(func(ctx context.Context, w records.Write) {
			written = append(written, fmt.Sprint(runtime.CallerFrom(ctx).ToolName(), " ", w.Action, " ", w.After["slug"]))
		}),
		records.After(func(context.Context, records.Write) { panic("a faulty hook") }))
	c := f.as("admin")
	const steps = `[{"action":"update","id":"a","set":{"name":"C"}}]`

	c.must("create_task", `{"_id":"a","name":"A"}`)
	c.must("saveObject", `{"object":{"_id":"a","_rev":%q,"name":"B"}}`, c.rev("task", "a"))
	c.must("applyChanges", `{"steps":%s,"digest":%q}`, steps, c.must("previewChanges", `{"steps":%s}`, steps)["digest"])
	expect(t, c.update("a", `"set":{"name":"bad"}`), "bad_name")
	c.must("deleteObject", `{"_id":"a","expected_revision":%q}`, c.rev("task", "a"))

	if want := []string{"create_task create a", "saveObject update b", "applyChanges update c", "deleteObject delete c"}; !slices.Equal(written, want) {
		t.Errorf("got %q, want %q", written, want)
	}
	holds(t, f.stored("a"), `{"slug":"c","score":7}`)
}

func TestAuditHoldsWritesAndDenials(t *testing.T) {
	f := start(t, typed).seed(`task/a {"name":"A","owner":"ann"}`, `task/b {"name":"B","owner":"bob"}`)
	c := f.as("support")

	c.update("a", `"set":{"name":"a private matter"}`)
	c.call("get_task", `{"id":"b"}`)
	c.call("get_task", `{"id":"none"}`)
	c.update("a", `"set":{"owner":"bob"}`)

	var got []string
	for _, e := range slices.Backward(f.audit()) {
		got = append(got, fmt.Sprint(e.User, " ", e.Tenant, " ", e.Tool, " ", e.Targets, " ", e.Outcome))
	}
	if want := []string{"ann acme update_task [task/a] ok", "ann acme get_task [task/b] forbidden", "ann acme update_task [task/a] forbidden"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOpenAndMixedFields(t *testing.T) {
	f := start(t, typed).seed(`task/a {"name":"A","code":3,"extra":{"x":1,"y":2}}`, `task/b {"name":"B","code":"three"}`)
	c := f.as("editor")

	result := c.update("a", `"unset":["extra.x"]`)

	holds(t, result.Value, `{"extra":{"y":2}}`)
	if len(result.Texts) > 1 {
		t.Errorf("a read-only field that nothing has filled yet is no fault, but got %s", result.Texts[1])
	}
	if got := ids(c.must("list_tasks", `{"filter":{"code":3}}`)); got != "a" {
		t.Errorf("the filter found %q", got)
	}
}
