package transfer

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/history"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// identical reports whether the store has exactly the item's record.
func (it item) identical() bool {
	return it.old.Fields != nil && reflect.DeepEqual(it.old.Fields, it.record.Fields)
}

// checkReplace says why an item may not take the place of the store's record.
func (im *importer) checkReplace(it item) error {
	switch o := im.options; {
	case it.old.Fields == nil, (o.Replace || it.archived) && it.identical():
		return nil
	case !o.Replace && it.archived:
		return fmt.Errorf("%s is in the store with other values; restore the archive into a new store", it.key())
	case !o.Replace:
		return fmt.Errorf("%s is already in the store; use --replace to replace it", it.key())
	case o.OverwriteNewer:
		return nil
	}
	stored, copied, now := im.updated(it.old), im.updated(it.record), time.Now()
	// A date in the future came by an import, and an edit replaces it with an earlier one.
	if stored.After(copied) || copied.After(now) && !stored.IsZero() && stored.Before(now) {
		return fmt.Errorf("%s was edited at %s, and this copy lacks that edit; export it again and redo your change, or see import --help",
			it.key(), stored.Format(time.RFC3339))
	}
	return nil
}

// updated returns when a tool last wrote a record, or zero if the record does not say.
func (im *importer) updated(r stores.Record) (latest time.Time) {
	names := []string{"updated", "joeUpdated"}
	if known := im.options.resource(r.Itemtype()); known != nil {
		names = []string{query.Updated(known).Path}
	}
	for _, name := range names {
		text, _ := r.Fields[name].(string)
		if t, err := time.Parse(time.RFC3339, text); err == nil && t.After(latest) {
			latest = t
		}
	}
	return latest
}

// trail returns the history of some replaced records, and their audit entries.
func (im *importer) trail(replaced []item) (entries []stores.Entry, err error) {
	now, targets := time.Now().UTC(), map[string][]string{}
	for _, it := range replaced {
		e := im.historyEntry(it, now)
		entry, err := history.Table(nil).Entry(table.Row[history.Entry]{Key: history.Key(it.record.ID(), now), Value: e})
		if err != nil {
			return nil, err
		}
		tenant := strings.Join(e.Owners, ",")
		entries, targets[tenant] = append(entries, entry), append(targets[tenant], e.Itemtype+"/"+it.record.ID())
	}
	// The console shows each tenant its own entries.
	for tenant, all := range targets {
		for some := range slices.Chunk(all, pageSize) {
			entry, err := state.Audit{}.Entry(runtime.NewAuditEntry(runtime.Identity{Tenant: tenant}, history.Import, runtime.OK, some...))
			if err != nil {
				return nil, err
			}
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func (im *importer) historyEntry(it item, now time.Time) history.Entry {
	before, after, r := it.old.Fields, it.record.Fields, im.options.resource(it.record.Itemtype())
	e := history.Entry{Time: now, Tenant: new(""), Tool: history.Import, Action: "update", Itemtype: it.record.Itemtype(), Owners: history.Owners(r, after)}
	switch {
	case it.old.Itemtype() != e.Itemtype || !slices.Equal(history.Owners(r, before), e.Owners):
		// To its new owner the record is new. Before is kept, and never shown.
		e.Action, e.Change = "create", history.Change{Before: before, After: after}
		return e
	case query.Deleted(after) && !query.Deleted(before):
		e.Action = "delete"
	case query.Deleted(before) && !query.Deleted(after):
		e.Action = "restore"
	}
	e.Change = history.Diff(before, after)
	return e
}
