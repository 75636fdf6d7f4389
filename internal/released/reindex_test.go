package released

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/mongo"
	"github.com/joinery-mcp/joinery/runtime/stores/query"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec"
)

func onEachUntidyStore(t *testing.T, test func(t *testing.T, store string)) {
	for name, load := range map[string]func(*testing.T, fixture) string{"SQLite": copySQLite, "MongoDB": restoreMongo} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, load(t, "untidy"))
		})
	}
}

func openForIndexing(ctx context.Context, store string) (stores.DB, error) {
	if strings.HasPrefix(store, "mongodb:") {
		return mongo.Open(ctx, store)
	}
	return sqlite.Open(ctx, store)
}

func TestAnswersAreExactBeforeDuringAndAfterReindexing(t *testing.T) {
	resources, err := joe.New(nil).Contracts.Resources()
	must(t, err)
	invoice := resources[slices.IndexFunc(resources, func(r *spec.Resource) bool { return r.Name == "invoice" })]

	onEachUntidyStore(t, func(t *testing.T, store string) {
		db, err := openForIndexing(t.Context(), store)
		must(t, err)
		defer db.Close()
		records := db.Records()
		wantUntidyInvoices(t, records, invoice)
		// The release did not count this record, so a write must not spoil the count.
		revived, err := records.Get(t.Context(), []stores.Ref{{ID: "b"}})
		must(t, err)
		_, err = records.Commit(t.Context(), stores.Change{Writes: revived})
		must(t, err)

		defined := make(chan error, 1)
		go func() { defined <- records.Define(t.Context(), resources) }()

		for len(defined) == 0 {
			wantUntidyInvoices(t, records, invoice)
		}
		must(t, <-defined)
		wantUntidyInvoices(t, records, invoice)
	})
}

func wantUntidyInvoices(t *testing.T, records stores.Records, invoice *spec.Resource) {
	t.Helper()
	field := func(path string) query.Field {
		f, _ := query.FieldOf(invoice, path)
		return f
	}
	idsOf := func(found []stores.Record) (ids string) {
		for _, r := range found {
			ids += r.ID()
		}
		return ids
	}
	name := field("name")
	for want, where := range map[string]query.Expr{
		"bcda": query.All(),
		"ca":   field("total").Test(query.Gt, "1000"),
		"ba":   field("currency").Is("EUR"),
		"bc":   field("issuedOn").Is("2026-03-04"),
		"d":    field("issuedOn").Unreadable(),
		"bca":  query.Negate(field("total").Unreadable()),
		"b":    name.Test(query.Contains, "strasse"),
		"c":    name.Same("emile nunez"),
	} {
		q := query.Query{Itemtype: "invoice", Where: where, Sort: []query.Order{{Field: name}}, Limit: 10}
		found, err := records.Find(t.Context(), q)
		must(t, err)
		count, err := records.Count(t.Context(), q)
		must(t, err)
		if idsOf(found) != want || count != len(want) {
			t.Fatalf("%+v finds %q and counts %d, want %q", where, idsOf(found), count, want)
		}
	}
	found, err := records.Fuzzy(t.Context(), "strasse", []stores.Scope{{Itemtype: "invoice", Fields: []query.Field{name}}}, 10)
	if err != nil || idsOf(found) != "b" {
		t.Fatalf("a search finds %q, %v", idsOf(found), err)
	}
}

func TestServersInSeveralZonesShareAReleasedStore(t *testing.T) {
	onEachUntidyStore(t, func(t *testing.T, store string) {
		token := strings.TrimSpace(testenv.Output(t, command(t, store, "token", "create", "--user", "ann", "--role", "admin")))
		newYork, utc := serve(t, store, "TZ=America/New_York"), serve(t, store, "TZ=UTC")

		// New York's clocks go forward on this day.
		for s, want := range map[server]string{
			newYork: "c 2026-03-08T00:00:00-05:00, a 2026-03-09T03:30:00.000Z, b 2026-03-08T23:45:00-04:00",
			utc:     "c 2026-03-08T00:00:00Z, d 2026-03-08T04:30:00.000Z, b 2026-03-08T23:45:00Z",
		} {
			result := s.call(t, token, "search", `{"itemtype":"invoice","query":{"paidAt":"2026-03-08"},"sortBy":"paidAt","sortDir":"asc"}`)

			var page struct {
				Items []struct {
					ID     string `json:"_id"`
					PaidAt string
				}
			}
			must(t, json.Unmarshal(result, &page))
			var got []string
			for _, item := range page.Items {
				got = append(got, item.ID+" "+item.PaidAt)
			}
			if strings.Join(got, ", ") != want {
				t.Errorf("got %q, want %s", got, want)
			}
		}
	})
}
