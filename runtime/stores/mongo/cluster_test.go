package mongo_test

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"

	"github.com/joinery-mcp/joinery/internal/mongotest"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/storetest"
)

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

// writers create records, and note what each call answers.
type writers struct {
	stopped atomic.Bool
	wg      sync.WaitGroup

	mu sync.Mutex
	// stored tells of each id whether its write was acknowledged or refused.
	stored       map[string]bool
	acknowledged int
	failures     map[string]int
	slowest      time.Duration
}

func (w *writers) write(c client, name string) {
	for n := 0; !w.stopped.Load(); n++ {
		id, start := fmt.Sprint(name, "-", n), time.Now()
		a := c.call("saveObject", `{"object":{"_id":%q,"itemtype":"counter","n":1}}`, id)
		w.mu.Lock()
		w.slowest = max(w.slowest, time.Since(start))
		switch {
		case a.ok():
			w.stored[id] = true
			w.acknowledged++
		case a.Code == runtime.OutcomeUnknown:
			w.failures["outcome_unknown"]++
		case a.Retryable || a.status == http.StatusServiceUnavailable:
			w.stored[id] = false
			w.failures["retryable"]++
		default:
			c.t.Errorf("a write failed with %v", a)
		}
		w.mu.Unlock()
	}
}

func (w *writers) awaitMore(t *testing.T, writes int) {
	t.Helper()
	count := func() int {
		w.mu.Lock()
		defer w.mu.Unlock()
		return w.acknowledged
	}
	goal := count() + writes
	await(t, "writes are acknowledged", func() bool { return count() >= goal })
}

func (w *writers) stop() {
	w.stopped.Store(true)
	w.wg.Wait()
}

func TestKillingThePrimaryLosesNoWrite(t *testing.T) {
	p := build(t)
	var nodes []*mongotest.Node
	var addresses []string
	for range 3 {
		node := mongotest.Start(t, "mongod", "--replSet", "three")
		nodes, addresses = append(nodes, node), append(addresses, node.Address)
	}
	primary, err := mongotest.Initiate(t.Context(), "three", addresses...)
	must(t, err)
	store := "mongodb://" + strings.Join(addresses, ",") + "/?replicaSet=three&w=1"
	replicas := p.replicas(t, store, p.token(t, store))
	w := &writers{stored: map[string]bool{}, failures: map[string]int{}}
	defer w.stop()
	for i := range 16 {
		w.wg.Go(func() { w.write(replicas[i%2], fmt.Sprint(i)) })
	}
	w.awaitMore(t, 200)

	nodes[primary].Kill()
	await(t, "/readyz fails", func() bool { return !replicas[0].ready() })
	await(t, "both replicas are ready again", func() bool { return replicas[0].ready() && replicas[1].ready() })
	w.awaitMore(t, 200)
	w.stop()

	exported := p.run(t, store, "", "export", "--all")
	for id, want := range w.stored {
		if got := strings.Contains(exported, `{"record":{"_id":"`+id+`"`); got != want {
			t.Errorf("record %s: acknowledged %v, stored %v", id, want, got)
		}
	}
	if records, history := strings.Count(exported, `{"record":`), strings.Count(exported, `"kind":"history"`); records != history {
		t.Errorf("%d records have %d history entries", records, history)
	}
	t.Logf("%d writes acknowledged; failures: %v; the slowest call took %v", w.acknowledged, w.failures, w.slowest)
	if len(w.failures) == 0 || w.slowest > 20*time.Second {
		t.Error("calls should have failed quickly during the election")
	}
}

func TestShardedCluster(t *testing.T) {
	testenv.Long(t)
	config := mongotest.Start(t, "mongod", "--configsvr", "--replSet", "config")
	_, err := mongotest.Initiate(t.Context(), "config", config.Address)
	must(t, err)
	router := mongotest.Start(t, "mongos", "--configdb", "config/"+config.Address)
	must(t, mongotest.Run(t.Context(), router.Address, bson.D{{Key: "transitionFromDedicatedConfigServer", Value: 1}}, new(bson.M)))
	empty := func(t *testing.T) stores.DB { return open(t, "mongodb://"+router.Address+"/test_"+rand.Text()) }

	storetest.Records(t, func(t *testing.T) storetest.Subject { return storetest.Of(empty(t)) })
	storetest.State(t, func(t *testing.T) stores.State { return empty(t).State() })
}
