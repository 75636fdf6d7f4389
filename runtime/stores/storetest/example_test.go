package storetest_test

import (
	"path/filepath"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/stores/storetest"
)

// This is the body of a store's test, with SQLite in the place of your store. It does
// not run as an example, since only "go test" can make the *testing.T that it needs.
func Example() {
	var t *testing.T // the test's parameter

	open := func(t *testing.T) stores.DB {
		db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "empty.db"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = db.Close() })
		return db
	}
	storetest.Records(t, func(t *testing.T) storetest.Subject { return storetest.Of(open(t)) })
	storetest.State(t, func(t *testing.T) stores.State { return open(t).State() })
	storetest.Snapshot(t, open(t))
}
