package joetools_test

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/joetools"
)

func TestToolsByRole(t *testing.T) {
	f := start(t, options{})

	for role, want := range map[string]int{"viewer": 12, "editor": 16, "admin": 20, "super": 20, "guest": 0} {
		if got := len(f.User("pat", role).Tools()); got != want {
			t.Errorf("%s has %d tools, want %d", role, got, want)
		}
	}
	refused(t, f.call("admin", "compilePipeline", `{}`), runtime.Unsupported, "no handler")
	refused(t, f.call("admin", "runThoughtAgent", `{"user_input": "think"}`), runtime.Unsupported, "no handler")
}

func TestSchemas(t *testing.T) {
	f := start(t, options{})

	expect(t, f.ok("viewer", "listSchemas", `{}`), map[string]string{"schemas": "[client group invoice note project report status tag task user workflow]"})
	task := f.ok("editor", "getSchema", `{"name": "task"}`)
	expect(t, task, map[string]string{
		"labelField": "name", "defaultSort.dir": "desc", "allowed": "[read create update]", "jsonSchema": absent,
		"fields.0.name": "assignee", "fields.0.targetSchema": "user",
	})
	expect(t, f.ok("admin", "getSchemas", `{"names": ["user", "tag"], "summaryOnly": false}`), map[string]string{
		"schemas.user.allowed": "[read]", "schemas.tag.jsonSchema.properties.color.type": "string", "schemas.task": absent,
	})
	if all := f.ok("viewer", "getSchemas", `{}`)["schemas"].(object); len(all) != 11 {
		t.Errorf("got %d schemas", len(all))
	}
	expect(t, f.ok("viewer", "listApps", `{}`), map[string]string{"apps.joe.collections.0": "client", "apps.joe.collections.11": absent})
	refused(t, f.call("viewer", "getSchema", `{"name": "tsak"}`), runtime.NotFound, `did you mean "task"?`)
	refused(t, f.call("admin", "getSchemas", `{"names": ["setting"]}`), runtime.NotFound, "setting")
}

func TestHydrateIsSelective(t *testing.T) {
	f := start(t, options{})
	before := time.Now().Format(time.DateOnly)

	brief, invoice := f.ok("viewer", "hydrate", `{}`), f.ok("viewer", "hydrate", `{"itemtypes": ["invoice"]}`)

	if today := brief["today"]; today != before && today != time.Now().Format(time.DateOnly) {
		t.Errorf("today is %v", today)
	}
	expect(t, brief, map[string]string{"user": "pat", "schemaSummary.task.description": "A piece of work", "schemaSummary.task.fields": absent})
	if size := len(encode(brief)); size > 2500 || names(brief["statuses"]) != "Open, In progress, Done, Sent, Paid" {
		t.Errorf("got %d bytes: %s", size, encode(brief))
	}
	expect(t, invoice, map[string]string{"schemaSummary.invoice.fields.0.name": "client", "schemaSummary.task": absent})
	if statuses, tags := names(invoice["statuses"]), names(invoice["tags"]); statuses != "Sent, Paid" || tags != "billing, urgent" {
		t.Errorf("got %s and %s", statuses, tags)
	}
}

func TestHydrateSaysWhenItLeavesTagsOut(t *testing.T) {
	f := start(t, options{})
	var tags []object
	for i := range 300 {
		tags = append(tags, object{"_id": fmt.Sprint("tag", i), "itemtype": "tag", "name": fmt.Sprint("tag ", i)})
	}
	f.put(tags...)

	result := f.call("viewer", "hydrate", `{}`)

	if len(result.Value["tags"].([]any)) != 40 || len(result.Texts) != 2 || !strings.Contains(result.Texts[1], "not every tag") {
		t.Errorf("got %v", result.Texts)
	}
}

func TestSchemasFileIsWatched(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schemas.json")
	write := func(fields string) {
		must(t, os.WriteFile(path, []byte(`{"apps": {"zoo": {"title": "Zoo", "collections": ["animal"]}},
			"schemas": {"animal": {"fields": ["name"`+fields+`]}}}`), 0o600))
	}
	write("")
	var log bytes.Buffer
	catalog, err := joetools.Watch(path, slog.New(slog.NewTextHandler(&log, nil)))
	must(t, err)
	f := start(t, options{catalog: catalog})
	const emu = `{"object": {"itemtype": "animal", "name": "Emu", "legs": 2}}`

	expect(t, f.ok("viewer", "listSchemas", `{}`), map[string]string{"schemas": "[animal]"})
	expect(t, f.ok("viewer", "listApps", `{}`), map[string]string{"apps.zoo.collections": "[animal]", "apps.joe": absent})
	expect(t, f.ok("viewer", "hydrate", `{}`), map[string]string{"tags": "[]", "statuses": "[]"})
	refused(t, f.call("editor", "saveObject", emu), runtime.InvalidArguments, "legs")

	write(`, {"name": "legs", "type": "number"}`)
	expect(t, f.ok("editor", "saveObject", emu), map[string]string{"legs": "2"})

	write(`, {`)
	expect(t, f.ok("viewer", "search", `{"itemtype": "animal", "query": {"legs": 2}}`), map[string]string{"items.0.name": "Emu"})
	must(t, os.Remove(path))
	expect(t, f.ok("viewer", "listSchemas", `{}`), map[string]string{"schemas": "[animal]"})
	if got := strings.Count(log.String(), "the last good ones stay"); got != 2 || !strings.Contains(log.String(), "schemas.json:2:") {
		t.Errorf("the log is %s", &log)
	}
}

func TestABadSchemasFileStopsTheStart(t *testing.T) {
	path := filepath.Join(t.TempDir(), "schemas.json")
	must(t, os.WriteFile(path, []byte(`{"task": {"error": "boom"}}`), 0o600))

	_, err := joetools.Watch(path, slog.Default())

	if err == nil || !strings.Contains(err.Error(), `schemas.json:1:11: schema "task" failed to load`) {
		t.Errorf("got %v", err)
	}
}
