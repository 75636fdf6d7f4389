package query_test

import (
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/spec"
)

func fieldIn(t *testing.T, kind query.Kind, zone string) query.Field {
	t.Helper()
	location, err := time.LoadLocation(zone)
	if err != nil {
		t.Fatal(err)
	}
	return query.Field{Path: "at", Kind: kind, Zone: location}
}

func TestADateIsItsWholeDay(t *testing.T) {
	for _, c := range []struct {
		zone, day, start string
		hours            time.Duration
	}{
		{"UTC", "2026-03-08", "2026-03-08T00:00:00Z", 24},
		{"America/New_York", "2026-03-08", "2026-03-08T05:00:00Z", 23},
		{"Europe/Berlin", "25.10.2026", "2026-10-24T22:00:00Z", 25},
		{"America/Havana", "2024-03-10", "2024-03-10T05:00:00Z", 23}, // no midnight
		{"America/Havana", "2024-11-03", "2024-11-03T04:00:00Z", 25}, // two midnights
		{"America/Santiago", "2024-04-06", "2024-04-06T03:00:00Z", 25},
	} {
		f := fieldIn(t, query.DateTime, c.zone)
		start, _ := time.Parse(time.RFC3339, c.start)
		end := start.Add(c.hours * time.Hour)
		at := func(t time.Time) string { return t.Format(time.RFC3339Nano) }
		stored := []any{at(start.Add(-1)), at(start), c.day, c.day + " 23:59", at(end.Add(-1)), at(end), []any{at(start.Add(-1)), at(end)}}

		for want, e := range map[string]query.Expr{
			".xxxx..": f.Is(c.day, "2001-01-01", c.day),
			"x.....x": f.Test(query.Lt, c.day),
			"xxxxx.x": f.Test(query.Lte, c.day),
			".....xx": f.Test(query.Gt, c.day),
			".xxxxxx": f.Test(query.Gte, c.day),
			".xx..xx": f.Is(at(start), at(end)),
		} {
			for i, v := range stored {
				if got := e.Match(map[string]any{"at": v}); got != (want[i] == 'x') {
					t.Errorf("in %s, %+v on %v is %t", c.zone, e, v, got)
				}
			}
		}
	}
}

func TestATimeAgainstADateIsTheDayThatItsSenderMeans(t *testing.T) {
	f := fieldIn(t, query.Date, "America/New_York")
	for operand, want := range map[string]string{
		"2026-03-05T02:00:00Z": "2026-03-04", "2026-03-05T00:00:00.000Z": "2026-03-05", "2026-03-05T02:00:00+09:00": "2026-03-05", "2026-03-05 02:00": "2026-03-05",
	} {
		if got, _ := f.Read(operand); got != want {
			t.Errorf("%s is %v, want %s", operand, got, want)
		}
	}
}

func TestTheDateOrderDecidesOnlyBetweenTwoDates(t *testing.T) {
	for stored, want := range map[string][3]any{
		"03/12/2026": {"2026-03-12", "2026-12-03", "2026-03-12"},
		"3.12.2026":  {"2026-12-03", "2026-12-03", "2026-03-12"},
		"03-12-2026": {nil, "2026-12-03", "2026-03-12"},
		"12/25/2026": {"2026-12-25", "2026-12-25", "2026-12-25"},
		"2026/03/12": {"2026-03-12", "2026-03-12", "2026-03-12"},
	} {
		for i, order := range []spec.DateOrder{"", spec.DayFirst, spec.MonthFirst} {
			if got, _ := (query.Field{Kind: query.Date, DateOrder: order}).Value(stored); got != want[i] {
				t.Errorf("%s in the order %q is %v, want %v", stored, order, got, want[i])
			}
		}
	}
}
