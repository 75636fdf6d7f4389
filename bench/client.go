package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

type object = map[string]any

// A client is one connection. It shares two cores with the server, so it does
// as little as it can.
type client struct {
	*server
	conn    net.Conn
	replies *bufio.Reader
	body    bytes.Buffer
}

func (s *server) connect() *client {
	conn := must(net.Dial("tcp", s.address))
	return &client{server: s, conn: conn, replies: bufio.NewReaderSize(conn, 64<<10)}
}

func message(method string, params object) []byte {
	return must(json.Marshal(object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

func toolCall(name string, arguments object) []byte {
	return message("tools/call", object{"name": name, "arguments": arguments})
}

// exchange returns the reply, which is good until the next one.
func (c *client) exchange(request []byte) []byte {
	must(fmt.Fprintf(c.conn, "POST /mcp HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nMcp-Protocol-Version: 2025-11-25\r\n"+
		"Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\nContent-Length: %d\r\n\r\n%s",
		c.address, c.token, len(request), request))
	response, err := http.ReadResponse(c.replies, nil)
	check(err)
	defer response.Body.Close()
	c.body.Reset()
	must(io.Copy(&c.body, response.Body))
	return c.body.Bytes()
}

// succeeded stops the run on a failure, so that no error is ever timed.
func succeeded(reply []byte) []byte {
	if !bytes.Contains(reply, []byte(`"result":`)) || bytes.Contains(reply, []byte(`"isError":true`)) {
		panic(fmt.Errorf("a call failed: %.1000s", reply))
	}
	return reply
}

func (c *client) send(request []byte) []byte { return succeeded(c.exchange(request)) }

// call returns a tool's structured result.
func (c *client) call(name string, arguments object) object {
	var reply struct {
		Result struct{ StructuredContent object }
	}
	check(json.Unmarshal(c.send(toolCall(name, arguments)), &reply))
	return reply.Result.StructuredContent
}

// load sends the requests round and round on 16 connections, and returns the
// server's processor time per call in microseconds, and calls per second.
func (s *server) load(requests [][]byte, length time.Duration) (cpu, rate float64) {
	var calls atomic.Int64
	var wg sync.WaitGroup
	used, began := s.cpu(), time.Now()
	for range 16 {
		wg.Go(func() {
			c := s.connect()
			defer c.conn.Close()
			for time.Since(began) < length {
				c.send(requests[int(calls.Add(1))%len(requests)])
			}
		})
	}
	wg.Wait()
	n := float64(calls.Load())
	return (s.cpu() - used) * 1e6 / n, n / time.Since(began).Seconds()
}

// latency runs f n times after once to warm up, and words its median and p95.
func latency(n int, f func(i int)) string {
	f(n)
	times := make([]float64, n)
	for i := range times {
		began := time.Now()
		f(i)
		times[i] = time.Since(began).Seconds() * 1000
	}
	slices.Sort(times)
	return fmt.Sprintf("%.1f ms, p95 %.1f ms", times[n/2], times[n*95/100])
}
