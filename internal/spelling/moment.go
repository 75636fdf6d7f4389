package spelling

import "time"

// A Moment is a date, perhaps with a time of day and a zone.
type Moment struct {
	// Written has the date and time as they were written, at no offset unless HasZone.
	Written           time.Time
	HasClock, HasZone bool
}

// The instants that RFC 3339 can write in UTC.
var (
	earliest = time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC)
	latest   = time.Date(10_000, time.January, 1, 0, 0, 0, -1, time.UTC)
)

// Instant returns m in UTC, if RFC 3339 can write that. Without a zone of its own, m is
// what the clocks show in zone, and always has an instant.
func (m Moment) Instant(zone *time.Location) (time.Time, bool) {
	if !m.HasZone {
		return clamp(whenClocksShow(m.Written, zone)), true
	}
	t := m.Written.UTC()
	return t, clamp(t).Equal(t)
}

// Day returns the first and the last instant of m's date in zone, in UTC.
func (m Moment) Day(zone *time.Location) (first, last time.Time) {
	year, month, day := m.Written.Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	return clamp(whenClocksShow(midnight, zone)), clamp(whenClocksShow(midnight.AddDate(0, 0, 1), zone).Add(-1))
}

// whenClocksShow takes the first of two times that the clocks show twice, and moves one
// that they skip forward. time.Date promises neither.
func whenClocksShow(wall time.Time, zone *time.Location) time.Time {
	offsetAt := func(t time.Time) time.Duration {
		_, seconds := t.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offsetAt(wall.Add(-24*time.Hour)), offsetAt(wall.Add(24*time.Hour))
	if offsetAt(wall.Add(-before)) != before && offsetAt(wall.Add(-after)) == after {
		return wall.Add(-after).UTC()
	}
	return wall.Add(-before).UTC()
}

func clamp(t time.Time) time.Time {
	switch {
	case t.Before(earliest):
		return earliest
	case t.After(latest):
		return latest
	}
	return t
}
