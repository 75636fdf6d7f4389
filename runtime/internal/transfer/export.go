// Package transfer moves records, and a server's state, into and out of a store
// as JSON. It may import runtime, state, stores, query, history, table, source and spec.
package transfer

import (
	"bufio"
	"context"
	"encoding/json"
	"io"

	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// format is the version of the archives that are written. Older ones are read too.
const format = 2

// A line is one line of an archive, which is what ExportAll writes: the format,
// the records, the entries, and an end by which a truncated file is known.
type line struct {
	Format int            `json:"joineryArchive,omitempty"`
	Record map[string]any `json:"record,omitempty"`
	Entry  *stores.Entry  `json:"entry,omitempty"`
	End    *Counts        `json:"end,omitempty"`
}

// Counts tells how much was moved.
type Counts struct {
	Records int `json:"records"`
	Entries int `json:"entries"`
}

// pageSize is how many records or entries are read at a time.
const pageSize = 500

// Export writes every record, deleted ones included, as JSON Lines in the order
// of their ids. All are from one moment, and Import takes them back unchanged.
func Export(ctx context.Context, db stores.DB, w io.Writer) error {
	return export(ctx, db, w, func(ctx context.Context, out *json.Encoder) error {
		return eachRecord(ctx, db.Records(), func(r stores.Record) error { return out.Encode(markVerbatim(r.Fields)) })
	})
}

// ExportAll writes an archive of the records and the state, from one moment.
func ExportAll(ctx context.Context, db stores.DB, w io.Writer) error {
	return export(ctx, db, w, func(ctx context.Context, out *json.Encoder) error {
		if err := out.Encode(line{Format: format}); err != nil {
			return err
		}
		var counts Counts
		err := eachRecord(ctx, db.Records(), func(r stores.Record) error {
			counts.Records++
			return out.Encode(line{Record: r.Fields})
		})
		if err != nil {
			return err
		}
		err = eachEntry(ctx, db.State(), func(e stores.Entry) error {
			counts.Entries++
			return out.Encode(line{Entry: &e})
		})
		if err != nil {
			return err
		}
		return out.Encode(line{End: &counts})
	})
}

func export(ctx context.Context, db stores.DB, w io.Writer, write func(context.Context, *json.Encoder) error) error {
	buffered := bufio.NewWriter(w)
	out := json.NewEncoder(buffered)
	out.SetEscapeHTML(false)
	if err := db.Snapshot(ctx, func(ctx context.Context) error { return write(ctx, out) }); err != nil {
		return err
	}
	return buffered.Flush()
}

func eachRecord(ctx context.Context, records stores.Records, visit func(stores.Record) error) error {
	for q := (query.Query{Deleted: true, Limit: pageSize}); ; {
		found, err := records.Find(ctx, q)
		for i := 0; i < len(found) && err == nil; i++ {
			q.After, err = q.Position(found[i].Fields), visit(found[i])
		}
		if err != nil || len(found) < pageSize {
			return err
		}
	}
}

func eachEntry(ctx context.Context, state stores.State, visit func(stores.Entry) error) error {
	kinds, err := state.Kinds(ctx)
	for _, kind := range kinds {
		if kind == table.Seal().Kind {
			continue
		}
		for r, more := (stores.Range{Kind: kind, Limit: pageSize}), true; more && err == nil; {
			var found []stores.Entry
			found, err = state.List(ctx, r)
			for i := 0; i < len(found) && err == nil; i++ {
				r.After, err = found[i].Key, visit(found[i])
			}
			more = len(found) == pageSize
		}
	}
	return err
}
