package mongo_test

import (
	"context"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/internal/joe/joetest"
	"github.com/joinery-mcp/joinery/internal/mongotest"
	"github.com/joinery-mcp/joinery/internal/oauthtest"
)

const newCounter = `{"object":{"_id":"c","itemtype":"counter","name":"Visits","n":0}}`

func TestTwoReplicas(t *testing.T) {
	p := build(t)
	for name, test := range map[string]func(*testing.T, program, string){
		"CountExactly": countExactly, "ShareRevocations": shareRevocations, "ApplyAPlanOnce": applyAPlanOnce,
		"ShareAnOAuthFlow": shareAnOAuthFlow, "SerialiseWritesToJOE": serialiseWritesToJOE, "TakeOverFromSQLite": takeOverFromSQLite,
	} {
		t.Run(name, func(t *testing.T) {
			store, _ := mongotest.Database(t)
			test(t, p, store)
		})
	}
}

func (p program) replicas(t *testing.T, store, token string, flags ...string) [2]client {
	t.Helper()
	return [2]client{{t, p.serve(t, store, flags...), token}, {t, p.serve(t, store, flags...), token}}
}

// addTogether spreads clients over the replicas.
func addTogether(replicas [2]client, clients, adds int) {
	var wg sync.WaitGroup
	for i := range clients {
		wg.Go(func() {
			for range adds {
				replicas[i%2].add()
			}
		})
	}
	wg.Wait()
}

func countExactly(t *testing.T, p program, store string) {
	const clients, adds = 32, 5
	replicas := p.replicas(t, store, p.token(t, store))
	replicas[0].must("saveObject", newCounter)

	addTogether(replicas, clients, adds)

	if total, entries := replicas[1].must("getObject", `{"_id":"c"}`).N, replicas[0].history("c"); total != clients*adds || entries != total+1 {
		t.Errorf("the total is %d with %d history entries, want %d", total, entries, clients*adds)
	}
}

func shareRevocations(t *testing.T, p program, store string) {
	token := p.token(t, store)
	replicas := p.replicas(t, store, token)
	for _, replica := range replicas {
		replica.must("listSchemas", `{}`)
	}

	p.run(t, store, "", "token", "revoke", strings.Split(token, "_")[1])

	for _, replica := range replicas {
		if a := replica.call("listSchemas", `{}`); a.status != http.StatusUnauthorized {
			t.Errorf("a revoked token gets %v", a)
		}
	}
}

func applyAPlanOnce(t *testing.T, p program, store string) {
	const steps = `[{"action":"create","itemtype":"counter","set":{"name":"A"}},{"action":"create","itemtype":"counter","set":{"name":"B"}}]`
	replicas := p.replicas(t, store, p.token(t, store))
	digest := replicas[0].must("previewChanges", `{"steps":%s}`, steps).Digest

	var answers [8]answer
	var wg sync.WaitGroup
	for i := range answers {
		wg.Go(func() { answers[i] = replicas[i%2].call("applyChanges", `{"steps":%s,"digest":%q}`, steps, digest) })
	}
	wg.Wait()

	for _, a := range answers {
		if !a.ok() || a.text != answers[0].text {
			t.Errorf("one apply gives %v, another %v", a, answers[0])
		}
	}
	if found := replicas[1].must("search", `{"itemtype":"counter"}`); len(found.Items) != 2 {
		t.Errorf("the plan stored %v", found)
	}
}

func shareAnOAuthFlow(t *testing.T, p program, store string) {
	const password = "correct horse battery"
	p.run(t, store, password+"\n", "user", "add", "--user", "ada", "--role", "editor")
	replicas := p.replicas(t, store, "", "--oauth")
	f := oauthtest.New(t, "ada", password, replicas[0].url, replicas[1].url)

	access, refresh := f.Link("write")

	f.Want(f.Call(access, "listSchemas", "{}"), http.StatusOK, "counter")
	f.Want(f.Refresh(refresh), http.StatusOK)
	f.Want(f.Refresh(refresh), http.StatusBadRequest, "invalid_grant")
	f.Want(f.Call(access, "listSchemas", "{}"), http.StatusUnauthorized)
}

func serialiseWritesToJOE(t *testing.T, p program, store string) {
	const clients, adds, password = 8, 3, "ann's password"
	instance := joetest.Start(t, joetest.Options{})
	instance.Define("counter", joetest.Summary("name", "n:number"))
	instance.Seed(joetest.Object{"_id": "c", "itemtype": "counter", "name": "Visits", "n": 0})
	instance.AddUser(joetest.User{Name: "ann", Role: "editor", Password: password, Token: "ann-agent-token"})
	t.Setenv("JOINERY_JOE_TOKEN", "ann-agent-token")
	token := p.run(t, store, password+"\n", "token", "create", "--user", "ann", "--joe", instance.URL)
	replicas := p.replicas(t, store, token, "--joe", instance.URL)
	var saving, overlaps atomic.Int32
	instance.Before(func(_ context.Context, call joetest.Call) {
		if call.Tool == "saveObject" {
			overlaps.Add(saving.Add(1) - 1)
			time.Sleep(20 * time.Millisecond)
			saving.Add(-1)
		}
	})

	addTogether(replicas, clients, adds)

	if total := replicas[0].must("getObject", `{"_id":"c"}`).N; total != clients*adds || len(instance.History()) != total || overlaps.Load() > 0 {
		t.Errorf("the total is %d after %d saves, of which %d overlapped", total, len(instance.History()), overlaps.Load())
	}
}

func takeOverFromSQLite(t *testing.T, p program, store string) {
	const password = "correct horse battery"
	file, back := filepath.Join(t.TempDir(), "first.db"), filepath.Join(t.TempDir(), "back.db")
	p.run(t, file, password+"\n", "user", "add", "--user", "ada", "--role", "editor")
	p.run(t, file, `{"_id":"gone","itemtype":"counter","_deleted":true,"n":9007199254740993,"a.b":{"$c":"31"}}`, "import", "-")
	first := client{t, p.serve(t, file, "--oauth"), p.token(t, file)}
	first.must("saveObject", newCounter)
	first.add()
	revision := first.must("getObject", `{"_id":"c"}`).Rev
	oauthtest.New(t, "ada", password, first.url).Link("write")
	archive := p.run(t, file, "", "export", "--all")

	p.run(t, store, archive, "import", "-")
	p.run(t, back, p.run(t, store, "", "export", "--all"), "import", "-")

	if returned := p.run(t, back, "", "export", "--all"); returned != archive {
		t.Errorf("the archive was\n%s\nand came back as\n%s", archive, returned)
	}
	for _, kind := range []string{"history", "token", "grant", "audit"} {
		if !strings.Contains(archive, `"kind":"`+kind+`"`) {
			t.Errorf("the archive has no %s entry", kind)
		}
	}
	moved := client{t, p.serve(t, store), first.token}
	if read := moved.must("getObject", `{"_id":"c"}`); read.N != 1 || read.Rev != revision || moved.history("c") != 2 {
		t.Errorf("after the move, the counter is %v", read)
	}
	if found := moved.must("fuzzySearch", `{"q":"vistis"}`); len(found.Items) != 1 {
		t.Errorf("after the move, a search finds %v", found)
	}
}
