package records_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/history"
	"github.com/joinery-mcp/joinery/runtime/internal/transfer"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

func (f *fixture) historyEntries() []stores.Entry {
	entries, err := f.db.State().List(f.t.Context(), stores.Range{Kind: history.Kind})
	f.check(err)
	return entries
}

// asFirstFormat leaves the history as the first store format had it, without tenants.
func (f *fixture) asFirstFormat() {
	for _, entry := range f.historyEntries() {
		value := parse(f.t, string(entry.Value)).(object)
		delete(value, "tenant")
		delete(value, "owners")
		entry.Value, _ = json.Marshal(value)
		f.check(f.db.State().Put(f.t.Context(), entry))
	}
}

// overwrite changes a stored record's fields, and leaves no history.
func (f *fixture) overwrite(id string, fields object) {
	found, err := f.db.Records().Get(f.t.Context(), []stores.Ref{{ID: id}})
	f.check(err)
	maps.Copy(found[0].Fields, fields)
	_, err = f.db.Records().Commit(f.t.Context(), stores.Change{Writes: found})
	f.check(err)
}

func (f *fixture) adminOf(tenant, user string) client {
	return client{f.Client(runtime.Identity{User: user, Tenant: tenant, Client: "token:" + user, Roles: []string{"admin"}}), f.t}
}

func (c client) events(id string) (events []object) {
	for _, item := range c.must("get_history", `{"id":%q}`, id)["items"].([]any) {
		events = append(events, item.(object))
	}
	return events
}

func numberedParts(n int, more string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(`{"label":"part %d"%s}`, i, more)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func TestHistoryGrowsWithTheChanges(t *testing.T) {
	f, adds := start(t, typed).seed(`task/a {"name":"A","slug":"a"}`), scaled(2000)
	c := f.as("admin")

	for i := range adds {
		expect(t, c.update("a", fmt.Sprintf(`"add":{"parts":[{"label":"a part of the door, number %d"}]}`, i)), runtime.OK)
	}

	stored := 0
	for _, entry := range f.historyEntries() {
		stored += len(entry.Value)
	}
	t.Logf("%d adds take %d bytes", adds, stored)
	if stored > 600*adds {
		t.Errorf("that is more than 600 bytes each")
	}
	others := fmt.Sprintf(`"… %d other members"`, adds-1)
	holds(t, c.events("a")[0], fmt.Sprintf(`{"before":{"parts":[%s]},"after":{"parts":[%[1]s,{"label":"a part of the door, number %d"}]}}`, others, adds-1))
	expect(t, c.call("get_history", `{"id":"a","limit":1}`), runtime.OK, "show only what changed")
}

func TestHistoryShowsOrdinaryValuesWhole(t *testing.T) {
	c := start(t, typed).seed(`task/a {"name":"A","parts":[{"label":"x"}],"site":{"city":"Oslo","street":"Storgata"}}`).as("admin")

	expect(t, c.update("a", `"add":{"parts":[{"label":"y"}]},"set":{"site":{"city":"Bergen"}}`), runtime.OK)

	holds(t, c.events("a")[0], `{"before":{"parts":[{"label":"x"}],"site":{"city":"Oslo","street":"Storgata"}},
		"after":{"parts":[{"label":"x"},{"label":"y"}],"site":{"city":"Bergen","street":"Storgata"}}}`)
}

func TestHistoryOfAListDoesNotDependOnItsHiddenParts(t *testing.T) {
	reprice := records.Before(func(_ context.Context, w *records.Write) error {
		for _, part := range w.After["parts"].([]any) {
			if w.After["memo"] != nil {
				part.(object)["price"] = 7
			}
		}
		return nil
	})
	for _, length := range []int{2, 20, 40} {
		var answers []string
		for _, hidden := range []string{"", `,"price":7`, `,"secret":"` + strings.Repeat(marker, 500) + `"`} {
			f := start(t, typed, reprice).seed(`task/a {"name":"A","parts":` + numberedParts(length, hidden) + `}`)
			expect(t, f.as("admin").update("a", `"add":{"parts":[{"label":"new","price":3}]}`), runtime.OK)
			expect(t, f.as("admin").update("a", `"set":{"memo":"reprice"}`), runtime.OK)

			result := f.as("reader").call("get_history", `{"id":"a"}`)

			holds(t, f.as("reader").events("a")[0], `{"before":null,"after":null}`)
			answers = append(answers, opaque.ReplaceAllString(strings.Join(result.Texts, ""), ""))
		}
		if answers[0] != answers[1] || answers[0] != answers[2] || !strings.Contains(answers[0], `{"label":"new"}`) {
			t.Errorf("with %d members, the answers are\n%s", length, strings.Join(answers, "\n"))
		}
	}
}

func TestHistoryStaysTrueAfterAChangeThatItDidNotSee(t *testing.T) {
	f := start(t, typed).seed(`task/a {"name":"A","parts":` + numberedParts(30, "") + `}`)
	expect(t, f.as("admin").update("a", `"remove":{"parts":[{"label":"part 4"}]}`), runtime.OK)

	f.overwrite("a", object{"parts": []any{}})

	holds(t, f.as("admin").events("a")[0], `{"before":{"parts":["… 29 other members",{"label":"part 4"}]},"after":{"parts":["… 29 other members"]}}`)
}

func TestASortedListKeepsThePlaceOfALongText(t *testing.T) {
	tail := strings.Repeat(" and so on", 500)
	f := start(t, typed).seed(`task/a {"name":"a`+tail+`"}`, `task/b {"name":"b"}`, `task/c {"name":"c"}`)
	c := f.as("admin")
	first := c.must("list_tasks", `{"sort":"name","limit":1}`)

	expect(t, c.update("a", `"set":{"name":"z`+tail+`"}`), runtime.OK)
	rest := c.must("list_tasks", `{"sort":"name","cursor":%q}`, first["nextCursor"])

	if got := ids(first) + " " + ids(rest); got != "a b c" {
		t.Errorf("the list is %s", got)
	}
}

func TestHistoryKeepsTenantsApart(t *testing.T) {
	for name, age := range map[string]func(*fixture){"new entries": func(*fixture) {}, "old entries": (*fixture).asFirstFormat} {
		t.Run(name, func(t *testing.T) {
			f := start(t, joe).seed(`tag/red {"name":"Red"}`, `task/a {"name":"A"}`)
			ann, rex := f.adminOf("acme", "ann"), f.adminOf("rival", "rex")
			rename := func(c client, id, name string) {
				c.must("saveObject", `{"object":{"_id":%q,"_rev":%q,"name":%q}}`, id, c.must("getObject", `{"_id":%q}`, id)["_rev"], name)
			}
			rename(rex, "red", "Crimson")
			rename(ann, "red", "Scarlet")
			rename(ann, "a", marker)
			rename(ann, "a", marker+" again")
			f.overwrite("a", object{"org": "rival", "name": "B"})
			rename(rex, "a", "C")
			age(f)

			shared, moved := ann.must("getHistory", `{"_id":"red"}`)["items"].([]any), rex.must("getHistory", `{"_id":"a","limit":1}`)
			forged := rex.must("getHistory", `{"_id":"a","cursor":"%020d"}`, time.Now().UnixNano())

			holds(t, shared[0].(object), `{"user":"ann","client":"token:ann"}`)
			holds(t, shared[1].(object), `{"user":null,"client":null,"after":{"name":"Crimson"}}`)
			holds(t, moved["items"].([]any)[0].(object), `{"user":"rex","before":{"name":"B"},"after":{"name":"C"}}`)
			if moved["nextCursor"] != nil || !jsonvalue.Equal(forged, moved) {
				t.Errorf("the other tenant's writes show in %v or %v", moved, forged)
			}
		})
	}
}

func TestAnImportShowsInTheHistoryOfTheRecordsNewOwnerOnly(t *testing.T) {
	f := start(t, typed).seed(`task/a {"name":"` + marker + `"}`)
	expect(t, f.as("admin").update("a", `"set":{"note":"`+marker+`"}`), runtime.OK)
	server, _ := typed()

	for _, name := range []string{"B", "C"} {
		text := strings.NewReader(`{"_id":"a","itemtype":"task","org":"rival","name":"` + name + `"}`)
		_, err := transfer.Import(t.Context(), f.db, []transfer.Input{{Text: text}}, transfer.Options{Replace: true, OverwriteNewer: true, Known: server.Resources})
		f.check(err)
	}

	events := f.adminOf("rival", "rex").events("a")
	if len(events) != 2 {
		t.Fatalf("the history is %v", events)
	}
	holds(t, events[0], `{"action":"update","tool":"import","before":{"name":"B"},"after":{"name":"C"}}`)
	holds(t, events[1], `{"action":"create","tool":"import","before":null,"after":{"name":"B","org":"rival"}}`)
}

func TestAnOldEntryWithoutItsAuditEntryFailsClosed(t *testing.T) {
	f := start(t, typed).seed(`tag/red {"name":"Red"}`, `task/a {"name":"A"}`)
	for id, itemtype := range map[string]string{"red": "tag", "a": "task"} {
		value := `{"time":"2026-02-01T00:00:00Z","user":"rex","action":"update","after":{"name":"X"},"itemtype":"` + itemtype + `"}`
		f.check(f.db.State().Put(t.Context(), stores.Entry{Kind: history.Kind, Key: history.Key(id, time.Now()), Value: []byte(value)}))
	}

	shared, owned := f.as("admin").events("red"), f.as("admin").events("a")

	holds(t, shared[0], `{"user":null,"after":{"name":"X"}}`)
	if owned != nil {
		t.Errorf("an entry of an unknown tenant shows: %v", owned)
	}
}

func TestTheRecordSizeLimit(t *testing.T) {
	f := start(t, typed).seed(`task/a {"name":"A"}`, `task/big {"name":"Big","count":1}`)
	f.overwrite("a", object{"score": strings.Repeat("x", stores.MaxRecordBytes-500)})
	f.overwrite("big", object{"score": strings.Repeat("x", stores.MaxRecordBytes)})
	c, grow := f.as("admin"), `"set":{"note":"`+strings.Repeat("y", 500)+`"}`

	written, previewed := c.update("a", grow), c.call("preview_changes", `{"steps":[{"action":"update","id":"a",%s}]}`, grow)
	shrunk := c.update("big", `"unset":["count"]`)
	deleted := c.call("delete_task", `{"id":"big","expected_revision":%q}`, shrunk.Value["_rev"])

	expect(t, written, runtime.ResourceLimit, "record size limit of 12 MiB")
	expect(t, previewed, runtime.ResourceLimit, "record size limit of 12 MiB")
	expect(t, shrunk, runtime.OK)
	expect(t, deleted, runtime.OK)
}

func TestTheRecordDepthLimit(t *testing.T) {
	deepArguments := func(cfg *runtime.Config) { cfg.Limits.Nesting = 300 }
	c := start(t, typed, deepArguments).as("admin")

	result := c.call("create_task", `{"name":"A","extra":%s1%s}`, strings.Repeat(`{"a":`, 200), strings.Repeat("}", 200))

	expect(t, result, runtime.ResourceLimit, "record depth limit of 200 levels")
}
