package mongo

import (
	"context"
	"errors"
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
	Expires time.Time `bson:",omitempty"`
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
	var e entry
	err := s.db.entries.FindOne(ctx, unexpired(entryID(kind, key))).Decode(&e)
	if errors.Is(err, mongo.ErrNoDocuments) {
		err = stores.ErrNotFound
	}
	return e.toEntry(), failure(ctx, err)
}

func (s state) Put(ctx context.Context, entries ...stores.Entry) error {
	return s.db.transact(ctx, func(ctx context.Context) error { return s.db.put(ctx, entries) })
}

func (db *DB) put(ctx context.Context, entries []stores.Entry) error {
	writes := make([]mongo.WriteModel, len(entries))
	for i, e := range entries {
		id := entryID(e.Kind, e.Key)
		write := mongo.NewReplaceOneModel().SetReplacement(entry{id, string(e.Value), e.Version + 1, e.Expires})
		if e.Version == 0 {
			// If a live entry has the id, the insert fails on it.
			writes[i] = write.SetFilter(bson.M{"_id": id, "expires": expired()}).SetUpsert(true)
		} else {
			writes[i] = write.SetFilter(atVersion(id, e.Version))
		}
	}
	return writeAll(ctx, db.entries, writes)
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
		return writeAll(ctx, s.db.entries, []mongo.WriteModel{mongo.NewDeleteOneModel().SetFilter(atVersion(entryID(kind, key), version))})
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
