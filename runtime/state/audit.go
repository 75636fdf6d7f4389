package state

import (
	"context"
	"encoding/json"
	"iter"

	"github.com/google/uuid"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const auditKind = "audit"

// Audit keeps the audit trail.
type Audit struct{ State stores.State }

// AuditEntry returns e as a new entry, to commit together with a write.
func AuditEntry(e runtime.AuditEntry) (stores.Entry, error) {
	key, err := uuid.NewV7() // sorts by time
	if err != nil {
		return stores.Entry{}, err
	}
	value, err := json.Marshal(e)
	return stores.Entry{Kind: auditKind, Key: key.String(), Value: value}, err
}

// Append adds to the trail. It serves as runtime.Config.Audit.
func (a Audit) Append(ctx context.Context, e runtime.AuditEntry) error {
	entry, err := AuditEntry(e)
	if err != nil {
		return err
	}
	return a.State.Put(ctx, entry)
}

// Newest yields the trail from its newest entry, or from after a cursor, each
// with its own cursor. It sets *err and stops at the first error.
func (a Audit) Newest(ctx context.Context, cursor string, err *error) iter.Seq2[string, runtime.AuditEntry] {
	return All[runtime.AuditEntry](ctx, a.State, stores.Range{Kind: auditKind, After: cursor, Descending: true}, err)
}
