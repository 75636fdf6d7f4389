package joestore

import (
	"encoding/json"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func TestPatternsMissNoNumberInText(t *testing.T) {
	var spelt []string
	for _, whole := range []string{"", "0", "1", "9", "10", "19", "20", "21", "99", "100", "209", "210", "1000"} {
		for _, before := range []string{"", "-", "+", " 0", "-0"} {
			for _, after := range []string{"", ".", ".0", ".5", ".05 ", "e1", ".5E-2"} {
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
			value, ok := query.Number.Normalize(stored)
			order := query.Compare(value, bound)
			if ok && (order <= 0 && !below.MatchString(stored) || order >= 0 && !above.MatchString(stored) || order == 0 && !same.MatchString(stored)) {
				t.Errorf("with the bound %s, %q is missed", bound, stored)
			}
		}
	}
}

func TestMonthFirstDatesAreMatchedExactly(t *testing.T) {
	day := func(n int) time.Time { return time.Date(2028, 12, n, 0, 0, 0, 0, time.UTC) }
	for bound := 0; bound < 800; bound += 29 {
		for _, below := range []bool{true, false} {
			pattern := regexp.MustCompile(otherDates(day(bound).Format(time.DateOnly), below))

			for n := range 800 {
				for _, stored := range []string{day(n).Format("01/02/2006"), day(n).Format("1/2/2006 ") + strconv.Itoa(n%24) + ":00"} {
					if want := n == bound || n < bound == below; pattern.MatchString(stored) != want {
						t.Fatalf("%s on %q is not %t", pattern, stored, want)
					}
				}
			}
		}
	}
}
