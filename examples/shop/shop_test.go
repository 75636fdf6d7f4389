package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/records"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
	"github.com/joinery-mcp/joinery/spec/policy"
)

func run(t *testing.T, args ...string) (string, error) {
	t.Helper()
	app, err := cli.New(config(), sqlite.Part, records.Part)
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	app.Root.SetOut(&out)
	app.Root.SetErr(t.Output())
	err = app.Run(t.Context(), args...)
	return out.String(), err
}

func mustRun(t *testing.T, args ...string) string {
	t.Helper()
	out, err := run(t, args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

type fixture struct {
	*servertest.Server
	store string
}

func start(t *testing.T) fixture {
	store := filepath.Join(t.TempDir(), "shop.db")
	mustRun(t, "import", "--store", store, "records.jsonl")
	db, err := sqlite.Open(t.Context(), store)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	cfg := config()
	cfg.Policy, err = policy.Load("policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if err := records.Install(cfg, db.Records(), db.State(), nil); err != nil {
		t.Fatal(err)
	}
	return fixture{servertest.New(t, cfg), store}
}

func (f fixture) as(role, tenant string) *servertest.Client {
	return f.Client(runtime.Identity{User: "ann", Roles: []string{role}, Tenant: tenant})
}

func (f fixture) stock(t *testing.T, id string) int64 {
	product, err := servertest.Call(f.as("viewer", ""), shop.GetProductTool, shop.GetProductInput{ID: id})
	if err != nil {
		t.Fatal(err)
	}
	return *product.Stock
}

func TestFulfillShipsAndLowersStock(t *testing.T) {
	f := start(t)

	order, err := servertest.Call(f.as("warehouse", "north"), shop.FulfillOrderTool, shop.FulfillOrderInput{ID: "n-1001", TrackingNumber: "T1"})

	if err != nil || *order.Status != shop.OrderStatusShipped || *order.TrackingNumber != "T1" {
		t.Fatalf("got %+v, %v", order, err)
	}
	if stored := f.as("admin", "north").Call("get_order", `{"id":"n-1001"}`); stored.Value["_rev"] != order.Rev {
		t.Errorf("the tool returned the revision %s, and the store holds %v", order.Rev, stored.Value)
	}
	if kettles, teapots := f.stock(t, "kettle"), f.stock(t, "teapot"); kettles != 10 || teapots != 0 {
		t.Errorf("the stock is %d and %d", kettles, teapots)
	}
	if audit := mustRun(t, "audit", "--store", f.store, "--tool", "fulfill_order"); !strings.Contains(audit, "order/n-1001") {
		t.Errorf("the audit trail is %s", audit)
	}
}

func TestTwoStoresCannotBothShipTheLastTeapot(t *testing.T) {
	f := start(t)

	codes := make(chan runtime.Code, 2)
	var group sync.WaitGroup
	for tenant, id := range map[string]string{"north": "n-1001", "south": "s-2001"} {
		group.Go(func() {
			codes <- f.as("warehouse", tenant).Call("fulfill_order", shop.FulfillOrderInput{ID: id, TrackingNumber: "T"}).Code()
		})
	}
	group.Wait()

	a, b := <-codes, <-codes
	if min(a, b) != runtime.OK || max(a, b) != outOfStock || f.stock(t, "teapot") != 0 || f.stock(t, "kettle") < 9 {
		t.Errorf("got %s and %s, leaving %d kettles", a, b, f.stock(t, "kettle"))
	}
}

func TestRefusals(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		role, tenant, tool, args string
		want                     runtime.Code
	}{
		{"warehouse", "south", "fulfill_order", `{"id":"n-1001","trackingNumber":"T"}`, runtime.NotFound},
		{"admin", "", "fulfill_order", `{"id":"n-1001","trackingNumber":"T"}`, runtime.NotFound},
		{"admin", "north", "fulfill_order", `{"id":"n-1002","trackingNumber":"T"}`, notPaid},
		{"clerk", "north", "fulfill_order", `{"id":"n-1001","trackingNumber":"T"}`, runtime.Forbidden},
		{"clerk", "north", "get_order", `{"id":"n-1002"}`, runtime.NotFound},
		{"admin", "north", "preview_changes", `{"steps":[{"action":"update","id":"n-1001","set":{"status":"shipped"}}]}`, runtime.InvalidArguments},
		{"admin", "north", "preview_changes", `{"steps":[{"action":"update","id":"n-1001","set":{"trackingNumber":"T"}}]}`, runtime.Forbidden},
	} {
		if got := f.as(c.role, c.tenant).Call(c.tool, c.args); got.Code() != c.want {
			t.Errorf("%s of %q: %s %s gave %v, want %s", c.role, c.tenant, c.tool, c.args, got.Texts, c.want)
		}
	}
}

func TestExportThenImportKeepsEveryRecord(t *testing.T) {
	f := start(t)
	admin := f.as("admin", "north")
	rev := admin.Call("get_order", `{"id":"n-1002"}`).Value["_rev"]
	if deleted := admin.Call("delete_order", map[string]any{"id": "n-1002", "expected_revision": rev}); deleted.Err != nil {
		t.Fatal(deleted.Err)
	}
	file, empty := filepath.Join(t.TempDir(), "all.jsonl"), filepath.Join(t.TempDir(), "empty.db")

	exported := mustRun(t, "export", "--store", f.store)
	if err := os.WriteFile(file, []byte(exported), 0o600); err != nil {
		t.Fatal(err)
	}
	mustRun(t, "import", "--store", empty, file)

	again := mustRun(t, "export", "--store", empty)
	if again != exported || !strings.Contains(again, `"_deleted":true`) || !strings.Contains(again, "Renegotiate") || !strings.Contains(again, "s-2001") {
		t.Errorf("exported\n%s\nand then\n%s", exported, again)
	}
}

func TestPolicyExplain(t *testing.T) {
	out := mustRun(t, "policy", "explain", "--policy", "policy.yaml", "--role", "clerk")

	for _, want := range []string{"  update_order (write)\n", `update: rows where {"clerk":"$user"}`, "hidden: cost, supplierNote", "locked: shippedAt, trackingNumber", "by storeId"} {
		if !strings.Contains(out, want) {
			t.Errorf("%q is missing from\n%s", want, out)
		}
	}
	if strings.Contains(out, "delete") || strings.Contains(out, "update_product") {
		t.Errorf("too much in\n%s", out)
	}
}

func TestMisspeltPolicyStopsTheServer(t *testing.T) {
	for role, want := range map[string]string{
		`{tools: [get_ordr]}`:                                   `:3:15: no tool matches "get_ordr"; did you mean "get_order"?`,
		`{records: {ordr: {}}}`:                                 `:3:17: there is no itemtype "ordr"; did you mean "order"?`,
		`{records: {product: {hide: [name, cots]}}}`:            `:3:40: there is no field "cots"; did you mean "cost"?`,
		`{records: {"*": {lock: [adress.city]}}}`:               `:3:30: there is no field "adress.city"; did you mean "address.city"?`,
		`{records: {order: {hide: [_id]}}}`:                     `:3:32: the server owns "_id"`,
		`{records: {order: {where: {clrk: $user}}}}`:            `:3:33: clrk is not a field; did you mean "clerk"?`,
		`{records: {order: {where: {clerk: $usr}}}}`:            `:3:33: clerk is compared with the unknown variable "$usr"`,
		`{records: {order: {where: {status: {ne: canceled}}}}}`: `:3:33: status is never "canceled"; did you mean "cancelled"?`,
	} {
		file := filepath.Join(t.TempDir(), "policy.yaml")
		if err := os.WriteFile(file, []byte("version: 1\nroles:\n  a: "+role), 0o600); err != nil {
			t.Fatal(err)
		}

		_, serving := run(t, "serve", "--policy", file, "--listen", "127.0.0.1:0", "--store", file+".db")
		_, explaining := run(t, "policy", "explain", "--policy", file, "--role", "a")

		for _, err := range []error{serving, explaining} {
			if err == nil || !strings.HasPrefix(err.Error(), file+want) {
				t.Errorf("%s gave %v, want %s", role, err, want)
			}
		}
	}
}
