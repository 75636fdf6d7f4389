package dev

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

const (
	// startTimeout is how long a server may take to answer.
	startTimeout = 2 * time.Minute
	// slowStart is how long dev waits for that in silence.
	slowStart = 3 * time.Second
	// devURLFlag is the flag of serve that tells a server that dev runs it.
	devURLFlag = "dev-url"
	// mainAdvice is for a program that links cli.Main, but may not call it.
	mainAdvice = "dev runs the program with the argument serve, on which it must call cli.Main"
	tokenDays  = "30"
)

// A process is one run of the server, on an address that only dev knows.
type process struct {
	address string
	cmd     *exec.Cmd
	// stdin is the server's lifeline: it stops when this closes, as it does when dev is killed.
	stdin io.Closer
	ended chan struct{}
}

// start runs a build beside the server that is running, and waits until it answers.
func (s *session) start(ctx context.Context, program []byte) (*process, error) {
	// Each run has its own file, since not every system can replace one that is running.
	dir, err := os.MkdirTemp(s.scratch, "")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "server.exe")
	if err := os.WriteFile(file, program, 0o700); err != nil {
		return nil, err
	}
	p := &process{ended: make(chan struct{})}
	p.address, err = freeAddress(ctx)
	if err != nil {
		return nil, err
	}
	args := slices.Concat([]string{"serve"}, s.Serve, []string{"--listen", p.address, "--" + devURLFlag, s.proxy.url})
	p.cmd = exec.Command(file, args...) // stop ends it, and lets its calls finish
	p.cmd.Env = append(os.Environ(), "JOINERY_STORE="+s.flags.store)
	p.cmd.Stdout, p.cmd.Stderr = s.Log, s.Log
	p.stdin, err = p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = p.cmd.Wait() // ProcessState says how it ended
		_ = os.RemoveAll(dir)
		close(p.ended)
	}()
	err = p.awaitReady(ctx, func() {
		s.Print([]string{"still waiting for the server to answer; " + mainAdvice})
	})
	if err != nil {
		p.stop()
		return nil, fmt.Errorf("the new server did not start: %w", err)
	}
	return p, nil
}

func freeAddress(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return listener.Addr().String(), listener.Close()
}

// awaitReady calls slow once if the answer is late.
func (p *process) awaitReady(ctx context.Context, slow func()) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("it did not answer within %s", startTimeout))
	defer cancel()
	probe, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+p.address+"/healthz", nil)
	if err != nil {
		return err
	}
	late := time.After(slowStart)
	for {
		if reply, err := transport.RoundTrip(probe); err == nil {
			return reply.Body.Close()
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-late:
			slow()
		case <-p.ended:
			if p.cmd.ProcessState.Success() {
				return errors.New("it ended without serving; " + mainAdvice)
			}
			return errors.New(p.cmd.ProcessState.String())
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// stop returns when the process has ended.
func (p *process) stop() {
	_ = p.stdin.Close()
	defer time.AfterFunc(stopTimeout, func() { _ = p.cmd.Process.Kill() }).Stop()
	<-p.ended
}

// token makes an admin's token in the server's store, so that it outlasts the process.
func (s *session) token(ctx context.Context, p *process) (string, error) {
	if s.flags.joe != "" {
		return "", errors.New("each person acts as their own JOE user; make one with the server's token create --joe URL --user NAME")
	}
	cmd := exec.CommandContext(ctx, p.cmd.Path, "token", "create", "--user", "dev", "--role", "admin", "--name", "joinery dev", "--ttl", tokenDays+"d")
	cmd.Env = p.cmd.Env
	return output(cmd)
}
