package transfer_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/mongotest"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/history"
	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/internal/transfer"
	"github.com/joinery-mcp/joinery/runtime/oauth/account"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/mongo"
	"github.com/joinery-mcp/joinery/spec"
)

func archive(t *testing.T, db stores.DB) string {
	t.Helper()
	var out strings.Builder
	must(t, transfer.ExportAll(t.Context(), db, &out))
	return out.String()
}

func openMongo(t *testing.T) stores.DB {
	t.Helper()
	url, _ := mongotest.Database(t)
	db, err := mongo.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

// awkwardRecords are those that a store may hold, and a file from outside may not.
func awkwardRecords(size int) []string {
	return []string{
		`{"_id":"big","html":"` + strings.Repeat("<é>", size/4) + `","itemtype":"task"}`,
		`{"_id":"deep","itemtype":"task","v":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + `}`,
		`{"_id":"extended","at":[{"$date":"2026-01-02T03:04:05Z"}],"itemtype":"task","n":{"$numberLong":"1"},"o":{"$oid":"507f1f77bcf86cd799439011"}}`,
		`{"_id":"long","itemtype":"task","n":1e999}`,
		`{"$verbatim":true,"_id":"marked","itemtype":"task"}`,
		`{"":1,"$a.b":{"\u0000":"\u0000\u2028"},"_id":"odd\u0000.$/","itemtype":"task"}`,
	}
}

func TestAnArchiveRestoresWhateverAStoreHeld(t *testing.T) {
	const size = 17 << 20
	body := "\n" + `{"record":` + strings.Join(awkwardRecords(size), "}\n"+`{"record":`) + "}\n" +
		`{"entry":{"kind":"history","key":"big/1\u0000","value":{"before":"` + strings.Repeat("x", size) + `"}}}` + "\n" +
		`{"end":{"records":6,"entries":1}}` + "\n"
	for name, open := range map[string]func(*testing.T) stores.DB{"SQLite": open, "MongoDB": openMongo} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := open(t)

			must(t, load(t, db, "f", `{"joineryArchive":1}`+body, transfer.Options{}))

			if got := archive(t, db); got != `{"joineryArchive":2}`+body {
				t.Errorf("the archive changed, and ends with %s", got[len(got)-200:])
			}
		})
	}
}

func TestAPlainExportComesBackUnchanged(t *testing.T) {
	from, to := open(t), open(t)
	var change stores.Change
	for _, text := range awkwardRecords(stores.MaxRecordBytes) {
		change.Writes = append(change.Writes, storedata.Record("%s", text))
	}
	_, err := from.Records().Commit(t.Context(), change)
	must(t, err)

	must(t, load(t, to, "f", export(t, from), transfer.Options{}))

	if got := archive(t, to); got != archive(t, from) {
		t.Errorf("the records changed, and end with %s", got[len(got)-1500:])
	}
}

func newToken(t *testing.T, db stores.DB) (secret, id string) {
	t.Helper()
	secret, token, err := state.Tokens{State: db.State()}.Create(t.Context(), runtime.Identity{User: "ann"}, "", 0)
	must(t, err)
	return secret, token.ID
}

func accepts(t *testing.T, db stores.DB, secret string) bool {
	_, err := state.Tokens{State: db.State()}.Check(t.Context(), secret)
	return err == nil
}

func TestARestoreRevivesNothing(t *testing.T) {
	db, ctx := open(t), t.Context()
	accounts := account.New(db.State())
	secret, id := newToken(t, db)
	must(t, accounts.Add(ctx, runtime.Identity{User: "ann"}, "old password", false))
	must(t, accounts.Add(ctx, runtime.Identity{User: "bo"}, "old password", false))
	old := archive(t, db)
	must(t, state.Tokens{State: db.State()}.Revoke(ctx, id))
	must(t, accounts.Add(ctx, runtime.Identity{User: "ann"}, "new password", true))
	must(t, accounts.Remove(ctx, "bo"))
	current, moved := archive(t, db), open(t)
	must(t, load(t, moved, "f", current, transfer.Options{}))

	for _, into := range []stores.DB{db, moved} {
		for _, o := range []transfer.Options{{}, {Replace: true}, {Replace: true, OverwriteNewer: true}} {
			result, err := transfer.Import(ctx, into, []transfer.Input{{Name: "f", Text: strings.NewReader(old)}}, o)

			must(t, err)
			if accepts(t, into, secret) || archive(t, into) != current || result != (transfer.Result{Present: 1, Withheld: 2}) {
				t.Errorf("with %+v, got %+v and\n%s", o, result, archive(t, into))
			}
		}
	}
}

// intercepted runs a function before each commit.
type intercepted struct {
	stores.DB
	before func() error
}

func (db intercepted) Records() stores.Records { return interceptedRecords{db.DB.Records(), db.before} }

type interceptedRecords struct {
	stores.Records
	before func() error
}

func (r interceptedRecords) Commit(ctx context.Context, change stores.Change) ([]stores.Record, error) {
	if err := r.before(); err != nil {
		return nil, err
	}
	return r.Records.Commit(ctx, change)
}

func TestAnInterruptedRestoreIsFinishedByTheSameCommand(t *testing.T) {
	from, to := open(t), open(t)
	must(t, load(t, from, "f", both+`{"_id":"c","itemtype":"task"}`, transfer.Options{}))
	secret, _ := newToken(t, from)
	commits := 0
	failing := intercepted{smallBatches{to}, func() error {
		commits++
		if commits > 1 {
			return stores.ErrFull
		}
		return nil
	}}

	stopped := load(t, failing, "f", archive(t, from), transfer.Options{})
	must(t, load(t, to, "f", archive(t, from), transfer.Options{}))

	if stopped == nil || !strings.HasSuffix(stopped.Error(), "stopped after 2 records; to finish, run the same command again") {
		t.Errorf("the first run gives %v", stopped)
	}
	if !accepts(t, to, secret) || archive(t, to) != archive(t, from) {
		t.Errorf("the store holds\n%s", archive(t, to))
	}
}

var replace = transfer.Options{Replace: true, Known: []*spec.Resource{{Name: "task", TenantField: "org"}}}

func task(id, name, updated string) string {
	return fmt.Sprintf(`{"_id":%q,"itemtype":"task","name":%q,"org":"acme","updated":%q}`+"\n", id, name, updated)
}

const monday, tuesday = "2026-01-05T09:00:00.000Z", "2026-01-06T09:00:00.000Z"

func TestReplacingLeavesHistoryAndAnAuditEntry(t *testing.T) {
	db := open(t)
	must(t, load(t, db, "f", task("a", "A", monday)+task("b", "B", monday)+task("c", "C", monday), transfer.Options{}))
	moved := strings.Replace(task("c", "C", monday), "acme", "rival", 1)

	must(t, load(t, db, "f", task("a", "New", monday)+task("b", "B", monday)+moved, replace))

	rows, err := history.Table(db.State()).List(t.Context(), "")
	must(t, err)
	var got []string
	for _, row := range rows {
		e := row.Value
		got = append(got, fmt.Sprintln(row.Key[:1], e.Tool, e.Action, e.Owners, e.Before["name"], e.After["name"]))
	}
	if want := "a import update [acme] A New\nc import create [rival] C C\n"; strings.Join(got, "") != want {
		t.Errorf("the history is %q", got)
	}
	audited := map[string]string{}
	for e, err := range (state.Audit{State: db.State()}).Since(t.Context(), time.Now().Add(-time.Hour)) {
		must(t, err)
		audited[e.Tenant] += fmt.Sprint(e.Tool, e.Targets)
	}
	if got := fmt.Sprint(audited); got != "map[acme:import[task/a] rival:import[task/c]]" {
		t.Errorf("the audit trail is %s", got)
	}
}

func TestReplacingRefusesToLoseANewerEdit(t *testing.T) {
	for name, stamp := range map[string]string{"older": monday, "undated": "", "dated in the future": "2200-01-01T00:00:00Z"} {
		db, stored := smallBatches{open(t)}, task("z", "Edited", tuesday)
		must(t, load(t, db, "f", stored, transfer.Options{}))
		file, insist := both+task("z", "Stale", stamp), transfer.Options{Replace: true, OverwriteNewer: true}

		err := load(t, db, "f", file, replace)
		refused := export(t, db)
		must(t, load(t, db, "f", file, insist))

		if err == nil || !strings.Contains(err.Error(), `f:3: record "z" was edited at 2026-01-06`) || refused != stored || export(t, db) != file {
			t.Errorf("a copy that is %s gives %v and\n%s", name, err, refused)
		}
	}
}

func TestAnEditThatRacesAnImportSurvives(t *testing.T) {
	db, edited := open(t), task("a", "Edited", tuesday)
	must(t, load(t, db, "f", task("a", "A", monday), transfer.Options{}))
	racing := intercepted{db, func() error { return load(t, db, "f", edited, replace) }}

	err := load(t, racing, "f", task("a", "Imported", monday), replace)

	if !errors.Is(err, stores.ErrConflict) || export(t, db) != edited {
		t.Errorf("got %v and %s", err, export(t, db))
	}
}
