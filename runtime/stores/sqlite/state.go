package sqlite

import (
	"context"
	"time"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

type state struct{ db *DB }

const (
	entryColumns = "key, value, version, expires"
	unexpired    = "(expires IS NULL OR expires > ?)"
	// maxChar sorts after every character.
	maxChar = "\xff"
)

func now() int64 { return time.Now().UnixMilli() }

func entry(kind string, r row) stores.Entry {
	e := stores.Entry{Kind: kind, Key: r.text(0), Value: r.bytes(1), Version: r.int(2)}
	if r[3] != nil {
		e.Expires = time.UnixMilli(r.int(3)).UTC()
	}
	return e
}

func (s state) Get(ctx context.Context, kind, key string) (e stores.Entry, err error) {
	err = s.db.readOneStatement(ctx, func(c *conn) error {
		r, err := c.queryRow("SELECT "+entryColumns+" FROM entries WHERE kind = ? AND key = ? AND "+unexpired, kind, key, now())
		if r != nil {
			e = entry(kind, r)
		} else if err == nil {
			err = stores.ErrNotFound
		}
		return err
	})
	return e, err
}

func (s state) Put(ctx context.Context, entries ...stores.Entry) error {
	return s.db.write(ctx, func(c *conn) error { return c.put(entries) })
}

func (c *conn) put(entries []stores.Entry) error {
	for _, e := range entries {
		if err := c.expect(e.Kind, e.Key, e.Version); err != nil {
			return err
		}
		var expires any
		if !e.Expires.IsZero() {
			expires = e.Expires.UnixMilli()
		}
		err := c.exec("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", e.Kind, e.Key, e.Version+1, expires, append([]byte{}, e.Value...))
		if err != nil {
			return err
		}
	}
	// Each write sweeps more than it adds, so expired entries cannot pile up.
	return c.exec("DELETE FROM entries WHERE rowid IN (SELECT rowid FROM entries WHERE expires <= ? LIMIT +?)", now(), int64(len(entries)+32))
}

// expect returns stores.ErrConflict unless an entry has the version, which is
// zero when it does not exist.
func (c *conn) expect(kind, key string, version int64) error {
	stored, err := c.queryInt("SELECT version FROM entries WHERE kind = ? AND key = ? AND "+unexpired, kind, key, now())
	if err == nil && stored != version {
		return stores.ErrConflict
	}
	return err
}

func (s state) Delete(ctx context.Context, kind, key string, version int64) error {
	return s.db.write(ctx, func(c *conn) error {
		deleted, _, err := c.change("DELETE FROM entries WHERE kind = ? AND key = ? AND version = ? AND "+unexpired, kind, key, version, now())
		if err == nil && !deleted {
			return stores.ErrConflict
		}
		return err
	})
}

func (s state) List(ctx context.Context, r stores.Range) (entries []stores.Entry, err error) {
	from, to, order := r.Prefix, r.Prefix+maxChar, "key"
	if r.Descending {
		order = "key DESC"
	}
	if r.After != "" && r.Descending {
		to = min(to, r.After)
	} else if r.After != "" {
		from = max(from, r.After+"\x00")
	}
	sql := "SELECT " + entryColumns + " FROM entries WHERE kind = ? AND key >= ? AND key < ? AND " + unexpired + " ORDER BY " + order
	err = s.db.readOneStatement(ctx, func(c *conn) error {
		return c.each(sql, []any{r.Kind, from, to, now()}, func(found row) bool {
			entries = append(entries, entry(r.Kind, found))
			return len(entries) != r.Limit
		})
	})
	return entries, err
}

func (s state) Kinds(ctx context.Context) (kinds []string, err error) {
	err = s.db.readOneStatement(ctx, func(c *conn) error {
		return c.each("SELECT DISTINCT kind FROM entries WHERE "+unexpired+" ORDER BY kind", []any{now()}, func(r row) bool {
			kinds = append(kinds, r.text(0))
			return true
		})
	})
	return kinds, err
}
