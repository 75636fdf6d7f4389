package joestore_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

func (b *bench) commit(ctx context.Context, writes ...stores.Record) ([]stores.Record, error) {
	return b.store.Commit(ctx, stores.Change{Writes: writes})
}

func TestASaveGoesThroughJOEAsThePerson(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		record := object{"_id": "t1", "itemtype": "task", "name": "old", "points": "31", "big": n("9007199254740993"), "odd": object{"a": []any{nil, ""}}}
		b.Seed(record)
		write := b.renamed(t, "t1", "new")
		b.Calls()

		stored, err := b.commit(t.Context(), write)

		record["name"] = "new"
		if err != nil || !reflect.DeepEqual(b.History(), []joetest.Save{{User: "ann", Record: record}}) {
			t.Fatalf("Commit: %v; JOE's history is %v", err, b.History())
		}
		var steps []any
		for _, call := range b.Calls() {
			steps = append(steps, call.Tool, call.Args["source"])
		}
		if want := []any{"search", "storage", "saveObject", nil, "search", "storage"}; !slices.Equal(steps, want) {
			t.Errorf("the calls were %v", steps)
		}
		if !reflect.DeepEqual(stored[0], b.get(t, "t1")) {
			t.Errorf("Commit returned %v", stored)
		}
	})
}

func TestAnEditInJOEConflictsThoughTheCacheLags(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.Seed(task("t1", "old"))
		write := b.renamed(t, "t1", "ours")
		b.Edit("t1", object{"name": "theirs"})

		_, err := b.commit(t.Context(), write)

		if !errors.Is(err, stores.ErrConflict) || b.Record("t1")["name"] != "theirs" {
			t.Errorf("Commit: %v; JOE has %v", err, b.Record("t1"))
		}
	})
}

func TestANulledSecretIsNeverSavedBack(t *testing.T) {
	for _, secret := range []string{"password", "token"} {
		b := start(t, joetest.Options{})
		b.Seed(task("t0", "plain"), object{"_id": "t1", "itemtype": "task", secret: "kept"})
		asRead, without := b.renamed(t, "t1", "new"), b.renamed(t, "t1", "new")
		delete(without.Fields, secret)

		for _, write := range []stores.Record{asRead, without} {
			_, err := b.commit(t.Context(), b.renamed(t, "t0", "new"), write)

			wantError(t, err, runtime.Forbidden, "would erase it")
		}
		if len(b.History()) != 0 {
			t.Errorf("JOE saved %v", b.History())
		}
	}
}

func TestACommitThatStopsSaysHowFarItGot(t *testing.T) {
	b := start(t, joetest.Options{})
	b.Seed(task("t1", "old"), task("t2", "old"), task("t3", "old"))
	writes := []stores.Record{b.renamed(t, "t1", "new"), b.renamed(t, "t2", "new"), b.renamed(t, "t3", "new")}
	b.After(func(_ context.Context, call joetest.Call) {
		if call.Tool == "saveObject" && len(b.History()) == 2 {
			b.Edit("t3", object{"name": "theirs"})
		}
	})

	_, err := b.commit(t.Context(), writes...)

	partial, ok := errors.AsType[*stores.PartialError](err)
	if !ok || partial.Applied != 2 || !errors.Is(err, stores.ErrConflict) || b.Record("t3")["name"] != "theirs" {
		t.Errorf("Commit: %v; JOE has %v", err, b.Record("t3"))
	}
}

func TestASaveThatTimesOutIsUnknownAndNotRepeated(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.Seed(task("t1", "old"))
		b.instance.Timeout = 2 * time.Second
		write := b.renamed(t, "t1", "new")
		b.After(func(_ context.Context, call joetest.Call) {
			if call.Tool == "saveObject" {
				<-t.Context().Done()
			}
		})

		_, err := b.commit(t.Context(), write)

		failure := wantError(t, err, runtime.OutcomeUnknown, "task t1")
		if failure.Retryable || !errors.Is(err, stores.ErrOutcomeUnknown) || errors.Is(err, stores.ErrUnavailable) || len(b.History()) != 1 {
			t.Errorf("Commit: %+v, after %d saves", failure, len(b.History()))
		}
	}, "v2 plain", "legacy plain")
}

func TestASaveThatJOERefusesOrDrops(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.Seed(task("t1", "old"))
		saving := func(run func(object) (any, error)) error {
			b.AddTool(joetest.Tool{Name: "saveObject", Params: object{"type": "object"}, Run: func(_ string, args object) (any, error) {
				return run(args["object"].(object))
			}})
			_, err := b.commit(t.Context(), b.renamed(t, "t1", "new"))
			return err
		}

		refused := saving(func(object) (any, error) { return nil, errors.New("too long\n    at save (/srv/joe/Storage.js:12)") })
		dropped := saving(func(record object) (any, error) { return record, nil })
		hookThrew := saving(func(record object) (any, error) { b.Seed(record); return nil, errors.New("hook failed") })

		if failure := wantError(t, refused, runtime.UpstreamError, ""); failure.Message != "JOE refused saveObject: too long" {
			t.Error(failure)
		}
		wantError(t, dropped, runtime.OutcomeUnknown, "does not show it")
		if hookThrew != nil {
			t.Errorf("a stored write was reported as %v", hookThrew)
		}
	})
}

func TestAStoredWriteSucceedsThoughJOEThenFails(t *testing.T) {
	onEach(t, func(t *testing.T, b *bench) {
		b.Seed(task("t1", "old"))
		write := b.renamed(t, "t1", "new")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		b.After(func(_ context.Context, call joetest.Call) {
			if call.Tool == "saveObject" {
				cancel()
				b.Fail(joetest.BadGateway)
			}
		})

		stored, err := b.commit(ctx, write)

		if err != nil || stored[0].Fields["name"] != "new" {
			t.Errorf("Commit = %v, %v", stored, err)
		}
	})
}

func TestDeletingWhereJOEHidesDeletedRecords(t *testing.T) {
	b := start(t, joetest.Options{HidesDeleted: true})
	b.Seed(task("t1", "old"))
	write := b.get(t, "t1")
	write.Fields["_deleted"] = true

	stored, err := b.commit(t.Context(), write)

	if err != nil || stored[0].Fields["_deleted"] != true || b.Record("t1")["_deleted"] != true {
		t.Errorf("Commit = %v, %v", stored, err)
	}
}
