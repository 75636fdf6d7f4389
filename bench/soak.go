package main

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

var soakTime = flag.Duration("soak", 5*time.Minute, "how long to hold the connections")

// soak holds 256 connections of mixed calls. Any failed call ends the run.
func soak() {
	dir, program := tasksProject()
	const connections, samples = 256, 5
	s := serve(dir, program, "member", []string{"--policy", "policy.yaml"})
	var calls atomic.Int64
	var wg sync.WaitGroup
	began := time.Now()
	for n := range connections {
		wg.Go(func() {
			c := s.connect()
			defer c.conn.Close()
			for i := n; time.Since(began) < *soakTime; i++ {
				calls.Add(1)
				mixedCall(c, taskID(n), i)
			}
		})
	}
	var memory []string
	for range samples {
		time.Sleep(*soakTime / samples)
		memory = append(memory, fmt.Sprintf("%.0f", s.status("VmRSS")/1024))
	}
	wg.Wait()
	fresh := serve(dir, program, "editor", nil)
	c := fresh.connect()
	mixedCall(c, taskID(0), 0)
	c.conn.Close()
	heading(fmt.Sprintf("%d connections for %s", connections, *soakTime), "Result")
	row("Calls, none of which failed | %d", calls.Load())
	row("Memory after each fifth of the time | %s MB", strings.Join(memory, ", "))
	row("Goroutines afterwards, and in a fresh server | %d, %d", s.goroutines(), fresh.goroutines())
	neighbours(dir, program)
}

// mixedCall is mostly reads. Each connection writes a record of its own.
func mixedCall(c *client, own string, i int) {
	switch i % 20 {
	case 0:
		revision := c.call("get_task", object{"id": own})["_rev"]
		c.send(toolCall("update_task", object{"id": own, "expected_revision": revision, "set": object{"priority": i}}))
	case 1:
		c.send(message("tools/list", object{}))
	case 2, 3, 4:
		c.send(toolCall("list_tasks", object{"limit": 20, "filter": object{"status": "open"}}))
	default:
		c.send(toolCall("get_task", object{"id": taskID(i % taskCount)}))
	}
}

// goroutines ends the server, and counts them in the dump that it leaves.
func (s *server) goroutines() int {
	time.Sleep(time.Second) // for closed connections to be noticed
	check(s.cmd.Process.Signal(syscall.SIGQUIT))
	_ = s.cmd.Wait() // it fails, as asked
	return bytes.Count(must(os.ReadFile(s.log)), []byte("\ngoroutine "))
}

// neighbours times one user while another is at ten times the default rate limit.
func neighbours(dir, program string) {
	s := serve(dir, program, "editor", []string{"--rate-limit", "100"})
	noisy := *s
	noisy.token = run(dir, program, "token", "create", "--user", "bob", "--role", "editor").output
	requests, c := gets(), s.connect()
	paced := func() string {
		time.Sleep(2 * time.Second) // for a full allowance
		return latency(150, func(i int) { c.send(requests[i]) })
	}
	alone := paced()
	var done atomic.Bool
	var refused int
	var wg sync.WaitGroup
	wg.Go(func() {
		for c, tick := noisy.connect(), time.Tick(time.Millisecond); !done.Load(); <-tick {
			refused += min(1, bytes.Count(c.exchange(requests[0]), []byte("rate_limited")))
		}
	})
	beside := paced()
	done.Store(true)
	wg.Wait()
	row("One user alone | %s", alone)
	row("Beside a user who was refused %d times for their rate | %s", refused, beside)
}
