package sqlite_test

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/stores/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a #1 100%.db") }

func open(t testing.TB, path string) *sqlite.DB {
	t.Helper()
	db, err := sqlite.Open(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func create(ctx context.Context, db stores.DB, format string, args ...any) error {
	_, err := db.Records().Commit(ctx, stores.Change{Writes: []stores.Record{storedata.Record(format, args...)}})
	return err
}

func TestRecords(t *testing.T) {
	storetest.Records(t, func(t *testing.T) storetest.Subject { return storetest.Of(open(t, newPath(t))) })
}

func TestState(t *testing.T) {
	storetest.State(t, func(t *testing.T) stores.State { return open(t, newPath(t)).State() })
}

func TestFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := newPath(t)

	must(t, create(t.Context(), open(t, path), `{"_id":"a"}`))

	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has mode %v", info.Name(), info.Mode())
		}
	}
}

func TestRefusesFilesThatAreNotItsOwn(t *testing.T) {
	execute := func(path, statement string) {
		db, err := sql.Open("sqlite", path)
		must(t, err)
		defer db.Close()
		_, err = db.ExecContext(t.Context(), statement)
		must(t, err)
	}
	for want, arrange := range map[string]func(path string){
		"not a SQLite database": func(path string) { must(t, os.WriteFile(path, []byte(strings.Repeat("notes\n", 99)), 0o600)) },
		"another program":       func(path string) { execute(path, "CREATE TABLE records (a)") },
		"format 3 is newer": func(path string) {
			must(t, open(t, path).Close())
			execute(path, "PRAGMA user_version = 3")
		},
	} {
		path := newPath(t)
		arrange(path)
		before, _ := os.ReadFile(path)

		_, err := sqlite.Open(t.Context(), path)

		if after, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), want) || string(after) != string(before) {
			t.Errorf("got %v, want %q and an unchanged file", err, want)
		}
	}
}

func TestHandlesShareOneFileAndItsIndexes(t *testing.T) {
	path := newPath(t)

	var wg sync.WaitGroup
	for i := range 4 {
		wg.Go(func() {
			db, err := sqlite.Open(t.Context(), path)
			if err != nil {
				t.Error(err)
				return
			}
			defer db.Close()
			for n := 0; n < 20 && err == nil; n++ {
				if err = create(t.Context(), db, `{"_id":"%d-%d","priority":"7"}`, i, n); i == 0 && n == 5 && err == nil {
					err = db.Records().Define(t.Context(), storedata.Resources())
				}
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()

	n, err := open(t, path).Records().Count(t.Context(), query.Query{Where: storedata.Field("priority").Is("7")})
	if n != 80 || err != nil {
		t.Errorf("counted %d (%v), want 80", n, err)
	}
}

func TestSnapshotSeesOneMoment(t *testing.T) {
	storetest.Snapshot(t, open(t, newPath(t)))
}

// Some plans are chosen only for large stores and for matches that lie late in the order.
func TestLargeStoreAnswersExactly(t *testing.T) {
	if testing.Short() {
		t.Skip("fills a large store")
	}
	const size = 22_000
	records, random := open(t, newPath(t)).Records(), storedata.NewRandom(4, false)
	must(t, records.Define(t.Context(), storedata.Resources()))
	var all []stores.Record
	for n := range size {
		all = append(all, storedata.Record(`{"_id":"r%d","priority":%d,"lines":[{"qty":%[1]d}],"done":%[3]t,"org":"%d","extra":"%[1]d"}`,
			n, n/10, n > size*9/10, random.IntN(50)))
	}
	_, err := records.Commit(t.Context(), stores.Change{Writes: all})
	must(t, err)
	field := storedata.Field

	for _, where := range []query.Expr{
		field("done").Is(true), field("lines.qty").Test(query.Gt, "20000"), field("lines.qty").Test(query.Lt, "2000"),
		query.All(field("org").Is("7"), field("done").Is(false)), field("priority").Is("3", "2100"), field("extra").Is("1", "21999"),
	} {
		for _, sort := range [][]query.Order{nil, {{Field: field("priority")}}, {{Field: field("priority"), Descending: true}}} {
			q := query.Query{Itemtype: "task", Where: where, Sort: sort, Limit: 15}

			found, err := records.Find(t.Context(), q)

			want := query.Run(q, all, func(r stores.Record) map[string]any { return r.Fields })
			if !slices.Equal(storedata.IDs(found), storedata.IDs(want)) || len(want) == 0 || err != nil {
				t.Errorf("%+v finds %q (%v), want %q", q, storedata.IDs(found), err, storedata.IDs(want))
			}
		}
	}
}
