package transfer

import (
	"context"
	"errors"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/internal/history"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

// givesAccess takes every kind of entry for one that can be revoked, unless it is known
// to be harmless.
func givesAccess(kind string) bool {
	return !slices.Contains([]string{history.Kind, "audit", "receipts", "keys"}, kind)
}

// restoreAccess stores an archive's tokens, grants, sessions and accounts, unless the
// store may have revoked any. They go in last and at once, with the seal: a restore that
// was interrupted has loaded none, and an older archive can add none afterwards.
func (im *importer) restoreAccess(ctx context.Context) error {
	seal := table.Seal()
	_, err := im.db.State().Get(ctx, seal.Kind, seal.Key)
	if err == nil {
		im.result.Withheld = len(im.access)
	}
	if !errors.Is(err, stores.ErrNotFound) {
		return err
	}
	if err := im.db.State().Put(ctx, append(im.access, seal)...); err != nil {
		return err
	}
	im.result.Entries += len(im.access)
	return nil
}
