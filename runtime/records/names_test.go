package records_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/spec/policy"
)

var officeModel = model("office.yaml")

// office starts a server whose role "clerk" has these rules on records, beside the default roles.
func office(t *testing.T, rules string) *fixture {
	t.Helper()
	path := filepath.Join(t.TempDir(), "policy.yaml")
	if err := os.WriteFile(path, []byte("version: 1\nextends: defaults\nroles:\n  clerk:\n    tools: ['*']\n    records: {"+rules+"}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := policy.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return start(t, officeModel, func(cfg *runtime.Config) { cfg.Policy = p }).seed(
		`status/open {"name":"Open","default":true,"datasets":["task"]}`,
		`status/done {"name":"Done","datasets":["task"]}`,
		`status/finished {"name":"Done","datasets":["project"]}`,
		`tag/urgent {"name":"Très urgent"}`,
		`tag/vip {"name":"VIP","datasets":["project"]}`,
		`user/u1 {"name":"ann","fullname":"Ann Lee"}`,
		`user/u2 {"name":"bo","fullname":"Bo Chen"}`,
		`user/u3 {"name":"bo2","fullname":"bo chen"}`,
		`project/p1 {"name":"Website","status":"finished"}`,
		`project/p2 {"name":"Merger","private":true}`,
		`task/t1 {"name":"a","status":"open","project":"p1","assignee":"u1","size":"small","tags":["urgent"],"subtasks":[{"title":"x","assignee":"u2"}]}`,
		`task/t2 {"name":"b","status":"done","project":"p1","assignee":"u2","size":"medium"}`,
		`task/t3 {"name":"c","project":"gone"}`,
	)
}

// found lists, sorted, the ids that a search of tasks gives.
func (c client) found(query string) string {
	c.t.Helper()
	found := strings.Fields(ids(c.must("search", `{"itemtype":"task","query":%s}`, query)))
	slices.Sort(found)
	return strings.Join(found, " ")
}

func TestAFilterTakesALabelForItsTarget(t *testing.T) {
	admin := office(t, "").as("admin")
	for query, want := range map[string]string{
		`{"status":"Done"}`:                                    "t2",
		`{"status":{"$ne":"DONE"}}`:                            "t1 t3",
		`{"status":{"$nin":["Done","open"]}}`:                  "t3",
		`{"status":{"$regex":"^do","$options":"i"}}`:           "t2",
		`{"tags":{"$all":["tres urgent"]}}`:                    "t1",
		`{"tags":{"contains":"Très urgent"}}`:                  "t1",
		`{"assignee":"Ann Lee"}`:                               "t1",
		`{"subtasks.assignee":"u2"}`:                           "t1",
		`{"subtasks.title":"x"}`:                               "t1",
		`{"project":"Merger"}`:                                 "",
		`{"$or":[{"name":"a"},{"project":{"$regex":"^zzz"}}]}`: "t1",
		`{"project":"gone"}`:                                   "t3",
		`{"size":{"$ne":"medium"}}`:                            "t1 t3",
		`{"$or":[{"project":"website"},{"size":"large"}]}`:     "t1 t2",
	} {
		if got := admin.found(query); got != want {
			t.Errorf("%s gives %q, want %q", query, got, want)
		}
	}
	if got := ids(admin.must("list_tasks", `{"filter":{"status":{"ne":"Done"}}}`)); got != "t1 t3" {
		t.Errorf("the typed tool gives %q", got)
	}
	if got := ids(admin.must("search", `{"query":{"status":"Done"}}`)); got != "p1 t2" {
		t.Errorf("across itemtypes, each has its own Done, but the search gives %q", got)
	}
}

func TestALabelFindsRecordsThatHoldIt(t *testing.T) {
	admin := office(t, "").seed(`task/t4 {"status":"DONE ","size":" Small "}`).as("admin")

	for query, want := range map[string]string{`{"status":"Done"}`: "t2 t4", `{"status":{"$ne":"Done"}}`: "t1 t3", `{"size":"small"}`: "t1 t4"} {
		if got := admin.found(query); got != want {
			t.Errorf("%s gives %q, want %q", query, got, want)
		}
	}
}

func TestAListOfJOEsStaysWholeBesideAHiddenField(t *testing.T) {
	clerk := office(t, "task: {allow: [read, update], hide: [rank]}").seed(`task/t4 {"name":"n","old":1,"subtasks":[{"done":false,"assignee":"u1"}]}`).as("clerk")

	read := clerk.must("getObject", `{"_id":"t4"}`)
	slip := clerk.call("saveObject", `{"object":{"_id":"t4","_rev":%q},"each":{"subtasks":{"set":{"dnoe":true}}}}`, read["_rev"])

	holds(t, read, `{"old":null,"subtasks":[{"done":false,"assignee":"u1"}]}`)
	expect(t, slip, runtime.OK, `if you meant "done"`)
}

func TestAFilterThatNamesNothingIsRefused(t *testing.T) {
	admin := office(t, "").as("admin")
	for query, parts := range map[string][]string{
		`{"status":{"$ne":"Dome"}}`:           {`no status with that id or name`, `did you mean "Done"?`},
		`{"status":{"$in":["Open","Shut"]}}`:  {`"Shut"`, `use one of "Done", "Open"`},
		`{"status":{"$gt":"Done"}}`:           {`holds ids`},
		`{"status.name":"Done"}`:              {`status is a reference`},
		`{"itemtype":"tsk"}`:                  {`did you mean "task"?`},
		`{"project":"u1"}`:                    {`no project with that id or name`},
		`{"assignee":"Bo Chen"}`:              {`several records`, `"u2"`, `"u3"`},
		`{"size":{"$ne":"lage"}}`:             {`did you mean "large"?`},
		`{"subtasks.titel":{"$ne":"x"}}`:      {`did you mean "subtasks.title"?`},
		`{"subtasks.done":{"$exists":false}}`: {`is in no item of subtasks`},
	} {
		t.Run(query, func(t *testing.T) {
			expect(t, admin.call("search", `{"itemtype":"task","query":%s}`, query), runtime.InvalidArguments, parts...)
			expect(t, admin.call("search", `{"query":%s,"countOnly":true}`, query), runtime.InvalidArguments, parts[0])
			expect(t, admin.call("previewChanges", `{"steps":[{"action":"update","itemtype":"task","filter":%s,"set":{"rank":1}}]}`, query), runtime.InvalidArguments, parts...)
		})
	}
}

func TestATargetOutOfSightIsLikeNone(t *testing.T) {
	clerk := office(t, "task: {allow: [read, update]}, project: {where: {private: {ne: true}}}").as("clerk")
	for _, pair := range [][2]string{{"Merger", "Burger"}, {"p2", "p9"}, {"Mergr", "Burgr"}} {
		hidden := clerk.call("search", `{"itemtype":"task","query":{"project":%q}}`, pair[0])
		missing := clerk.call("search", `{"itemtype":"task","query":{"project":%q}}`, pair[1])

		expect(t, hidden, runtime.InvalidArguments)
		if got := strings.ReplaceAll(hidden.Err.Error(), pair[0], pair[1]); got != missing.Err.Error() {
			t.Errorf("%s\ndiffers from\n%s", got, missing.Err)
		}
	}
}

func TestARefusedDeleteNamesWhatStillRefers(t *testing.T) {
	f := office(t, "")
	mend := strings.Fields("a b c d e f g h i j k l")
	for i, id := range mend {
		f.seed(`task/` + id + ` {"name":"n","project":"p2"}`)
		mend[i] = `{"action":"update","id":"` + id + `","unset":["project"]}`
	}
	f.seed(`task/z {"name":"n","project":"p2"}`)

	blocked := f.as("admin").call("previewChanges", `{"steps":[%s,{"action":"delete","id":"p2"}]}`, strings.Join(mend, ","))

	expect(t, blocked, runtime.InvalidArguments)
	if got := blocked.Err.Diagnostics; len(got) != 1 || got[0].Message != `is referred to by task "z"` {
		t.Errorf("the refusal names %v, want only task z", got)
	}
}
