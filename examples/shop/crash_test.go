package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/examples/shop/generated/shop"
)

const asServer = "SHOP_TEST_AS_SERVER"

func TestMain(m *testing.M) {
	if os.Getenv(asServer) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func call[Out any](ctx context.Context, session *mcp.ClientSession, tool string, args any) (out Out, err error) {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return out, err
	}
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		return out, refusal(text)
	}
	return out, json.Unmarshal([]byte(text), &out)
}

type refusal string

func (r refusal) Error() string { return string(r) }

const planSize = 5

// writePlans applies plans that each create planSize products, until the server
// is gone. It sends the name of each plan that was acknowledged.
func writePlans(t *testing.T, session *mcp.ClientSession, prefix string, acknowledged chan<- string) {
	for i := 0; ; i++ {
		name := fmt.Sprint(prefix, "-", i)
		var steps []any
		for range planSize {
			steps = append(steps, map[string]any{"action": "create", "itemtype": "product", "set": map[string]any{"name": name, "price": i}})
		}
		preview, err := call[shop.PreviewChangesOutput](t.Context(), session, "preview_changes", map[string]any{"steps": steps})
		if err == nil {
			_, err = call[shop.ApplyChangesOutput](t.Context(), session, "apply_changes", map[string]any{"steps": steps, "digest": preview.Digest})
		}
		if _, refused := errors.AsType[refusal](err); refused {
			t.Error(err)
		}
		if err != nil {
			return
		}
		acknowledged <- name
	}
}

func TestKilledServerLosesNothing(t *testing.T) {
	const kills, writers = 50, 3
	store := filepath.Join(t.TempDir(), "shop.db")
	random := rand.New(rand.NewPCG(1, 1))
	var acknowledged []string

	for round := range kills {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "serve", "--stdio", "--user", "ann", "--role", "editor", "--store", store, "--rate-limit", "0")
		cmd.Env, cmd.Stderr = append(os.Environ(), asServer+"=1"), t.Output()
		session, err := mcp.NewClient(&mcp.Implementation{Name: "writer"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: cmd}, nil)
		if err != nil {
			t.Fatal(err)
		}
		names := make(chan string)
		var group sync.WaitGroup
		for w := range writers {
			group.Go(func() { writePlans(t, session, fmt.Sprint(round, "-", w), names) })
		}
		go func() { group.Wait(); close(names) }()
		acknowledged = append(acknowledged, <-names)
		time.AfterFunc(time.Duration(random.IntN(20_000))*time.Microsecond, func() { _ = cmd.Process.Kill() })
		for name := range names {
			acknowledged = append(acknowledged, name)
		}
		session.Close()
	}

	stored := map[string]int{}
	for line := range strings.Lines(mustRun(t, "export", "--store", store)) {
		var product struct{ Itemtype, Name string }
		if err := json.Unmarshal([]byte(line), &product); err != nil {
			t.Fatal(err)
		}
		if product.Itemtype == "product" {
			stored[product.Name]++
		}
	}
	for _, name := range acknowledged {
		if stored[name] == 0 {
			t.Errorf("the acknowledged plan %q is lost", name)
		}
	}
	for name, n := range stored {
		if n != planSize {
			t.Errorf("plan %s has %d of its %d records", name, n, planSize)
		}
	}
	if audited := strings.Count(mustRun(t, "audit", "--store", store, "--outcome", "ok", "--format", "json"), "\n"); audited != len(stored) {
		t.Errorf("%d plans are stored, and %d audited", len(stored), audited)
	}
	t.Logf("%d plans acknowledged, %d stored", len(acknowledged), len(stored))
}
