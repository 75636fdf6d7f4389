package state_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/state"
	"github.com/joinery-mcp/joinery/runtime/stores"
	"github.com/joinery-mcp/joinery/runtime/stores/sqlite"
)

func open(t *testing.T) (st stores.State, dir string) {
	t.Helper()
	dir = t.TempDir()
	db, err := sqlite.Open(t.Context(), filepath.Join(dir, "test.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db.State(), dir
}

func TestOnlyATokensHashIsKept(t *testing.T) {
	st, dir := open(t)
	tokens := state.Tokens{State: st}

	secret, token, err := tokens.Create(t.Context(), runtime.Identity{User: "ann"}, "laptop", time.Hour)

	if id, checkErr := tokens.Check(t.Context(), secret); err != nil || checkErr != nil || id.User != "ann" || id.Client != "token:"+token.ID {
		t.Fatalf("got %+v, %v, %v", id, err, checkErr)
	}
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); bytes.Contains(data, []byte(secret[len(secret)-20:])) {
			t.Errorf("%s holds the token", file)
		}
	}
}

func TestLeasesExcludeEachOther(t *testing.T) {
	st, _ := open(t)
	var holders, overlaps atomic.Int32
	var wg sync.WaitGroup

	for i := range 8 {
		wg.Go(func() {
			release, err := state.Lease(t.Context(), st, time.Minute, "shared", strconv.Itoa(i), "shared")
			if err != nil {
				t.Error(err)
				return
			}
			overlaps.Add(holders.Add(1) - 1)
			time.Sleep(time.Millisecond)
			holders.Add(-1)
			release()
		})
	}
	wg.Wait()

	if overlaps.Load() != 0 {
		t.Errorf("%d holders overlapped", overlaps.Load())
	}
}

func TestAnExpiredLeaseCannotReleaseItsSuccessor(t *testing.T) {
	st, _ := open(t)
	releaseFirst, _ := state.Lease(t.Context(), st, 20*time.Millisecond, "a")
	if _, err := state.Lease(t.Context(), st, time.Minute, "a"); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()

	releaseFirst()
	_, err := state.Lease(ctx, st, time.Minute, "a")

	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a third holder got %v", err)
	}
}

func TestASealOpensOnlyWithItsKeyAndPurpose(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte(strings.Repeat("ab", 32)+"\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv(state.SecretKeyVar, "")
	t.Setenv(state.SecretKeyVar+"_FILE", file)
	key, err := state.KeyFromEnv()
	if err != nil {
		t.Fatal(err)
	}

	sealed := key.Seal("joe", []byte("hunter2"))

	plain, _ := key.Open("joe", sealed)
	_, wrongPurpose := key.Open("other", sealed)
	_, wrongKey := state.Key{}.Open("joe", sealed)
	if string(plain) != "hunter2" || bytes.Contains(sealed, plain) || wrongPurpose == nil || wrongKey == nil {
		t.Errorf("got %q, %v, %v", plain, wrongPurpose, wrongKey)
	}
}
