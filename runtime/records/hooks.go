package records

import (
	"context"

	"github.com/joinery-mcp/joinery/runtime"
)

// A Write is one record's change, as hooks see it: whole and as stored, whatever
// the caller may see.
type Write struct {
	Action       Action
	Itemtype, ID string
	// Before is nil for a create.
	Before, After map[string]any
	// Preview says that nothing will be stored.
	Preview bool
}

// Before adds a hook that runs before each record is checked and written, by any
// tool. It may change w.After, or refuse with an error. It also runs for a
// preview and again after a lost race, so it should have no other effect.
func Before(hook func(ctx context.Context, w *Write) error) runtime.Option {
	return func(cfg *runtime.Config) {
		svc := serviceOf(cfg)
		svc.before = append(svc.before, hook)
	}
}

// After adds a hook that runs once for each record that was written.
func After(hook func(ctx context.Context, w Write)) runtime.Option {
	return func(cfg *runtime.Config) {
		svc := serviceOf(cfg)
		svc.after = append(svc.after, hook)
	}
}
