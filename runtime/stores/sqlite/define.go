package sqlite

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/spec"
)

// reindexBatch is how many records one transaction indexes. Others may write
// between two of them.
const reindexBatch = 10_000

// Define changes the indexes of the itemtypes that it is given, and no others.
// If it is interrupted, the next call starts that work again.
func (s records) Define(ctx context.Context, resources []*spec.Resource) error {
	var changed []*spec.Resource
	err := s.db.read(ctx, func(c *conn) error {
		for _, r := range resources {
			layout, err := c.layout(r.Name)
			if err != nil {
				return err
			}
			if !slices.Equal(layout, layout.Redefine(r)) || len(layout.Pending()) > 0 {
				changed = append(changed, r)
			}
		}
		return nil
	})
	if err != nil || len(changed) == 0 {
		return err
	}
	pending := make([]index.Layout, len(changed))
	err = s.db.write(ctx, func(c *conn) (err error) {
		for i := 0; i < len(changed) && err == nil; i++ {
			pending[i], err = c.redefine(changed[i])
		}
		return err
	})
	for i, fields := range pending {
		for after, done := "", len(fields) == 0; !done && err == nil; {
			err = s.db.write(ctx, func(c *conn) (err error) {
				after, err = c.reindex(changed[i].Name, fields, after)
				return err
			})
			done = after == ""
		}
	}
	return err
}

// redefine stores r's layout, and returns the fields that are not ready.
func (c *conn) redefine(r *spec.Resource) (index.Layout, error) {
	old, err := c.layout(r.Name)
	if err != nil {
		return nil, err
	}
	layout := old.Redefine(r)
	for _, f := range old {
		if !layout.Has(f) {
			if err := c.exec("DELETE FROM keys WHERE field = ?", f.ID); err != nil {
				return nil, err
			}
		}
	}
	if err := c.revive(r.Name); err != nil {
		return nil, err
	}
	counts, err := c.queryRow("SELECT last_field, (SELECT live FROM itemtypes WHERE name = ?) FROM counters", r.Name)
	if err != nil {
		return nil, err
	}
	last := layout.Number(counts.int(0))
	if counts.int(1) == 0 {
		layout = layout.Finish(layout)
	}
	if err := c.exec("UPDATE counters SET last_field = ?", last); err != nil {
		return nil, err
	}
	return layout.Pending(), c.setLayout(r.Name, layout)
}

// revive unmarks the records that an older format took for deleted, and counts the live ones.
func (c *conn) revive(itemtype string) error {
	var live []string
	err := c.rows("SELECT "+rowColumns+" FROM records r WHERE itemtype = ? AND deleted = 1", []any{itemtype}, func(row index.Row) bool {
		if !row.Deleted() {
			live = append(live, row.ID)
		}
		return true
	})
	if err == nil && len(live) > 0 {
		err = c.exec("UPDATE records SET deleted = 0 WHERE id IN (SELECT value FROM json_each(?))", jsonArray(live))
	}
	if err != nil {
		return err
	}
	return c.exec("UPDATE itemtypes SET live = (SELECT count(*) FROM records WHERE itemtype = ?1 AND deleted = 0) WHERE name = ?1", itemtype)
}

func (c *conn) setLayout(itemtype string, layout index.Layout) error {
	text, err := json.Marshal(layout)
	if err != nil {
		return err
	}
	return c.exec("INSERT INTO itemtypes VALUES (?1, 0, ?2) ON CONFLICT DO UPDATE SET layout = ?2", itemtype, string(text))
}

// reindex files the records that follow an id under the pending fields. It returns
// the last id, or "" once the fields are ready.
func (c *conn) reindex(itemtype string, pending index.Layout, after string) (last string, err error) {
	layout, err := c.layout(itemtype)
	if err != nil {
		return "", err
	}
	// Another process may have finished or dropped some of them.
	pending = slices.DeleteFunc(layout.Pending(), func(f index.Field) bool { return !pending.Has(f) })
	hasTokens := slices.ContainsFunc(pending, func(f index.Field) bool { return !f.Keyed() })
	f, read := newIndexer(c), 0
	const sql = "SELECT " + rowColumns + ", n FROM records r WHERE itemtype = ? AND deleted = 0 AND id > ? ORDER BY id"
	err = c.each(sql, []any{itemtype, after}, func(r row) bool {
		fields := indexRow(r).Record().Fields
		f.keys = append(f.keys, keysOf(pending, r.text(0), r.int(3), fields)...)
		if hasTokens {
			f.tokens[r.int(3)] = layout.Tokens(fields)
		}
		last, read = r.text(0), read+1
		return read < reindexBatch && len(pending) > 0
	})
	if err != nil {
		return "", err
	}
	if read < reindexBatch {
		last = ""
		if err := c.setLayout(itemtype, layout.Finish(pending)); err != nil {
			return "", err
		}
	}
	return last, f.flush()
}
