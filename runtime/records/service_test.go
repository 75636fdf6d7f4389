package records_test

import (
	"fmt"
	"strings"
	"testing"

	generated "github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores"
)

func TestJOEsItemtypesAreNotServedWithoutItsRules(t *testing.T) {
	f := start(t, joe).seed(`task/open {"name":"A"}`, `task/private {"name":"B","_protected":true,"members":["bob"]}`)
	withRules := generated.New(nil)
	without := runtime.NewConfig(withRules.Contracts, nil)
	for _, cfg := range []*runtime.Config{withRules, without} {
		f.check(records.Install(cfg, f.db.Records(), f.db.State(), nil))
	}

	refusal := records.Start(t.Context(), without)
	ctx := servertest.New(t, withRules).As(t.Context(), runtime.Identity{User: "ann", Roles: []string{"viewer"}})
	session, err := records.Open(ctx)
	f.check(err)
	found, err := session.GetMany(ctx, []stores.Ref{{ID: "open"}, {ID: "private"}})

	if !strings.Contains(fmt.Sprint(refusal), "run go generate") {
		t.Errorf("without the rules, Start gave %v", refusal)
	}
	if err != nil || len(found) != 1 || found["open"] == nil {
		t.Errorf("with only the generated config, ann finds %v, %v", found, err)
	}
}

func TestAMisspeltZoneStopsTheServer(t *testing.T) {
	f := start(t, joe)
	cfg := generated.New(nil)
	f.check(records.Install(cfg, f.db.Records(), f.db.State(), nil))
	t.Setenv("TZ", "Europe/Berln")

	refusal := records.Start(t.Context(), cfg)

	if !strings.Contains(fmt.Sprint(refusal), "names no time zone") {
		t.Errorf("Start gave %v", refusal)
	}
}
