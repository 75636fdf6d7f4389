package stores_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

// A write names the version that it replaces, so of two writers one loses.
func ExampleRecords() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	db, err := sqlite.Open(ctx, filepath.Join(dir, "tasks.db"))
	if err != nil {
		panic(err)
	}
	defer db.Close()
	save := func(status, version string) ([]stores.Record, error) {
		task := stores.Record{Fields: map[string]any{"_id": "t1", "itemtype": "task", "status": status}, Version: version}
		return db.Records().Commit(ctx, stores.Change{Writes: []stores.Record{task}})
	}

	created, err := save("open", "")
	if err != nil {
		panic(err)
	}
	_, first := save("done", created[0].Version)
	_, second := save("dropped", created[0].Version)
	fmt.Println("first:", first)
	fmt.Println("second:", second)

	tasks, err := db.Records().Find(ctx, query.Query{Itemtype: "task"})
	if err != nil {
		panic(err)
	}
	fmt.Println(tasks[0].ID(), "is", tasks[0].Fields["status"])
	// Output:
	// first: <nil>
	// second: changed by someone else
	// t1 is done
}
