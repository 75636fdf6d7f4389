package query

import (
	"cmp"
	"slices"
	"time"
	_ "time/tzdata" // so that TZ works in an image, or on a system, without zone files

	"github.com/joinery-mcp/joinery/internal/spelling"
)

// instant has a fixed width, so that instants compare as text.
const instant = "2006-01-02T15:04:05.000000000Z"

// Location returns the zone in which the field's days begin and end.
func (f Field) Location() *time.Location { return cmp.Or(f.Zone, time.Local) }

// timeValue is [Field.Value] for a Date, a DateTime or a Time.
func (f Field) timeValue(stored any) (any, bool) {
	if f.Kind == Time {
		t, ok := spelling.Clock(stored)
		return present(t.UTC().Format(instant), ok)
	}
	m, ok := spelling.Date(stored, f.DateOrder)
	if !ok {
		return nil, false
	}
	if f.Kind == Date {
		return m.Written.Format(time.DateOnly), true
	}
	t, ok := m.Instant(f.Location())
	return present(t.Format(instant), ok)
}

// timeOperand is [Field.Read] where an operand means something else than a stored value.
func (f Field) timeOperand(v any) (any, bool) {
	m, ok := spelling.Date(v, f.DateOrder)
	_, offset := m.Written.Zone()
	switch {
	case !ok:
	case f.Kind == DateTime && !m.HasClock:
		return m.Written.Format(time.DateOnly), true
	case f.Kind == Date && m.HasZone && offset == 0 && !m.Written.Truncate(24*time.Hour).Equal(m.Written):
		// A time in UTC does not say whose day is meant. Its midnight is a date in disguise.
		return f.Value(m.Written.In(f.Location()).Format(time.DateOnly))
	case f.Kind == Time && m.Written.Format(instant) == v && m.Written.Sub(spelling.ClockDay).Abs() < 48*time.Hour:
		return v, true
	}
	return f.Value(v)
}

// day returns the first and last instants of an operand, as [Field.Read] gives it, that
// stands for a whole day.
func (f Field) day(operand any) (first, last string, ok bool) {
	if text, _ := operand.(string); f.Kind != DateTime || len(text) != len(time.DateOnly) {
		return "", "", false
	}
	m, _ := spelling.Date(operand, f.DateOrder)
	from, to := m.Day(f.Location())
	return from.Format(instant), to.Format(instant), true
}

// during tests an instant against the Values of a During.
func during(bounds []any) func(any) bool {
	return func(v any) bool {
		i, found := slices.BinarySearchFunc(bounds, v, Compare)
		return found || i%2 == 1
	}
}

// Zoneless reports whether a DateTime field has a value in a record that names no zone,
// so that its instant depends on [Field.Location].
func (f Field) Zoneless(fields map[string]any) bool {
	return f.Kind == DateTime && reach(fields, f.Path, func(stored any) bool {
		m, ok := spelling.Date(stored, f.DateOrder)
		return ok && !m.HasZone
	})
}
