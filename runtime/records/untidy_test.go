package records_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

var untidy = model("untidy.yaml")

func startUntidy(t *testing.T) *fixture {
	t.Helper()
	rules, err := policy.Load("testdata/untidy-policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return start(t, untidy, func(cfg *runtime.Config) { cfg.Policy = rules })
}

// The ways to send a patch.
const (
	viaTyped = "update_job"
	viaSave  = "saveObject"
	viaPlan  = "applyChanges"
)

func (c client) applySteps(steps any) servertest.Result {
	preview := c.Call("previewChanges", object{"steps": steps})
	if preview.Err != nil {
		return preview
	}
	return c.Call("applyChanges", object{"steps": steps, "digest": preview.Value["digest"]})
}

// send patches a record at its current revision.
func (c client) send(via, id string, patch object) servertest.Result {
	args := jsonvalue.Clone(patch).(object)
	if via == viaPlan {
		args["action"], args["id"] = "update", id
		return c.applySteps([]any{args})
	}
	rev := c.must("getObject", `{"_id":%q}`, id)["_rev"]
	if via == viaTyped {
		args["id"], args["expected_revision"] = id, rev
		return c.Call(via, args)
	}
	fields := object{"_id": id, "_rev": rev}
	set, _ := args["set"].(object)
	maps.Copy(fields, set)
	delete(args, "set")
	args["object"] = fields
	return c.Call(via, args)
}

// A patchCase's want is what changes in the store, and its text what the answer says.
type patchCase struct {
	role, stored, patch string
	code                runtime.Code
	want, text          string
}

func runPatches(t *testing.T, itemtype string, ways []string, cases []patchCase) {
	f := startUntidy(t).seed(`project/p {"name":"P"}`)
	for i, c := range cases {
		for _, via := range ways {
			t.Run(via+" "+c.patch, func(t *testing.T) {
				id := fmt.Sprint(via, i)
				want := f.seed(itemtype + "/" + id + " " + c.stored).stored(id)

				result := client{f.as(c.role).Client, t}.send(via, id, parse(t, "{"+c.patch+"}").(object))

				expect(t, result, c.code, c.text)
				got := f.stored(id)
				delete(got, "updated")
				delete(got, "joeUpdated")
				for name, value := range parse(t, "{"+c.want+"}").(object) {
					want[name] = value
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
}

const twoParts = `{"parts":[{"label":"a","size":"2","price":3,"grade":"A","old":1},"junk",null,{"label":"b","size":"big"}]}`

func TestEachChangesOnlyWhatItNames(t *testing.T) {
	const bolts = `{"parts":[{"label":"a","bolts":[{"label":"x","torque":9},{"label":"y"}]},{"label":"b","bolts":[{"label":"x"}]}]}`
	runPatches(t, "job", []string{viaTyped, viaSave, viaPlan}, []patchCase{
		{"fitter", twoParts, `"each":{"parts":{"where":{"size":{"gte":2}},"set":{"note":"N"},"unset":["grade"]}}`, runtime.OK,
			`"parts":[{"label":"a","size":"2","price":3,"note":"N","old":1},"junk",null,{"label":"b","size":"big"}]`, ""},
		{"checker", twoParts, `"each":{"parts":{"set":{"size":2}}}`, runtime.OK,
			`"parts":[{"label":"a","size":"2","price":3,"grade":"A","old":1},"junk",null,{"label":"b","size":2}]`, ""},
		{"fitter", `{"parts":{"label":"a","price":3}}`, `"each":{"parts":{"set":{"size":1}}}`, runtime.OK, `"parts":{"label":"a","price":3,"size":1}`, ""},
		{"fitter", `{"site":{"alarm":"1","rooms":[{"label":"a"},{"label":"b"}]}}`, `"each":{"site.rooms":{"where":{"label":"b"},"set":{"size":4}}}`, runtime.OK,
			`"site":{"alarm":"1","rooms":[{"label":"a"},{"label":"b","size":4}]}`, ""},
		{"fitter", bolts, `"each":{"parts":{"where":{"label":"a"},"each":{"bolts":{"where":{"label":"x"},"set":{"size":4}}}}}`, runtime.OK,
			`"parts":[{"label":"a","bolts":[{"label":"x","torque":9,"size":4},{"label":"y"}]},{"label":"b","bolts":[{"label":"x"}]}]`, ""},
		{"fitter", bolts, `"each":{"parts":{"each":{"bolts":{"where":{"label":"z"},"set":{"size":4}}}}}`, runtime.InvalidArguments, "", "parts.bolts has no member"},
		{"fitter", bolts, `"each":{"parts":{"set":{"bolts":[{"label":"z"}]}}}`, runtime.InvalidArguments, "", "cannot see or set"},
		{"fitter", twoParts, `"set":{"name":"N"},"each":{"parts":{"where":{"label":"z"},"set":{"size":1}}}`, runtime.InvalidArguments, "", "no member that each matches"},
		{"fitter", `{}`, `"each":{"parts":{"set":{"size":1}}}`, runtime.InvalidArguments, "", "no member that each matches"},
		{"fitter", twoParts, `"each":{"parts":{"where":{"label":"a"}}}`, runtime.InvalidArguments, "", "changes nothing"},
		{"fitter", twoParts, `"each":{"parts":{"where":{"price":3},"set":{"size":1}}}`, runtime.InvalidArguments, "", "price"},
		{"fitter", twoParts, `"each":{"parts":{"set":{"price":3}}}`, runtime.InvalidArguments, "", "price"},
		{"fitter", twoParts, `"each":{"parts":{"unset":["label"]}}`, runtime.InvalidArguments, "", ""},
		{"fitter", twoParts, `"each":{"parts":{"set":{"note":"N"},"unset":["note"]}}`, runtime.InvalidArguments, "", "both set and unset"},
	})
}

func TestTypedEachIsNarrowedAndTakesNoNullCondition(t *testing.T) {
	f := startUntidy(t).seed(`job/a {"parts":[{"label":"a","note":"N"}]}`)
	partsFor := func(role string) (where, set, whole string) {
		tools := f.as(role).Tools()
		tool := tools[slices.IndexFunc(tools, func(tool servertest.Listed) bool { return tool.Name == viaTyped })]
		input := parse(t, encode(tool)).(object)["inputSchema"]
		for _, name := range []string{"each", "parts"} {
			input = input.(object)["properties"].(object)[name]
		}
		patch := input.(object)["properties"].(object)
		return encode(patch["where"]), encode(patch["set"]), encode(input)
	}
	send := func(each string) servertest.Result {
		return f.as("admin").send(viaTyped, "a", object{"each": parse(t, each)})
	}

	_, _, fitters := partsFor("fitter")
	where, set, _ := partsFor("checker")

	if strings.Contains(fitters, "price") || strings.Contains(fitters, "torque") || !strings.Contains(fitters, "grade") {
		t.Errorf("a fitter gets %s", fitters)
	}
	if !strings.Contains(where, "grade") || strings.Contains(set, "grade") || !strings.Contains(set, "price") {
		t.Errorf("a checker gets %s and %s", where, set)
	}
	expect(t, send(`{"parts":{"where":{"note":null},"set":{"size":1}}}`), runtime.InvalidArguments, "each.parts.where.note is null")
	expect(t, send(`{"parts":{"where":null,"set":{"size":1,"note":null}}}`), runtime.OK, "parts.note was null")
}

func TestEachInAPlan(t *testing.T) {
	runPatches(t, "job", []string{viaPlan}, []patchCase{
		{"checker", twoParts, `"each":{"parts":{"set":{"grade":"B"}}}`, runtime.Forbidden, "", "parts.grade is read-only"},
		{"fitter", `{"name":"N"}`, `"each":{"name":{"set":{"a":1}}}`, runtime.InvalidArguments, "", "not a list"},
		{"fitter", `{"parts":[{"label":"a"},{"label":"b","size":1},{"label":"c","size":2}]}`,
			`"each":{"parts":{"where":{"$or":[{"size":null},{"label":{"$regex":"^c"}}]},"set":{"note":"N"}}}`, runtime.OK,
			`"parts":[{"label":"a","note":"N"},{"label":"b","size":1},{"label":"c","size":2,"note":"N"}]`, ""},
	})
	f := startUntidy(t).seed(`job/a {"parts":[{"label":"x"}]}`, `job/b {"parts":[{"label":"y"}]}`, `job/c {}`)

	result := f.as("fitter").applySteps(parse(t, `[{"action":"update","itemtype":"job","filter":{},"each":{"parts":{"where":{"label":"x"},"set":{"size":1}}}}]`))

	expect(t, result, runtime.OK, `"update":1`, `"unchanged":2`)
	holds(t, f.stored("a"), `{"parts":[{"label":"x","size":1}]}`)
}

func TestReplacingAGuardedMemberIsRefused(t *testing.T) {
	const swap = `"remove":{"parts":[{"label":"a"}]},"add":{"parts":[{"label":"a","size":1}]}`
	runPatches(t, "job", []string{viaTyped, viaSave, viaPlan}, []patchCase{
		{"fitter", `{"parts":[{"label":"a","price":3}]}`, swap, runtime.InvalidArguments, "", `"each": {"parts"`},
		{"fitter", `{"parts":[{"label":"a"}]}`, swap, runtime.InvalidArguments, "", `"each": {"parts"`},
		{"checker", `{"parts":[{"label":"a"}]}`, swap, runtime.InvalidArguments, "", `"each": {"parts"`},
		{"admin", `{"parts":[{"label":"a"}]}`, swap, runtime.OK, `"parts":[{"label":"a","size":1}]`, ""},
		{"fitter", `{"parts":[{"label":"a","price":3}]}`, `"remove":{"parts":[{"label":"a"}]}`, runtime.OK, `"parts":[]`, ""},
		{"fitter", `{"parts":[{"label":"a","price":3}]}`, `"set":{"parts":[{"label":"b"},{"label":"a"}]}`, runtime.OK, `"parts":[{"label":"b"},{"label":"a","price":3}]`, ""},
	})
	runPatches(t, "task", []string{viaSave}, []patchCase{
		{"fitter", `{"name":"N","parts":[{"label":"a","price":3},{}]}`, `"each":{"parts":{"where":{"label":"a"},"set":{"size":1}}}`, runtime.OK,
			`"parts":[{"label":"a","price":3,"size":1},{}]`, ""},
		{"fitter", `{"name":"N","parts":[{"label":"a"}]}`, swap, runtime.InvalidArguments, "", `"each": {"parts"`},
	})
	const (
		remove = `{"action":"update","id":"a","remove":{"parts":[{"label":"a"}]}}`
		add    = `{"action":"update","itemtype":"job","filter":{},"add":{"parts":[{"label":"a","size":1}]}}`
		set    = `{"action":"update","id":"a","set":{"parts":[{"label":"a","size":1}]}}`
	)
	c := startUntidy(t).seed(`job/a {"parts":[{"label":"a","price":3}]}`).as("fitter")
	for _, steps := range []string{remove + "," + add, add + "," + remove, remove + "," + set} {
		expect(t, c.applySteps(parse(t, "["+steps+"]")), runtime.InvalidArguments, "step 2 of 2", `"each": {"parts"`)
	}
}

func TestADottedNameIsAPath(t *testing.T) {
	open := []string{viaSave, viaPlan}
	runPatches(t, "job", open, []patchCase{
		{"fitter", `{"site":{"alarm":"1"}}`, `"set":{"site.city":"Rome"}`, runtime.OK, `"site":{"alarm":"1","city":"Rome"}`, ""},
		{"fitter", `{}`, `"set":{"site.city":"Rome"}`, runtime.OK, `"site":{"city":"Rome"}`, ""},
		{"fitter", `{}`, `"set":{"site.city":null}`, runtime.OK, "", ""},
		{"fitter", `{}`, `"set":{"site.alarm":"1"}`, runtime.InvalidArguments, "", "not a field"},
		{"admin", `{"site":"Oslo"}`, `"set":{"site.city":"Rome"}`, runtime.InvalidArguments, "", "site holds no object"},
		{"admin", `{}`, `"set":{"site.city":"Rome","site":{"city":"Oslo"}}`, runtime.InvalidArguments, "", "twice"},
		{"admin", `{}`, `"set":{"site.city":"Rome"},"unset":["site"]`, runtime.InvalidArguments, "", "both set and unset"},
		{"admin", twoParts, `"set":{"parts.size":1}`, runtime.InvalidArguments, "", `"each": {"parts": {"where": {…}, "set": {"size": …}}}`},
		{"admin", twoParts, `"unset":["parts.size"]`, runtime.InvalidArguments, "", `"each"`},
		{"admin", twoParts, `"add":{"parts.bolts":[{}]}`, runtime.InvalidArguments, "", `"each"`},
		{"admin", `{}`, `"set":{"v1.0":"x","hosts":{"a.org":"x"}}`, runtime.OK, `"v1.0":"x","hosts":{"a.org":"x"}`, ""},
		{"admin", `{"hosts":{"a.org":"x","b.org":"y"}}`, `"set":{"hosts.b.org":"z"},"unset":["hosts.a.org"]`, runtime.OK, `"hosts":{"b.org":"z"}`, ""},
		{"admin", `{"old.key":1}`, `"set":{"old.key":2}`, runtime.OK, `"old.key":2`, ""},
		{"admin", `{"site.city":"Junk"}`, `"set":{"site.city":"Junk","name":"N"}`, runtime.OK, `"name":"N"`, ""},
		{"admin", `{"site.city":"Junk"}`, `"set":{"site.city":"Rome"}`, runtime.InvalidArguments, "", "stray key"},
		{"admin", `{"parts.size":1}`, `"unset":["parts.size"]`, runtime.OK, `"parts.size":null`, ""},
	})
	runPatches(t, "task", open, []patchCase{
		{"admin", `{"name":"N"}`, `"set":{"site.keeper":"p"}`, runtime.OK, `"site":{"keeper":"p"}`, ""},
		{"admin", `{"name":"N"}`, `"set":{"parts.maker":"p"}`, runtime.InvalidArguments, "", `"each"`},
		{"admin", `{"name":"N"}`, `"set":{"no.such":1}`, runtime.InvalidArguments, "", "not a field"},
		{"admin", `{"name":"N"}`, `"set":{"site.":1}`, runtime.InvalidArguments, "", "not a field"},
	})
	f := startUntidy(t)

	made := f.as("admin").must("saveObject", `{"object":{"itemtype":"task","name":"N","site.city":"Rome"}}`)
	refused := f.as("admin").call("saveObject", `{"object":{"itemtype":"task","name":"N","parts.maker":"p"}}`)

	holds(t, made, `{"site":{"city":"Rome"},"site.city":null}`)
	expect(t, refused, runtime.InvalidArguments, "members of a list")
}

func TestAListThatIsSentBackKeepsWhatWasNotRead(t *testing.T) {
	const sizes = `{"sizes":[1,"x","3",null,500]}`
	runPatches(t, "job", []string{viaTyped}, []patchCase{
		{"admin", sizes, `"set":{"sizes":[1,3]}`, runtime.OK, "", ""},
		{"admin", sizes, `"set":{"sizes":[1,3,4]}`, runtime.OK, `"sizes":[1,"x","3",null,500,4]`, ""},
		{"admin", sizes, `"set":{"sizes":[2,3]}`, runtime.OK, `"sizes":[2,"x","3",null,500]`, ""},
		{"admin", sizes, `"set":{"sizes":[]}`, runtime.OK, `"sizes":["x",null,500]`, ""},
		{"admin", sizes, `"remove":{"sizes":["x",500]}`, runtime.OK, `"sizes":[1,"3",null]`, ""},
		{"admin", `{"moods":["odd","calm"]}`, `"set":{"moods":["busy"]}`, runtime.OK, `"moods":["odd","busy"]`, ""},
		{"admin", `{"few":[1,2,3]}`, `"set":{"few":[4]}`, runtime.InvalidArguments, "", "left out of what you read"},
		{"admin", `{"parts":[{"size":1},{"label":"b","size":"big"}]}`, `"set":{"parts":[{"label":"b"},{"label":"c"}]}`, runtime.OK,
			`"parts":[{"size":1},{"label":"b","size":"big"},{"label":"c"}]`, ""},
		{"admin", `{"parts":[{"label":"b","size":"big"}]}`, `"set":{"parts":[{"label":"b","note":"N"}]}`, runtime.InvalidArguments, "", `"each"`},
		{"admin", `{"parts":[{"label":"b","size":"big"}]}`, `"remove":{"parts":[{"label":"b"}]},"add":{"parts":[{"label":"b","note":"N"}]}`, runtime.InvalidArguments, "", `"each"`},
	})
	runPatches(t, "job", []string{viaSave}, []patchCase{
		{"admin", sizes, `"set":{"sizes":[1,3]}`, runtime.OK, `"sizes":[1,"3",null]`, ""},
	})
}

type job struct {
	ID    string   `json:"_id"`
	Name  string   `json:"name,omitzero"`
	Count *int     `json:"count,omitzero"`
	Sizes []int    `json:"sizes,omitzero"`
	Moods []string `json:"moods,omitzero"`
	Site  *jobSite `json:"site,omitzero"`
	Parts []part   `json:"parts,omitzero"`
}

type jobSite struct {
	City string `json:"city,omitzero"`
}

// A part lacks some of the schema's fields, and always writes a size.
type part struct {
	Label string `json:"label"`
	Size  int    `json:"size"`
}

var jobs = records.Table[job]{Itemtype: "job"}

func TestTableRefusesWhatItsTypeCannotHold(t *testing.T) {
	f := startUntidy(t).seed(`job/odd {"parts":[{"label":"a","size":1.5}]}`, `job/whole {"count":2.0}`)
	ctx, ran := f.As(t.Context(), f.as("admin").Identity), false

	_, getErr := jobs.Get(ctx, "odd")
	_, updateErr := jobs.Update(ctx, "odd", func(*job) error { ran = true; return nil })
	listed, _, listErr := jobs.List(ctx, records.Query{})

	for _, err := range []error{getErr, updateErr, listErr} {
		if refusal, _ := errors.AsType[*runtime.Error](err); !errors.Is(err, records.ErrUnreadable) || refusal.Diagnostics[0].Field != "parts.size" {
			t.Errorf("got %#v", err)
		}
	}
	if ran || len(listed) != 1 || *listed[0].Count != 2 {
		t.Errorf("the change ran: %t; the list is %+v", ran, listed)
	}
}

func TestTableKeepsWhatItsTypeLacks(t *testing.T) {
	f := startUntidy(t).seed(`job/a {"moods":["odd","calm"],"site":{"city":"Oslo","alarm":"1"},"parts":[{"label":"a","note":"N"},{"label":"b","size":1}]}`)
	ctx := f.As(t.Context(), f.as("admin").Identity)

	err := records.Transact(ctx, func(tx *records.Tx) error {
		return errors.Join(
			jobs.In(tx).Update("a", func(j *job) error { j.Moods, j.Parts[1].Size = j.Moods[1:], 2; return nil }),
			jobs.In(tx).Update("a", func(j *job) error { j.Parts = append(j.Parts, part{"c", 3}); return nil }))
	})
	_, edited := jobs.Update(ctx, "a", func(j *job) error { j.Parts[0].Size = 9; return nil })
	_, cleared := jobs.Update(ctx, "a", func(j *job) error { j.Site = nil; return nil })

	if err != nil || edited == nil || cleared == nil {
		t.Errorf("got %v, %v and %v", err, edited, cleared)
	}
	holds(t, f.stored("a"), `{"moods":["calm"],"site":{"city":"Oslo","alarm":"1"},"parts":[{"label":"a","note":"N"},{"label":"b","size":2},{"label":"c","size":3}]}`)
}

func TestACreateGetsDefaults(t *testing.T) {
	const (
		fields = `"name":"N","box":{"height":1},"lid":{},"pay":{"iban":"X"},"lines":[{"sku":"a"},{"sku":"b","qty":2}]`
		want   = `{"state":"draft","note":"none","risk":3,"stamp":"new","box":{"width":10,"height":1},"lid":{"shut":true},"pay":{"iban":"X"},
			"lines":[{"sku":"a","qty":1,"margin":5},{"sku":"b","qty":2,"margin":5}]}`
	)
	f := startUntidy(t)
	c := f.as("fitter")
	for id, create := range map[string]func() servertest.Result{
		"typed": func() servertest.Result { return c.call("create_form", `{"_id":"typed",%s}`, fields) },
		"saved": func() servertest.Result {
			return c.call("saveObject", `{"object":{"_id":"saved","itemtype":"form",%s}}`, fields)
		},
		"planned": func() servertest.Result {
			return c.applySteps(parse(t, `[{"action":"create","itemtype":"form","id":"planned","set":{`+fields+`}}]`))
		},
	} {
		first, again := create(), create()

		expect(t, first, runtime.OK)
		expect(t, again, runtime.OK, "already created")
		holds(t, f.stored(id), want)
	}
	expect(t, c.call("create_form", `{"_id":"typed","name":"N","lines":[{"sku":"a"}]}`), runtime.InvalidArguments, "is taken")
}

func TestDefaultsReplaceNothingAndSkipPatches(t *testing.T) {
	type form struct {
		ID    string `json:"_id,omitzero"`
		Name  string `json:"name"`
		State string `json:"state,omitzero"`
	}
	f := startUntidy(t).seed(`form/old {"name":"N","state":"sent"}`)
	c := f.as("admin")

	made := c.must("create_form", `{"name":"N","note":null,"risk":0}`)
	c.must("update_form", `{"id":"old","expected_revision":%q,"set":{"box":{"height":1}},"add":{"lines":[{"sku":"a"}]}}`, c.rev("form", "old"))
	tabled, err := records.Table[form]{Itemtype: "form"}.Create(f.As(t.Context(), c.Identity), form{Name: "N"})

	holds(t, made, `{"note":null,"risk":0,"box":null,"lines":null}`)
	holds(t, f.stored("old"), `{"note":null,"risk":null,"box":{"height":1},"lines":[{"sku":"a"}]}`)
	if err != nil || tabled.State != "draft" {
		t.Errorf("got %+v, %v", tabled, err)
	}
}
