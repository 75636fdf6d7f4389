// Package storebench is the benchmark that the SQLite and MongoDB stores share. Only
// tests import it.
package storebench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

func taskID(n int) string { return uuid.NewSHA1(uuid.Nil, []byte(strconv.Itoa(n))).String() }

// madeUpText draws from 50,000 made-up words, a few of them common.
func madeUpText(r *rand.Rand, words int) string {
	zipf, chosen := rand.NewZipf(r, 1.01, 10, 50_000), make([]string, words)
	for i := range chosen {
		letters := rand.New(rand.NewPCG(zipf.Uint64(), 7))
		for range 2 + letters.IntN(3) {
			chosen[i] += string("bcdfghjklmnprstvwz"[letters.IntN(18)]) + string("aeiou"[letters.IntN(5)])
		}
	}
	return strings.Join(chosen, " ")
}

func newTask(n, size int) stores.Record {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	created := time.Unix(1_700_000_000+int64(n), 0).UTC().Format(time.RFC3339)
	return stores.Record{Fields: map[string]any{
		"_id": taskID(n), "itemtype": "task", "created": created, "updated": created,
		"name": madeUpText(r, 3), "info": madeUpText(r, 8), "org": fmt.Sprint("org", r.IntN(200)), "owner": taskID(-r.IntN(size/100 + 1)),
		"priority": json.Number(strconv.Itoa(r.IntN(5))), "done": r.IntN(2) == 0, "tags": []any{fmt.Sprint("tag", r.IntN(20)), "all"},
		"due": time.Unix(1_700_000_000, 0).AddDate(0, 0, r.IntN(1000)).Format("01/02/2006"),
	}}
}

// Run times a store's common calls on JOINERY_BENCH_RECORDS tasks, 20,000 by
// default. It fills the store unless an earlier run has.
func Run(b *testing.B, db stores.DB) {
	must := func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}
	size, err := strconv.Atoi(cmp.Or(os.Getenv("JOINERY_BENCH_RECORDS"), "20000"))
	must(err)
	ctx, records, r := b.Context(), db.Records(), rand.New(rand.NewPCG(rand.Uint64(), 1))
	must(records.Define(ctx, storedata.Resources()))
	filled, err := records.Count(ctx, query.Query{})
	for must(err); filled < size; must(err) {
		var change stores.Change
		for ; filled < size && len(change.Writes) < db.Batch(); filled++ {
			change.Writes = append(change.Writes, newTask(filled, size))
		}
		_, err = records.Commit(ctx, change)
	}
	run := func(name string, call func() error) {
		b.Run(name, func(b *testing.B) {
			var times []time.Duration
			for b.Loop() {
				start := time.Now()
				if err := call(); err != nil {
					b.Fatal(err)
				}
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "p50-ms")
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
	like := func(paths ...string) query.Expr {
		task, tests := newTask(r.IntN(size), size), []query.Expr{}
		for _, path := range paths {
			tests = append(tests, storedata.Field(path).Is(storedata.Field(path).Values(task.Fields)[0]))
		}
		return query.All(tests...)
	}
	for _, paths := range [][]string{{}, {"owner"}, {"org"}, {"tags"}, {"org", "done"}, {"priority", "tags"}} {
		for _, sort := range []string{"created", "-priority"} {
			order := []query.Order{{Field: storedata.Field(strings.TrimPrefix(sort, "-")), Descending: sort[0] == '-'}}
			run(fmt.Sprintf("page/%s/%s", strings.Join(paths, "+"), sort), func() error {
				_, err := records.Find(ctx, query.Query{Itemtype: "task", Where: like(paths...), Sort: order, Limit: 50})
				return err
			})
		}
		run("count/"+strings.Join(paths, "+"), func() error {
			_, err := records.Count(ctx, query.Query{Itemtype: "task", Where: like(paths...)})
			return err
		})
	}
	run("count/owner+overdue", func() error {
		_, err := records.Count(ctx, query.Query{Itemtype: "task", Where: query.All(storedata.Field("due").Test(query.Lt, "2025-01-01"), like("owner"))})
		return err
	})
	run("page/overdue/created", func() error {
		overdue := storedata.Field("due").Test(query.Lt, "2025-01-01")
		_, err := records.Find(ctx, query.Query{Itemtype: "task", Where: overdue, Sort: []query.Order{{Field: query.Created}}, Limit: 50})
		return err
	})
	run("page/recent/created", func() error {
		recent := storedata.Field("updated").Test(query.Gt, newTask(size*95/100, size).Fields["updated"])
		_, err := records.Find(ctx, query.Query{Itemtype: "task", Where: recent, Sort: []query.Order{{Field: query.Created}}, Limit: 50})
		return err
	})
	run("page/contains/created", func() error {
		word := storedata.Field("name").Words(newTask(r.IntN(size), size).Fields)[0]
		either := query.Any(storedata.Field("name").Test(query.Contains, word), storedata.Field("info").Test(query.Contains, word))
		_, err := records.Find(ctx, query.Query{Itemtype: "task", Where: either, Sort: []query.Order{{Field: query.Created}}, Limit: 50})
		return err
	})
	run("get", func() error {
		_, err := records.Get(ctx, []stores.Ref{{ID: taskID(r.IntN(size))}})
		return err
	})
	run("update", func() error {
		found, err := records.Get(ctx, []stores.Ref{{ID: taskID(r.IntN(size))}})
		if err == nil {
			changed := storedata.With(storedata.With(found[0], "info", madeUpText(r, 8)), "done", r.IntN(2) == 0)
			_, err = records.Commit(ctx, stores.Change{Writes: []stores.Record{changed}})
		}
		return err
	})
	searches, hits := 0, 0
	run("fuzzy", func() error {
		task := newTask(r.IntN(size), size)
		text := fmt.Append(nil, task.Fields["name"])
		text[r.IntN(len(text))] = byte('a' + r.IntN(26))
		found, err := records.Fuzzy(ctx, string(text), []stores.Scope{{Itemtype: "task", Fields: query.Searchable(storedata.Resources()[1])}}, 10)
		searches++
		if slices.Contains(storedata.IDs(found), task.ID()) {
			hits++
		}
		return err
	})
	b.Logf("%d of %d one-typo searches have their record in the top ten", hits, searches)
}
