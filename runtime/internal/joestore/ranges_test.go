package joestore

import (
	"encoding/json"
	"regexp"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func TestPatternsMissNoNumberInText(t *testing.T) {
	var spelt []string
	for _, whole := range []string{"", "0", "1", "9", "10", "19", "20", "21", "99", "100", "209", "210", "1000", "1000.5", "20001"} {
		for _, before := range []string{"", "-", "+", " 0", "-0"} {
			for _, after := range []string{"", ".", ".0", ".5", ".05 ", "e1", ".5E-2", ",5", ",50", ",000.5", ".000,5", " 000", "\u00a0001", ".000.000", ",000,000"} {
				spelt = append(spelt, before+whole+after)
			}
		}
	}
	for _, text := range spelt {
		bound := json.Number(text)
		if !jsonvalue.IsNumber(text) || !shortNumber.MatchString(text) {
			continue
		}
		below, above, same := regexp.MustCompile(numerals(text, true)), regexp.MustCompile(numerals(text, false)), regexp.MustCompile(digitsOf(bound))

		for _, stored := range spelt {
			value, ok := query.Field{Kind: query.Number}.Value(stored)
			order := query.Compare(value, bound)
			if ok && (order <= 0 && !below.MatchString(stored) || order >= 0 && !above.MatchString(stored) || order == 0 && !same.MatchString(stored)) {
				t.Errorf("with the bound %s, %q is missed", bound, stored)
			}
		}
	}
}

func TestSlashedDatesAreMatchedExactly(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2028, 12, n, 0, 0, 0, 0, time.UTC) }
	for bound := 0; bound < 800; bound += 29 {
		for _, below := range []bool{true, false} {
			for _, layouts := range [][]string{{"01/02/2006", "1/2/2006 15:04"}, {"02/01/2006", "2/1/2006 15:04"}} {
				pattern := regexp.MustCompile(slashedDates(day(bound).Format(time.DateOnly), below, layouts[0] == "02/01/2006"))

				for n := range 800 {
					stored := day(n).Format(layouts[n%2])
					if want := n == bound || n < bound == below; pattern.MatchString(stored) != want {
						t.Fatalf("%s on %q is not %t", pattern, stored, want)
					}
				}
			}
		}
	}
}
