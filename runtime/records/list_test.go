package records_test

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
)

// pages follows a tool's cursors to the end.
func (c client) pages(tool string, args object) iter.Seq[servertest.Result] {
	return func(yield func(servertest.Result) bool) {
		for {
			page := c.Call(tool, args)
			expect(c.t, page, runtime.OK)
			args["cursor"] = page.Value["nextCursor"]
			if !yield(page) || args["cursor"] == nil {
				return
			}
		}
	}
}

func (f *fixture) seedCounts(n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf("t%02d", i))
		f.seed(fmt.Sprintf(`task/%s {"name":"T","count":%d}`, all[i], i/4))
	}
	return all
}

func TestCursorsSurviveWrites(t *testing.T) {
	for _, sort := range []any{nil, "count", "-count", "due", "-updated"} {
		t.Run(fmt.Sprint(sort), func(t *testing.T) {
			f := start(t, typed)
			alive := f.seedCounts(20)
			c, random := f.as("admin"), rand.New(rand.NewPCG(1, 0))
			want := strings.Fields(ids(c.Call("list_tasks", object{"sort": sort}).Value))

			var got []string
			for page := range c.pages("list_tasks", object{"limit": 3, "sort": sort}) {
				read := slices.DeleteFunc(strings.Fields(ids(page.Value)), func(id string) bool { return !slices.Contains(want, id) })
				got = append(got, read...)
				if len(read) == 0 {
					continue
				}
				for range 5 {
					patch := []string{fmt.Sprintf(`"set":{"count":%d,"due":"2030-01-0%d"}`, random.IntN(9), 1+random.IntN(9)), `"unset":["count","due"]`}
					expect(t, c.update(alive[random.IntN(len(alive))], patch[random.IntN(2)]), runtime.OK)
				}
				last := read[len(read)-1]
				c.must("delete_task", `{"id":%q,"expected_revision":%q}`, last, c.rev("task", last))
				c.must("create_task", `{"name":"New","count":2}`)
				alive = slices.DeleteFunc(alive, func(id string) bool { return id == last })
			}

			if !slices.Equal(got, want) {
				t.Errorf("got %v, want %v", got, want)
			}
		})
	}
}

func TestASortedListIsWholeWhileOthersWrite(t *testing.T) {
	f := start(t, typed)
	want := f.seedCounts(12)
	stop := make(chan struct{})
	var writers sync.WaitGroup
	defer writers.Wait()
	defer close(stop)
	for own := range slices.Chunk(want, 6) {
		writers.Go(func() {
			for i := 0; ; i++ {
				select {
				case <-stop:
					return
				default:
					f.as("editor").update(own[i%len(own)], fmt.Sprintf(`"set":{"count":%d}`, rand.IntN(100)))
				}
			}
		})
	}

	for range scaled(20) {
		var got []string
		for page := range f.as("viewer").pages("list_tasks", object{"limit": 4, "sort": "count"}) {
			got = append(got, strings.Fields(ids(page.Value))...)
		}

		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v", got)
		}
	}
}

func TestACursorBelongsToItsQuery(t *testing.T) {
	f := start(t, typed)
	f.seedCounts(3)
	c := f.as("viewer")
	cursor := c.must("list_tasks", `{"limit":1}`)["nextCursor"]

	expect(t, c.call("list_tasks", `{"sort":"name","cursor":%q}`, cursor), runtime.InvalidArguments, "cursor")
	expect(t, c.call("list_tasks", `{"cursor":"x"}`), runtime.InvalidArguments, "cursor")
	expect(t, c.call("list_tasks", `{"filter":{},"fields":["_id","_rev"],"cursor":%q}`, cursor), runtime.OK, "t01")
	expect(t, c.call("list_tasks", `{"filter":{"owner":null}}`), runtime.OK, "t01", "tests nothing")
}

func TestPagesOfLargeRecordsEndEarly(t *testing.T) {
	f := start(t, typed, func(cfg *runtime.Config) { cfg.Limits.ResultBytes = 4000 })
	c := f.as("editor")
	want := f.seedCounts(8)
	for i, id := range want {
		note := strings.Repeat(id, []int{300, 300, 300, 2000}[i%4])
		f.seed(fmt.Sprintf(`project/%s. {"name":%q,"budget":1}`, id, note))
		expect(t, c.plan(fmt.Sprintf(`[{"action":"update","id":"t00","set":{"note":%q}}]`, note)), runtime.OK)
	}
	expect(t, c.plan(`[{"action":"update","id":"t00","unset":["note"]}]`), runtime.OK)

	var got, warnings []string
	events := 0
	for page := range c.pages("list_projects", object{}) {
		got, warnings = append(got, strings.Fields(strings.ReplaceAll(ids(page.Value), ".", ""))...), append(warnings, page.Texts[1:]...)
	}
	for page := range c.pages("get_history", object{"id": "t00"}) {
		events += len(page.Value["items"].([]any))
	}

	if !slices.Equal(got, want) || len(warnings) != 2 || !strings.Contains(warnings[0], `name is left out of "t03."`) || events != len(want)+1 {
		t.Errorf("got %v and %d events, with the warnings %q", got, events, warnings)
	}
}
