package joetools_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

type object = map[string]any

// A fixture is the JOE server on SQLite, with the demo records.
type fixture struct {
	*servertest.Server
	t     *testing.T
	store *counted
	// ids holds each record's id by its name.
	ids map[string]string
}

type options struct {
	policy  string
	catalog stores.Catalog
}

// counted counts the reads by id that reach the store.
type counted struct {
	stores.Records
	gets atomic.Int64
}

func (c *counted) Get(ctx context.Context, refs []stores.Ref) ([]stores.Record, error) {
	c.gets.Add(1)
	return c.Records.Get(ctx, refs)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, o options) *fixture {
	t.Helper()
	dir := t.TempDir()
	db, err := sqlite.Open(t.Context(), filepath.Join(dir, "joe.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	config := joe.New(nil)
	if o.policy != "" {
		path := filepath.Join(dir, "policy.yaml")
		must(t, os.WriteFile(path, []byte(o.policy), 0o600))
		config.Policy, err = policy.Load(path)
		must(t, err)
	}
	f := &fixture{t: t, store: &counted{Records: db.Records()}, ids: map[string]string{}}
	must(t, records.Install(config, f.store, db.State(), o.catalog))
	joetools.Install(config)
	f.Server = servertest.New(t, config)

	demo, err := os.ReadFile("../../cmd/joe-mcp/demo.jsonl")
	must(t, err)
	var seed []object
	for line := range strings.Lines(string(demo)) {
		v, err := jsonvalue.Decode([]byte(line))
		must(t, err)
		seed = append(seed, v.(object))
	}
	f.put(seed...)
	return f
}

// put stores records as they are, as an import does.
func (f *fixture) put(all ...object) {
	f.t.Helper()
	var change stores.Change
	for _, r := range all {
		f.ids[r["name"].(string)] = r["_id"].(string)
		change.Writes = append(change.Writes, stores.Record{Fields: r})
	}
	_, err := f.store.Commit(f.t.Context(), change)
	must(f.t, err)
}

func (f *fixture) stored(name string) object {
	f.t.Helper()
	found, err := f.store.Get(f.t.Context(), []stores.Ref{{ID: f.ids[name]}})
	must(f.t, err)
	return found[0].Fields
}

// call calls a tool as a role. In the arguments, <name> is that record's id.
func (f *fixture) call(role, tool, args string, values ...any) servertest.Result {
	if len(values) > 0 {
		args = fmt.Sprintf(args, values...)
	}
	for name, id := range f.ids {
		args = strings.ReplaceAll(args, "<"+name+">", id)
	}
	return f.User("pat", role).Call(tool, args)
}

// ok is call for a call that must succeed.
func (f *fixture) ok(role, tool, args string, values ...any) object {
	f.t.Helper()
	result := f.call(role, tool, args, values...)
	if result.Err != nil {
		f.t.Fatalf("%s %s: %v", tool, args, result.Err)
	}
	return result.Value
}

// at follows a dotted path of keys and indexes.
func at(v any, path string) any {
	for step := range strings.SplitSeq(path, ".") {
		if i, err := strconv.Atoi(step); err != nil {
			members, _ := v.(object)
			v = members[step]
		} else if items, _ := v.([]any); i < len(items) {
			v = items[i]
		} else {
			return nil
		}
	}
	return v
}

// names joins the names of a list's objects, in order.
func names(list any) string { return strings.Join(nameList(list), ", ") }

func sortedNames(list any) string {
	return strings.Join(slices.Sorted(slices.Values(nameList(list))), ", ")
}

func nameList(list any) []string {
	var all []string
	for _, item := range list.([]any) {
		all = append(all, fmt.Sprint(at(item, "name")))
	}
	return all
}

func encode(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// expect compares the values at paths, as they print.
func expect(t *testing.T, v any, want map[string]string) {
	t.Helper()
	for path, value := range want {
		if got := fmt.Sprint(at(v, path)); got != value {
			t.Errorf("%s is %s, want %s", path, got, value)
		}
	}
}

const absent = "<nil>"

func refused(t *testing.T, result servertest.Result, code runtime.Code, says string) {
	t.Helper()
	if result.Code() != code || !strings.Contains(result.Err.Error(), says) {
		t.Errorf("got %v, want %s saying %q", result.Texts, code, says)
	}
}
