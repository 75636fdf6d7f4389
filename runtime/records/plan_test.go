package records_test

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

const linked = `[
	{"action":"create","itemtype":"task","label":"t","set":{"name":"$p is text","project":"$p"}},
	{"action":"create","itemtype":"project","label":"p","set":{"name":"P"}},
	{"action":"update","id":"$p","set":{"lead":"$t"}},
	{"action":"update","itemtype":"task","filter":{"status":"open"},"set":{"project":"$p"}}]`

func TestAPlanAppliesOnceAcrossReplicas(t *testing.T) {
	f := start(t, typed).seed(drifted...)
	preview := f.as("editor").must("preview_changes", `{"steps":%s}`, linked)
	project := preview["changes"].([]any)[1].(object)["id"].(string)
	if f.stored(project) != nil || len(f.audit()) > 0 {
		t.Fatal("the preview stored something")
	}

	results := make([]servertest.Result, 6)
	var group sync.WaitGroup
	for i := range results {
		c := f.replica(f.db.Records()).as("editor")
		group.Go(func() { results[i] = c.call("apply_changes", `{"steps":%s,"digest":%q}`, linked, preview["digest"]) })
	}
	group.Wait()

	for _, result := range results {
		expect(t, result, runtime.OK, results[0].Texts[0], "create 2, update 1 record", project)
	}
	holds(t, f.stored(f.stored(project)["lead"].(string)), fmt.Sprintf(`{"name":"$p is text","project":%q}`, project))
	holds(t, f.stored("a"), fmt.Sprintf(`{"project":%q,"count":"31"}`, project))
	if f.stored("theirs")["project"] != nil || f.stored("gone")["project"] != nil || len(f.as("editor").must("get_history", `{"id":"a"}`)["items"].([]any)) != 1 {
		t.Error("the plan wrote too much")
	}
}

func TestAChangeSinceThePreviewStopsThePlan(t *testing.T) {
	for name, change := range map[string]func(client) servertest.Result{
		"a match changed": func(c client) servertest.Result { return c.update("a", `"set":{"note":"x"}`) },
		"a match left":    func(c client) servertest.Result { return c.update("a", `"set":{"status":"done"}`) },
		"a match came":    func(c client) servertest.Result { return c.update("b", `"set":{"status":"open"}`) },
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t, typed).seed(drifted...).as("editor")
			preview := c.must("preview_changes", `{"steps":%s}`, linked)
			expect(t, change(c), runtime.OK)

			result := c.call("apply_changes", `{"steps":%s,"digest":%q}`, linked, preview["digest"])

			expect(t, result, runtime.PlanMismatch)
			holds(t, c.must("list_projects", `{}`), `{"items":[]}`)
		})
	}
}

func TestALargePlanHasASmallPreview(t *testing.T) {
	var tasks []string
	for i := range 500 {
		tasks = append(tasks, fmt.Sprintf(`task/%d {"name":"T","note":%q}`, i, strings.Repeat("long ", 500)))
	}
	c := start(t, typed).seed(tasks...).as("admin")

	preview := c.call("preview_changes", `{"steps":[{"action":"update","itemtype":"task","filter":{},"unset":["note"]},{"action":"delete","id":"99"}]}`)

	expect(t, preview, runtime.OK, "update 499, delete 1 record", `"changes":[{"action":"delete"`)
	if shown := len(preview.Value["changes"].([]any)); len(preview.Texts[0]) > 5000 || shown+integer(preview.Value["omitted"]) != 500 {
		t.Errorf("the preview has %d bytes, and shows %d changes", len(preview.Texts[0]), shown)
	}
}

func TestSaveObjectsIsAllOrNothingAndBounded(t *testing.T) {
	f := start(t, joe)
	c := f.as("editor")

	faulty := c.call("saveObjects", `{"objects":[{"itemtype":"tag","_id":"a","name":"A"},{"itemtype":"tag","name":7}]}`)
	tooMany := c.call("saveObjects", `{"objects":[{"itemtype":"tag","_id":"a","name":"A"}%s]}`, strings.Repeat(`,{"itemtype":"tag","name":"B"}`, 25))

	expect(t, faulty, runtime.InvalidArguments, "2 of 2")
	if tooMany.Err == nil || f.stored("a") != nil {
		t.Errorf("got %v, and stored %v", tooMany.Texts, f.stored("a"))
	}
}

func TestAPlanNeedsTheScopeOfItsSteps(t *testing.T) {
	c := start(t, typed).seed(drifted...).as("admin")
	c.Identity.Scopes = []spec.Effect{spec.Write}

	expect(t, c.plan(`[{"action":"delete","id":"a"}]`), runtime.Forbidden, "destructive scope")
}

func TestApprovalCannotBeSidestepped(t *testing.T) {
	approved := map[string]bool{}
	var asked runtime.ApprovalRequest
	f := start(t, joe, func(c *runtime.Config) {
		c.Approver = func(_ context.Context, r runtime.ApprovalRequest) error {
			asked = r
			if approved[r.Digest] {
				return nil
			}
			return runtime.Errorf(runtime.ApprovalRequired, "ask")
		}
	}).seed(drifted...)
	c := f.as("admin", "careful")
	remove := func(id string) servertest.Result {
		return c.call("delete_task", `{"id":%q,"expected_revision":%q}`, id, c.rev("task", id))
	}

	expect(t, c.update("a", `"set":{"name":"B"}`), runtime.OK)
	expect(t, c.call("saveObjects", `{"objects":[{"itemtype":"tag","name":"A"},{"itemtype":"tag","name":"B"}]}`), runtime.ApprovalRequired)
	expect(t, remove("a"), runtime.ApprovalRequired)
	approved[asked.Digest] = true
	if asked.Summary != "delete 1 record" || asked.Changes[0].Label != "B" {
		t.Errorf("the person is shown %+v", asked)
	}
	expect(t, remove("b"), runtime.ApprovalRequired)
	expect(t, remove("a"), runtime.OK)
}

// stepwise is a store without transactions, which can be made to fail at one write.
type stepwise struct {
	stores.Records
	failAt int
	err    error
	// lands stores the write that fails.
	lands bool
}

func (s *stepwise) Atomic() bool { return false }

func (s *stepwise) Commit(ctx context.Context, change stores.Change) (stored []stores.Record, err error) {
	for i, write := range change.Writes {
		s.failAt--
		if s.failAt != 0 || s.lands {
			if _, err = s.Records.Commit(ctx, stores.Change{Writes: []stores.Record{write}}); err != nil {
				return stored, &stores.PartialError{Applied: i, Err: err}
			}
		}
		if s.failAt == 0 {
			return stored, &stores.PartialError{Applied: i, Err: s.err}
		}
		stored = append(stored, write)
	}
	return stored, nil
}

// forgetLeases stands in for the passing of time.
func (f *fixture) forgetLeases() (held int) {
	leases, err := f.db.State().List(f.t.Context(), stores.Range{Kind: "lease", Limit: 100})
	f.check(err)
	for _, lease := range leases {
		if lease.Expires.Before(time.Now().Add(time.Minute)) {
			f.t.Errorf("the lease %s ends before its call might", lease.Key)
		}
		f.check(f.db.State().Delete(f.t.Context(), lease.Kind, lease.Key, lease.Version))
	}
	return len(leases)
}

const addToAll = `[{"action":"update","itemtype":"task","filter":{"note":null},"set":{"note":"done"}},{"action":"create","itemtype":"project","id":"p"}]`

func TestAPlanThatStopsHalfwayResumes(t *testing.T) {
	for name, c := range map[string]struct {
		store   stepwise
		code    runtime.Code
		details string
	}{
		"down":        {stepwise{failAt: 3, err: stores.ErrUnavailable}, runtime.UpstreamError, `{"applied":["p","a"],"pending":["b","c"]}`},
		"lost write":  {stepwise{failAt: 3, err: stores.ErrOutcomeUnknown}, runtime.OutcomeUnknown, `{"applied":["p","a"],"ids":["b"],"pending":["c"]}`},
		"lost answer": {stepwise{failAt: 3, err: stores.ErrOutcomeUnknown, lands: true}, runtime.OutcomeUnknown, `{"applied":["p","a"],"ids":["b"],"pending":["c"]}`},
		"own words":   {stepwise{failAt: 2, err: runtime.Errorf(runtime.Forbidden, "no")}, runtime.Forbidden, `{"applied":["p"],"pending":["a","b","c"]}`},
	} {
		t.Run(name, func(t *testing.T) {
			f := start(t, typed).seed(drifted...)
			c.store.Records = f.db.Records()
			editor := f.replica(&c.store).as("editor")
			apply := fmt.Sprintf(`{"steps":%s,"digest":%q}`, addToAll, editor.must("preview_changes", `{"steps":%s}`, addToAll)["digest"])

			stopped := editor.Call("apply_changes", apply)
			held := f.forgetLeases()
			resumed, repeated := editor.Call("apply_changes", apply), editor.Call("apply_changes", apply)

			expect(t, stopped, c.code, "of 4 writes", "resume")
			if !jsonvalue.Equal(stopped.Err.Details, parse(t, c.details)) || held > 1 || (held == 1) != (c.code == runtime.OutcomeUnknown) {
				t.Errorf("the details are %v, with %d leases held", stopped.Err.Details, held)
			}
			expect(t, resumed, runtime.OK, "create 1, update 3 records")
			expect(t, repeated, runtime.OK, resumed.Texts[0])
			for _, id := range []string{"a", "b", "c"} {
				history := editor.must("get_history", `{"id":%q}`, id)["items"].([]any)
				holds(t, history[0].(object), `{"before":null,"after":{"note":"done"}}`)
				if len(history) != 1 || f.stored(id)["note"] != "done" {
					t.Errorf("%v has the history %v", f.stored(id), history)
				}
			}
		})
	}
}

func TestResumingOverwritesNobody(t *testing.T) {
	f := start(t, typed).seed(drifted...)
	editor := f.replica(&stepwise{Records: f.db.Records(), failAt: 3, err: stores.ErrUnavailable}).as("editor")
	apply := fmt.Sprintf(`{"steps":%s,"digest":%q}`, addToAll, editor.must("preview_changes", `{"steps":%s}`, addToAll)["digest"])
	editor.Call("apply_changes", apply)
	expect(t, editor.update("c", `"set":{"note":"mine"}`), runtime.OK)

	resumed := editor.Call("apply_changes", apply)

	expect(t, resumed, runtime.PlanMismatch)
	holds(t, resumed.Err.Details, `{"applied":["p","a"],"changed":["c"],"pending":["b"]}`)
	holds(t, f.stored("c"), `{"note":"mine"}`)
}

type task struct {
	ID    string   `json:"_id"`
	Rev   string   `json:"_rev"`
	Name  string   `json:"name,omitzero"`
	Owner string   `json:"owner,omitzero"`
	Count int      `json:"count,omitzero"`
	Cost  *float64 `json:"cost,omitzero"`
	Note  *string  `json:"note,omitzero"`
	Slug  string   `json:"slug,omitzero"`
}

var tasks = records.Table[task]{Itemtype: "task"}

func TestTableActsAsItsCaller(t *testing.T) {
	f := start(t, typed).seed("task/a "+full, `task/odd {"name":"O","owner":"ann","due":"never"}`, `task/bobs {"name":"B","owner":"bob"}`)
	ctx := f.As(t.Context(), f.as("support").Identity)

	updated, err := tasks.Update(ctx, "a", func(a *task) error { a.Count, a.Note, a.Slug = a.Count+1, nil, "s"; return nil })
	f.check(err)
	made, err := tasks.Create(ctx, task{Name: "N", Owner: "ann"})
	f.check(err)
	f.check(tasks.Delete(ctx, made.ID, made.Rev))
	listed, _, err := tasks.List(ctx, records.Query{Filter: object{"name": object{"in": []string{"A", "B", "N", "O"}}}})
	f.check(err)
	_, foreign := tasks.Get(ctx, "bobs")
	_, hidden := tasks.Update(ctx, "a", func(a *task) error { a.Cost = new(1.0); return nil })

	holds(t, f.stored("a"), `{"count":32,"note":null,"slug":"s","cost":5,"due":"01/02/2027","legacy":1}`)
	if len(listed) != 2 || listed[0] != updated || updated.Cost != nil || listed[1].Name != "O" || foreign == nil || hidden == nil {
		t.Errorf("got %+v, %+v, %v, %v", updated, listed, foreign, hidden)
	}
}

func TestTransactRunsAgainWhenWhatItReadChanges(t *testing.T) {
	f := start(t, typed).seed(`task/from {"name":"F","count":1}`, `task/to {"name":"T"}`)
	runs := 0

	err := records.Transact(f.As(t.Context(), f.as("editor").Identity), func(tx *records.Tx) error {
		from, err := tasks.In(tx).Get("from")
		runs++
		if runs == 1 {
			f.as("editor").update("from", `"set":{"count":2}`)
		}
		return cmp.Or(err, tasks.In(tx).Update("to", func(to *task) error { to.Count = from.Count; return nil }))
	})

	holds(t, f.stored("to"), `{"count":2}`)
	if err != nil || runs != 2 {
		t.Errorf("got %v after %d runs", err, runs)
	}
}

func TestDeletingOrRestoringDoesNotExcuseAPatch(t *testing.T) {
	f := start(t, typed).seed(`task/a {"name":"A","owner":"ann"}`, `task/gone {"name":"B","owner":"ann","_deleted":true}`)
	c := f.as("support", "janitor")

	expect(t, c.plan(`[{"action":"update","id":"a","set":{"count":-1}},{"action":"delete","id":"a"}]`), runtime.InvalidArguments, "count")
	expect(t, c.plan(`[{"action":"update","id":"a","set":{"owner":"bob"}},{"action":"delete","id":"a"}]`), runtime.Forbidden, "may update")
	expect(t, c.plan(`[{"action":"restore","id":"gone"},{"action":"update","id":"gone","set":{"owner":"bob"}}]`), runtime.Forbidden, "may update")
}

func TestLooselyWrittenSteps(t *testing.T) {
	f := start(t, typed).seed(`task/a {"name":"A","note":"N"}`)
	c := f.as("editor")

	result := c.plan(`[{"action":"create","itemtype":"task","filter":{},"set":{"_id":"b","name":"B"}},
		{"action":"update","id":"a","filter":{},"set":{"note":null},"unset":["note"]}]`)

	expect(t, result, runtime.OK)
	holds(t, f.stored("a"), `{"note":null}`)
	holds(t, f.stored("b"), `{"name":"B"}`)
	if len(result.Texts) > 1 {
		t.Errorf("warned of %s", result.Texts[1])
	}
	expect(t, c.plan(`[{"action":"update","id":"a","set":{"site.city":"Rome"}}]`), runtime.OK)
	expect(t, c.plan(`[{"action":"update","id":"a","set":{"project":"$p"}}]`), runtime.InvalidArguments, "with that label")
}
