package gateway_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
)

// Half of the records are of the first itemtype, and the rest share 39 others.
const itemtypes, seeded = 40, 200_000

// fill gives an instance itemtypes named after a word, and drifted records. The
// i'th has the size i%100, is due on day 1+i%28 of March, and refers to the next
// hundred's first record.
func (s *site) fill(word string) {
	for n := range itemtypes {
		s.Define(word+strconv.Itoa(n), joetest.Summary("name", word+"Size:number", "due:date", "phase", "parent:>*"))
	}
	for i := range seeded {
		record := object{
			"_id": recordID(i), "itemtype": word + strconv.Itoa(i%2*(1+i/2%(itemtypes-1))), "name": fmt.Sprintf("Entry %d", i),
			word + "Size": i % 100, "due": fmt.Sprintf("2026-03-%02d", 1+i%28), "phase": []string{"open", "done", ""}[i%3], "parent": recordID(i/100*100 + 100),
			"joeUpdated": time.Unix(1_700_000_000+int64(i)*60, 0).UTC().Format("2006-01-02T15:04:05.000Z"),
		}
		if i%7 < 3 {
			record[word+"Size"], record["due"] = strconv.Itoa(i%100), fmt.Sprintf("03/%02d/2026", 1+i%28)
		}
		s.Seed(record)
	}
	s.Edit(recordID(4242), object{"name": "Harbour bridge"})
}

func recordID(i int) string { return fmt.Sprintf("%08x-0000-4000-8000-%012d", uint32(i)*2654435761, i) }

func countOf(holds func(i int) bool) (n json.Number) {
	count := 0
	for i := range seeded {
		if holds(i) {
			count++
		}
	}
	return json.Number(strconv.Itoa(count))
}

func (b binary) testOneBinaryServesTwoLargeInstances(t *testing.T) {
	testenv.Long(t)
	for word, routes := range map[string]joetest.Routes{"parcel": joetest.OnlyV2, "visit": joetest.OnlyLegacy} {
		t.Run(word, func(t *testing.T) {
			s := b.newSite(t, joetest.Options{Routes: routes})
			s.fill(word)
			s.serve("", "--joe-timeout", "30s")
			editor, largest, size := s.agent(ann), word+"0", word+"Size"
			editor.call("getObject", object{"_id": recordID(0)})
			call := func(most int, tool string, arguments object) object {
				t.Helper()
				s.Calls()
				began := time.Now()
				result := editor.call(tool, arguments)
				calls := slices.DeleteFunc(s.Calls(), func(c joetest.Call) bool {
					return c.Tool != "search" && c.Tool != "saveObject" || c.Args["itemtype"] == "user"
				})
				t.Logf("%d calls in %s: %s %v", len(calls), time.Since(began).Round(time.Millisecond), tool, arguments)
				if len(calls) > most {
					t.Errorf("want at most %d calls", most)
				}
				return result
			}
			first := func(result object) any { return result["items"].([]any)[0].(object)["_id"] }
			drifted := object{size: object{"$gte": 90}, "due": object{"$lt": "2026-03-10"}}

			// One of a filter's calls looks for the values that it cannot read.
			for i, pair := range [][2]any{
				{first(call(4, "search", object{"itemtype": largest})), recordID(seeded - 2)},
				{first(call(5, "search", object{"itemtype": largest, "query": object{"phase": "open"}, "offset": 1, "flatten": false})), recordID(seeded - 8)},
				{call(3, "search", object{"itemtype": largest, "query": object{"phase": "open"}, "countOnly": true})["count"], countOf(func(i int) bool { return i%6 == 0 })},
				{call(4, "search", object{"itemtype": largest, "query": object{size: 42}, "countOnly": true})["count"], countOf(func(i int) bool { return i%100 == 42 })},
				{
					call(3, "search", object{"itemtype": largest, "query": drifted, "countOnly": true})["count"],
					countOf(func(i int) bool { return i%2 == 0 && i%100 >= 90 && i%28 < 9 }),
				},
				{first(call(2, "fuzzySearch", object{"q": "harbuor bridge"})), recordID(4242)},
				{len(call(4, "understandObject", object{"_id": recordID(7), "depth": 3})["related"].([]any)), 3},
				{len(call(5, "search", object{"itemtype": word + "2", "query": object{size: 3}, "flatten": true, "depth": 2})["items"].([]any)), 20},
				{call(4, "saveObject", editor.patch(recordID(7), object{size: 8}))[size], json.Number("8")},
			} {
				if pair[0] != pair[1] {
					t.Errorf("answer %d is %v, want %v", i, pair[0], pair[1])
				}
			}
			editor.want(runtime.ResourceLimit, "search", object{"itemtype": largest, "query": object{"due": object{"$exists": false}}})
		})
	}
}
