package mongo_test

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/joinery-mcp/joinery/internal/mongotest"
	"github.com/joinery-mcp/joinery/runtime/internal/storebench"
	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/mongo"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/stores/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, url string) stores.DB {
	t.Helper()
	db, err := mongo.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

func openEmpty(t testing.TB) stores.DB {
	t.Helper()
	url, _ := mongotest.Database(t)
	return open(t, url)
}

func TestRecords(t *testing.T) {
	storetest.Records(t, func(t *testing.T) storetest.Subject { return storetest.Of(openEmpty(t)) })
}

func TestState(t *testing.T) {
	storetest.State(t, func(t *testing.T) stores.State { return openEmpty(t).State() })
}

func TestSnapshotSeesOneMoment(t *testing.T) { storetest.Snapshot(t, openEmpty(t)) }

func BenchmarkStore(b *testing.B) { storebench.Run(b, openEmpty(b)) }

func TestAnswersEqualSQLites(t *testing.T) {
	db := openEmpty(t)
	file, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	must(t, err)
	defer file.Close()
	ctx, random, both := t.Context(), storedata.NewRandom(3, false), []stores.Records{db.Records(), file.Records()}
	var change stores.Change
	for n := range 1500 {
		change.Writes = append(change.Writes, random.Record(n))
	}
	for _, records := range both {
		must(t, records.Define(ctx, storedata.Resources()))
		_, err := records.Commit(ctx, change)
		must(t, err)
	}

	for range 150 {
		q := random.Query()
		text, scopes := random.Search()
		var counts [2]int
		var pages, hits [2][]string
		for i, records := range both {
			counts[i], err = records.Count(ctx, q)
			must(t, err)
			for next, n := q, 0; n < 3; n++ {
				found, err := records.Find(ctx, next)
				must(t, err)
				for _, r := range found {
					pages[i], next.After = append(pages[i], r.ID()), q.Position(r.Fields)
				}
			}
			found, err := records.Fuzzy(ctx, text, scopes, 20)
			must(t, err)
			hits[i] = storedata.IDs(found)
		}

		if counts[0] != counts[1] || !slices.Equal(pages[0], pages[1]) {
			t.Fatalf("%+v counts %v and finds %q", q, counts, pages)
		}
		if !slices.Equal(hits[0], hits[1]) {
			t.Fatalf("%q in %+v finds %q", text, scopes, hits)
		}
	}
}

func wantRefusal(t *testing.T, url, want string) {
	t.Helper()
	if _, err := mongo.Open(t.Context(), url); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestRefusesAnotherProgramsDatabase(t *testing.T) {
	url, database := mongotest.Database(t)
	must(t, database.CreateCollection(t.Context(), "task"))

	wantRefusal(t, url, `another program's collection "task"`)

	if names, err := database.ListCollectionNames(t.Context(), bson.M{}); len(names) != 1 {
		t.Errorf("the database now holds %q (%v)", names, err)
	}
}

func TestRefusesANewerFormat(t *testing.T) {
	url, database := mongotest.Database(t)
	open(t, url)
	_, err := database.Collection("joinery_meta").UpdateMany(t.Context(), bson.M{}, bson.M{"$inc": bson.M{"format": 1}})
	must(t, err)

	wantRefusal(t, url, "format 3 is newer")
}

func TestRefusesAStandaloneServer(t *testing.T) {
	node := mongotest.Start(t, "mongod")

	wantRefusal(t, "mongodb://"+node.Address+"/shop", "standalone, but transactions need a replica set; start mongod with --replSet")
	wantRefusal(t, "mongodb://"+node.Address+"/shop?replicaSet=rs0", "start mongod with --replSet")
}

func TestRefusesABadURLWithoutItsPassword(t *testing.T) {
	wantRefusal(t, "mongodb://ann:hunter%zz@/shop", "percent-encode")
	wantRefusal(t, "mongodb:///shop", "cannot be used")
}

func TestReplicasStartTogether(t *testing.T) {
	url, _ := mongotest.Database(t)

	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			db, err := mongo.Open(t.Context(), url)
			if err == nil {
				defer db.Close()
				err = db.Records().Define(t.Context(), storedata.Resources())
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}
