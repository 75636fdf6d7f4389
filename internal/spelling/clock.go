package spelling

import (
	"regexp"
	"time"
)

// clockForm ends as JavaScript's dates may, with the zone's name in parentheses.
var clockForm = regexp.MustCompile(`^(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?)?(?: ?([ap])\.?m\.?)?` +
	`(?: ?(z|utc|gmt)?(?:([-+])(\d\d)(?::?(\d\d))?(?: \([^()]*\))?)?)$`)

// ClockDay is the day on which Clock places a time.
var ClockDay = time.Date(2000, time.January, 2, 0, 0, 0, 0, time.UTC)

// Clock reads text as a time of day, on ClockDay. Without an offset it is in UTC, since
// a zone's offset depends on the date.
func Clock(v any) (time.Time, bool) {
	m, ok := at(ClockDay, plain(trimmed(v)))
	return m.Written, ok
}

// at reads a time of day on a date.
func at(date time.Time, clock string) (Moment, bool) {
	m := clockForm.FindStringSubmatch(clock)
	if m == nil {
		return Moment{}, false
	}
	hour, minute, second, nanosecond := number(m[1]), number(m[2]), number(m[3]), number((m[4] + "000000000")[:9])
	half, zoneName, sign, zoneHours, zoneMinutes := m[5], m[6], m[7], number(m[8]), number(m[9])
	loneHour := half == "" && m[2] == ""
	if loneHour || hour > 23 || half != "" && hour > 12 || minute > 59 || second > 59 || zoneHours > 23 || zoneMinutes > 59 {
		return Moment{}, false
	}
	switch half {
	case "a":
		hour %= 12
	case "p":
		hour = hour%12 + 12
	}
	offset := zoneHours*3600 + zoneMinutes*60
	if sign == "-" {
		offset = -offset
	}
	written := time.Date(date.Year(), date.Month(), date.Day(), hour, minute, second, nanosecond, time.FixedZone("", offset))
	return Moment{Written: written, HasClock: true, HasZone: zoneName+sign != ""}, true
}
