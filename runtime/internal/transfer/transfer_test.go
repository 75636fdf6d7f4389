package transfer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/storedata"
	"github.com/joinery-mcp/joinery/runtime/internal/transfer"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// smallBatches makes a few records span several commits.
type smallBatches struct{ stores.DB }

func (smallBatches) Batch() int { return 2 }

func open(t *testing.T) stores.DB {
	t.Helper()
	db, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "store.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return db
}

func load(t *testing.T, db stores.DB, name, text string, o transfer.Options) error {
	_, err := transfer.Import(t.Context(), db, []transfer.Input{{Name: name, Text: strings.NewReader(text)}}, o)
	return err
}

func export(t *testing.T, db stores.DB) string {
	t.Helper()
	var out strings.Builder
	must(t, transfer.Export(t.Context(), db, &out))
	return out.String()
}

const (
	first  = `{"_id":"a","big":9007199254740993,"due":"03/04/2026","itemtype":"task","name":"<é>","priority":"31"}`
	second = `{"_deleted":true,"_id":"b","itemtype":"person"}`
	both   = first + "\n" + second + "\n"
)

func TestReadsFilesAsPeopleSaveThem(t *testing.T) {
	var indented bytes.Buffer
	must(t, json.Indent(&indented, []byte("["+second+","+first+"]"), "", "  "))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(both)
	must(t, err)
	for name, text := range map[string]string{
		"lines": both, "array": indented.String(), "BOM and CRLF": "\ufeff\r\n" + first + "\r\n\r\n" + second, "UTF-16": utf16,
	} {
		db := open(t)

		must(t, load(t, db, name, text, transfer.Options{}))

		if got := export(t, db); got != both {
			t.Errorf("%s gives\n%s", name, got)
		}
	}
}

func TestReadsMongoExportsAndDatasets(t *testing.T) {
	db := open(t)
	text := `{"_id":{"$oid":"507F1F77BCF86CD799439011"},"at":[{"$date":{"$numberLong":"1500"}},{"$date":"2026-01-02T03:04:05Z"}],` +
		`"n":{"$numberLong":"9007199254740993"},"other":{"$oid":"no"}}`

	must(t, load(t, db, "_datasets/task.json", text, transfer.Options{}))
	must(t, load(t, db, "person.jsonl", `{"_id":"b"}`, transfer.Options{Known: []*spec.Resource{{Name: "person"}}}))
	must(t, load(t, db, "x.json", `[{"_id":"c"},{"_id":"d","itemtype":"tag"}]`, transfer.Options{Itemtype: "note"}))

	want := `{"_id":"507f1f77bcf86cd799439011","at":["1970-01-01T00:00:01.500Z","2026-01-02T03:04:05Z"],"itemtype":"task",` +
		`"n":9007199254740993,"other":{"$oid":"no"}}
{"_id":"b","itemtype":"person"}
{"_id":"c","itemtype":"note"}
{"_id":"d","itemtype":"tag"}
`
	if got := export(t, db); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestBadInputLoadsNothing(t *testing.T) {
	const archive = `{"joineryArchive":1}` + "\n" + `{"record":` + first + "}\n"
	for _, c := range [][2]string{
		{both + `{"_id":"c",}`, `f:3: invalid character '}'`},
		{both + "{\"_id\":\"c\"\n" + first, `f:3: invalid character '{' after object key:value pair on line 4`},
		{both + `{"_id":"c`, "f:3: the JSON ends too early"},
		{both + "]", "f:3: invalid character ']'"},
		{"[\n" + first + ",\n" + second, "f:3: the JSON ends too early"},
		{"[\n" + first + "\n" + second + "]", "f:3: expected comma"},
		{"[" + first + ",\n\n 7]", "f:3: a record must be a JSON object"},
		{both + `{"_id":7,"itemtype":"task"}`, `f:3: the record needs an "_id"`},
		{both + `{"_id":"c"}`, `f:3: record "c" needs an "itemtype"`},
		{both + first, `f:3: record "a" is also at f:1`},
		{both + "{\"_id\":\n\"caf\xe9\"}", "f:4: the file is not UTF-8"},
		{both + `{"n":1e999}`, "f:3: a number or its exponent passes 400 digits"},
		{both + `{"n":` + strings.Repeat("[", 300) + strings.Repeat("]", 300) + "}", "f:3: values nest more than 200 deep"},
		{both + `{"n":"` + strings.Repeat("x", stores.MaxRecordBytes) + `"}`, "f:3: the record passes 12 MiB"},
		{strings.Repeat("{}\n", 99), "f:20: the record needs an \"_id\" that is text\nthere may be more"},
		{archive, "f: the archive has no last line"},
		{archive + `{"end":{"records":2,"entries":0}}`, "f:3: the archive should hold 2 records, but holds 1 record"},
		{`{"joineryArchive":3}`, "f:1: the archive's format 3 is newer"},
	} {
		db := smallBatches{open(t)}

		err := load(t, db, "f", c[0], transfer.Options{})

		if err == nil || !strings.Contains(err.Error(), c[1]) || export(t, db) != "" {
			t.Errorf("got %v, want %q and an empty store", err, c[1])
		}
	}
}

func TestAnExistingIDNeedsReplace(t *testing.T) {
	db := smallBatches{open(t)}
	const old = `{"_id":"b","itemtype":"task","old":true}` + "\n"
	must(t, load(t, db, "f", old, transfer.Options{}))

	err := load(t, db, "f", both, transfer.Options{})
	refused := export(t, db)
	must(t, load(t, db, "f", both, transfer.Options{Replace: true}))

	if err == nil || !strings.Contains(err.Error(), `f:2: record "b" is already in the store; use --replace`) || refused != old {
		t.Errorf("got %v and\n%s", err, refused)
	}
	if got := export(t, db); got != both {
		t.Errorf("replacing gives\n%s", got)
	}
}

func TestAnArchiveLosesNothing(t *testing.T) {
	from, to, random := open(t), open(t), storedata.NewRandom(1, false)
	change := stores.Change{Writes: []stores.Record{storedata.Record(`{"_id":"x","kept":{"$numberLong":"1"}}`)}}
	for n := range 1100 {
		change.Writes = append(change.Writes, random.Record(n))
		change.Entries = append(change.Entries, stores.Entry{Kind: fmt.Sprint("kind", n%2), Key: fmt.Sprint(n), Value: []byte(`{"z":1.0,"a":"<"}`)})
	}
	change.Entries[0].Expires = time.Now().Add(time.Hour)
	_, err := from.Records().Commit(t.Context(), change)
	must(t, err)
	var archive, again strings.Builder

	must(t, transfer.ExportAll(t.Context(), from, &archive))
	must(t, load(t, to, "f", archive.String(), transfer.Options{}))
	must(t, load(t, to, "f", archive.String(), transfer.Options{Replace: true}))
	must(t, transfer.ExportAll(t.Context(), to, &again))

	if got := again.String(); got != archive.String() || !strings.HasSuffix(got, `{"end":{"records":1101,"entries":1100}}`+"\n") || !strings.Contains(got, `"expires"`) {
		t.Errorf("the archive changed, and ends with %s", got[len(got)-200:])
	}
}

func TestCommands(t *testing.T) {
	t.Chdir(t.TempDir())
	run := func(stdin string, args ...string) (string, error) {
		app, err := cli.New(servertest.Config(t, &spec.Server{Name: "shop"}), sqlite.Part)
		must(t, err)
		var out strings.Builder
		app.Root.SetIn(strings.NewReader(stdin))
		app.Root.SetOut(&out)
		err = app.Run(t.Context(), args...)
		return out.String(), err
	}
	must(t, os.WriteFile("a.json", []byte(first), 0o600))

	imported, err := run(second, "import", "a.json", "-")
	must(t, err)
	exported, err := run("", "export")
	must(t, err)
	_, missing := run("", "export", "--store", "shpo.db")

	if imported != "imported 2 records\n" || exported != both {
		t.Errorf("got %q and %q", imported, exported)
	}
	if missing == nil || !strings.Contains(missing.Error(), "no store at shpo.db") {
		t.Errorf("a missing store gives %v", missing)
	}
}
