package records_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A world is a store whose visible records are those of every other world. What
// the roles cannot see differs: it holds a marker that no call sends, and a word
// and a number that calls guess at.
type world struct {
	*fixture
	digest, cursor any
}

const marker = "MARKER"

// secrecyRoles also keep out each task whose cost is 99, or cannot be read.
const secrecyRoles = `
  support:
    tools: ["*"]
    records:
      tag: {}
      project: {allow: [read, delete], hide: [budget]}
      task:
        allow: [read, create, update, delete]
        where: {owner: $user, cost: {ne: 99}}
        hide: [cost, memo, sponsor, site.alarm, parts.price]
        lock: [status]
  reader:
    tools: ["*"]
    records:
      task: {where: {cost: {ne: 99}}, hide: [cost, memo, sponsor, site, parts.price]}`

func newWorld(t *testing.T, model func() (*spec.Server, error), word string, number int) *world {
	f := start(t, model, underRoles(t, secrecyRoles)).seed(`tag/red {"name":"Red"}`, `tag/blue {"name":"Blue"}`, `project/spare {"name":"Spare"}`)
	secrets := strings.NewReplacer("WORD", word, "NUMBER", fmt.Sprint(number), "MARK", marker+word, "SPONSOR", []string{"p0", "p1"}[number%2])
	seed := func(format string, args ...any) { f.seed(secrets.Replace(fmt.Sprintf(format, args...))) }
	server, err := model()
	f.check(err)
	// JOE's objects are free-form, so nothing in them is undeclared.
	fromJOE, dropped := server.Resources[0].JOE, `,"dropped":"MARK"`
	if fromJOE {
		dropped = ""
	}
	for i := range 2 {
		// No schema names "funding" and "remark", the old names of hidden fields, nor the field that each world names after its word.
		seed(`project/p%d {"name":"Garden %d","budget":NUMBER%d,"funding":"MARK"}`, i, i, i)
		// Something that stays refers to each project, as callers may learn.
		seed(`task/anchor%d {"name":"MARK","org":"rival","project":"p%d"}`, i, i)
	}
	for i := range 6 {
		seed(`task/t%d {"name":"Paint fence %d","owner":"ann","status":"open","count":"%d","project":"p%d","tags":["red"],
			"cost":%d,"memo":"WORD MARK","score":%s,"apiKey":"WORD","sponsor":"SPONSOR","remark":"WORD","WORD":{"old":["MARK"]},
			"site":{"city":"Oslo","alarm":"WORD"%s},"parts":[{"label":"x","price":NUMBER,"secret":"MARK"%[7]s}],"extra":{"token":"WORD","deep":[{"password":"MARK"}]}}`,
			i, i, i%3, i%2, (i*number)%11, []string{"NUMBER", `"MARK"`}[min(1, i/number)], dropped)
	}
	// Callers may learn how many of their own values cannot be read.
	seed(`task/untidy {"name":"Untidy","owner":"ann","count":"several","due":"soon","note":{"inside":"MARK"}}`)
	for i := range number {
		seed(`task/x%d {"name":"Paint WORD fence","note":"MARK","owner":"ann","org":"rival","status":"open","tags":["red"],"project":"p0","_deleted":%t}`, i, i == 1)
		seed(`task/u%d {"name":"Paint","owner":"ann","org":"rival","count":"MARK","due":"MARK"}`, i)
		seed(`task/z%d {"name":"Paint WORD MARK","owner":"ann","cost":%s,"count":"MARK","project":"p0"}`, i, []string{`"MARK"`, `{"a":99}`, `true`}[i%3])
		seed(`project/y%d {"name":"%s","org":"rival","lead":"none"}`, i, []string{"Garden WORD MARK", "WORD", "Garden 0", "Gardens MARK"}[i%4])
		if fromJOE {
			seed(`task/guarded%d {"name":"Paint MARK","owner":"ann","_protected":%s}`, i, []string{`1`, `"MARK"`, `"on"`}[i%3])
		}
	}
	seed(`setting/key {"name":"WORD","value":"MARK"}`)
	// History holds secrets too.
	for _, id := range []string{"t0", "t1"} {
		expect(t, f.as("admin").update(id, secrets.Replace(`"set":{"note":"seen","memo":"MARK WORD","site":{"alarm":"MARK"}}`)), runtime.OK)
		time.Sleep(time.Millisecond)
	}
	f.plantRivalHistory(secrets, fromJOE)
	return &world{fixture: f, digest: "none", cursor: "none"}
}

// plantRivalHistory has another tenant write a record whose id then passes to acme, as an
// import can make it, and edit a shared tag where some tool does that.
func (f *fixture) plantRivalHistory(secrets *strings.Replacer, editsTags bool) {
	f.t.Helper()
	rival := client{f.Client(runtime.Identity{User: secrets.Replace("MARK"), Client: secrets.Replace("MARK"), Tenant: "rival", Roles: []string{"admin"}}), f.t}
	rival.must("create_task", "%s", secrets.Replace(`{"_id":"moved","name":"MARK"}`))
	expect(f.t, rival.update("moved", secrets.Replace(`"set":{"note":"MARK"}`)), runtime.OK)
	moved, err := f.db.Records().Get(f.t.Context(), []stores.Ref{{ID: "moved"}})
	f.check(err)
	moved[0].Fields = object{"_id": "moved", "itemtype": "task", "name": "Ours", "org": "acme", "owner": "ann", "created": "2026-01-01T00:00:00.000Z"}
	_, err = f.db.Records().Commit(f.t.Context(), stores.Change{Writes: moved})
	f.check(err)
	if editsTags {
		rival.must("saveObject", `{"object":{"_id":"blue","_rev":%q,"name":"Navy"}}`, rival.rev("tag", "blue"))
	}
	time.Sleep(time.Millisecond)
}

// A grammar makes calls. <NAME> stands for one of its rule's choices.
var grammar = map[string][]string{
	"TYPE":    {`"task"`, `"task"`, `"task"`, `"project"`, `"tag"`, `"setting"`, `"tsak"`},
	"TASK":    {"t0", "t1", "t2", "t3", "t4", "t5", "n1", "n2", "x0", "x1", "x3", "x6", "z0", "z5", "guarded0", "guarded4", "untidy", "moved", "none"},
	"ID":      {"<TASK>", "<TASK>", "p0", "p1", "spare", "y0", "y5", "red", "blue", "key"},
	"LABEL":   {`"Garden 0"`, `"garden 1"`, `"Gardens"`, `"Garden zebra"`, `"zebra"`, `"walrus"`, `"y1"`, `"y5"`},
	"WRITTEN": {"t0", "moved", "blue"},
	"NEW":     {"n1", "n2", "n3", "t0", "x0"},
	"NUMBER":  {"0", "1", "2", "3", "7", "30", "70"},
	"WORD":    {`"zebra"`, `"walrus"`, `"paint"`, `"fense"`, `"zebrra"`, `"garden"`, `"open"`, `"p0"`, `"red"`, `"rival"`},
	"VALUE":   {"<WORD>", "<NUMBER>", "null"},
	"FIELD": {`"name"`, `"count"`, `"status"`, `"project"`, `"tags"`, `"org"`, `"site"`, `"site.city"`, `"parts"`, `"parts.label"`, `"note"`, `"extra"`,
		`"cost"`, `"memo"`, `"score"`, `"apiKey"`, `"sponsor"`, `"site.alarm"`, `"parts.price"`, `"parts.0.price"`, `"parts.secret"`, `"extra.deep.password"`, `"budget"`, `"value"`,
		`"remark"`, `"funding"`, `"zebra"`, `"walrus"`, `"zebra.old"`, `"site.dropped"`, `"parts.dropped"`, `"due"`},
	"SORT": {"<FIELD>", `"-cost"`, `"-count"`, "null", "null"},
	"TYPED": {"{}", `{"status":"open"}`, `{<FIELD>:<VALUE>}`, `{<FIELD>:{"gt":<VALUE>}}`, `{<FIELD>:{"exists":true}}`, `{<FIELD>:{"contains":<WORD>}}`,
		`{"project":<LABEL>}`, `{"count":{"gt":<NUMBER>}}`},
	"QUERY": {"{}", `{<FIELD>:<VALUE>}`, `{<FIELD>:{"$ne":<VALUE>}}`, `{<FIELD>:{"$lt":<NUMBER>}}`, `{<FIELD>:{"$regex":"^z"}}`, `{"$or":[<QUERY>,<QUERY>]}`,
		`{"project":<LABEL>}`, `{"project":{"$ne":<LABEL>}}`, `{"count":{"$ne":<NUMBER>}}`},
	"PART": {`{"label":"x"}`, `{"label":"y"}`, `{"label":"x","price":<NUMBER>}`},
	"MEMBER": {`"note":<WORD>`, `"count":<NUMBER>`, `<FIELD>:<VALUE>`, `"project":"<ID>"`, `"site":{"city":<WORD>}`, `"site":{"city":"Oslo","alarm":"zebra"}`, `"site":{"city":"Oslo","alarm":"walrus"}`,
		`"parts":[<PART>]`, `"extra":{"deep":[{}]}`, `"project":<LABEL>`, `"remark":<WORD>`, `"extra":{"token":<WORD>}`},
	"PATCH": {`"set":{<MEMBER>}`, `"set":{<MEMBER>}`, `"unset":[<FIELD>]`, `"add":{"parts":[<PART>]}`, `"remove":{"parts":[<PART>]}`, `"add":{"tags":["<ID>"]}`},
	"STEP": {`{"action":"update","id":"<ID>",<PATCH>}`, `{"action":"update","itemtype":<TYPE>,"filter":<QUERY>,<PATCH>}`, `{"action":"update","itemtype":"task","filter":{},<PATCH>}`,
		`{"action":"create","itemtype":<TYPE>,"id":"<NEW>","set":{"name":"N","owner":"ann"}}`, `{"action":"delete","id":"<ID>"}`, `{"action":"restore","id":"<ID>"}`},
	"STEPS":  {"[<STEP>]", "[<STEP>]", "[<STEP>,<STEP>]"},
	"REVISE": {"@REV", "@REV", "@REV", "stale"},
	"PAGE":   {`"slim":true`, `"withCount":true`, `"countOnly":true`, `"flatten":true,"depth":2`, `"sortBy":<FIELD>`, `"limit":2,"offset":1`},
}

var calls = map[string]string{
	"list_tasks":     `{"filter":<TYPED>,"sort":<SORT>,"limit":2}|{"search":<WORD>}|{"fields":[<FIELD>]}|{"limit":2}|{"limit":2,"cursor":"@CURSOR"}`,
	"list_projects":  `{"filter":<TYPED>,"sort":<SORT>}|{"search":<WORD>}`,
	"list_tags":      `{}`,
	"get_task":       `{"id":"<ID>"}`,
	"get_project":    `{"id":"<ID>"}`,
	"get_tag":        `{"id":"<ID>"}`,
	"create_task":    `{"_id":"<NEW>","name":"N","owner":"ann",<MEMBER>}`,
	"update_task":    `{"id":"<TASK>","expected_revision":"<REVISE>",<PATCH>}`,
	"delete_task":    `{"id":"<ID>","expected_revision":"<REVISE>"}`,
	"delete_project": `{"id":"<ID>","expected_revision":"<REVISE>"}`,

	"get_history":     `{"id":"<WRITTEN>"}|{"id":"<ID>"}|{"id":"<ID>","itemtype":<TYPE>}`,
	"restore_record":  `{"id":"<ID>"}`,
	"preview_changes": `{"steps":<STEPS>}`,
	"apply_changes":   `{"steps":@STEPS,"digest":"@DIGEST"}`,

	"listSchemas":         `{}`,
	"listApps":            `{}`,
	"getSchema":           `{"name":<TYPE>}|{"name":<TYPE>,"summaryOnly":false}`,
	"getSchemas":          `{}|{"names":[<TYPE>]}`,
	"hydrate":             `{}|{"itemtypes":[<TYPE>]}`,
	"getObject":           `{"_id":"<ID>"}|{"_id":"<ID>","itemtype":<TYPE>,"flatten":true,"depth":2}`,
	"understandObject":    `{"_id":"<ID>"}|{"_id":"<ID>","depth":2}`,
	"search":              `{"itemtype":<TYPE>,"query":<QUERY>,<PAGE>}|{"query":<QUERY>,<PAGE>}|{"ids":["<ID>","<ID>"],<PAGE>}|{"itemtype":"task","deleted":true}`,
	"fuzzySearch":         `{"q":<WORD>}|{"q":<WORD>,"itemtype":<TYPE>,"limit":2}`,
	"findObjectsByTag":    `{"tags":[<WORD>],<PAGE>}|{"tags":["red"],<PAGE>}`,
	"findObjectsByStatus": `{"status":<WORD>,<PAGE>}`,
	"saveObject":          `{"object":{"_id":"<ID>","_rev":"<REVISE>",<MEMBER>}}|{"object":{"_id":"<NEW>","itemtype":<TYPE>,"name":"N","owner":"ann"}}`,
	"saveObjects":         `{"objects":[{"_id":"<TASK>","_rev":"<REVISE>",<MEMBER>}]}`,
	"deleteObject":        `{"_id":"<ID>","expected_revision":"<REVISE>"}`,
	"restoreObject":       `{"_id":"<ID>"}`,
	"getHistory":          `{"_id":"<WRITTEN>"}|{"_id":"<ID>"}`,
	"previewChanges":      `{"steps":<STEPS>}`,
	"applyChanges":        `{"steps":@STEPS,"digest":"@DIGEST"}`,
}

var (
	placeholder = regexp.MustCompile(`<[A-Z]+>`)
	firstID     = regexp.MustCompile(`"_?id":"(\w+)"`)
	// opaque matches what rightly differs between stores: keyed values and times.
	opaque     = regexp.MustCompile(`"(_rev|digest|nextCursor)":"[^"]*"|\d{4}-\d\d-\d\dT[\d:.]+Z`)
	hiddenName = regexp.MustCompile(`\b(cost|memo|sponsor|alarm|price|budget|apiKey|password|secret|remark|funding|dropped)\b`)
)

func expand(random *rand.Rand, text string) string {
	return placeholder.ReplaceAllStringFunc(text, func(name string) string {
		choices := grammar[strings.Trim(name, "<>")]
		return expand(random, choices[random.IntN(len(choices))])
	})
}

// answer makes a call with the world's own revisions, digest and cursor.
func (w *world) answer(role, tool, args string) (runtime.Code, string) {
	rev := any("none")
	if id := firstID.FindStringSubmatch(args); id != nil && strings.Contains(args, "@REV") {
		for _, get := range []string{"get_task", "get_project"} {
			if found := w.as(role).call(get, `{"id":%q}`, id[1]); found.Err == nil {
				rev = found.Value["_rev"]
			}
		}
	}
	result := w.as(role).Call(tool, strings.NewReplacer("@REV", rev.(string), "@DIGEST", w.digest.(string), "@CURSOR", w.cursor.(string)).Replace(args))
	w.digest, w.cursor = cmp.Or(result.Value["digest"], w.digest), cmp.Or(result.Value["nextCursor"], w.cursor)
	if result.Err == nil && (result.Value["_rev"] != nil || strings.Contains(tool, "apply") || strings.Contains(tool, "save")) {
		time.Sleep(time.Millisecond) // so that both worlds order their writes alike
	}
	return result.Code(), opaque.ReplaceAllString(strings.Join(result.Texts, "\n"), "…")
}

func TestNoAnswerDependsOnWhatIsHidden(t *testing.T) {
	for name, model := range map[string]func() (*spec.Server, error){"typed": typed, "joe": joe} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			succeeded, codes := map[string]bool{}, map[runtime.Code]bool{}
			var tools []string
			for seed := range uint64(scaled(8)) {
				a, b := newWorld(t, model, "zebra", 2), newWorld(t, model, "walrus", 7)
				tools = a.describedTools(t)
				random, steps := rand.New(rand.NewPCG(seed, 0)), "[]"
				for range 400 {
					role, tool := []string{"support", "support", "support", "reader"}[random.IntN(4)], tools[random.IntN(len(tools))]
					forms := strings.Split(calls[tool], "|")
					args := strings.ReplaceAll(expand(random, forms[random.IntN(len(forms))]), "@STEPS", steps)

					code, got := a.answer(role, tool, args)
					_, other := b.answer(role, tool, args)

					if got != other || strings.Contains(got, marker) {
						t.Fatalf("seed %d: %s calls %s %s\n%s\n%s", seed, role, tool, args, got, other)
					}
					if leaked := hiddenName.FindString(got); !strings.Contains(args, leaked) {
						t.Fatalf("seed %d: %s calls %s %s, and learns of %s\n%s", seed, role, tool, args, leaked, got)
					}
					codes[code] = true
					if code == runtime.OK {
						succeeded[tool] = true
					}
					if code == runtime.OK && strings.HasPrefix(tool, "preview") {
						steps = strings.TrimSuffix(strings.TrimPrefix(args, `{"steps":`), "}")
					}
				}
			}
			if codes[runtime.Internal] || codes[servertest.ProtocolError] {
				t.Errorf("the calls gave %v", codes)
			}
			if os.Getenv("JOINERY_TEST_LONG") == "" {
				return
			}
			for _, tool := range tools {
				if !succeeded[tool] {
					t.Errorf("no call of %s succeeded", tool)
				}
			}
			for _, code := range []runtime.Code{runtime.InvalidArguments, runtime.NotFound, runtime.Forbidden, runtime.RevisionConflict, runtime.PlanMismatch} {
				if !codes[code] {
					t.Errorf("no call gave %s", code)
				}
			}
		})
	}
}

// describedTools checks all that describes the server to a role, and returns the
// tools that it lists.
func (w *world) describedTools(t *testing.T) (tools []string) {
	c := w.as("support")
	listed := c.Tools()
	text, err := jsonvalue.Encode(listed)
	w.check(err)
	for _, uri := range []string{"", "/task", "/project", "/setting"} {
		text = append(text, c.resource("joinery://schemas"+uri)...)
	}
	if leaked := hiddenName.Find(text); leaked != nil {
		t.Fatalf("the descriptions name %s", leaked)
	}
	for _, tool := range listed {
		tools = append(tools, tool.Name)
		if calls[tool.Name] == "" {
			t.Fatalf("%s has no calls", tool.Name)
		}
	}
	slices.Sort(tools)
	return tools
}
