package mongo

import (
	"context"
	"encoding/json"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/joinery-mcp/joinery/runtime/internal/index"
	"github.com/joinery-mcp/joinery/spec"
)

// Define changes the indexes of the itemtypes that it is given, and no others.
// If it is interrupted, the next call starts that work again. A record loses its
// keys in dropped indexes when it is next written.
func (s records) Define(ctx context.Context, resources []*spec.Resource) error {
	var pending map[string]index.Layout
	err := s.db.transact(ctx, func(tx context.Context) (err error) {
		pending, err = s.db.redefine(tx, resources)
		return err
	})
	if err != nil || len(pending) == 0 {
		return err
	}
	// This waits for the commits that follow the old layouts, or makes them start again.
	if _, err := s.db.guards.UpdateMany(ctx, bson.M{}, touch); err != nil {
		return failure(ctx, err)
	}
	for name, fields := range pending {
		if err := s.db.revive(ctx, name); err != nil {
			return failure(ctx, err)
		}
		if err := s.db.reindex(ctx, name, fields); err != nil {
			return failure(ctx, err)
		}
	}
	return s.db.transact(ctx, func(tx context.Context) error {
		itemtypes, err := reader{tx, s.db}.Itemtypes("")
		for _, t := range itemtypes {
			if done := pending[t.Name]; len(done) > 0 && err == nil {
				err = s.db.setLayout(tx, t.Name, t.Layout.Finish(done))
			}
		}
		return err
	})
}

// redefine stores the layouts, and returns the fields that are not ready.
func (db *DB) redefine(tx context.Context, resources []*spec.Resource) (map[string]index.Layout, error) {
	var meta struct{ LastField int64 }
	if err := db.meta.FindOne(tx, metaFilter).Decode(&meta); err != nil {
		return nil, err
	}
	itemtypes, err := reader{tx, db}.Itemtypes("")
	if err != nil {
		return nil, err
	}
	old, pending, last := map[string]index.Layout{}, map[string]index.Layout{}, meta.LastField
	for _, t := range itemtypes {
		old[t.Name] = t.Layout
	}
	for _, r := range resources {
		layout := old[r.Name].Redefine(r)
		last = layout.Number(last)
		if len(layout.Pending()) > 0 {
			pending[r.Name] = layout.Pending()
		}
		if !slices.Equal(layout, old[r.Name]) {
			if err := db.setLayout(tx, r.Name, layout); err != nil {
				return nil, err
			}
		}
	}
	if last != meta.LastField {
		_, err = db.meta.UpdateOne(tx, metaFilter, bson.M{"$set": bson.M{"lastfield": last}})
	}
	return pending, err
}

func (db *DB) setLayout(tx context.Context, name string, layout index.Layout) error {
	text, err := json.Marshal(layout)
	if err == nil {
		_, err = db.itemtypes.ReplaceOne(tx, bson.M{"_id": name}, itemtype{name, string(text)}, options.Replace().SetUpsert(true))
	}
	return err
}

// revive unmarks the records that an older format took for deleted. A record that is
// written meanwhile is passed over, since its commit has marked it rightly.
func (db *DB) revive(ctx context.Context, name string) error {
	var writes []mongo.WriteModel
	err := reader{ctx, db}.rows(bson.M{"itemtype": name, "deleted": true}, options.Find(), func(row index.Row) bool {
		if !row.Deleted() {
			unchanged := bson.M{"_id": row.ID, "version": row.Version}
			writes = append(writes, mongo.NewUpdateOneModel().SetFilter(unchanged).SetUpdate(bson.M{"$set": bson.M{"deleted": false}}))
		}
		return true
	})
	if err == nil && len(writes) > 0 {
		_, err = db.records.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
	}
	return err
}

// reindex files an itemtype's records under new fields. A record that is written
// meanwhile is passed over, since its commit has filed it.
func (db *DB) reindex(ctx context.Context, name string, fields index.Layout) error {
	for after, read := "", db.Batch(); read == db.Batch(); {
		var writes []mongo.WriteModel
		var all []string
		filter := bson.M{"itemtype": name, "deleted": false, "_id": bson.M{"$gt": after}}
		read = 0
		err := reader{ctx, db}.rows(filter, options.Find().SetSort(order(1, "_id")).SetLimit(int64(db.Batch())), func(row index.Row) bool {
			record, keys := row.Record(), bson.M{}
			for _, key := range keysOf(fields, record.Fields) {
				keys["keys."+key.Key] = key.Value
			}
			tokens := append([]string{}, fields.Tokens(record.Fields)...)
			update := bson.M{"$set": keys, "$addToSet": bson.M{"tokens": bson.M{"$each": tokens}}}
			if len(keys)+len(tokens) > 0 {
				writes = append(writes, mongo.NewUpdateOneModel().SetFilter(bson.M{"_id": row.ID, "version": row.Version}).SetUpdate(update))
			}
			after, read, all = row.ID, read+1, append(all, tokens...)
			return true
		})
		if err == nil && len(writes) > 0 {
			_, err = db.records.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
		}
		if err == nil {
			err = db.addTerms(ctx, all)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
