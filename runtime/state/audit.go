package state

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// Audit keeps the audit trail in a store. Set its Append as [runtime.Config.Audit].
type Audit struct{ State stores.State }

func (a Audit) table() table.Table[runtime.AuditEntry] {
	return table.Table[runtime.AuditEntry]{State: a.State, Kind: "audit"}
}

// Entry returns e as the store keeps it, to commit together with a write.
func (a Audit) Entry(e runtime.AuditEntry) (stores.Entry, error) {
	key, err := uuid.NewV7() // sorts by time
	if err != nil {
		return stores.Entry{}, err
	}
	return a.table().Entry(table.Row[runtime.AuditEntry]{Key: key.String(), Value: e})
}

// Append adds to the trail.
func (a Audit) Append(ctx context.Context, e runtime.AuditEntry) error {
	entry, err := a.Entry(e)
	if err != nil {
		return err
	}
	return a.State.Put(ctx, entry)
}

// An AuditRow is an entry with its place in the trail.
type AuditRow struct {
	runtime.AuditEntry
	// Cursor has [Audit.Newest] go on after this entry.
	Cursor string
}

// Newest yields the trail from its newest entry, or from after a cursor. An error ends it.
func (a Audit) Newest(ctx context.Context, cursor string) iter.Seq2[AuditRow, error] {
	return func(yield func(AuditRow, error) bool) {
		for row, err := range a.table().All(ctx, stores.Range{After: cursor, Descending: true}) {
			if !yield(AuditRow{row.Value, row.Key}, err) {
				return
			}
		}
	}
}

// Since yields the trail from the millisecond of t on, oldest first. An error ends it.
func (a Audit) Since(ctx context.Context, t time.Time) iter.Seq2[runtime.AuditEntry, error] {
	const firstPage = 4
	millis := t.UnixMilli()
	keyStart := fmt.Sprintf("%08x-%04x", millis>>16, millis&0xffff)
	return func(yield func(runtime.AuditEntry, error) bool) {
		for row, err := range a.table().All(ctx, stores.Range{After: keyStart, Limit: firstPage}) {
			if !yield(row.Value, err) {
				return
			}
		}
	}
}
