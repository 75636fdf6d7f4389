package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// A cost is what one run of a command took.
type cost struct {
	seconds, megabytes float64
	output             string
}

func command(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	return cmd
}

// run runs a command that must succeed.
func run(dir string, args ...string) cost {
	var stderr bytes.Buffer
	cmd := command(dir, args...)
	cmd.Stderr = &stderr
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		panic(fmt.Errorf("%s: %w\n%.2000s%.2000s", cmd, err, out, &stderr))
	}
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	return cost{time.Since(start).Seconds(), float64(peak) / 1024, strings.TrimSpace(string(out))}
}

// build compiles a main package, once.
func build(dir, pkg string) string {
	program := filepath.Join(work, "bin", filepath.Base(filepath.Join(dir, pkg)))
	if _, err := os.Stat(program); err != nil {
		run(dir, "go", "build", "-o", program, pkg)
	}
	return program
}

func joinery() string { return build(checkout, "./cmd/joinery") }

// project makes a module with "joinery init", once, and returns its folder.
func project(name string, flags ...string) string {
	dir := filepath.Join(work, name)
	if _, err := os.Stat(filepath.Join(dir, "go.mod")); err != nil {
		run(work, append([]string{joinery(), "init", dir, "--runtime", checkout}, flags...)...)
	}
	return dir
}

func write(path string, text []byte) string {
	check(os.MkdirAll(filepath.Dir(path), 0o755))
	check(os.WriteFile(path, text, 0o644))
	return path
}

// A server is a running process that speaks MCP on loopback.
type server struct {
	cmd                 *exec.Cmd
	address, token, log string
	startup             time.Duration
}

var (
	listening = regexp.MustCompile(`listening address=(\S+)`)
	running   []*server
)

// start waits until the server listens. Its log goes to a file, as in production.
func start(cmd *exec.Cmd, token string, env ...string) *server {
	log := must(os.CreateTemp(work, "log"))
	defer log.Close()
	cmd.Stderr, cmd.Env = log, append(os.Environ(), env...)
	began := time.Now()
	check(cmd.Start())
	s := &server{cmd: cmd, token: token, log: log.Name()}
	running = append(running, s)
	for ; time.Since(began) < 5*time.Minute && s.status("VmRSS") > 0; time.Sleep(200 * time.Microsecond) {
		if match := listening.FindSubmatch(must(os.ReadFile(log.Name()))); match != nil {
			s.address, s.startup = string(match[1]), time.Since(began)
			return s
		}
	}
	panic(fmt.Errorf("%s did not start:\n%s", cmd, must(os.ReadFile(log.Name()))))
}

// serve starts a generated server with a token for a role, and no rate limit.
func serve(dir, program, role string, flags []string, env ...string) *server {
	token := run(dir, program, "token", "create", "--user", "ann", "--role", role).output
	return start(command(dir, append([]string{program, "serve", "--listen", "127.0.0.1:0", "--rate-limit", "0"}, flags...)...), token, env...)
}

func (s *server) stop() {
	_ = s.cmd.Process.Kill() // it may have ended
	_ = s.cmd.Wait()
}

func stopAll() {
	for _, s := range running {
		s.stop()
	}
	running = nil
}

// cpu returns the processor time that the server has used, in seconds.
func (s *server) cpu() float64 {
	const ticksPerSecond = 100
	_, stat, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.cmd.Process.Pid)))), ") ")
	fields := strings.Fields(stat)
	return float64(must(strconv.Atoi(fields[11]))+must(strconv.Atoi(fields[12]))) / ticksPerSecond
}

// status returns a number from /proc, such as VmRSS in kB, or zero.
func (s *server) status(key string) (n float64) {
	_, rest, _ := strings.Cut(string(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.cmd.Process.Pid)))), key+":")
	_, _ = fmt.Sscan(rest, &n) // a process that has ended has no such line
	return n
}
