package records_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
)

func TestEachReachesTheListsInMembers(t *testing.T) {
	const bolts = `{"parts":[{"label":"a","bolts":[{"label":"x","torque":9},{"label":"y","torque":8}]}]}`
	runPatches(t, "job", []string{viaTyped, viaSave, viaPlan}, []patchCase{
		{"fitter", bolts, `"each":{"parts":{"remove":{"bolts":[{"label":"x"}]}}}`, runtime.OK, `"parts":[{"label":"a","bolts":[{"label":"y","torque":8}]}]`, ""},
		{"fitter", bolts, `"each":{"parts":{"set":{"bolts":[{"label":"y"}]}}}`, runtime.InvalidArguments, "", `{"parts": {"where": {…}, "each": {"bolts":`},
		{"fitter", bolts, `"each":{"parts":{"each":{"bolts":{"filter":{"label":"x"},"set":{"size":1}}}}}`, runtime.InvalidArguments, "", "where"},
		{"fitter", bolts, `"each":{"parts":{"each":{"bolts":{"where":"x","set":{"size":1}}}}}`, runtime.InvalidArguments, "", "where"},
	})
}

func TestAnEditedMemberKeepsItsSpelling(t *testing.T) {
	runPatches(t, "job", []string{viaTyped, viaSave, viaPlan}, []patchCase{
		{"admin", `{"parts":[{"label":"a","size":"1 250","note":null}]}`, `"set":{"parts":[{"label":"b","size":1250}]}`, runtime.OK, `"parts":[{"label":"b","size":"1 250","note":null}]`, ""},
	})
}

func TestTableEditsOnlyWhatItSetsInAMember(t *testing.T) {
	f := startUntidy(t).seed(`job/a {"parts":[{"size":"2"},{"label":7,"size":"1 250"}]}`, `job/b {"parts":[{"label":"a","price":3},{"label":"b"}]}`)

	_, updated := jobs.Update(f.As(t.Context(), f.as("admin").Identity), "a", func(j *job) error {
		j.Parts[0].Size, j.Parts[1].Label = 77, "c"
		return nil
	})
	_, patched := jobs.Each(f.As(t.Context(), f.as("fitter").Identity), "b", "parts", records.MemberPatch{Where: object{"label": "a"}, Set: object{"size": 4}})

	f.check(updated)
	f.check(patched)
	holds(t, f.stored("a"), `{"parts":[{"size":77},{"label":"c","size":"1 250"}]}`)
	holds(t, f.stored("b"), `{"parts":[{"label":"a","price":3,"size":4},{"label":"b"}]}`)
}

func TestEachKnowsAPlansNewRecords(t *testing.T) {
	admin := office(t, "").as("admin")

	preview := admin.call("previewChanges", `{"steps":[{"action":"update","id":"t2","add":{"subtasks":[{"assignee":"u1"}]}},
		{"action":"update","id":"t2","each":{"subtasks":{"where":{"assignee":{"ne":"$p"}},"set":{"title":"y"}}}},
		{"action":"create","itemtype":"project","label":"p","set":{"name":"Zed"}}]}`)

	expect(t, preview, runtime.OK, `"title":"y"`)
}

func TestALongListOfReferencesIsQuickToSendBack(t *testing.T) {
	members := make([]string, 8000)
	for i := range members {
		members[i] = fmt.Sprintf(`{"assignee":"u1","n":%d}`, i)
	}
	list := strings.Join(members, ",")
	admin := office(t, "").seed(`task/long {"name":"n","subtasks":[` + list + `]}`).as("admin")
	took := func(patch string) time.Duration {
		began := time.Now()
		admin.must("previewChanges", `{"steps":[{"action":"update","id":"long",%s}]}`, patch)
		return time.Since(began)
	}

	inPlace, whole := took(`"each":{"subtasks":{"set":{"n":1}}}`), took(`"set":{"subtasks":[`+list+`,{"n":-1}]}`)

	if whole > 15*inPlace {
		t.Errorf("it takes %s, and %s with each", whole, inPlace)
	}
}

func TestSearchEndsAPageOfLargeRecordsEarly(t *testing.T) {
	f := office(t, "")
	for i := range 5 {
		f.seed(fmt.Sprintf(`project/big%d {"name":"big","notes":%q}`, i, strings.Repeat("x", 100_000)))
	}

	page := f.as("admin").must("search", `{"itemtype":"project","query":{"name":"big"}}`)

	if got := ids(page); got != "big0 big1" || page["nextCursor"] == nil {
		t.Errorf("the page has %q, and the cursor %v", got, page["nextCursor"])
	}
}
