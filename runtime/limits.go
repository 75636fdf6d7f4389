package runtime

import (
	"errors"
	"time"
)

// Limits bound the work that one caller can ask for. Numbers are bounded too,
// by jsonvalue.MaxNumber.
type Limits struct {
	// BodyBytes bounds a request.
	BodyBytes int
	// Nesting bounds the depth of objects and lists in arguments.
	Nesting int
	// PageSize bounds the records in one page.
	PageSize int
	// BatchSize bounds the records written at once without a preview.
	BatchSize int
	// ReferenceDepth bounds the levels of references that a read expands.
	ReferenceDepth int
	// ResultBytes bounds a result's JSON.
	ResultBytes int
	// CallTime bounds one call.
	CallTime time.Duration
	// Rate bounds requests per identity and second, in bursts of up to twice
	// that. Zero is no limit.
	Rate float64
	// Sessions and SessionTime bound a stateful server's sessions, and how long
	// one may be idle.
	Sessions    int
	SessionTime time.Duration
}

// DefaultLimits returns the limits that a server starts with.
func DefaultLimits() Limits {
	return Limits{
		BodyBytes:      4 << 20,
		Nesting:        64,
		PageSize:       200,
		BatchSize:      25,
		ReferenceDepth: 3,
		ResultBytes:    256 << 10,
		CallTime:       60 * time.Second,
		Rate:           100,
		Sessions:       1000,
		SessionTime:    30 * time.Minute,
	}
}

func (l Limits) check() error {
	if min(l.BodyBytes, l.Nesting, l.PageSize, l.BatchSize, l.ReferenceDepth, l.ResultBytes, l.Sessions) <= 0 ||
		min(l.CallTime, l.SessionTime) <= 0 || l.Rate < 0 {
		return errors.New("every limit must be above zero, except that a rate of zero is no limit")
	}
	return nil
}
