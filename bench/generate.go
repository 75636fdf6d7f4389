package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	_ "github.com/oapi-codegen/runtime" // what the peer's output links
)

func openAPIProject(file string) string {
	name, _, _ := strings.Cut(file, ".")
	return project(name, "--openapi", corpus("openapi/"+file))
}

// cold generates into an empty output folder.
func cold(dir string) func() (float64, float64) {
	return func() (float64, float64) {
		check(os.RemoveAll(filepath.Join(dir, "generated")))
		c := run(dir, joinery(), "generate")
		return c.seconds, c.megabytes
	}
}

// compiling builds one package afresh, with its dependencies cached.
func compiling(module, pkg string) func() (float64, float64) {
	return func() (float64, float64) {
		run(module, "go", "build", pkg)
		name := run(module, "go", "list", "-f", "{{.Name}}", pkg).output
		defer os.Remove(write(filepath.Join(module, pkg, "fresh.go"), fmt.Appendf(nil, "package %s\n\n// %s\n", name, rand.Text())))
		c := run(module, "go", "build", pkg)
		return c.seconds, c.megabytes
	}
}

func generating() {
	here := filepath.Join(checkout, "bench")
	peer := build(here, "github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen")
	module := filepath.Join(work, "peer-output")
	check(os.RemoveAll(module))
	write(filepath.Join(module, "go.mod"), must(os.ReadFile("go.mod")))
	write(filepath.Join(module, "go.sum"), must(os.ReadFile("go.sum")))
	heading("Work", "Joinery", "oapi-codegen", "Ratio")
	for _, file := range []string{"petstore.yaml", "twilio.yaml", "netbox.yaml"} {
		dir := openAPIProject(file)
		name := filepath.Base(dir)
		output := write(filepath.Join(module, name, "client.go"), nil)
		seconds, megabytes := medians(cold(dir), func() (float64, float64) {
			c := run(module, peer, "-generate", "types,client", "-package", name, "-o", output, corpus("openapi/"+file))
			return c.seconds, c.megabytes
		})
		row("Generate %s | %.2f s, %.0f MB | %.2f s, %.0f MB | %.2f, %.2f", name,
			seconds[0], megabytes[0], seconds[1], megabytes[1], seconds[0]/seconds[1], megabytes[0]/megabytes[1])
		run(module, "go", "mod", "tidy")
		ours := compiling(dir, "./generated/"+must(os.ReadDir(dir + "/generated"))[0].Name())
		if out, _ := command(module, "go", "build", "./"+name).CombinedOutput(); bytes.Contains(out, []byte("client.go:")) {
			seconds, _ = medians(ours)
			row("Compile %s | %.2f s | does not compile |", name, seconds[0])
			continue
		}
		seconds, _ = medians(ours, compiling(module, "./"+name))
		row("Compile %s | %.2f s | %.2f s | %.2f", name, seconds[0], seconds[1], seconds[0]/seconds[1])
	}
	seconds, megabytes := medians(cold(openAPIProject("netbox.yaml")), cold(openAPIProject("box.json")), cold(openAPIProject("kubernetes.json")))
	for i, name := range []string{"box", "kubernetes"} {
		theirs := "fails"
		if command(module, peer, "-generate", "types,client", "-package", name, corpus("openapi/"+name+".json")).Run() == nil {
			theirs = "not timed"
		}
		row("Generate %s | %.2f s, %.0f MB | %s | %.2f, %.2f of netbox", name,
			seconds[i+1], megabytes[i+1], theirs, seconds[i+1]/seconds[0], megabytes[i+1]/megabytes[0])
	}
}

// joeProject has n itemtypes of twelve fields, with typed tools.
func joeProject(n int) string {
	schemas := object{}
	for i := range n {
		fields := []object{
			{"name": "name", "type": "string", "required": true}, {"name": "due", "type": "string", "format": "date"},
			{"name": "state", "type": "string", "enumValues": []string{"open", "done", fmt.Sprint("step", i)}},
			{"name": "parent", "type": "string", "isReference": true, "targetSchema": fmt.Sprint("type", i/2)},
			{"name": "labels", "type": "string", "isArray": true}, {"name": "done", "type": "boolean"},
		}
		for f := range 6 {
			fields = append(fields, object{"name": fmt.Sprint("field", i, "_", f), "type": []string{"string", "number"}[f%2], "comment": "A field."})
		}
		schemas[fmt.Sprint("type", i)] = object{"description": "An itemtype.", "labelField": "name", "fields": fields}
	}
	dir := filepath.Join(work, fmt.Sprint("joe", n))
	write(filepath.Join(dir, "schemas.json"), must(json.Marshal(schemas)))
	write(filepath.Join(dir, "joinery.yaml"), fmt.Appendf(nil, "version: 1\nname: joe\nresources: {'*': {}}\nsources: [{joe: {manifest: %q, schemas: schemas.json}}]\n",
		filepath.Join(checkout, "cmd/joe-mcp/export/manifest.json")))
	return dir
}

func itemtypes() {
	small, large := joeProject(100), joeProject(1000)
	timed := func(args ...string) func(string) func() (float64, float64) {
		return func(dir string) func() (float64, float64) {
			return func() (float64, float64) { return run(dir, append([]string{joinery()}, args...)...).seconds, 0 }
		}
	}
	const contracts = "generated/joe/contracts"
	heading("Command", "100 itemtypes", "1,000 itemtypes", "Ratio")
	for i, measure := range []func(string) func() (float64, float64){cold, timed("check"), timed("diff", contracts, contracts)} {
		seconds, _ := medians(measure(small), measure(large))
		row("`%s` | %.2f s | %.2f s | %.1f", []string{"generate", "check", "diff"}[i], seconds[0], seconds[1], seconds[1]/seconds[0])
	}
}

func startup() {
	measure := func(file string) func() (float64, float64) {
		dir := openAPIProject(file)
		program := build(dir, ".")
		return func() (float64, float64) {
			s := serve(dir, program, "admin", []string{"--upstream", "http://127.0.0.1:1"})
			defer s.stop()
			s.connect().send(message("tools/list", object{}))
			return s.startup.Seconds() * 1000, s.status("VmRSS") / 1024
		}
	}
	ms, megabytes := medians(measure("netbox.yaml"), measure("petstore.yaml"))
	heading("Work", "NetBox, 1,124 tools", "Petstore, 19 tools", "Ratio")
	row("Start-up | %.0f ms | %.0f ms | %.1f", ms[0], ms[1], ms[0]/ms[1])
	row("Idle memory, after one `tools/list` | %.0f MB | %.0f MB | %.1f", megabytes[0], megabytes[1], megabytes[0]/megabytes[1])
}
