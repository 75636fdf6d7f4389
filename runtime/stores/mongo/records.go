package mongo

import (
	"context"
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

type records struct{ db *DB }

func (records) Atomic() bool { return true }

func (s records) Get(ctx context.Context, refs []stores.Ref) ([]stores.Record, error) {
	found, err := index.Get(reader{ctx, s.db}, refs)
	return found, failure(ctx, err)
}

func (s records) Find(ctx context.Context, q query.Query) (found []stores.Record, err error) {
	err = s.db.Snapshot(ctx, func(ctx context.Context) error {
		found, err = index.Find(reader{ctx, s.db}, q)
		return failure(ctx, err)
	})
	return found, err
}

func (s records) Count(ctx context.Context, q query.Query) (n int, err error) {
	err = s.db.Snapshot(ctx, func(ctx context.Context) error {
		n, err = index.Count(reader{ctx, s.db}, q)
		return failure(ctx, err)
	})
	return n, err
}

func (s records) Fuzzy(ctx context.Context, text string, scopes []stores.Scope, limit int) (found []stores.Record, err error) {
	err = s.db.Snapshot(ctx, func(ctx context.Context) error {
		found, err = index.Fuzzy(reader{ctx, s.db}, text, scopes, limit)
		return failure(ctx, err)
	})
	return found, err
}

// A reader is the index.Reader of one call.
type reader struct {
	ctx context.Context
	db  *DB
}

// maxInValues bounds the values in one $in, since a command has a size limit.
const maxInValues = 10_000

var rowFields = bson.M{"version": 1, "json": 1}

func (r reader) rows(filter any, opts *options.FindOptionsBuilder, visit index.Visit) error {
	type row struct {
		ID      string `bson:"_id"`
		Version int64
		JSON    string
	}
	return each(r.ctx, r.db.records, filter, opts.SetProjection(rowFields), func(found row) bool {
		return visit(index.Row{ID: found.ID, Version: found.Version, JSON: []byte(found.JSON)})
	})
}

func (r reader) Get(ids []string, visit index.Visit) error {
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(ids))), maxInValues) {
		if err := r.rows(bson.M{"_id": bson.M{"$in": some}}, options.Find().SetBatchSize(maxInValues), visit); err != nil {
			return err
		}
	}
	return nil
}

type itemtype struct {
	Name string `bson:"_id"`
	// Layout is JSON.
	Layout string
}

func (r reader) Itemtypes(name string) (itemtypes []index.Itemtype, err error) {
	filter := bson.M{}
	if name != "" {
		filter["_id"] = name
	}
	var decodeErr error
	err = each(r.ctx, r.db.itemtypes, filter, options.Find(), func(stored itemtype) bool {
		t := index.Itemtype{Name: stored.Name}
		decodeErr = json.Unmarshal([]byte(stored.Layout), &t.Layout)
		itemtypes = append(itemtypes, t)
		return decodeErr == nil
	})
	return itemtypes, errors.Join(err, decodeErr)
}

func (r reader) Count(t index.Itemtype, c index.Cond) (int, error) {
	filter := keyFilter(c)
	// Only the itemtype's live records have keys in its fields.
	if !slices.ContainsFunc(c.Conjuncts(), func(c index.Cond) bool { return c.Op == query.In }) {
		filter = and(filter, bson.M{"itemtype": t.Name, "deleted": false})
	}
	n, err := r.db.records.CountDocuments(r.ctx, filter)
	return int(n), err
}

func (r reader) Select(t index.Itemtype, c index.Cond, want int, _ bool) (index.Selection, error) {
	return selection{r, t.Name, c, want}, nil
}

// A selection leaves the choice of an index to the server.
type selection struct {
	reader
	itemtype string
	cond     index.Cond
	want     int
}

func (selection) Few() bool { return false }

func (s selection) Scan(w index.Walk, visit index.Visit) error {
	filter, sort, direction := []bson.M{{"itemtype": s.itemtype, "deleted": w.Deleted}}, []string{"_id"}, 1
	if !w.Deleted {
		filter = append(filter, keyFilter(s.cond))
	}
	switch field := keyField(w.Field); {
	case w.Field == 0:
	case w.Span.Point():
		filter = append(filter, bson.M{field: w.Span.From})
	default:
		filter, sort = append(filter, bson.M{field: between(w.Span)}), []string{field, "_id"}
	}
	if w.Above != "" {
		filter = append(filter, bson.M{"_id": bson.M{"$gt": w.Above}})
	}
	if w.Below != "" {
		filter = append(filter, bson.M{"_id": bson.M{"$lt": w.Below}})
	}
	if w.Descending {
		direction = -1
	}
	opts := options.Find().SetBatchSize(maxInValues)
	if s.want > 0 {
		opts.SetSort(order(direction, sort...)).SetAllowDiskUse(true).SetBatchSize(int32(min(max(s.want+1, 50), maxInValues)))
	}
	return s.rows(and(filter...), opts, visit)
}

func (r reader) Terms(prefixes []string, visit func(string)) error {
	spans := make([]bson.M, len(prefixes))
	for i, p := range prefixes {
		spans[i] = bson.M{"_id": between(index.Span{From: p, To: p + maxChar})}
	}
	return r.terms(bson.M{"$or": spans}, 0, visit)
}

func (r reader) TermsContaining(prefix, part string, limit int) (terms []string, err error) {
	ids := between(index.Span{From: prefix, To: prefix + maxChar})
	ids["$regex"] = regexp.QuoteMeta(part)
	err = r.terms(bson.M{"_id": ids}, limit, func(term string) { terms = append(terms, term) })
	return terms, err
}

func (r reader) CountMatching(tokens index.Tokens, limit int) (int, error) {
	n, err := r.db.records.CountDocuments(r.ctx, tokenFilter(tokens), options.Count().SetLimit(int64(limit)))
	return int(n), err
}

func (r reader) terms(filter bson.M, limit int, visit func(string)) error {
	type term struct {
		Text string `bson:"_id"`
	}
	opts := options.Find().SetProjection(bson.M{"_id": 1}).SetLimit(int64(limit)).SetBatchSize(maxInValues)
	return each(r.ctx, r.db.terms, filter, opts, func(t term) bool {
		visit(t.Text)
		return true
	})
}

func (r reader) Matching(tokens index.Tokens, visit index.Visit) error {
	return r.rows(tokenFilter(tokens), options.Find().SetSort(order(1, "born")).SetAllowDiskUse(true).SetBatchSize(250), visit)
}
