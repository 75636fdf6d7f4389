package storedata

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// A Random makes drifted records of Resources, and questions about them.
type Random struct {
	*rand.Rand
	plain  bool
	paths  []string
	values map[string][]any
}

var (
	long  = strings.Repeat("é", 70)
	zones = []*time.Location{time.UTC, time.FixedZone("", -5*3600), time.FixedZone("", 14*3600)}
	words = strings.Fields("alpha alpine alps beta betamax bat gamma Gämma grammar accommodation accordion website web site 12 123 go жизнь Straße strasse Ørsted Núñez йод")
)

// NewRandom returns a seeded Random. plain is as in storetest.Subject.
func NewRandom(seed uint64, plain bool) *Random {
	numbers := []any{"31", " 4", "", "many", "-0.5", "1,004.00", "2,5", "1,004", json.Number("31"), json.Number("4"), json.Number("-7"), json.Number("0"), json.Number("2.5")}
	r := &Random{Rand: rand.New(rand.NewPCG(seed, 0)), plain: plain, paths: strings.Fields("name org owner priority done due mixed tags lines.qty created seen opens currency extra")}
	if !plain {
		numbers = append(numbers, json.Number("9007199254740992"), json.Number("9007199254740993"), "9007199254740993", json.Number("3.1e1"))
		r.paths = append(r.paths, "a.b", "$cost")
	}
	texts := []any{"a", "a", "a", "B", "ab", "", "$a", "31", json.Number("31"), true, long + "a", long + "Web", "a\x00b", "a\x00a",
		"A", "á", "a\u0301", " a ", "b", "Ab", "a\x02", "Aß", "ass", long[:100], strings.ToUpper(long[:100])}
	dates := []any{"2026-03-04", "03/04/2026", "4/3/2026", "2025-12-31T23:30:00-05:00", "2026-01-01T04:30:00.000Z", "", "soon", "25/12/2026", "4 Mar 2026"}
	times := []any{"2026-03-08", "2026-03-08T04:59:59Z", "2026-03-08T05:00:00Z", "2026-03-09T03:59:59.5Z", "2026-03-09T04:00:00Z", "2026-03-09", "soon"}
	r.values = map[string][]any{
		"name": texts, "org": {"x", "x", "x", "y"}, "owner": texts, "tags": texts, "mixed": append(texts, numbers...), "extra": texts,
		"priority": numbers, "lines.qty": numbers, "a.b": numbers, "$cost": numbers, "due": dates, "created": append(times[1:5:5], dates[3:5]...),
		"seen": append(times, "2026-03-08 23:30", "March 7, 2026 11:30 pm", "9999-12-31"), "opens": {"09:00:00+02:00", "07:00:00Z", "8:00 am", "20:00:00-05:00", "noon"},
		"currency": {"EUR", "eur", "USD", "gbp", " usd\u00a0"}, "done": {true, false, "true", "False", "", "yes", json.Number("0"), "on"}, "_id": {"r1", "r20", "r3", "r77"},
	}
	return r
}

// Pick returns one of the values.
func Pick[T any](r *Random, from ...T) T { return from[r.IntN(len(from))] }

func (r *Random) value(path string) any { return Pick(r, r.values[path]...) }

// Record returns a record with the id "r<n>".
func (r *Random) Record(n int) stores.Record {
	fields := map[string]any{"_id": fmt.Sprint("r", n), "itemtype": "task", "info": r.phrase(4)}
	if n%5 == 0 {
		fields["itemtype"] = "person"
	}
	if r.IntN(5) == 0 {
		fields["_deleted"] = Pick[any](r, true, "true", false, "False")
		if !r.plain && r.IntN(3) == 0 {
			fields["_deleted"] = Pick[any](r, nil, "", json.Number("0"), json.Number("1"))
		}
	}
	for _, path := range r.paths {
		v := r.value(path)
		switch odd := r.IntN(12); {
		case odd == 0:
			continue
		case path == "org" || path == "created":
			// Stores have shortcuts for fields in which no record has a list.
		case odd == 1:
			v = Pick[any](r, nil, []any{}, map[string]any{"x": v})
		case odd == 2 && path != "due" || path == "tags":
			if r.plain {
				v = []any{v, r.value(path)}
			} else {
				v = []any{v, []any{r.value(path)}}
			}
		case odd > 5 && path == "name":
			v = r.phrase(3)
		}
		if path == "lines.qty" {
			path, v = "lines", []any{map[string]any{"qty": v}, map[string]any{}}
		}
		fields[path] = v
	}
	return stores.Record{Fields: fields}
}

func (r *Random) phrase(most int) string {
	chosen := make([]string, 1+r.IntN(most))
	for i := range chosen {
		chosen[i] = Pick(r, words...)
	}
	return strings.Join(chosen, " ")
}

func (r *Random) field() query.Field {
	if r.IntN(20) == 0 {
		return query.ID
	}
	f := Field(Pick(r, r.paths...))
	if f.Kind == query.DateTime {
		f.Zone = Pick(r, zones...)
	}
	return f
}

func (r *Random) expr(depth int) query.Expr {
	f := r.field()
	bound := func() query.Expr { return f.Test(Pick(r, query.Lt, query.Lte, query.Gt, query.Gte), r.value(f.Path)) }
	switch n := r.IntN(8 + 4*min(depth, 1)); n {
	case 0, 1:
		return f.Is(r.value(f.Path))
	case 2:
		return f.Is(r.value(f.Path), r.value(f.Path), r.value(f.Path))
	case 3, 4:
		return bound()
	case 5:
		return query.All(bound(), bound())
	case 6:
		return Pick(r, f.Exists(), f.Unreadable(), query.Negate(f.Unreadable()), f.Same(fmt.Sprint(r.value(f.Path))), Field("created").Is("2026-03-08", "2026-01-01"))
	case 7:
		part := Pick(r, "A", "LPH", "ämma", "a bet", "123", "zebra", "web", "STRASS", "nunez")
		either := query.Any(Field("name").Test(query.Contains, part), Field("info").Test(query.Contains, part))
		return Pick(r, either, f.Test(query.Contains, part), f.Test(query.Regexp, "^[a3]"))
	case 8:
		return query.Negate(r.expr(depth - 1))
	case 9:
		return query.Any(r.expr(depth-1), r.expr(depth-1))
	}
	return query.All(r.expr(depth-1), r.expr(depth-1))
}

// Query returns a first page.
func (r *Random) Query() query.Query {
	q := query.Query{Itemtype: Pick(r, "task", "task", "task", ""), Limit: Pick(r, 0, 1, 2, 7, 30), Offset: Pick(r, 0, 0, 3), Deleted: r.IntN(6) == 0}
	if r.IntN(4) > 0 {
		q.Where = r.expr(2)
	}
	for range Pick(r, 0, 1, 1, 1, 2) {
		f := r.field()
		if tested := q.Where.Fields(); len(tested) > 0 && r.IntN(3) == 0 {
			f = Pick(r, tested...)
		}
		q.Sort = append(q.Sort, query.Order{Field: f, Descending: r.IntN(2) == 0})
	}
	return q
}

// Search returns a text, often with a typo, and scopes for it.
func (r *Random) Search() (string, []stores.Scope) {
	text := []rune(r.phrase(3))
	switch i := r.IntN(len(text) - 1); r.IntN(6) {
	case 0:
		text[i] = 'x'
	case 1:
		text[i], text[i+1] = text[i+1], text[i]
	case 2:
		text = append(text[:i], text[i+1:]...)
	case 3:
		text = append(text[:i+1], text[i:]...)
	}
	var scopes []stores.Scope
	for _, itemtype := range []string{"task", "person"}[:1+r.IntN(2)] {
		name, info := Field("name"), Field("info")
		scopes = append(scopes, stores.Scope{
			Itemtype: itemtype, Where: Pick(r, query.Expr{}, Field("org").Is("y"), r.expr(1)),
			Fields: Pick(r, []query.Field{name, info}, []query.Field{name, info}, []query.Field{info}, []query.Field{name, Field("tags")}),
		})
	}
	return string(text), scopes
}
