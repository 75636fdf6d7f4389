package dev

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/joinery-mcp/joinery/internal/progress"
)

// stopTimeout is how long a child may take to stop before it is killed.
const stopTimeout = 5 * time.Second

// output runs a command, and returns its standard output, trimmed. Its error
// is what the command printed.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if text := strings.TrimSpace(stderr.String()); err != nil && text != "" {
		err = errors.New(text)
	}
	return strings.TrimSpace(string(out)), err
}

func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.WaitDelay = dir, stopTimeout
	// Interrupted, the go command waits for its compilers and removes its work folder.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	return output(cmd)
}

func moduleRoot(ctx context.Context, dir string) (string, error) {
	file, err := goCommand(ctx, dir, "env", "GOMOD")
	if err == nil && filepath.Base(file) != "go.mod" {
		err = fmt.Errorf("%s is in no Go module; make one with joinery init", dir)
	}
	return filepath.Dir(file), err
}

// listFormat prints each file that the module embeds, and the built package's name.
const listFormat = `{{if not .DepOnly}}package {{.Name}}{{"\n"}}{{end}}` +
	`{{if and .Module .Module.Main}}{{range .EmbedFiles}}{{$.Dir}}/{{.}}{{"\n"}}{{end}}{{end}}`

var errNoCommandLine = errors.New("the program does not call cli.Main, so it lacks the serve and token commands that dev runs; " +
	"run it yourself after go generate ./..., or name with --main a small main package that passes the same config to cli.Main")

// build compiles the server. Builds of the same code have the same sum.
func (s *session) build(ctx context.Context) (program []byte, sum string, err error) {
	meter := progress.Start(s.Log, "building")
	defer meter.Stop()
	// With one path for every build, the go command skips a link that is not
	// needed. Without debug tables it links sooner, and stack traces stay.
	file := filepath.Join(s.scratch, "build")
	if _, err := goCommand(ctx, s.Main, "build", "-buildvcs=false", "-ldflags=-w", "-o", file, "."); err != nil {
		meter.Stop()
		if ctx.Err() == nil {
			fmt.Fprintln(s.Log, err)
		}
		if strings.Contains(err.Error(), "missing method") {
			return nil, "", errors.New("the build failed; go tool joinery scaffold writes the handlers that are missing")
		}
		return nil, "", errors.New("the build failed")
	}
	listed, err := goCommand(ctx, s.Main, "list", "-buildvcs=false", "-deps", "-f", listFormat, ".")
	if err != nil {
		return nil, "", err
	}
	for line := range strings.SplitSeq(listed, "\n") {
		if name, ok := strings.CutPrefix(line, "package "); ok && name != "main" {
			return nil, "", fmt.Errorf("%s holds package %s; name the folder of the server's main package with --main", s.Main, name)
		} else if !ok && line != "" {
			s.watch.add(line)
		}
	}
	program, err = os.ReadFile(file)
	// The linker drops what is never called, so only a program that builds cli's
	// command line holds the flag's name. Running another could do anything.
	if err == nil && !bytes.Contains(program, []byte(devURLFlag)) {
		return nil, "", fmt.Errorf("%s: %w", absolute(s.Main), errNoCommandLine)
	}
	return program, fmt.Sprintf("%x", sha256.Sum256(program)), err
}
