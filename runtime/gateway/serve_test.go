package gateway_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
)

func task(id string, fields object) object {
	fields["_id"], fields["itemtype"] = id, "task"
	return fields
}

func (b binary) testASaveChangesOnlyWhatWasSentAndNamesThePerson(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.Seed(task("t1", object{
			"name": "old", "points": "31", "due": "03/04/2026", "cost": "12.50", "tags": "",
			"unnamed": object{"big": json.Number("9007199254740993"), "apiKey": "kept", "list": []any{nil, ""}}, "joeUpdated": "2020-01-01T00:00:00.000Z",
		}))
		want := s.Record("t1")
		s.serve("version: 1\nextends: defaults\nroles:\n  editor:\n    records:\n      task: {hide: [cost]}\n")
		editor := s.agent(ann)

		saved := editor.want(runtime.OK, "saveObject", editor.patch("t1", object{"name": "new"}))

		got := s.Record("t1")
		if got["joeUpdated"] == want["joeUpdated"] || strings.Contains(saved.text, "cost") || strings.Contains(saved.text, "kept") {
			t.Errorf("the save gave %s", saved.text)
		}
		want["name"], want["joeUpdated"] = "new", got["joeUpdated"]
		if !reflect.DeepEqual(s.History(), []joetest.Save{{User: "ann", Record: want}}) {
			t.Errorf("JOE's history is %v, want one save of %v", s.History(), want)
		}
		if sent := fmt.Sprint(s.Calls()); strings.Contains(sent, editor.token) {
			t.Error("the caller's bearer token went to JOE")
		}
		files, _ := filepath.Glob(filepath.Join(s.dir, "*"))
		for _, file := range files {
			if data, _ := os.ReadFile(file); strings.Contains(string(data), "-of-ann") {
				t.Errorf("%s holds a credential in the clear", file)
			}
		}
	})
}

func (b binary) testAnEditInJOEBetweenReadAndSaveConflicts(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.Seed(task("t1", object{"name": "old"}))
		s.serve("")
		editor := s.agent(ann)
		save := editor.patch("t1", object{"name": "ours"})
		s.Edit("t1", object{"points": "5"})

		editor.want(runtime.RevisionConflict, "saveObject", save)

		if len(s.History()) > 0 {
			t.Errorf("JOE saved %v", s.History())
		}
	})
}

func (b binary) testADeleteIsSoftAndCanBeUndone(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.Seed(task("t1", object{"name": "old"}))
		s.serve("")
		admin := s.agent(root)

		admin.call("deleteObject", object{"_id": "t1", "expected_revision": admin.call("getObject", object{"_id": "t1"})["_rev"]})
		admin.want(runtime.NotFound, "getObject", object{"_id": "t1"})
		admin.call("restoreObject", object{"_id": "t1"})

		if saves := s.History(); len(saves) != 2 || saves[0].Record["_deleted"] != true || admin.call("getObject", object{"_id": "t1"})["name"] != "old" {
			t.Errorf("JOE's history is %v", saves)
		}
	})
}

func (b binary) testAFieldAddedInJOENeedsNoRestart(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.serve("")
		editor := s.agent(ann)
		create := object{"object": object{"_id": "t1", "itemtype": "task", "name": "new", "risk": 3}}
		editor.want(runtime.InvalidArguments, "saveObject", create)

		s.Define("task", joetest.Summary("name", "risk:number"))

		editor.await(runtime.OK, "saveObject", create)
		if count := editor.call("search", object{"itemtype": "task", "query": object{"risk": object{"$gt": 2}}, "countOnly": true})["count"]; count != json.Number("1") {
			t.Errorf("the count is %v", count)
		}
	})
}

func (b binary) testJOEsHazardsAreOutOfReach(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.Seed(object{"_id": "s1", "itemtype": "setting", "name": "OPENAI", "value": "MARK"}, task("t1", object{"name": "OPENAI", "project": "s1"}))
		s.serve("version: 1\nextends: defaults\nroles:\n  admin:\n    records:\n      user: {allow: [read, update], show: [password, token]}\n")
		admin := s.agent(root)

		admin.want(runtime.Forbidden, "saveObject", admin.patch(s.annID, object{"email": "ann@example.com"}))
		admin.want(runtime.InvalidArguments, "search", object{"itemtype": "task", "query": object{"$where": "sleep(1)"}})
		admin.want(runtime.NotFound, "getObject", object{"_id": "s1"})
		code := admin.try("saveObject", object{"object": object{"itemtype": "setting", "name": "x", "setting_type": "code", "value": "1"}})
		seen := fmt.Sprint(admin.call("search", object{}), admin.call("fuzzySearch", object{"q": "openai"}), admin.call("understandObject", object{"_id": "t1"}))

		if code.code == runtime.OK || strings.Contains(seen, "MARK") || len(s.History()) > 0 || s.Record(s.annID)["password"] != ann.Password {
			t.Errorf("saw %s, and JOE saved %v", seen, s.History())
		}
	})
}

func (b binary) testJOEDecidesWhoReachesWhat(t *testing.T) {
	testenv.Long(t) // it waits for accounts to be read again
	s := b.newSite(t, joetest.Options{})
	limited := user("lim", "editor")
	limited.Schemas = []string{"tag"}
	limitedID := s.AddUser(limited)
	s.Seed(task("theirs", object{"_protected": true, "members": []string{limitedID}}), task("hers", object{"_protected": "true", "members": []string{s.annID}}))
	s.serve("")
	editor, other := s.agent(ann), s.agent(limited)

	editor.want(runtime.NotFound, "getObject", object{"_id": "theirs"})
	other.want(runtime.NotFound, "getObject", object{"_id": "theirs"})
	s.agent(root).call("getObject", object{"_id": "theirs"})
	stale := editor.patch("hers", object{"name": "new"})
	editor.call("saveObject", stale)
	s.Edit(s.annID, object{"role": "viewer"})
	s.Edit(limitedID, object{"_deleted": true})

	editor.await(runtime.Forbidden, "saveObject", stale)
	other.await(refusedOutright, "listSchemas", object{})
	editor.call("getObject", object{"_id": "hers"})
}

func (b binary) testABrokenJOEGivesAQuickClearError(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.serve("", "--joe-timeout", "3s")
		editor := s.agent(ann)
		editor.call("search", object{"itemtype": "task"})

		for says, fail := range map[string]func(){
			"did not answer": func() { s.Fail(joetest.Slow) },
			"an HTML page":   func() { s.Fail(joetest.HTML) },
		} {
			fail()
			began := time.Now()

			r := editor.want(runtime.UpstreamError, "search", object{"itemtype": "task"})

			if took := time.Since(began); !strings.Contains(r.text, says) || took > 15*time.Second {
				t.Errorf("after %s: %s", took, r.text)
			}
		}
		s.Stop()
		if r := editor.want(runtime.UpstreamError, "search", object{"itemtype": "task"}); r.value["retryable"] != true || strings.Contains(r.text, "127.0.0.1") {
			t.Error(r.text)
		}
	})
}

func (b binary) testASaveThatTimesOutNamesItsRecord(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.Seed(task("t1", object{"name": "old"}))
		s.serve("", "--joe-timeout", "3s")
		editor := s.agent(ann)
		s.After(func(_ context.Context, call joetest.Call) {
			if call.Tool == "saveObject" {
				<-t.Context().Done()
			}
		})

		r := editor.want(runtime.OutcomeUnknown, "saveObject", editor.patch("t1", object{"name": "new"}))

		if details, _ := r.value["details"].(object); !reflect.DeepEqual(details["ids"], []any{"t1"}) || r.value["retryable"] != false || len(s.History()) != 1 {
			t.Errorf("%s, after %d saves", r.text, len(s.History()))
		}
	})
}

func (b binary) testAPlanThatStopsHalfwayResumes(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		for i := range 5 {
			s.Seed(task("t"+strconv.Itoa(i), object{"name": "old"}))
		}
		s.serve("")
		editor := s.agent(ann)
		plan := object{"steps": []any{object{"action": "update", "itemtype": "task", "filter": object{"name": "old"}, "set": object{"name": "new"}}}}
		plan["digest"] = editor.call("previewChanges", plan)["digest"]
		s.After(func(_ context.Context, call joetest.Call) {
			if call.Tool == "saveObject" && len(s.History()) == 2 {
				s.Fail(joetest.BadGateway)
			}
		})

		stopped := editor.want(runtime.UpstreamError, "applyChanges", plan)
		s.Fail(joetest.Healthy)
		editor.call("applyChanges", plan)

		details, _ := stopped.value["details"].(object)
		if fmt.Sprint(details["applied"], details["pending"]) != "[t0 t1] [t2 t3 t4]" || len(s.History()) != 5 {
			t.Errorf("%s; then %d saves in all", stopped.text, len(s.History()))
		}
	})
}

func (b binary) testWritesToOneRecordAreSerialisedAcrossServers(t *testing.T) {
	const servers, clients, adds = 2, 3, 5
	s := b.newSite(t, joetest.Options{})
	s.Seed(task("t1", object{"points": "0"}))
	var agents []agent
	for range servers {
		s.serve("")
		for range clients {
			agents = append(agents, s.agent(ann))
		}
	}

	var wg sync.WaitGroup
	for _, a := range agents {
		wg.Go(func() {
			for done := 0; done < adds; {
				read := a.try("getObject", object{"_id": "t1"}).value
				points, _ := strconv.Atoi(fmt.Sprint(read["points"]))
				switch r := a.try("saveObject", object{"object": object{"_id": "t1", "_rev": read["_rev"], "points": points + 1}}); r.code {
				case runtime.OK:
					done++
				case runtime.RevisionConflict:
				default:
					t.Error(r.text)
					return
				}
			}
		})
	}
	wg.Wait()

	if total := fmt.Sprint(s.Record("t1")["points"]); total != strconv.Itoa(servers*clients*adds) || len(s.History()) != servers*clients*adds {
		t.Errorf("the total is %s, after %d saves", total, len(s.History()))
	}
}

func (b binary) testForwardedToolsTakeTheInstancesOwnParameters(t *testing.T) {
	b.onBothRoutes(t, func(t *testing.T, s *site) {
		s.AddTool(joetest.Tool{
			Name: "compilePipeline", Params: object{"type": "object", "properties": object{"recipe": object{"type": "string"}}},
			Run: func(_ string, args object) (any, error) { return args, nil },
		})
		s.serve("")
		admin := s.agent(root)

		got := admin.call("compilePipeline", object{"recipe": "weekly"})

		if got["recipe"] != "weekly" {
			t.Errorf("JOE was sent %v", got)
		}
		admin.want(runtime.InvalidArguments, "compilePipeline", object{"pipeline_id": "the sample's"})
		s.agent(ann).want(runtime.Forbidden, "compilePipeline", object{"recipe": "weekly"})
	})
}

func (b binary) testAnInstanceThatMergesSavesIsFoundOut(t *testing.T) {
	s := b.newSite(t, joetest.Options{})
	s.Seed(task("t1", object{"name": "old", "points": "31"}))
	s.AddTool(joetest.Tool{Name: "saveObject", Params: object{"type": "object"}, Run: func(_ string, args object) (any, error) {
		fields, _ := args["object"].(object)
		delete(fields, "_deleted")
		s.Edit("t1", fields)
		return fields, nil
	}})
	s.serve("")
	admin := s.agent(root)
	clearing := admin.patch("t1", object{})
	clearing["unset"] = []any{"points"}

	cleared := admin.want(runtime.OK, "saveObject", clearing)
	deleted := admin.want(runtime.UpstreamError, "deleteObject", object{"_id": "t1", "expected_revision": cleared.value["_rev"]})

	if !strings.Contains(cleared.warnings, "JOE kept points") || !strings.Contains(deleted.text, "_deleted") {
		t.Errorf("got %s and %s", cleared.warnings, deleted.text)
	}
}
