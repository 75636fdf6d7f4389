package joestore_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

type object = map[string]any

const (
	annToken    = "agent-token-of-ann"
	annPassword = "password-of-ann"
)

// instances has each envelope on each route, and each quirk at least once.
var instances = map[string]joetest.Options{
	"v2 plain":       {Routes: joetest.OnlyV2},
	"v2 bare":        {Routes: joetest.OnlyV2, Envelope: joetest.Bare, StorageNeedsItemtype: true},
	"v2 wrapped":     {Routes: joetest.OnlyV2, Envelope: joetest.Wrapped, MaxLimit: 200},
	"legacy plain":   {Routes: joetest.OnlyLegacy, StorageNeedsItemtype: true},
	"legacy bare":    {Routes: joetest.OnlyLegacy, Envelope: joetest.Bare, MaxLimit: 200},
	"legacy wrapped": {Routes: joetest.OnlyLegacy, Envelope: joetest.Wrapped, OlderSpelling: true},
}

// A bench is a stand-in, and a store that calls it as the editor ann.
type bench struct {
	*joetest.JOE
	options  joetest.Options
	instance *joeclient.Instance
	client   joestore.Client
	store    *joestore.Records
}

func start(t *testing.T, options joetest.Options) *bench {
	t.Helper()
	b := &bench{JOE: joetest.Start(t, options), options: options}
	b.AddUser(joetest.User{Name: "ann", Role: "editor", Token: annToken, Password: annPassword})
	b.Define("task", joetest.Summary("name", "points:number", "due:date", "tags:>tag[]"))
	b.Define("tag", joetest.Summary("name"))
	var err error
	if b.instance, err = joeclient.Open(b.URL); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.instance.Close)
	b.client = joestore.Client{Client: b.instance.As(joeclient.Credential{Token: annToken})}
	if options.Routes == joetest.OnlyLegacy {
		b.client = joestore.Client{Client: b.instance.As(joeclient.Credential{User: "ann", Password: annPassword})}
	}
	b.store = joestore.NewRecords(func(context.Context) (joestore.Client, error) { return b.client, nil }, nil)
	return b
}

// onEach runs a test on the named instances, or on all.
func onEach(t *testing.T, test func(*testing.T, *bench), names ...string) {
	for name, options := range instances {
		if len(names) > 0 && !slices.Contains(names, name) {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t, options))
		})
	}
}

func (b *bench) get(t *testing.T, id string) stores.Record {
	t.Helper()
	found, err := b.store.Get(t.Context(), []stores.Ref{{ID: id}})
	if err != nil || len(found) != 1 {
		t.Fatalf("Get(%s) = %v, %v", id, found, err)
	}
	return found[0]
}

// renamed reads a record, and returns the write that gives it another name.
func (b *bench) renamed(t *testing.T, id, name string) stores.Record {
	t.Helper()
	record := b.get(t, id)
	record.Fields["name"] = name
	return record
}

func task(id, name string) object { return object{"_id": id, "itemtype": "task", "name": name} }

func wantError(t *testing.T, err error, code runtime.Code, part string) runtime.Error {
	t.Helper()
	failure, ok := errors.AsType[*runtime.Error](err)
	if !ok || failure.Code != code || !strings.Contains(failure.Message, part) {
		t.Fatalf("got %v, want %s with %q", err, code, part)
	}
	return *failure
}
