// Package mongo keeps records and state in MongoDB 7.0 or later, so that several
// replicas of a server can share them. It needs a replica set, of one node or more, or
// a sharded cluster. Give [Part] to [cli.Main], or call [Open] in a program without the
// command line.
//
// It may import stores, query, index, table and cli.
package mongo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"go.mongodb.org/mongo-driver/v2/mongo/readconcern"
	"go.mongodb.org/mongo-driver/v2/mongo/readpref"
	"go.mongodb.org/mongo-driver/v2/mongo/writeconcern"

	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/table"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

const (
	// format is the version of the collections, and of the keys, tokens and history in them.
	format = 2
	// prefix begins the name of each collection of the store.
	prefix = "joinery_"
	// minWireVersion is the protocol of MongoDB 7.0, which brought compound wildcard indexes.
	minWireVersion = 21
	// selectionTimeout is how long a call waits for a primary, unless the URL says.
	selectionTimeout = 2 * time.Second
	// openTimeout lets Open outlast an election.
	openTimeout = 15 * time.Second
)

// A DB is an open MongoDB store, and a [stores.DB]. Get one from [Open]. It is safe for
// concurrent use.
type DB struct {
	client                                                   *mongo.Client
	meta, records, itemtypes, terms, entries, pieces, guards *mongo.Collection
	// writable is when Ping last saw a write stored, in Unix milliseconds, or zero
	// after a write that found no room.
	writable atomic.Int64
}

var _ stores.DB = (*DB)(nil)

// Part lets --store be a mongodb:// or mongodb+srv:// URL. Give it to [cli.Main].
// Without a database in the URL, the server's name is used.
func Part(app *cli.App) {
	for _, scheme := range []string{"mongodb", "mongodb+srv"} {
		app.Driver(scheme, func(ctx context.Context, url string) (stores.DB, error) { return open(ctx, url, app.Info.Name) })
	}
}

// Open opens the store in the database that the URL names, which must be empty or a
// store already. Give [DB.Records] and [DB.State] to the parts that ask for them, and
// call [DB.Close] when the server has stopped.
//
// Whatever the URL says, the store reads from the primary and waits for a majority.
func Open(ctx context.Context, url string) (*DB, error) { return open(ctx, url, "") }

func open(ctx context.Context, url, name string) (*DB, error) {
	opts := options.Client().SetServerSelectionTimeout(selectionTimeout).ApplyURI(url).
		SetReadPreference(readpref.Primary()).SetReadConcern(readconcern.Majority()).SetWriteConcern(writeconcern.Majority())
	if err := opts.Validate(); err != nil {
		if strings.Contains(url, "@") {
			// The driver's message may quote a part of the password.
			err = errors.New("check its hosts and options, and percent-encode its user and password")
		}
		return nil, fmt.Errorf("the MongoDB URL cannot be used: %w", err)
	}
	_, location, _ := strings.Cut(url, "://")
	location, _, _ = strings.Cut(location[strings.LastIndex(location, "@")+1:], "?")
	_, named, _ := strings.Cut(location, "/")
	name = cmp.Or(named, name)
	if name == "" {
		return nil, errors.New("the MongoDB URL names no database; add one, as in mongodb://host/shop")
	}
	client, err := mongo.Connect(opts)
	if err != nil {
		return nil, err
	}
	database := client.Database(name)
	collection := func(name string) *mongo.Collection { return database.Collection(prefix + name) }
	db := &DB{
		client: client, meta: collection("meta"), records: collection("records"), itemtypes: collection("itemtypes"),
		terms: collection("terms"), entries: collection("entries"), pieces: collection(piecesName), guards: collection("guards"),
	}
	err = db.prepare(ctx, database)
	for deadline := time.Now().Add(openTimeout); errors.Is(err, stores.ErrUnavailable) && electing(err) && time.Now().Before(deadline); {
		err = db.prepare(ctx, database)
	}
	if err != nil {
		_ = db.Close()
		return nil, fmt.Errorf("MongoDB database %s: %w", name, err)
	}
	return db, nil
}

const startReplicaSet = `start mongod with --replSet rs0, and run rs.initiate() in mongosh once; one node is enough`

// prepare makes an empty database a store. It changes nothing in one that it refuses.
func (db *DB) prepare(ctx context.Context, database *mongo.Database) error {
	var hello struct {
		SetName, Msg string
		Wire         int  `bson:"maxWireVersion"`
		Uninitiated  bool `bson:"isreplicaset"`
	}
	switch err := failure(ctx, database.RunCommand(ctx, bson.M{"hello": 1}).Decode(&hello)); {
	case errors.Is(err, stores.ErrUnavailable):
		return fmt.Errorf("%w; check the URL, and that it names a replica set: %s", err, startReplicaSet)
	case err != nil:
		return err
	case hello.Uninitiated || hello.SetName == "" && hello.Msg != "isdbgrid":
		return errors.New("the server is standalone, but transactions need a replica set; " + startReplicaSet)
	case hello.Wire < minWireVersion:
		return errors.New("the server is too old; use MongoDB 7.0 or later")
	}
	names, err := database.ListCollectionNames(ctx, bson.M{})
	if err != nil {
		return failure(ctx, err)
	}
	for _, name := range names {
		if !strings.HasPrefix(name, prefix) && !strings.HasPrefix(name, "system.") {
			return fmt.Errorf("it holds another program's collection %q; give the store a database of its own, and reach a JOE instance with --joe", name)
		}
	}
	var meta struct{ Format int }
	switch err := db.meta.FindOne(ctx, metaFilter).Decode(&meta); {
	case errors.Is(err, mongo.ErrNoDocuments):
		return failure(ctx, db.create(ctx))
	case meta.Format > format:
		return fmt.Errorf("its format %d is newer than this program's, %d; upgrade the program", meta.Format, format)
	case err == nil && meta.Format < format:
		// A user who may only read can still export.
		if err := db.upgrade(ctx); !hasCode(err, unauthorized) {
			return failure(ctx, err)
		}
		return nil
	default:
		return failure(ctx, err)
	}
}

// upgrade keeps older programs out of a store that is about to hold what they would misread.
func (db *DB) upgrade(ctx context.Context) error {
	if err := db.create(ctx); err != nil {
		return err
	}
	// The first format kept no trace of what it revoked.
	if err := db.State().Put(ctx, table.Seal()); err != nil && !errors.Is(err, stores.ErrConflict) {
		return err
	}
	_, err := db.meta.UpdateOne(ctx, metaFilter, bson.M{"$max": bson.M{"format": format}})
	return err
}

// metaFilter selects the one document of the meta collection.
var metaFilter = bson.M{"_id": "store"}

// create can run on several replicas at once. It writes the format last.
func (db *DB) create(ctx context.Context) error {
	ascending := func(fields ...string) mongo.IndexModel { return mongo.IndexModel{Keys: order(1, fields...)} }
	expiry := ascending("expires")
	expiry.Options = options.Index().SetExpireAfterSeconds(60).SetSparse(true)
	for collection, indexes := range map[*mongo.Collection][]mongo.IndexModel{
		db.records:   {ascending("itemtype", "deleted", "_id"), ascending("keys.$**", "_id"), ascending("tokens", "born")},
		db.entries:   {expiry},
		db.pieces:    {ascending("owner"), expiry},
		db.itemtypes: {ascending("_id")},
		db.terms:     {ascending("_id")},
	} {
		if _, err := collection.Indexes().CreateMany(ctx, indexes); err != nil {
			return err
		}
	}
	guards := []any{bson.M{"_id": emptyGuard}}
	for i := range layoutGuards {
		guards = append(guards, bson.M{"_id": i})
	}
	if err := insertNew(ctx, db.guards, guards); err != nil {
		return err
	}
	return insertNew(ctx, db.meta, []any{bson.M{"_id": metaFilter["_id"], "format": format}})
}

func order(direction int, fields ...string) bson.D {
	keys := make(bson.D, len(fields))
	for i, field := range fields {
		keys[i] = bson.E{Key: field, Value: direction}
	}
	return keys
}

// insertNew inserts those of the documents that do not exist.
func insertNew(ctx context.Context, collection *mongo.Collection, documents []any) error {
	if len(documents) == 0 {
		return nil
	}
	_, err := collection.InsertMany(ctx, documents, options.InsertMany().SetOrdered(false))
	bulk, ok := errors.AsType[mongo.BulkWriteException](err)
	if !ok || bulk.WriteConcernError != nil {
		return err
	}
	for _, e := range bulk.WriteErrors {
		if !mongo.IsDuplicateKeyError(e.WriteError) {
			return err
		}
	}
	return nil
}

// Records returns the store's records.
func (db *DB) Records() stores.Records { return records{db} }

// State returns the store's entries.
func (db *DB) State() stores.State { return state{db} }

// Batch is how many writes a bulk load should put in one commit. It keeps a
// transaction well within the server's cache and time limit.
func (*DB) Batch() int { return 250 }

// Ping fails while no primary answers, or it stores no writes. It tries a small one,
// unless it has just seen one stored.
func (db *DB) Ping(ctx context.Context) error {
	if time.Since(time.UnixMilli(db.writable.Load())) < time.Second {
		return failure(ctx, db.meta.FindOne(ctx, metaFilter).Err())
	}
	_, err := db.guards.UpdateOne(ctx, bson.M{"_id": "ping"}, touch, options.UpdateOne().SetUpsert(true))
	if err == nil {
		db.writable.Store(time.Now().UnixMilli())
	}
	return failure(ctx, err)
}

// Close ends the connections.
func (db *DB) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), selectionTimeout)
	defer cancel()
	if err := db.client.Disconnect(ctx); !errors.Is(err, mongo.ErrClientDisconnected) {
		return err
	}
	return nil
}
