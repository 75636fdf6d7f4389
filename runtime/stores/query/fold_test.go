package query_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func TestFold(t *testing.T) {
	for text, want := range map[string]string{
		"Núñez": "nunez", "Nu\u0301n\u0303ez": "nunez", "Straße": "strasse", "STRAẞE": "strasse", "Łódź": "lodz", "Ærø": "aero",
		"İstanbul ılık": "istanbul ilik", "ΟΔΌΣ οδός": "οδοσ οδοσ", "Việt": "viet", "ﬁn Ａ": "fin a", "O’Neil": "o'neil", "Ёлка": "елка",
		"שָׁלוֹם": "שלום",
		// These marks make other letters.
		"Йод и\u0306 Її": "йод й її", "が か\u3099": "が が", "कुल": "कुल", "한": "한", "≠": "≠",
	} {
		if got := query.Fold(text); got != want {
			t.Errorf("Fold(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTextSortsByItsFoldAndIDsByTheirBytes(t *testing.T) {
	records := documents(t, `{"_id":"1","s":"Zebra"}`, `{"_id":"2","s":"Apple"}`, `{"_id":"3","s":"Émile"}`, `{"_id":"4","s":"apple"}`,
		`{"_id":"a","s":"mango"}`, `{"_id":"B","s":"mango"}`)
	s := query.Field{Path: "s", Kind: query.Text}
	for want, q := range map[string]query.Query{
		"423Ba1": {Sort: []query.Order{{Field: s}}},
		"1Ba324": {Sort: []query.Order{{Field: s, Descending: true}}},
		"1234Ba": {Sort: []query.Order{{Field: query.ID}}},
		"234":    {Where: query.All(s.Test(query.Gte, "APPLE"), s.Test(query.Lte, "emile"))},
		"13Ba":   {Where: s.Test(query.Gt, "apple")},
		"4":      {Where: s.Is("apple", "emile")},
		"24":     {Where: s.Same(" ÁPPLE ")},
		"3":      {Where: s.Test(query.Contains, "EMI")},
	} {
		var got []string
		for _, r := range query.Run(q, records, func(r map[string]any) map[string]any { return r }) {
			got = append(got, fmt.Sprint(r["_id"]))
		}

		if strings.Join(got, "") != want {
			t.Errorf("%+v finds %s, want %s", q, got, want)
		}
	}
}

func TestAnEnumValueInAnotherCaseIsTheOneMemberThatFits(t *testing.T) {
	enum := &schema.Schema{Enum: []any{"EUR", "mb", "MB"}}
	r := &spec.Resource{TenantField: "org", Schema: &schema.Schema{Properties: map[string]*schema.Schema{"unit": enum, "org": enum}}}
	for _, c := range [][3]string{{"unit", "eur", "EUR"}, {"unit", "Mb", "Mb"}, {"unit", "MB", "MB"}, {"unit", "yen", "yen"}, {"org", "eur", "eur"}} {
		f, _ := query.FieldOf(r, c[0])

		if got, _ := f.Value(c[1]); got != c[2] {
			t.Errorf("%s in %s is %v, want %s", c[1], c[0], got, c[2])
		}
	}
}

func TestUnreadableAndDeleted(t *testing.T) {
	flag := query.Field{Path: "_deleted", Kind: query.Bool}
	for stored, want := range map[string]struct{ unreadable, deleted bool }{
		`null`: {}, `""`: {}, `0`: {}, `false`: {}, `"False"`: {}, `"no"`: {}, `[]`: {},
		`true`: {deleted: true}, `1`: {deleted: true}, `"on"`: {true, true}, `{}`: {true, true}, `[true, "on"]`: {true, true},
	} {
		record := documents(t, `{"_deleted":`+stored+`}`)[0]

		unreadable, deleted := flag.Unreadable().Match(record), query.Deleted(record)

		if unreadable != want.unreadable || deleted != want.deleted || query.IsDeleted().Match(record) != deleted {
			t.Errorf("%s is unreadable: %t, deleted: %t", stored, unreadable, deleted)
		}
	}
}
