package query_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func decode(t *testing.T, text string) any {
	t.Helper()
	v, err := jsonvalue.Decode([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func documents(t *testing.T, texts ...string) []map[string]any {
	t.Helper()
	var all []map[string]any
	for _, text := range texts {
		all = append(all, decode(t, text).(map[string]any))
	}
	return all
}

func TestValue(t *testing.T) {
	for kind, cases := range map[query.Kind]map[string]string{
		query.Number: {
			`"31"`: `31`, `" 007 "`: `7`, `"+.50"`: `0.50`, `"-5."`: `-5`, `"9007199254740993"`: `9007199254740993`, `"00"`: `0`,
			`""`: `null`, `"."`: `null`, `"1,000"`: `null`, `"NaN"`: `null`, `"0x10"`: `null`, `true`: `null`, `1e999999`: `null`,
			`"12,500.00"`: `12500.00`, `"12.500,00"`: `12500.00`, `"-1 250"`: `-1250`, `"1\u202f250,5"`: `1250.5`, `"1'250.50"`: `1250.50`,
			`"1,250,000"`: `1250000`, `"1.250.000"`: `1250000`, `"1,23,456"`: `123456`, `"12,5"`: `12.5`, `"0,500"`: `0.500`, `"1234,567"`: `1234.567`,
			`"12.500"`: `12.500`, `"12,500"`: `null`, `"1,2,3"`: `null`, `"12 50"`: `null`, `"1.2.3"`: `null`, `"$5"`: `null`,
		},
		query.Bool: {
			`"true"`: `true`, `"False"`: `false`, `false`: `false`, `""`: `null`, `1`: `true`,
			`0.0`: `false`, `"1"`: `true`, `" Yes"`: `true`, `"NO"`: `false`, `"on"`: `null`, `2`: `null`,
		},
		query.Time: {
			`"09:00:00+02:00"`: `"2000-01-02T07:00:00.000000000Z"`, `"20:00:00.5-05:00"`: `"2000-01-03T01:00:00.500000000Z"`,
			`"12:30 AM"`: `"2000-01-02T00:30:00.000000000Z"`, `"9"`: `null`, `"24:00"`: `null`, `"13:00 pm"`: `null`,
		},
		query.Text: {`31`: `"31"`, `true`: `"true"`, `" "`: `" "`, `""`: `null`, `{}`: `null`},
		query.Date: {
			`"03/04/2026"`: `"2026-03-04"`, `"3/4/2026"`: `"2026-03-04"`, `"2026-03-04T23:30:00-05:00"`: `"2026-03-04"`,
			`"13/04/2026"`: `"2026-04-13"`, `"4.3.2026"`: `"2026-03-04"`, `"12.25.2026"`: `"2026-12-25"`, `"25-12-2026"`: `"2026-12-25"`,
			`"March 4, 2026"`: `"2026-03-04"`, `"4 Mar 2026"`: `"2026-03-04"`, `"04-SEP-2026"`: `"2026-09-04"`, `"Wed, 4th of March 2026"`: `"2026-03-04"`,
			`"2026/3/4"`: `"2026-03-04"`, `"04-03-2026"`: `null`, `"13/13/2026"`: `null`, `"4 Marx 2026"`: `null`, `"March 2026"`: `null`,
			`"02/30/2026"`: `null`, `"3/4/26"`: `null`, `"soon"`: `null`, `20260304`: `null`,
		},
		query.DateTime: {
			`"2026-03-04T23:30:00.5-05:00"`: `"2026-03-05T04:30:00.500000000Z"`, `"2026-03-04"`: `"2026-03-04T00:00:00.000000000Z"`,
			`"Mar 4, 2026 at 9am"`: `"2026-03-04T09:00:00.000000000Z"`, `"25.12.2026, 18:30"`: `"2026-12-25T18:30:00.000000000Z"`,
			`"Wed Mar 04 2026 10:00:00 GMT+0100 (CET)"`: `"2026-03-04T09:00:00.000000000Z"`, `"4 Mar 2026 10:00 CST"`: `null`,
			`"03/04/2026 1:05 pm"`: `"2026-03-04T13:05:00.000000000Z"`, `"9999-12-31T23:00:00-05:00"`: `null`,
		},
		query.Untyped: {`"31"`: `"31"`, `31`: `31`, `""`: `null`, `null`: `null`},
	} {
		for stored, want := range cases {
			f := query.Field{Kind: kind, Zone: time.UTC}

			got, ok := f.Value(decode(t, stored))
			again, _ := f.Read(got)

			if got != decode(t, want) || ok != (got != nil) || again != got {
				t.Errorf("%s as %v = %#v, %v, then %#v; want %s", stored, kind, got, ok, again, want)
			}
		}
	}
}

func TestNumbersCompareExactly(t *testing.T) {
	number := rapid.StringMatching(`-?(0|[1-9][019]{0,20})(\.[019]{1,4})?([eE][-+]?[0-3]?[0-9]{1,2})?`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := json.Number(number.Draw(t, "a")), json.Number(number.Draw(t, "b"))

		if got, want := query.Compare(a, b), jsonvalue.Rat(a).Cmp(jsonvalue.Rat(b)); got != want {
			t.Fatalf("Compare = %d, want %d", got, want)
		}
	})
}

func TestMatch(t *testing.T) {
	record := documents(t, `{"n":"31","blank":"","tags":["a",["b"]],"lines":[{"qty":1},{"qty":"7"}],"a.b":true,"o":{},"s":"Hello"}`)[0]
	n, qty := query.Field{Path: "n", Kind: query.Number}, query.Field{Path: "lines.qty", Kind: query.Number}
	untyped := func(path string) query.Field { return query.Field{Path: path} }
	holds := []query.Expr{
		{}, n.Is(json.Number("31.0")), n.Test(query.Gt, "4"), n.Test(query.Lte, "31"), untyped("tags").Is("b"),
		query.All(qty.Test(query.Lt, "2"), qty.Test(query.Gte, "7")), untyped("a.b").Is(true), untyped("o").Exists(),
		untyped("s").Test(query.Contains, "ELL"), untyped("s").Test(query.Regexp, "^H"), query.Negate(untyped("gone").Is("x")),
	}
	fails := []query.Expr{
		query.Any(), n.Is(), n.Test(query.Lt, "31"), n.Test(query.Gt, "many"), untyped("n").Is(json.Number("31")),
		untyped("n").Test(query.Gt, json.Number("1")), untyped("blank").Exists(), untyped("blank").Test(query.Lt, "z"),
		untyped("s").Test(query.Regexp, "("),
	}

	for i, e := range slices.Concat(holds, fails) {
		if got := e.Match(record); got != (i < len(holds)) {
			t.Errorf("%+v = %v", e, got)
		}
	}
}

func TestRunPagesInOrder(t *testing.T) {
	records := documents(t, `{"_id":"e"}`, `{"_id":"d","n":"10"}`, `{"_id":"c","n":[1,20]}`, `{"_id":"b","n":10}`,
		`{"_id":"a","n":""}`, `{"_id":"f","n":9,"_deleted":"False"}`, `{"_id":"g","n":5,"_deleted":true}`)
	for descending, want := range map[bool]string{false: "cfbdae", true: "cbdfae"} {
		q := query.Query{Sort: []query.Order{{Field: query.Field{Path: "n", Kind: query.Number}, Descending: descending}}, Limit: 2}

		got := ""
		for range records {
			for _, r := range query.Run(q, records, func(r map[string]any) map[string]any { return r }) {
				got, q.After = got+fmt.Sprint(r["_id"]), q.Position(r)
			}
		}

		if got != want {
			t.Errorf("descending %v: got %s, want %s", descending, got, want)
		}
	}
}

func TestFieldsOfAResource(t *testing.T) {
	text := &schema.Schema{Type: schema.String}
	defs := schema.Defs{"Line": {Type: schema.Object, Properties: map[string]*schema.Schema{
		"qty": {Type: schema.Integer | schema.Null}, "part": {Ref: "Line"},
	}}}
	r := &spec.Resource{Defs: defs.Get, References: []spec.Reference{{Field: "owner"}, {Field: "notes.by"}}, Schema: &schema.Schema{
		Properties: map[string]*schema.Schema{
			"about": text, "name": text, "owner": text, "lines": {Type: schema.Array, Items: &schema.Schema{Ref: "Line"}},
			"due": {AnyOf: []*schema.Schema{{Type: schema.String, Format: "date"}, {Type: schema.Null}}},
		},
	}}

	for path, want := range map[string]query.Kind{
		"due": query.Date, "lines.part.qty": query.Number, "notes.by": query.Text, "updated": query.DateTime, "other": query.Untyped,
	} {
		if f, declared := query.FieldOf(r, path); f.Kind != want || declared != (path != "other") {
			t.Errorf("%s is %v, declared %v", path, f.Kind, declared)
		}
	}
	if got := query.Searchable(r); !slices.Equal(got, []query.Field{{Path: "name", Kind: query.Text}, {Path: "about", Kind: query.Text}}) {
		t.Errorf("Searchable = %v", got)
	}
	if got := query.Declared(r); len(got) != 6 {
		t.Errorf("Declared = %v", got)
	}
}

func TestRank(t *testing.T) {
	records := documents(t, `{"_id":"long","name":"Website redesign, phase 2"}`, `{"_id":"exact","name":"Website Redesign"}`,
		`{"_id":"info","name":"Kickoff","info":"the website redesign"}`, `{"_id":"half","name":"Website launch"}`,
		`{"_id":"cafe","name":"Café accommodation","secret":"website redesign"}`)
	for text, want := range map[string][]string{
		"website redesign": {"exact", "long", "info"}, "wbesite redezign": {"exact", "long", "info"},
		"websiteredesign": {"exact", "long", "info"}, "launch party": {"half"}, "kick": {"info"}, "CAFE": {"cafe"},
		"acommodation": {"cafe"}, "accomodaton": {"cafe"}, "zebra": nil, "!": nil,
	} {
		var got []string
		for _, hit := range query.Rank(query.NewSearch(text), records, func(r map[string]any) (map[string]any, []query.Field) {
			return r, []query.Field{{Path: "name"}, {Path: "info"}}
		}) {
			got = append(got, fmt.Sprint(hit.Record["_id"]))
		}

		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q finds %v, want %v", text, got, want)
		}
	}
}
