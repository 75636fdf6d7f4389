package sqlite

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

type records struct{ db *DB }

func (records) Atomic() bool { return true }

func (s records) Get(ctx context.Context, refs []stores.Ref) (found []stores.Record, err error) {
	err = s.db.readOneStatement(ctx, func(c *conn) error {
		found, err = index.Get(c, refs)
		return err
	})
	return found, err
}

func (s records) Find(ctx context.Context, q query.Query) (found []stores.Record, err error) {
	err = s.db.read(ctx, func(c *conn) error {
		found, err = index.Find(c, q)
		return err
	})
	return found, err
}

func (s records) Count(ctx context.Context, q query.Query) (n int, err error) {
	err = s.db.read(ctx, func(c *conn) error {
		n, err = index.Count(c, q)
		return err
	})
	return n, err
}

func (s records) Fuzzy(ctx context.Context, text string, scopes []stores.Scope, limit int) (found []stores.Record, err error) {
	err = s.db.read(ctx, func(c *conn) error {
		found, err = index.Fuzzy(c, text, scopes, limit)
		return err
	})
	return found, err
}

// rowColumns are the columns of the records table, r, that indexRow reads.
const rowColumns = "r.id, r.version, r.json"

func indexRow(r row) index.Row { return index.Row{ID: r.text(0), Version: r.int(1), JSON: r.bytes(2)} }

// rows visits the records that a statement selects as rowColumns, perhaps with a key after them.
func (c *conn) rows(sql string, args []any, visit index.Visit) error {
	return c.each(sql, args, func(r row) bool {
		found := indexRow(r)
		if len(r) > 3 {
			found.Key = r.text(3)
		}
		return visit(found)
	})
}

func (c *conn) Get(ids []string, visit index.Visit) error {
	if len(ids) == 1 {
		return c.rows("SELECT "+rowColumns+" FROM records r WHERE id = ?", []any{ids[0]}, visit)
	}
	return c.rows("SELECT "+rowColumns+" FROM records r WHERE id IN (SELECT value FROM json_each(?))", []any{jsonArray(ids)}, visit)
}

type parsedLayout struct {
	text   string
	layout index.Layout
}

func (c *conn) Itemtypes(name string) ([]index.Itemtype, error) {
	sql, args := "SELECT name, live, layout FROM itemtypes", []any{}
	if name != "" {
		sql, args = sql+" WHERE name = ?", []any{name}
	}
	var itemtypes []index.Itemtype
	var decodeErr error
	err := c.each(sql, args, func(r row) bool {
		cached, _ := c.db.layouts.Load(r.text(0))
		parsed, _ := cached.(*parsedLayout)
		if parsed == nil || parsed.text != r.text(2) {
			parsed = &parsedLayout{text: r.text(2)}
			decodeErr = json.Unmarshal([]byte(parsed.text), &parsed.layout)
			if decodeErr != nil {
				return false
			}
			c.db.layouts.Store(r.text(0), parsed)
		}
		itemtypes = append(itemtypes, index.Itemtype{Name: r.text(0), Live: int(r.int(1)), Layout: parsed.layout})
		return true
	})
	if decodeErr != nil {
		return nil, decodeErr
	}
	return itemtypes, err
}

func (c *conn) layout(itemtype string) (index.Layout, error) {
	found, err := c.Itemtypes(itemtype)
	if len(found) == 0 {
		return nil, err
	}
	return found[0].Layout, err
}

func (c *conn) Terms(prefixes []string, visit func(string)) error {
	const sql = "SELECT group_concat(term, ',') FROM json_each(?) p CROSS JOIN terms ON term >= p.value AND term < p.value || ?"
	r, err := c.queryRow(sql, jsonArray(prefixes), maxChar)
	if err != nil {
		return err
	}
	for term := range strings.SplitSeq(r.text(0), ",") {
		visit(term)
	}
	return nil
}

func (c *conn) TermsContaining(prefix, part string, limit int) (terms []string, err error) {
	err = c.each("SELECT term FROM terms WHERE term >= ? AND term < ? AND instr(term, ?)", []any{prefix, prefix + maxChar, part}, func(r row) bool {
		terms = append(terms, r.text(0))
		return len(terms) < limit
	})
	return terms, err
}

func (c *conn) CountMatching(tokens index.Tokens, limit int) (int, error) {
	return c.count(fragment("SELECT 1 FROM words WHERE words MATCH ?", ftsQuery(tokens)).limit(limit).inside(" FROM (", ")"))
}

func (c *conn) Matching(tokens index.Tokens, visit index.Visit) error {
	const sql = "SELECT " + rowColumns + " FROM words CROSS JOIN records r ON r.n = words.rowid WHERE words MATCH ? ORDER BY words.rowid"
	return c.rows(sql, []any{ftsQuery(tokens)}, visit)
}

// ftsQuery writes an FTS5 query. Tokens hold only letters and digits.
func ftsQuery(t index.Tokens) string {
	switch {
	case t.Prefix:
		return `"` + t.Token + `"*`
	case t.Token != "":
		return `"` + t.Token + `"`
	}
	parts, op := t.Any, " OR "
	if len(t.All) > 0 {
		parts, op = t.All, " AND "
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = ftsQuery(part)
	}
	return "(" + strings.Join(texts, op) + ")"
}
