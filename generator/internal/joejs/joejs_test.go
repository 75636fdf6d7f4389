package joejs_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/generator/internal/joejs"
	"github.com/joinery-mcp/joinery/internal/joe"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/spec"
)

// project writes files under a new folder, and makes its "project" the working one.
func project(t *testing.T, files map[string]string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "project")
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
}

func read(r joejs.Reader, path string) ([]*spec.Resource, spec.Diagnostics) {
	var diags spec.Diagnostics
	r.Project = "."
	resources := joe.ResourcesOf(r.Read(path, spec.Pos{File: "joinery.yaml"}, &diags), &diags)
	return resources, diags
}

func encode(t *testing.T, v any) string {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFields(t *testing.T) {
	const text, open = `{"type":"string"}`, `,"additionalProperties":true`
	for name, c := range map[string]struct{ source, want, extra string }{
		"an object":             {`module.exports = {fields: ['a']}`, text, ""},
		"a function":            {`module.exports = function () { return {fields: ['a']} }`, text, ""},
		"exports":               {`exports.fields = ['a']`, text, ""},
		"a BOM and CRLF":        {"\ufeff// a\r\nmodule.exports = {fields: ['a']}\r\n", text, ""},
		"a shebang":             {"#!/usr/bin/env node\nexports.fields = ['a']", text, ""},
		"fields as a function":  {`const more = ['a']; module.exports = {fields: () => more}`, text, ""},
		"a relative require":    {`module.exports = {fields: require('../lib/shared').fields}`, `{"type":"string","enum":["x","y"]}`, ""},
		"packages":              {`const fs = require('fs'); new (require('mongodb').Client)(fs.readFileSync('a')); console.log(1); exports.fields = ['a']`, text, ""},
		"a summary":             {`module.exports = {summary: {fields: [{name: 'a', type: 'number'}]}, fields() { for (;;); }}`, `{"type":"number"}`, ""},
		"a cycle":               {`const s = {fields: ['a']}; s.self = s; module.exports = s`, text, ""},
		"a type by record":      {`exports.fields = [{name: 'a', type: r => r.kind}]`, `{}`, ""},
		"values by record":      {`exports.fields = [{name: 'a', type: 'select', values(r) { return r.x }, required: r => r.y}]`, text, ""},
		"values from JOE":       {`exports.fields = [{name: 'a', type: 'select', values: ['x', ...JOE.more]}]`, text, ""},
		"values from its keys":  {`exports.fields = [{name: 'a', type: 'select', values: ['x'].concat(Object.keys(_joe.schemas))}]`, text, ""},
		"values from a loop":    {`const v = ['x']; $J.all().forEach(s => v.push('s' + s.name)); exports.fields = [{name: 'a', type: 'select', values: v}]`, text, ""},
		"values from the clock": {`exports.fields = [{name: 'a', type: 'select', values: ['' + new Date().getFullYear()]}]`, text, ""},
		"fields from JOE":       {`exports.fields = ['a'].concat(JOE.Fields.extra)`, text, open},
		"fields by role":        {`exports.fields = () => _joe.User.role === 'super' ? ['a', 'b'] : ['a']`, text, open},
		"fields by record":      {`exports.fields = record => record.kind === 'x' ? ['a', 'b'] : ['a']`, text, open},
	} {
		t.Run(name, func(t *testing.T) {
			project(t, map[string]string{
				"_schemas/thing.js": c.source,
				"lib/shared.js":     `exports.fields = [{name: 'a', type: 'select', values: require('./values')}]`,
				"lib/values.json":   `["x", "y"]`,
			})

			resources, diags := read(joejs.Reader{}, "_schemas")

			if err := diags.Err(); err != nil {
				t.Fatal(err)
			}
			want := `{"type":"object","properties":{"a":` + c.want + `}` + c.extra + `}`
			if got := encode(t, resources[0].Schema); got != want || resources[0].Name != "thing" {
				t.Errorf("%s is %s, want %s", resources[0].Name, got, want)
			}
			if loose := strings.Contains(name, " by ") || strings.Contains(name, " from "); loose != (len(diags) > 0) {
				t.Errorf("notes: %v", diags)
			}
		})
	}
}

func TestBrokenFiles(t *testing.T) {
	for name, c := range map[string]struct{ source, at, says string }{
		"syntax":           {"\n\nmodule.exports = {a: ,}", "_schemas/thing.js:3:22", "Unexpected token"},
		"the first line":   {"var = 1", "_schemas/thing.js:1:5", "Unexpected token"},
		"declared twice":   {"let a;\nlet a;", "_schemas/thing.js:2:", "already been declared"},
		"a throw":          {"\nthrow new Error('no database')", "_schemas/thing.js:2:", "no database"},
		"an unknown name":  {"\n\n\nmodule.exports = shcema", "_schemas/thing.js:4:", "shcema is not defined"},
		"a late throw":     {"module.exports = function () {\n  return null.x\n}", "_schemas/thing.js:2:", "TypeError"},
		"an error":         {"module.exports = {\n  error: 'bad field'\n}", "_schemas/thing.js:2:3", `"thing" failed to load in JOE: "bad field"`},
		"no object":        {"module.exports = 3", "_schemas/thing.js:1:", "is a number"},
		"a missing file":   {"\nrequire('./absent')", "_schemas/thing.js:2:", `cannot require "./absent"`},
		"a broken helper":  {"require('../lib/broken')", "lib/broken.js:2:", "Unexpected"},
		"a file outside":   {"\nrequire('../../outside')", "_schemas/thing.js:2:", "the project has no such"},
		"a link outside":   {"require('../lib/link')", "_schemas/thing.js:1:", "the project has no such"},
		"an endless loop":  {"\nfor (;;) { try { for (;;); } catch (e) {} }", "_schemas/thing.js:", "runs for more than"},
		"endless fields":   {"exports.fields = () => {\n for (;;); }", "_schemas/thing.js:", "runs for more than"},
		"endless calls":    {"\nfunction f() { f() } f()", "_schemas/thing.js:2:", "nest too deeply"},
		"an endless value": {"exports.fields = new Array(1e9)", "_schemas/thing.js:", "100,000 values"},
	} {
		t.Run(name, func(t *testing.T) {
			project(t, map[string]string{"_schemas/thing.js": c.source, "lib/broken.js": "\n)(", "../outside.js": "exports.a = 1"})
			if err := os.Symlink("../../outside.js", "lib/link.js"); err != nil {
				t.Fatal(err)
			}
			reader := joejs.Reader{Limit: time.Minute}
			if c.says == "runs for more than" {
				reader.Limit = 100 * time.Millisecond
			}

			_, diags := read(reader, "_schemas")

			if got := diags.Error(); diags.Err() == nil || !strings.HasPrefix(got, c.at) || !strings.Contains(got, c.says) {
				t.Errorf("got %q, want %q at %s", got, c.says, c.at)
			}
		})
	}
}

func TestFieldsThatOnlyRunInJOEAreOpen(t *testing.T) {
	project(t, map[string]string{"_schemas/thing.js": "module.exports = {\n  fields() { return browserHelper() }\n}"})

	resources, diags := read(joejs.Reader{}, "_schemas")

	if diags.Err() != nil || resources[0].Schema.AdditionalProperties == nil || !strings.Contains(diags.Error(), "thing.js:2:3: note: \"fields\" cannot run") {
		t.Errorf("got %s with %v", encode(t, resources), diags)
	}
}

func TestTheClockAndChanceAreFixed(t *testing.T) {
	project(t, map[string]string{"_schemas/thing.js": `exports.summary = {description: [Date.now(), Math.random(), __dirname].join(), fields: []}`})

	first, _ := read(joejs.Reader{}, "_schemas")
	again, _ := read(joejs.Reader{}, "_schemas")

	if got := first[0].Description; got != again[0].Description || !strings.HasPrefix(got, "1592222400000,0.") || !strings.HasSuffix(got, ",.") {
		t.Errorf("got %q, then %q", got, again[0].Description)
	}
}

// Node makes the export as JOE does, with each function as its source.
func TestAFolderAndItsExportAgree(t *testing.T) {
	node := testenv.Program(t, "node")
	project(t, map[string]string{
		"_schemas/curated.js": `module.exports = {summary: {labelField: 'title', fields: [{name: 'title', type: 'string', required: true}]}, onload() {}}`,
		"_schemas/method.js":  `module.exports = {info: 'A method.', fields() { return ['name', {name: 'size', type: 'Number'}, 'tags'] }}`,
		"_schemas/global.js":  `module.exports = () => ({fields: function () { return ['name', {name: 'kind', type: 'select', values: _joe.kinds()}] }})`,
		"_schemas/list.js": `module.exports = {fields: [{section_start: 'a'}, {name: 'a', type: function (r) { return r.t }, display: r => r.name},
			{name: 'b', type: 'select', values: [{name: 'B', value: 'b'}], required: async (r = {}) => true}, {extend: 'status', specs: {required: true}}]}`,
	})
	export, err := exec.CommandContext(t.Context(), node, "-p", `JSON.stringify({schemas: Object.fromEntries(fs.readdirSync('_schemas').map(f => {
		const s = require('./_schemas/' + f)
		return [f.slice(0, -3), typeof s === 'function' ? s() : s]
	}))}, (_, v) => typeof v === 'function' ? String(v) : v)`).Output()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile("export.json", export, 0o644); err != nil {
		t.Fatal(err)
	}

	folder, diags := read(joejs.Reader{}, "_schemas")
	exported, more := read(joejs.Reader{}, "export.json")

	if err := append(diags, more...).Err(); err != nil || len(folder) != 4 {
		t.Fatal(len(folder), err)
	}
	if a, b := encode(t, folder), encode(t, exported); a != b || !strings.Contains(a, `"size":{"type":"number"}`) {
		t.Errorf("the folder gives\n%s\nand its export\n%s", a, b)
	}
}

func TestAHelperInTheFolderIsNoItemtype(t *testing.T) {
	project(t, map[string]string{
		"_schemas/_common.js":   `module.exports = ['name']`,
		"_schemas/choices.json": `["x"]`,
		"_schemas/pick.js":      `module.exports = (name, values) => ({name, type: 'select', values: values.slice()})`,
		"_schemas/base.js":      `exports.fields = require('./_common')`,
		"_schemas/thing.js":     `exports.fields = [...require('./base').fields, require('./pick')('a', require('./choices'))]`,
	})

	resources, diags := read(joejs.Reader{}, "_schemas")

	if len(resources) != 2 || resources[0].Name != "base" || len(resources[1].Schema.Properties) != 2 || len(diags) > 0 {
		t.Errorf("got %s and %v", encode(t, resources), diags)
	}
}
