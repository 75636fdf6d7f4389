package released

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"testing"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/joinery-mcp/joinery/internal/mongotest"
	"github.com/joinery-mcp/joinery/internal/testenv"
)

// A fixture is a folder of testdata.
type fixture string

func (f fixture) path(name string) string { return filepath.Join("testdata", string(f), name) }

// read returns a file, unpacked if its name ends in .gz.
func (f fixture) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(f.path(name))
	must(t, err)
	if filepath.Ext(name) == ".gz" {
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		must(t, err)
		data, err = io.ReadAll(unpacked)
		must(t, err)
	}
	return data
}

func readAnswers[T any](t *testing.T, f fixture) (answers T) {
	t.Helper()
	must(t, json.Unmarshal(f.read(t, "answers.json"), &answers))
	return answers
}

// Each of the following makes a store from a fixture, and returns its --store.

func copySQLite(t *testing.T, f fixture) string {
	t.Helper()
	store := filepath.Join(t.TempDir(), "store.db")
	must(t, os.WriteFile(store, f.read(t, "store.sqlite.gz"), 0o600))
	return store
}

func restoreMongo(t *testing.T, f fixture) string {
	t.Helper()
	store, db := mongotest.Database(t)
	var dump struct {
		Collections []struct {
			Name               string
			Options            bson.D
			Indexes, Documents []bson.Raw
		}
	}
	must(t, bson.UnmarshalExtJSON(f.read(t, "dump.json.gz"), true, &dump))
	for _, c := range dump.Collections {
		must(t, db.RunCommand(t.Context(), append(bson.D{{Key: "create", Value: c.Name}}, c.Options...)).Err())
		must(t, db.RunCommand(t.Context(), bson.D{{Key: "createIndexes", Value: c.Name}, {Key: "indexes", Value: c.Indexes}}).Err())
		if len(c.Documents) > 0 {
			_, err := db.Collection(c.Name).InsertMany(t.Context(), c.Documents)
			must(t, err)
		}
	}
	return store
}

func importIntoSQLite(t *testing.T, f fixture) string {
	t.Helper()
	store := filepath.Join(t.TempDir(), "store.db")
	testenv.Output(t, command(t, store, "import", f.path("archive.jsonl")))
	return store
}

func importIntoMongo(t *testing.T, f fixture) string {
	t.Helper()
	store, _ := mongotest.Database(t)
	testenv.Output(t, command(t, store, "import", f.path("archive.jsonl")))
	return store
}

// wantWhole fails unless a store holds exactly the records and entries that the
// release exported from the fixture.
func wantWhole(t *testing.T, store string, f fixture) {
	t.Helper()
	afterFormat := func(archive []byte) []byte { return archive[bytes.IndexByte(archive, '\n'):] }
	exported := testenv.Output(t, command(t, store, "export", "--all"))
	wantSameJSON(t, afterFormat([]byte(exported)), afterFormat(f.read(t, "archive.jsonl")))
}
