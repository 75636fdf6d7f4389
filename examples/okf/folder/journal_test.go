package folder

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"
)

var (
	before = Files{"index.md": "old", "a.md": "old", "sub/b.md": "old", "kept.txt": "old"}
	after  = Files{"index.md": "new", "a.md": "new", "sub/b.md": "new", "kept.txt": "old", "made/c.sql": ""}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func save(t *testing.T, dir string, files Files) string {
	t.Helper()
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func open(t *testing.T, dir string) *Roots {
	t.Helper()
	r := must(Open(dir))
	t.Cleanup(func() { r.Close() })
	return r
}

func apply(ctx context.Context, r *Roots) (string, error) {
	plan := must(NewPlan("request", before, after, false))
	return Apply(ctx, r, ".", "request", plan.Base, plan.Digest, func(Files) (*Plan, string, error) { return plan, "answer", nil })
}

func expect(t *testing.T, r *Roots, want Files) {
	t.Helper()
	if got, err := r.Load(t.Context(), "."); err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

// TestMain, in a child process, applies the plan and is killed at a step.
func TestMain(m *testing.M) {
	if dir := os.Getenv("CRASH_IN"); dir != "" {
		r := must(Open(dir))
		r.reached = func(step string) {
			if step == os.Getenv("CRASH_AT") {
				_ = must(os.FindProcess(os.Getpid())).Kill()
				time.Sleep(time.Minute)
			}
		}
		must(apply(context.Background(), r))
		return
	}
	m.Run()
}

func crash(t *testing.T, dir, step string) {
	t.Helper()
	child := exec.CommandContext(t.Context(), must(os.Executable()))
	child.Env = append(child.Environ(), "CRASH_IN="+dir, "CRASH_AT="+step)
	if out, err := child.CombinedOutput(); err == nil || len(out) > 0 {
		t.Fatalf("the child was not killed at %q: %v %s", step, err, out)
	}
}

func TestAKillAtEachStepLeavesAllOrNothing(t *testing.T) {
	if testing.Short() {
		t.Skip("it kills processes")
	}
	var steps []string
	var mu sync.Mutex
	r := open(t, save(t, t.TempDir(), before))
	r.reached = func(step string) {
		mu.Lock()
		defer mu.Unlock()
		steps = append(steps, step)
	}
	must(apply(t.Context(), r))
	if last := steps[len(steps)-4]; len(steps) != 15 || last != "swapped index.md" {
		t.Fatalf("the steps are %q", steps)
	}

	want := before
	for _, step := range steps {
		if step == "journalled" {
			want = after
		}
		t.Run(fmt.Sprintf("%.30s", step), func(t *testing.T) {
			dir := save(t, t.TempDir(), before)

			crash(t, dir, step)

			r := open(t, dir)
			expect(t, r, want)
			if answer, err := apply(t.Context(), r); answer != "answer" || err != nil {
				t.Errorf("the retry gave %q, %v", answer, err)
			}
			expect(t, r, after)
		})
	}
}

func TestRecoveryIsKilledToo(t *testing.T) {
	if testing.Short() {
		t.Skip("it kills processes")
	}
	dir := save(t, t.TempDir(), before)

	for _, step := range []string{"journalled", "swapped a.md", "swapped index.md", "settled"} {
		crash(t, dir, step)
	}

	expect(t, open(t, dir), after)
}

func TestAnEditAfterACrashIsKeptAndTheCommitUndone(t *testing.T) {
	if testing.Short() {
		t.Skip("it kills processes")
	}
	dir := save(t, t.TempDir(), before)
	crash(t, dir, "staged index.md")

	save(t, dir, Files{"index.md": "mine"})

	want := maps.Clone(before)
	want["index.md"] = "mine"
	expect(t, open(t, dir), want)
}

func TestAnEditDuringACommitIsKeptAndTheCommitUndone(t *testing.T) {
	dir := save(t, t.TempDir(), before)
	r := open(t, dir)
	r.reached = func(step string) {
		if step == "journalled" {
			save(t, dir, Files{"index.md": "mine"})
		}
	}

	_, err := apply(t.Context(), r)

	if !errors.Is(err, ErrConflict) {
		t.Errorf("got %v", err)
	}
	want := maps.Clone(before)
	want["index.md"] = "mine"
	expect(t, r, want)
}

func TestCancellingLeavesAllOrNothing(t *testing.T) {
	for at, want := range map[string]Files{"prepared": before, "journalled": after, "swapped a.md": after} {
		r := open(t, save(t, t.TempDir(), before))
		ctx, cancel := context.WithCancel(t.Context())
		r.reached = func(step string) {
			if step == at {
				cancel()
			}
		}

		_, err := apply(ctx, r)

		if committed := maps.Equal(want, after); committed != (err == nil) || !committed && !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", at, err)
		}
		expect(t, r, want)
		cancel()
	}
}

func TestAnotherServerWaitsForACommitUntilItIsCancelled(t *testing.T) {
	dir := save(t, t.TempDir(), before)
	r, other := open(t, dir), open(t, dir)
	var err error
	r.reached = func(step string) {
		if step == "swapped a.md" {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			defer cancel()
			_, err = other.Load(ctx, ".")
		}
	}

	must(apply(t.Context(), r))

	if !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAJournalCannotReachHiddenFilesOrLeaveTheFolder(t *testing.T) {
	for _, name := range []string{"../outside", ".git/config"} {
		top := t.TempDir()
		dir := save(t, filepath.Join(top, "b"), Files{journalFile: `{"format": 1, "changes": [{"path": "` + name + `", "after": {"exists": true}}]}`})

		expect(t, open(t, dir), Files{})

		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			t.Errorf("%s was written", name)
		}
	}
}

func TestALaterFormatIsLeftAlone(t *testing.T) {
	r := open(t, save(t, t.TempDir(), Files{journalFile: `{"format": 2}`}))

	if _, err := r.Load(t.Context(), "."); !errors.Is(err, ErrUnusable) {
		t.Errorf("got %v", err)
	}
}

func TestACommitKeepsFileModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it has no modes")
	}
	dir := save(t, t.TempDir(), before)
	if err := os.Chmod(filepath.Join(dir, "a.md"), 0o660); err != nil {
		t.Fatal(err)
	}

	must(apply(t.Context(), open(t, dir)))

	if mode := must(os.Stat(filepath.Join(dir, "a.md"))).Mode(); mode != 0o660 {
		t.Errorf("got %v", mode)
	}
}

func TestOnlyOldReceiptsBeyondAThousandGo(t *testing.T) {
	dir := save(t, t.TempDir(), before)
	for i := range 1100 {
		name := fmt.Sprint(receipts, "/", i)
		save(t, dir, Files{name: ""})
		if err := os.Chtimes(filepath.Join(dir, name), time.Time{}, time.Now().Add(-time.Duration(i/1050)*25*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}

	must(apply(t.Context(), open(t, dir)))

	if left := len(must(os.ReadDir(filepath.Join(dir, receipts)))); left != 1051 {
		t.Errorf("%d are left", left)
	}
}

func TestLimits(t *testing.T) {
	large := save(t, t.TempDir(), Files{"asset": ""})
	if err := os.Truncate(filepath.Join(large, "asset"), maxBytes+1); err != nil {
		t.Fatal(err)
	}
	deep := save(t, t.TempDir(), Files{strings.Repeat("d/", maxDepth) + "a.md": ""})

	for _, dir := range []string{large, deep} {
		if _, err := open(t, dir).Load(t.Context(), "."); !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	}
}
