package main

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
)

// interfaces times, one call at a time, what the other sections leave out.
func interfaces() {
	heading("Work", "Median and p95")
	dir, program := tasksProject()
	requests := gets()
	c := serve(dir, program, "editor", nil).connect()
	row("`get_task` over HTTP | %s", latency(500, func(i int) { c.send(requests[i]) }))
	row("`get_task` over stdio | %s", stdio(dir, program, requests))
	upstream()
	console()
}

// okf reports the example's own benchmark.
func okf() {
	out := run(checkout, "go", "test", "./examples/okf", "-run", "^$", "-bench", "Tools", "-benchtime", "1x").output
	heading("OKF, 10,000 concepts", "One run")
	for _, match := range regexp.MustCompile(`BenchmarkTools/(\w+)\S*\s+\d+\s+(\d+) ns`).FindAllStringSubmatch(out, -1) {
		row("`%s` | %d ms", match[1], must(strconv.Atoi(match[2]))/1e6)
	}
}

func stdio(dir, program string, requests [][]byte) string {
	cmd := command(dir, program, "serve", "--stdio", "--user", "ann", "--role", "editor", "--rate-limit", "0")
	in, out := must(cmd.StdinPipe()), bufio.NewReader(must(cmd.StdoutPipe()))
	check(cmd.Start())
	defer (&server{cmd: cmd}).stop()
	id := 0
	send := func(request []byte) {
		id++ // one connection, so each request needs its own id
		must(fmt.Fprintf(in, `{"id":%d%s`+"\n", id, request[len(`{"id":1`):]))
		succeeded(must(out.ReadBytes('\n')))
	}
	send(message("initialize", object{"protocolVersion": "2025-11-25", "capabilities": object{}, "clientInfo": object{"name": "bench", "version": "1"}}))
	return latency(500, func(i int) { send(requests[i]) })
}

func upstream() {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		must(io.WriteString(w, `{"id": 7, "name": "Oslo", "slug": "oslo", "description": "The head office."}`))
	}))
	defer api.Close()
	dir := openAPIProject("netbox.yaml")
	c := serve(dir, build(dir, "."), "admin", []string{"--upstream", api.URL}).connect()
	row("An upstream call, NetBox | %s", latency(500, func(i int) {
		c.send(toolCall("call_read_tool", object{"name": "dcim_sites_retrieve", "arguments": object{"id": 1 + i}}))
	}))
	tasks := []string{"list the racks of a site", "delete a virtual machine", "next free IP address in a prefix", "change a cable"}
	row("`find_tools`, NetBox | %s", latency(200, func(i int) { c.send(toolCall("find_tools", object{"query": tasks[i%len(tasks)]})) }))
	row("`describe_tool`, NetBox | %s", latency(200, func(int) { c.send(toolCall("describe_tool", object{"name": "dcim_devices_create"})) }))
}

func console() {
	s := serve(work, build(checkout, "./cmd/joe-mcp"), "admin", nil)
	for _, path := range []string{"/console", "/console/tools", "/console/tools/search"} {
		row("The page `%s` | %s", path, latency(200, func(int) {
			r := must(http.NewRequest(http.MethodGet, "http://"+s.address+path, nil))
			r.AddCookie(&http.Cookie{Name: "joinery_token", Value: s.token})
			response, err := http.DefaultTransport.RoundTrip(r)
			check(err)
			defer response.Body.Close()
			must(io.Copy(io.Discard, response.Body))
			if response.StatusCode != http.StatusOK {
				panic(path + ": " + response.Status)
			}
		}))
	}
}
