package mongo

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
)

// MongoDB lets two transactions commit unless they write the same document, even
// when each has read what the other changes. So a commit also writes to whatever
// it relies on: its Unchanged records, and guard documents.
const (
	// layoutGuards stand for the layouts. A commit writes to one of them, and
	// Define to them all.
	layoutGuards = 1024
	// emptyGuard is written by each commit that relies on an absence. A commit that
	// does not can always be taken to have come later.
	emptyGuard = "empty"
)

var touch = bson.M{"$inc": bson.M{"touches": int64(1)}}

func touching(filter bson.M) mongo.WriteModel {
	return mongo.NewUpdateOneModel().SetFilter(filter).SetUpdate(touch)
}

func (s records) Commit(ctx context.Context, change stores.Change) ([]stores.Record, error) {
	rows, stored, err := index.Encode(change.Writes)
	if err != nil {
		return nil, err
	}
	var unchanged []mongo.WriteModel
	var absent []any
	for _, r := range change.Unchanged {
		if r.Version == "" {
			absent = append(absent, r.ID())
		} else {
			unchanged = append(unchanged, touching(bson.M{"_id": r.ID(), "version": index.ParseVersion(r.Version)}))
		}
	}
	err = s.db.transact(ctx, func(tx context.Context) error {
		guards := []mongo.WriteModel{touching(bson.M{"_id": rand.N(layoutGuards)})}
		if len(change.Empty)+len(absent) > 0 {
			guards = append(guards, touching(bson.M{"_id": emptyGuard}))
		}
		if err := writeAll(tx, s.db.guards, guards); err != nil {
			return err
		}
		if err := index.CheckEmpty(reader{tx, s.db}, []query.Query{{Where: query.ID.Is(absent...), Deleted: true}}); err != nil {
			return err
		}
		writes, tokens, err := s.db.recordWrites(tx, rows, stored)
		if err != nil {
			return err
		}
		if err := writeAll(tx, s.db.records, slices.Concat(unchanged, writes)); err != nil {
			return err
		}
		if err := index.CheckEmpty(reader{tx, s.db}, change.Empty); err != nil {
			return err
		}
		if err := s.db.put(tx, change.Entries); err != nil {
			return err
		}
		return s.db.addTerms(ctx, tokens)
	})
	if err != nil {
		return nil, err
	}
	return stored, nil
}

// recordWrites returns the writes that store the rows, and their tokens. A record is kept
// as JSON text, which BSON could not hold exactly, beside its keys and tokens.
func (db *DB) recordWrites(tx context.Context, rows []index.Row, stored []stores.Record) (writes []mongo.WriteModel, all []string, err error) {
	layouts, born := map[string]index.Layout{}, time.Now().UnixNano()
	var texts longTexts
	for i, row := range rows {
		r := stored[i]
		layout, ok := layouts[r.Itemtype()]
		if !ok {
			if layout, err = db.ensureItemtype(tx, r.Itemtype()); err != nil {
				return nil, nil, err
			}
			layouts[r.Itemtype()] = layout
		}
		if query.Deleted(r.Fields) {
			layout = nil
		}
		tokens := append([]string{}, layout.Tokens(r.Fields)...)
		all = append(all, tokens...)
		document := bson.M{
			"itemtype": r.Itemtype(), "deleted": query.Deleted(r.Fields), "version": row.Version, "json": texts.add(db.records, row.ID, row.JSON, row.Version > 1, time.Time{}),
			"keys": keysOf(layout, r.Fields), "tokens": tokens,
		}
		if row.Version == 1 {
			document["_id"], document["born"] = row.ID, born+int64(i)
			writes = append(writes, mongo.NewInsertOneModel().SetDocument(document))
		} else {
			writes = append(writes, mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": row.ID, "version": row.Version - 1}).SetUpdate(bson.M{"$set": document}))
		}
	}
	return writes, all, texts.store(tx, db.pieces)
}

// keysOf keeps a single key out of a list: the server cannot sort by the index of
// a field that holds lists.
func keysOf(layout index.Layout, fields map[string]any) bson.D {
	all := bson.D{}
	for _, f := range layout {
		if !f.Keyed() {
			continue
		}
		if keys := f.Keys(fields); len(keys) == 1 {
			all = append(all, bson.E{Key: keyName(f.ID), Value: keys[0]})
		} else if len(keys) > 1 {
			all = append(all, bson.E{Key: keyName(f.ID), Value: keys})
		}
	}
	return all
}

// ensureItemtype returns an itemtype's layout, and lists the itemtype if it is new.
func (db *DB) ensureItemtype(tx context.Context, name string) (index.Layout, error) {
	found, err := reader{tx, db}.Itemtypes(name)
	if err != nil {
		return nil, err
	}
	if len(found) > 0 {
		return found[0].Layout, nil
	}
	return nil, db.setLayout(tx, name, nil)
}

// addTerms adds the tokens' words to the vocabulary. It runs outside the transaction,
// so that two records with one new word do not conflict; a spare word is harmless.
func (db *DB) addTerms(ctx context.Context, tokens []string) error {
	slices.Sort(tokens)
	for some := range slices.Chunk(slices.Compact(tokens), maxInValues) {
		missing := map[string]bool{}
		for _, token := range some {
			for _, term := range index.Terms(token) {
				missing[term] = true
			}
		}
		if len(missing) == 0 {
			continue
		}
		err := reader{ctx, db}.terms(bson.M{"_id": bson.M{"$in": slices.Collect(maps.Keys(missing))}}, 0, func(term string) { delete(missing, term) })
		if err != nil {
			return err
		}
		var documents []any
		for term := range missing {
			documents = append(documents, bson.M{"_id": term})
		}
		if err := insertNew(ctx, db.terms, documents); err != nil {
			return err
		}
	}
	return nil
}
