package testenv

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// Build compiles a main package, given by its folder, and returns the program's
// path. A relative folder is inside the checkout.
func Build(t testing.TB, dir string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), filepath.Base(dir)+".exe")
	args := []string{"build", "-ldflags=-w", "-o", program, "."}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Checkout(t), dir)
		// Unlike go build, go run keeps what it links in the build cache, so all tests share one link.
		if _, err := exec.LookPath("cp"); err == nil {
			args = []string{"run", "-exec", "cp", ".", program}
		}
	}
	build := exec.CommandContext(t.Context(), "go", args...)
	build.Dir = dir
	Output(t, build)
	return program
}

// Output runs a command that must succeed, and returns its standard output, trimmed.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%.200s: %v\n%s%s", cmd, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// A Server is a generated server's process. It is killed when the test ends.
type Server struct {
	// URL has no path.
	URL string
	cmd *exec.Cmd
	log string
	// exited is closed when the process has ended.
	exited chan struct{}
}

// Serve runs "serve" with these flags on a free loopback port, in a folder of
// its own, and waits until it listens.
func Serve(t testing.TB, program string, flags ...string) *Server {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, append([]string{"serve", "--listen", "127.0.0.1:0"}, flags...)...)
	cmd.Dir = t.TempDir()
	return Start(t, cmd)
}

// Start is Serve for a command that the test has prepared.
func Start(t testing.TB, cmd *exec.Cmd) *Server {
	t.Helper()
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, append(cmd.Environ(), "TMPDIR="+dir)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s := &Server{cmd: cmd, log: log.Name(), exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // its log says why
		close(s.exited)
	}()
	t.Cleanup(s.Kill)
	s.URL = "http://" + s.Await(t, `listening address=(\S+)`)
	return s
}

// Log returns all that the server has printed.
func (s *Server) Log() string {
	text, _ := os.ReadFile(s.log)
	return string(text)
}

// Await waits until the server prints a match of pattern, and returns its first group.
func (s *Server) Await(t testing.TB, pattern string) string {
	t.Helper()
	want, timeout := regexp.MustCompile(pattern), time.After(2*time.Minute)
	for {
		if match := want.FindStringSubmatch(s.Log()); match != nil {
			return match[1]
		}
		select {
		case <-time.After(5 * time.Millisecond):
			continue
		case <-s.exited:
		case <-timeout:
		}
		t.Fatalf("the server never printed %s:\n%s", pattern, s.Log())
	}
}

// Kill ends the server at once, as a crash would.
func (s *Server) Kill() {
	_ = s.cmd.Process.Kill() // it may have ended
	<-s.exited
}
