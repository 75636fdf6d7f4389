package joestore_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/spelling"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

var (
	name    = query.Field{Path: "name", Kind: query.Text}
	status  = query.Field{Path: "status", Kind: query.Text}
	points  = query.Field{Path: "points", Kind: query.Number}
	due     = query.Field{Path: "due", Kind: query.Date}
	done    = query.Field{Path: "done", Kind: query.Bool}
	updated = query.Updated(nil)
)

type n = json.Number

var currencies = spelling.Enum([]*schema.Schema{{Enum: []any{"EUR", "USD"}}})

// drift holds ways in which JOE stores each field.
var drift = []struct {
	field  query.Field
	stored []any
}{
	{name, []any{"Ann", "ann", "İzmir", "a.b", "31", n("31"), n("4.5"), true, "true", "😀", "～", "a\nb", "(x)", "Núñez", "Nun\u0303ez", "nunez", "Straße", "STRASSE", " Ann ", "Ørsted", "Йод", "иод", "한국", "ﬁn"}},
	{query.Field{Path: "currency", Kind: query.Text, Enum: currencies}, []any{"EUR", "eur", "Eur", "USD", "usd", "gbp", "EURO"}},
	{query.Field{Path: "opens", Kind: query.Time}, []any{"09:00:00+02:00", "07:00:00Z", "08:00:00Z", "7:00 am", "25:00:00Z", "noon"}},
	{query.Field{Path: "paid", Kind: query.Date, DateOrder: spec.DayFirst}, []any{"09/01/2026", "1/9/2026", "01/25/2026", "25/01/2026", "2026-01-09", "31/04/2026", "9-1-2026", "29/02/2028"}},
	{query.Field{Path: "seen", Kind: query.DateTime, Zone: time.FixedZone("", -11*3600)}, []any{
		"2026-01-09", "2026-01-09 23:30", "2026-01-10T10:30:00.000Z", "2026-01-10T11:00:00Z", "1/9/2026 11:30 PM", "Jan 9, 2026 11:30 pm", "12/31/2025 23:00",
		"1/11/2026 0:30 +14:00", "2026-01-01T10:00:00.000Z", "2026-02-30T10:00:00.000Z", "2026-01-09T24:00:00Z",
	}},
	{points, []any{n("31"), "31", " 31 ", "031", "31.0", "3.1e1", "+31", n("0"), "0", "-0", ".5", n("0.5"), n("-2"), "-2", n("310"), "n/a", true, n("9007199254740993"), "30.5", "32", "29", "100", "9", "0.5e2", "-31", "1.", n("30.5"), n("100"), "1,031.00", "1.031,00", "1 031", n("1031"), "30,5", "1,031", "1.2.3", "-"}},
	{due, []any{"2026-01-09", "01/09/2026", "1/9/2026", "2026-1-9", "2026-01-9", " 2026-01-10", "2026/1/10", "2026-01-09T23:30:00-05:00", "12/31/2025", "2026-10-01", "2026-13-45", "soon", n("5"), "1/10/2026 3:04 PM", "01/08/2026", "10/1/2026", "1/9/2027", "02/01/2026", "1/31/2030", "25/12/2026", "9.1.2026", "January 9, 2026", "9 Jan 2026", "2026.1.9", "02/30/2026", "2026-02-29", "25-12-2025"}},
	{updated, []any{
		"2026-01-09T10:00:00.000Z", "2026-01-09T10:00:00.001Z", "2026-01-09T10:00:00Z", "2026-01-09T10:00:00.0005Z", "2026-01-10T09:00:00+23:00",
		"2026-01-08T23:00:00-11:00", "2026-01-09", "2026-01-09 10:00", "2026-01-09t10:00:00.000z", "2026-01-09T9:00:00.0000Z", "1/9/2026 10:00", "2026-02-01T00:00:00.000Z",
	}},
	{done, []any{true, false, "true", "TRUE", " true", "False", "yes", n("1"), "No", "0", n("0"), " 1", "on", n("2"), n("0.5")}},
	{query.Field{Path: "extra"}, []any{"31", n("31"), true, "x", n("2")}},
	{query.Field{Path: "lines.qty", Kind: query.Number}, []any{n("1"), "2", n("3")}},
}

func pick[T any](r *rand.Rand, list []T) T { return list[r.IntN(len(list))] }

func drifted(r *rand.Rand, count int) []object {
	records := make([]object, count)
	for i := range records {
		record := object{"_id": fmt.Sprintf("%08x-%d", r.Uint32(), i), "itemtype": pick(r, []string{"task", "task", "task", "tag"})}
		for _, d := range drift {
			value := pick(r, d.stored)
			switch r.IntN(12) {
			case 0:
				continue
			case 1:
				value = pick(r, []any{nil, "", []any{}, object{}})
			case 2:
				value = []any{value, pick(r, d.stored)}
			}
			if outer, inner, nested := strings.Cut(d.field.Path, "."); nested {
				record[outer] = []any{object{inner: value}, object{}}
			} else {
				record[outer] = value
			}
		}
		if r.IntN(5) == 0 {
			record["_deleted"] = pick(r, []any{true, "true", false, "false", "False", nil, "", n("0"), n("1")})
		}
		records[i] = record
	}
	return records
}

func condition(r *rand.Rand, depth int) query.Expr {
	d := pick(r, drift)
	switch kind := r.IntN(6 + 6*depth); {
	case kind < 2:
		return d.field.Is(pick(r, d.stored), pick(r, d.stored))
	case kind < 4:
		return d.field.Test(pick(r, []query.Op{query.Lt, query.Lte, query.Gt, query.Gte}), pick(r, d.stored))
	case kind == 4:
		return pick(r, []query.Expr{d.field.Exists(), {}, query.Any(), d.field.Unreadable(), query.Negate(d.field.Unreadable()), name.Same(pick(r, []string{"ANN", "nuñez", "strasse"}))})
	case kind == 5:
		return pick(r, []query.Expr{
			d.field.Test(query.Contains, pick(r, []string{"AN", "iz", "3", ".", "(", "😀", "ru", "01", "NUÑ", "ass", "orst", "йо", "한", "fi"})),
			d.field.Test(query.Regexp, pick(r, []string{"^a.b$", "(?i)ANN", "n+$", `\d`, "x|3"})),
		})
	case kind%3 == 0:
		return query.Negate(condition(r, depth-1))
	case kind%3 == 1:
		return query.All(condition(r, depth-1), condition(r, depth-1))
	}
	return query.Any(condition(r, depth-1), condition(r, depth-1))
}

func itself(record object) object { return record }

// wantPage compares the store's page with the definition's, and returns it.
func (b *bench) wantPage(t *testing.T, q query.Query, all []object) []object {
	t.Helper()
	want := query.Run(q, all, itself)
	got, err := b.store.Find(t.Context(), q)
	if err != nil || !slices.EqualFunc(got, want, func(a stores.Record, b object) bool { return a.ID() == b["_id"] }) {
		t.Fatalf("%+v: got %d records, %v; want %d, first %v", q, len(got), err, len(want), want[:min(1, len(want))])
	}
	return want
}

func TestFiltersAreExactOnDriftedValues(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		r := rand.New(rand.NewPCG(1, uint64(len(t.Name()))))
		all := drifted(r, 230)
		b.Seed(all...)

		b.wantExactFilters(t, r, all, 100)
	})
}

func (b *bench) wantExactFilters(t *testing.T, r *rand.Rand, all []object, queries int) {
	t.Helper()
	for range queries {
		q := query.Query{Itemtype: "task", Where: condition(r, r.IntN(3)), Deleted: r.IntN(4) == 0}
		if r.IntN(4) == 0 {
			q.Itemtype, q.Where = "", query.All(q.Where, query.Itemtype.Is("task", "tag"))
		}
		b.wantPage(t, q, all)
		if count, err := b.store.Count(t.Context(), q); count != query.Count(q, all, itself) || err != nil {
			t.Fatalf("Count(%+v) = %d, %v; want %d", q, count, err, query.Count(q, all, itself))
		}
	}
}

func TestPagesAreExactWhateverJOEsOrder(t *testing.T) {
	b := start(t, joetest.Options{Routes: joetest.OnlyLegacy})
	r := rand.New(rand.NewPCG(2, 2))
	all := drifted(r, 1900)
	b.Seed(all...)

	for range 60 {
		q := query.Query{Itemtype: "task", Limit: 1 + r.IntN(40), Offset: pick(r, []int{0, 0, 7})}
		for range pick(r, []int{0, 1, 1, 1, 1, 2}) {
			q.Sort = append(q.Sort, query.Order{Field: pick(r, []query.Field{pick(r, drift).field, pick(r, drift).field, query.ID}), Descending: r.IntN(2) == 0})
		}
		b.wantPage(t, q, all)
		q.After = q.Position(pick(r, all))
		b.wantPage(t, q, all)
	}
}

func many(count int) []object {
	r := rand.New(rand.NewPCG(3, 3))
	records := make([]object, count)
	for i := range records {
		records[i] = task(fmt.Sprintf("%016x", r.Uint64()), "Task "+strconv.Itoa(i))
		records[i]["joeUpdated"] = time.Unix(1_700_000_000+r.Int64N(50_000_000), 0).UTC().Format("2006-01-02T15:04:05.000Z")
		records[i]["due"] = time.Date(2023, 1, 1+i%700, 0, 0, 0, 0, time.UTC).Format(pick(r, []string{"01/02/2006", "1/2/2006", time.DateOnly}))
		records[i]["created"] = "2024-01-01T00:00:00.000Z"
		records[i]["status"] = pick(r, []any{"open", "done", ""})
		records[i]["points"] = strconv.Itoa(i)
	}
	return records
}

func TestCommonQueriesFitASmallBudget(t *testing.T) {
	all := many(8000)
	for _, envelope := range []joetest.Envelope{joetest.Plain, joetest.Bare} {
		b := start(t, joetest.Options{Routes: joetest.OnlyLegacy, Envelope: envelope})
		b.Seed(all...)
		b.store.Budget = 900

		for _, q := range []query.Query{
			{},
			{Sort: []query.Order{{Field: updated, Descending: true}}},
			{Sort: []query.Order{{Field: query.Created}}},
			{Sort: []query.Order{{Field: status}}},
			{Sort: []query.Order{{Field: name}}, Where: status.Is("open")},
			{Where: points.Is(n("4711"))},
			{Where: points.Test(query.Gt, n("7900.5")), Sort: []query.Order{{Field: points, Descending: true}}},
			{Where: query.All(due.Test(query.Gte, "2024-02-27"), due.Test(query.Lt, "2024-03-05")), Sort: []query.Order{{Field: due}}},
			{Where: name.Test(query.Contains, "task 471")},
			{Where: name.Same("TASK 4711")},
			{Where: updated.Is("2024-03-04"), Sort: []query.Order{{Field: name, Descending: true}}},
		} {
			q.Itemtype, q.Limit = "task", 20
			page := b.wantPage(t, q, all)
			q.After = q.Position(page[len(page)-1])
			b.wantPage(t, q, all)
		}
		unreadable := query.Any(name.Unreadable(), points.Unreadable(), due.Unreadable(), done.Unreadable(), updated.Unreadable())
		for _, where := range []query.Expr{query.All(status.Is("open"), query.Negate(done.Is(true))), unreadable, query.Negate(unreadable)} {
			q := query.Query{Itemtype: "task", Where: where}
			if count, err := b.store.Count(t.Context(), q); err != nil || count != query.Count(q, all, itself) {
				t.Errorf("Count = %d, %v", count, err)
			}
		}
	}
}

func TestAQueryPastTheBudgetIsRefusedNotCut(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.Seed(many(1200)...)
		b.store.Budget = 500
		q := query.Query{Itemtype: "task", Where: query.Negate(points.Exists()), Limit: 20}

		_, findErr := b.store.Find(t.Context(), q)
		_, countErr := b.store.Count(t.Context(), q)

		for _, err := range []error{findErr, countErr} {
			wantError(t, err, runtime.ResourceLimit, "narrow the call")
			if !errors.Is(err, stores.ErrBudget) {
				t.Errorf("%v is not ErrBudget", err)
			}
		}
	})
}

func TestOnlyPlainPathsAndOurOwnPatternsReachJOE(t *testing.T) {
	b := start(t, joetest.Options{})
	record := task("t1", "aaa")
	record["$where"] = "sleep(1)"
	b.Seed(record, task("t2", "b"))

	for _, where := range []query.Expr{
		query.Field{Path: "$where"}.Is("sleep(1)"),
		query.Negate(query.Any(query.Field{Path: "name.$where"}.Is("sleep(1)"), name.Is("b"))),
		name.Test(query.Regexp, "(a+)+$"),
	} {
		b.wantPage(t, query.Query{Itemtype: "task", Where: where, Sort: []query.Order{{Field: query.Field{Path: "$where"}}}}, []object{record})
	}

	if sent := fmt.Sprint(b.Calls()); strings.Contains(sent, "$where") || strings.Contains(sent, "(a+)+") {
		t.Errorf("JOE was sent %s", sent)
	}
}

func TestAFilterCannotTestAPassword(t *testing.T) {
	b := start(t, joetest.Options{})

	count, err := b.store.Count(t.Context(), query.Query{Itemtype: "user", Where: query.Field{Path: "password", Kind: query.Text}.Is(annPassword)})

	if count != 0 || err != nil {
		t.Errorf("Count = %d, %v", count, err)
	}
}

func TestGetReadsStorageInOneCall(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.Seed(task("t1", "old"), object{"_id": "g1", "itemtype": "tag"}, object{"_id": "t2", "itemtype": "task", "_deleted": true})
		b.Edit("t1", object{"name": "new"})
		b.get(t, "g1")
		b.Calls()

		found, err := b.store.Get(t.Context(), []stores.Ref{{ID: "t1"}, {Itemtype: "tag", ID: "g1"}, {ID: "t2"}, {ID: "t1"}, {ID: "none"}})

		if err != nil || len(found) != 3 || found[0].Fields["name"] != "new" {
			t.Fatalf("Get = %v, %v", found, err)
		}
		if calls := b.Calls(); len(calls) != 1 && !b.options.StorageNeedsItemtype {
			t.Errorf("Get made %d calls", len(calls))
		}
	})
}

func TestFuzzyAppliesScopesBeforeItsLimit(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		for i := range 1100 {
			b.Seed(object{"_id": "x" + strconv.Itoa(i), "itemtype": "task", "name": "Harbour bridge repairs", "status": "mine"})
		}
		b.Seed(
			object{"_id": "z1", "itemtype": "task", "name": "Harbour Bridge", "status": "mine"},
			object{"_id": "z2", "itemtype": "task", "name": "Café Zürich", "status": "mine"},
			object{"_id": "z3", "itemtype": "task", "name": "Secret plan", "status": "theirs"},
			object{"_id": "z4", "itemtype": "task", "name": "Other", "status": "mine", "hidden": "secret"},
			object{"_id": "z5", "itemtype": "tag", "name": "urgent"},
		)
		scopes := []stores.Scope{{Itemtype: "task", Where: status.Is("mine"), Fields: []query.Field{name}}, {Itemtype: "tag", Fields: []query.Field{name}}}

		for typed, want := range map[string]string{
			"harbour bridge": "z1", "harbuor brige": "z1", "cafe zurich": "z2", "cafezurich": "z2", "zurihc": "z2", "urgnet": "z5", "urg": "z5", "secret": "",
		} {
			found, err := b.store.Fuzzy(t.Context(), typed, scopes, 3)

			if err != nil || len(found) == 0 != (want == "") || want != "" && found[0].ID() != want {
				t.Errorf("Fuzzy(%q) = %v, %v; want %q first", typed, found, err, want)
			}
		}
	})
}

func TestSortsOfAccentedTextFitASmallBudget(t *testing.T) {
	r, all := rand.New(rand.NewPCG(6, 6)), many(2500)
	for i, record := range all {
		record["name"] = fmt.Sprint(pick(r, []string{"Álvaro", "ana", "Émile", "Zoë", "zeno", "Иван", "пётр"}), " ", pick(r, []string{"Núñez", "Ruiz", "Weiß"}), " ", i)
	}
	b := start(t, joetest.Options{Routes: joetest.OnlyLegacy})
	b.Seed(all...)
	b.store.Budget = 2000

	for _, descending := range []bool{false, true} {
		q := query.Query{Itemtype: "task", Sort: []query.Order{{Field: name, Descending: descending}}, Limit: 20}
		b.wantPage(t, q, all)
		for range 4 {
			q.After = q.Position(pick(r, all))
			b.wantPage(t, q, all)
		}
	}
}
