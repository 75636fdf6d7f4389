package mongo

import (
	"cmp"
	"context"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/joinery-mcp/joinery/runtime/stores"
)

type state struct{ db *DB }

// maxChar sorts after every other character.
const maxChar = "\U0010FFFF"

// An entry's ID is its kind, a NUL and its key, so that ids sort as entries do.
type entry struct {
	ID      string `bson:"_id"`
	Value   string
	Version int64
	Expires time.Time
}

func entryID(kind, key string) string { return kind + "\x00" + key }

func (e entry) toEntry() stores.Entry {
	kind, key, _ := strings.Cut(e.ID, "\x00")
	return stores.Entry{Kind: kind, Key: key, Value: []byte(e.Value), Version: e.Version, Expires: e.Expires}
}

// The server sweeps expired entries about once a minute, so reads pass over them.
func expired() bson.M { return bson.M{"$lte": time.Now()} }

func unexpired(id any) bson.M { return bson.M{"_id": id, "expires": bson.M{"$not": expired()}} }

func atVersion(id string, version int64) bson.M {
	filter := unexpired(id)
	filter["version"] = version
	return filter
}

func (s state) Get(ctx context.Context, kind, key string) (stores.Entry, error) {
	found, err := s.list(ctx, bson.M{"$eq": entryID(kind, key)}, 1, 1)
	if len(found) == 0 {
		return stores.Entry{}, cmp.Or(err, stores.ErrNotFound)
	}
	return found[0], nil
}

func (s state) Put(ctx context.Context, entries ...stores.Entry) error {
	return s.db.transact(ctx, func(ctx context.Context) error { return s.db.put(ctx, entries) })
}

func (db *DB) put(ctx context.Context, entries []stores.Entry) error {
	writes := make([]mongo.WriteModel, len(entries))
	var texts longTexts
	for i, e := range entries {
		id := entryID(e.Kind, e.Key)
		document := bson.M{"_id": id, "value": texts.add(db.entries, id, e.Value, e.Version > 0, e.Expires), "version": e.Version + 1}
		if !e.Expires.IsZero() {
			document["expires"] = e.Expires
		}
		write := mongo.NewReplaceOneModel().SetReplacement(document)
		if e.Version == 0 {
			// If a live entry has the id, the insert fails on it.
			writes[i] = write.SetFilter(bson.M{"_id": id, "expires": expired()}).SetUpsert(true)
		} else {
			writes[i] = write.SetFilter(atVersion(id, e.Version))
		}
	}
	if err := writeAll(ctx, db.entries, writes); err != nil {
		return err
	}
	return texts.store(ctx, db.pieces)
}

// writeAll returns stores.ErrConflict unless each write finds its document.
func writeAll(ctx context.Context, collection *mongo.Collection, writes []mongo.WriteModel) error {
	if len(writes) == 0 {
		return nil
	}
	result, err := collection.BulkWrite(ctx, writes)
	if err == nil && int(result.InsertedCount+result.MatchedCount+result.UpsertedCount+result.DeletedCount) != len(writes) {
		return stores.ErrConflict
	}
	return err
}

func (s state) Delete(ctx context.Context, kind, key string, version int64) error {
	return s.db.transact(ctx, func(ctx context.Context) error {
		id := entryID(kind, key)
		if err := writeAll(ctx, s.db.entries, []mongo.WriteModel{mongo.NewDeleteOneModel().SetFilter(atVersion(id, version))}); err != nil {
			return err
		}
		return longTexts{replaced: []string{ownerOf(s.db.entries, id)}}.store(ctx, s.db.pieces)
	})
}

func (s state) List(ctx context.Context, r stores.Range) ([]stores.Entry, error) {
	from := entryID(r.Kind, r.Prefix)
	ids, direction := bson.M{"$gte": from, "$lt": from + maxChar + maxChar}, 1
	if r.Descending {
		direction = -1
	}
	if after := entryID(r.Kind, r.After); r.After != "" && r.Descending {
		ids["$lt"] = min(after, from+maxChar+maxChar)
	} else if r.After != "" {
		ids["$gt"] = after
	}
	return s.list(ctx, ids, direction, r.Limit)
}

func (s state) list(ctx context.Context, ids bson.M, direction, limit int) (entries []stores.Entry, err error) {
	opts := options.Find().SetSort(order(direction, "_id")).SetHint(order(1, "_id")).SetLimit(int64(limit))
	err = each(ctx, s.db.entries, unexpired(ids), opts, func(e entry) bool {
		entries = append(entries, e.toEntry())
		return true
	})
	return entries, failure(ctx, err)
}

func (s state) Kinds(ctx context.Context) (kinds []string, err error) {
	for from := ""; ; from = kinds[len(kinds)-1] + "\x01" {
		next, err := s.list(ctx, bson.M{"$gte": from}, 1, 1)
		if err != nil || len(next) == 0 {
			return kinds, err
		}
		kinds = append(kinds, next[0].Kind)
	}
}
