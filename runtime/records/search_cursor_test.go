package records_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

func TestSearchReachesEachRecordOnceWhileItIsUpdated(t *testing.T) {
	for name, args := range map[string]string{
		"newest first":              `"itemtype":"task","query":{"dept":"a"}`,
		"oldest first":              `"itemtype":"task","query":{"dept":"a"},"sortBy":"joeUpdated"`,
		"leaving the filter":        `"itemtype":"task","query":{"rank":{"$lt":100}}`,
		"by the changing field":     `"itemtype":"task","query":{"dept":"a"},"sortBy":"rank"`,
		"across itemtypes":          `"query":{"name":"n"},"sortBy":"joeUpdated"`,
		"by a field that some lack": `"query":{"name":"n"},"sortBy":"rank","sortDir":"desc"`,
	} {
		t.Run(name, func(t *testing.T) {
			f := office(t, "")
			admin := f.as("admin")
			var want, got []string
			for i := range 30 {
				id := fmt.Sprintf("r%02d", i)
				itemtype := "task"
				if i%3 == 0 && !strings.Contains(args, "itemtype") {
					itemtype = "project"
				}
				f.seed(fmt.Sprintf(`%s/%s {"name":"n","dept":"a","rank":%d,"joeUpdated":"2026-01-%02dT00:00:00.000Z"}`, itemtype, id, i%7, 1+i*11%28))
				want = append(want, id)
			}

			for cursor, pages := any(""), 0; cursor != nil && pages < 20; pages++ {
				page := admin.must("search", `{%s,"limit":4,"cursor":%q}`, args, cursor)
				for _, item := range page["items"].([]any) {
					record := item.(object)
					got = append(got, record["_id"].(string))
					admin.must("saveObject", `{"object":{"_id":%q,"_rev":%q,"rank":%d}}`, record["_id"], record["_rev"], 100+len(got))
				}
				cursor = page["nextCursor"]
			}

			slices.Sort(got)
			if !slices.Equal(got, want) {
				t.Errorf("reached %v", got)
			}
		})
	}
}

func TestASearchCursorBelongsToItsQuery(t *testing.T) {
	admin := office(t, "").as("admin")
	cursor := admin.must("search", `{"itemtype":"task","limit":2}`)["nextCursor"]

	holds(t, admin.must("search", `{"itemtype":"task","cursor":%q,"withCount":true}`, cursor), `{"count":3,"nextCursor":null}`)
	expect(t, admin.call("search", `{"itemtype":"task","cursor":%q,"sortBy":"name"}`, cursor), runtime.InvalidArguments, "not from this query")
	expect(t, admin.call("search", `{"itemtype":"task","cursor":%q,"offset":2}`, cursor), runtime.InvalidArguments, "send only the cursor")
}
