package records_test

import (
	"path/filepath"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

func TestARecordShowsTheValuesByWhichItIsFound(t *testing.T) {
	f := &fixture{t: t}
	server, err := model("spellings.yaml")()
	f.check(err)
	f.db, err = sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "venue.db"))
	f.check(err)
	defer f.db.Close()
	cfg := servertest.Config(t, server)
	f.check(records.Install(cfg, f.db.Records(), f.db.State(), nil))
	f.check(records.Start(t.Context(), cfg))
	f.seed(`gig/a {"name":"Zither","starts":"21:00:00+02:00","day":"03/12/2026","fee":"12.500,00","currency":"eur","paid":1}`,
		`gig/b {"name":"banjo","starts":"20:00:00Z","day":"12/25/2026","fee":"1 250","currency":"USD","paid":"no","_deleted":0}`,
		`gig/c {"name":"Électro Straße","starts":"20:00:00-05:00","day":"March 12, 2026","fee":90,"currency":"EUR","paid":"Yes"}`)
	admin := client{servertest.New(t, cfg).Client(runtime.Identity{User: "ann", Roles: []string{"admin"}}), t}

	for arguments, want := range map[string]string{
		`{"sort":"name"}`:                          "b c a",
		`{"sort":"-starts"}`:                       "c b a",
		`{"search":"ELECTRO strasse"}`:             "c",
		`{"filter":{"starts":{"lt":"19:30:00Z"}}}`: "a",
		`{"filter":{"day":{"gte":"2026-12-01"}}}`:  "a b",
		`{"filter":{"fee":{"gt":1000}}}`:           "a b",
		`{"filter":{"currency":"EUR"}}`:            "a c",
		`{"filter":{"paid":true}}`:                 "a c",
	} {
		if got := ids(admin.must("list_gigs", "%s", arguments)); got != want {
			t.Errorf("%s lists %q, want %q", arguments, got, want)
		}
	}
	holds(t, admin.must("get_gig", `{"id":"a"}`), `{"starts":"21:00:00+02:00","day":"2026-12-03","fee":12500,"currency":"EUR","paid":true}`)
}
