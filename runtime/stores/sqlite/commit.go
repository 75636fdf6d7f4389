package sqlite

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

func (s records) Commit(ctx context.Context, change stores.Change) ([]stores.Record, error) {
	rows, stored, err := index.Encode(change.Writes)
	if err != nil {
		return nil, err
	}
	err = s.db.write(ctx, func(c *conn) error {
		if err := c.sizeCache(len(rows)); err != nil {
			return err
		}
		for _, r := range change.Unchanged {
			version, err := c.queryInt("SELECT version FROM records WHERE id = ?", r.ID())
			if err != nil || index.Version(version) != r.Version {
				return cmp.Or(err, stores.ErrConflict)
			}
		}
		f := newIndexer(c)
		for i, row := range rows {
			if err := f.store(row, stored[i]); err != nil {
				return err
			}
		}
		if err := f.flush(); err != nil {
			return err
		}
		if err := index.CheckEmpty(c, change.Empty); err != nil {
			return err
		}
		return c.put(change.Entries)
	})
	if err != nil {
		return nil, err
	}
	return stored, nil
}

// sizeCache gives a bulk load a large page cache, and anything else the default:
// a server would otherwise fill the large one with history that it never reads.
func (c *conn) sizeCache(writes int) error {
	const bulk = 1000
	if c.bulk == (writes >= bulk) {
		return nil
	}
	return c.setCache(!c.bulk)
}

func (c *conn) setCache(bulk bool) error {
	kilobytes := 2000
	c.bulk = bulk
	if bulk {
		kilobytes = 64_000
	}
	return c.exec(fmt.Sprint("PRAGMA cache_size = ", -kilobytes))
}

// multiValueKey is the key that a record has in a field besides two or more others.
const multiValueKey = "*"

type key struct {
	field   int64
	key, id string
	n       int64
}

func compareKeys(a, b key) int {
	if a.field != b.field {
		return cmp.Compare(a.field, b.field)
	}
	if c := strings.Compare(a.key, b.key); c != 0 {
		return c
	}
	return strings.Compare(a.id, b.id)
}

func keysOf(layout index.Layout, id string, n int64, fields map[string]any) []key {
	var keys []key
	for _, f := range layout {
		if !f.Keyed() {
			continue
		}
		texts := f.Keys(fields)
		if len(texts) > 1 {
			texts = append(texts, multiValueKey)
		}
		for _, text := range texts {
			keys = append(keys, key{f.ID, text, id, n})
		}
	}
	return keys
}

// An indexer stores records, and gathers what they add to the indexes, so that a
// large change writes each index in order.
type indexer struct {
	c       *conn
	layouts map[string]index.Layout
	live    map[string]int64
	keys    []key
	// tokens holds the new tokens of records, by number.
	tokens map[int64][]string
}

func newIndexer(c *conn) *indexer {
	return &indexer{c: c, layouts: map[string]index.Layout{}, live: map[string]int64{}, tokens: map[int64][]string{}}
}

// track returns a record's keys and tokens, and counts it as coming or going.
func (f *indexer) track(r stores.Record, n, delta int64) (keys []key, tokens []string, err error) {
	layout, ok := f.layouts[r.Itemtype()]
	if !ok {
		layout, err = f.c.layout(r.Itemtype())
		f.layouts[r.Itemtype()], f.live[r.Itemtype()] = layout, 0
	}
	if query.Deleted(r.Fields) {
		return nil, nil, err
	}
	f.live[r.Itemtype()] += delta
	return keysOf(layout, r.ID(), n, r.Fields), layout.Tokens(r.Fields), err
}

func (f *indexer) store(row index.Row, r stores.Record) error {
	if row.Version > 1 {
		return f.replace(row, r)
	}
	added, n, err := f.c.change("INSERT OR IGNORE INTO records VALUES (NULL, ?, ?, ?, 1, ?)", row.ID, r.Itemtype(), query.Deleted(r.Fields), row.JSON)
	if !added {
		return cmp.Or(err, stores.ErrConflict)
	}
	keys, tokens, err := f.track(r, n, 1)
	f.keys = append(f.keys, keys...)
	if len(tokens) > 0 {
		f.tokens[n] = tokens
	}
	return err
}

func (f *indexer) replace(row index.Row, r stores.Record) error {
	old, err := f.c.queryRow("SELECT "+rowColumns+", n FROM records r WHERE id = ? AND version = ?", row.ID, row.Version-1)
	if old == nil {
		return cmp.Or(err, stores.ErrConflict)
	}
	n := old.int(3)
	oldKeys, oldTokens, err := f.track(indexRow(old).Record(), n, -1)
	if err != nil {
		return err
	}
	keys, tokens, err := f.track(r, n, 1)
	if err != nil {
		return err
	}
	gone := make(map[key]bool, len(oldKeys))
	for _, k := range oldKeys {
		gone[k] = true
	}
	for _, k := range keys {
		if !gone[k] {
			f.keys = append(f.keys, k)
		}
		delete(gone, k)
	}
	for k := range gone {
		if err := f.c.exec("DELETE FROM keys WHERE field = ? AND key = ? AND id = ?", k.field, k.key, k.id); err != nil {
			return err
		}
	}
	if !slices.Equal(oldTokens, tokens) {
		f.tokens[n] = tokens
	}
	return f.c.exec("UPDATE records SET itemtype = ?, deleted = ?, version = ?, json = ? WHERE n = ?",
		r.Itemtype(), query.Deleted(r.Fields), row.Version, row.JSON, n)
}

func (f *indexer) flush() error {
	slices.SortFunc(f.keys, compareKeys)
	for _, k := range f.keys {
		if err := f.c.exec("INSERT OR IGNORE INTO keys VALUES (?, ?, ?, ?)", k.field, k.key, k.id, k.n); err != nil {
			return err
		}
	}
	for itemtype, delta := range f.live {
		const sql = "INSERT INTO itemtypes VALUES (?1, ?2, '[]') ON CONFLICT DO UPDATE SET live = live + ?2 WHERE ?2 <> 0"
		if err := f.c.exec(sql, itemtype, delta); err != nil {
			return err
		}
	}
	used := map[string]bool{}
	for _, n := range slices.Sorted(maps.Keys(f.tokens)) {
		if err := f.c.exec("REPLACE INTO words (rowid, tokens) VALUES (?, ?)", n, strings.Join(f.tokens[n], " ")); err != nil {
			return err
		}
		for _, token := range f.tokens[n] {
			used[token] = true
		}
	}
	return f.addTerms(slices.Sorted(maps.Keys(used)))
}

// addTerms adds the tokens' words to the vocabulary.
func (f *indexer) addTerms(tokens []string) error {
	for _, token := range tokens {
		for _, term := range index.Terms(token) {
			added, _, err := f.c.change("INSERT OR IGNORE INTO terms VALUES (?)", term)
			if err != nil {
				return err
			}
			if !added {
				break
			}
		}
	}
	return nil
}
