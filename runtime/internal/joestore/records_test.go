package joestore_test

import (
	"context"
	"path/filepath"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/runtime/stores/storetest"
)

// leased keeps writers apart, as the records service does with its leases.
type leased struct {
	*joestore.Records
	mu sync.Mutex
}

func (l *leased) Commit(ctx context.Context, change stores.Change) ([]stores.Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.Records.Commit(ctx, change)
}

func TestSharedSuite(t *testing.T) {
	for _, name := range []string{"v2 plain", "legacy plain", "legacy bare"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			storetest.Records(t, func(t *testing.T) storetest.Subject {
				// The suite needs an empty store, and so an instance without users.
				options, credential := instances[name], joeclient.Credential{}
				options.Open = true
				if options.Routes == joetest.OnlyV2 {
					credential.Token = annToken
				}
				standIn := joetest.Start(t, options)
				for _, resource := range storedata.Resources() {
					standIn.Define(resource.Name, joetest.Summary("name"))
				}
				instance, err := joeclient.Open(standIn.URL)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(instance.Close)
				db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "state.db"))
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { db.Close() })
				client := func(context.Context) (joestore.Client, error) {
					return joestore.Client{Client: instance.As(credential)}, nil
				}
				return storetest.Subject{Records: &leased{Records: joestore.NewRecords(client, db.State())}, State: db.State(), Plain: true}
			})
		})
	}
}
