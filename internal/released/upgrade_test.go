package released

import (
	"database/sql"
	"net/url"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/joinery-mcp/joinery/internal/testenv"
)

func sqliteFormat(t *testing.T, store string) (format int) {
	db, err := sql.Open("sqlite", store)
	must(t, err)
	defer db.Close()
	must(t, db.QueryRowContext(t.Context(), "PRAGMA user_version").Scan(&format))
	return format
}

func mongoFormat(t *testing.T, store string) int {
	location, err := url.Parse(store)
	must(t, err)
	client, err := mongo.Connect(options.Client().ApplyURI(store))
	must(t, err)
	defer func() { _ = client.Disconnect(t.Context()) }()
	var meta struct{ Format int }
	must(t, client.Database(location.Path[1:]).Collection("joinery_meta").FindOne(t.Context(), bson.M{}).Decode(&meta))
	return meta.Format
}

// The release refuses a format above 1, and its stores do not say what they revoked.
func TestAStoreIsUpgradedAndTakesNoTokensFromAnArchive(t *testing.T) {
	for _, c := range []struct {
		fixture fixture
		load    func(*testing.T, fixture) string
		format  func(*testing.T, string) int
	}{{"sqlite", copySQLite, sqliteFormat}, {"mongo", restoreMongo, mongoFormat}} {
		t.Run(string(c.fixture), func(t *testing.T) {
			t.Parallel()
			store := c.load(t, c.fixture)
			before := c.format(t, store)

			testenv.Output(t, command(t, store, "import", fixture("joe").path("archive.jsonl")))

			if after := c.format(t, store); before != 1 || after != 2 {
				t.Errorf("the format went from %d to %d", before, after)
			}
			wantWhole(t, store, c.fixture)
		})
	}
}
