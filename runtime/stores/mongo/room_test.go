package mongo_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/joinery-mcp/joinery/internal/mongotest"
	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

func TestAFullDiskStopsWritesUntilThereIsRoom(t *testing.T) {
	node := mongotest.Start(t, "mongod", "--replSet", "full", "--setParameter", "enableTestCommands=1")
	_, err := mongotest.Initiate(t.Context(), "full", node.Address)
	must(t, err)
	db, ctx := open(t, "mongodb://"+node.Address+"/shop?replicaSet=full"), t.Context()
	outOfDiskSpace := func(mode string) {
		data := bson.M{"failCommands": []string{"insert", "update"}, "errorCode": 14031}
		must(t, mongotest.Run(ctx, node.Address, bson.D{{Key: "configureFailPoint", Value: "failCommand"}, {Key: "mode", Value: mode}, {Key: "data", Value: data}}, new(bson.M)))
	}
	must(t, db.Ping(ctx))

	outOfDiskSpace("alwaysOn")
	_, written := db.Records().Commit(ctx, stores.Change{Writes: []stores.Record{storedata.Record(`{"_id":"a"}`)}})
	found, read := db.Records().Get(ctx, []stores.Ref{{ID: "a"}})
	whileFull := db.Ping(ctx)
	outOfDiskSpace("off")

	if !errors.Is(written, stores.ErrFull) || !errors.Is(whileFull, stores.ErrFull) || read != nil || len(found) > 0 {
		t.Errorf("a write gives %v, Ping %v, and a read %v (%v)", written, whileFull, found, read)
	}
	must(t, db.Ping(ctx))
}

func TestALargeValueLeavesNoPiecesBehind(t *testing.T) {
	url, database := mongotest.Database(t)
	db, ctx, long := open(t, url), t.Context(), strings.Repeat("é", 3<<20)
	entry := stores.Entry{Kind: "note", Key: "a", Value: []byte(`"` + long + `"`)}
	stored, err := db.Records().Commit(ctx, stores.Change{Writes: []stores.Record{storedata.Record(`{"_id":"a","extra":"%s"}`, long)}, Entries: []stores.Entry{entry}})
	must(t, err)
	read, err := db.State().Get(ctx, "note", "a")
	must(t, err)

	delete(stored[0].Fields, "extra")
	_, err = db.Records().Commit(ctx, stores.Change{Writes: stored})
	must(t, err)
	must(t, db.State().Delete(ctx, "note", "a", read.Version))

	if n, err := database.Collection("joinery_pieces").CountDocuments(ctx, bson.M{}); n != 0 || err != nil || string(read.Value) != string(entry.Value) {
		t.Errorf("%d pieces are left (%v), and the entry came back with %d bytes", n, err, len(read.Value))
	}
}

func TestARecordWithMoreKeysThanADocumentHoldsIsRefused(t *testing.T) {
	records := openEmpty(t).Records()
	must(t, records.Define(t.Context(), storedata.Resources()))
	tags := make([]any, 250_000)
	for i := range tags {
		tags[i] = fmt.Sprintf("t%059d", i)
	}
	record := storedata.Record(`{"_id":"a"}`)
	record.Fields["tags"] = tags

	_, err := records.Commit(t.Context(), stores.Change{Writes: []stores.Record{record}})

	if !errors.Is(err, stores.ErrTooLarge) {
		t.Errorf("got %.300v", err)
	}
}
