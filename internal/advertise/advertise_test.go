package advertise_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generator"
	"github.com/joinery-mcp/joinery/internal/advertise"
	"github.com/joinery-mcp/joinery/internal/jsonschema"
	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/internal/validate"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/config"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// read returns nil for a schema that cannot be a contract.
func read(text []byte) (*schema.Schema, schema.Defs) {
	var diags spec.Diagnostics
	defs := schema.Defs{}
	s := jsonschema.NewReader(defs, &diags).Read(source.Parse("schema.json", text, &diags))
	if diags.Err() != nil {
		return nil, nil
	}
	return s, defs
}

func listed(t *testing.T, text string) advertise.Listed {
	t.Helper()
	s, defs := read([]byte(text))
	entry, err := advertise.Tool(&spec.Tool{Input: s, Output: s}, defs.Get)
	if err != nil {
		t.Fatal(err)
	}
	return entry
}

func TestRespellsForHosts(t *testing.T) {
	for _, c := range []struct{ contract, input, output string }{
		{`true`, `{}`, `{}`},
		{`{"type":"array"}`, `{"type":"array","items":{}}`, `{"type":"array","items":{}}`},
		{`{"const":"a"}`, `{"type":"string","enum":["a"]}`, `{"type":"string","const":"a"}`},
		{`{"enum":["a","a"]}`, `{"type":"string","enum":["a"]}`, `{"type":"string","enum":["a"]}`},
		{`{"type":"integer","format":"int32"}`, `{"type":"integer"}`, `{"type":"integer"}`},
		{`{"type":"string","format":"uri","pattern":"^[a-z\\-_]+.$"}`, `{"type":"string","format":"uri","pattern":"^[a-z\\-_]+.$"}`, `{"type":"string"}`},
		{`{"type":"string","pattern":"^[\\w-.]+$"}`, `{"type":"string"}`, `{"type":"string"}`},
		{
			`{"description":"Who.","type":["string","null"],"maxLength":9}`,
			`{"description":"Who.","anyOf":[{"type":"string","maxLength":9},{"type":"null"}]}`, `{"description":"Who.","type":["string","null"],"maxLength":9}`,
		},
		{`{"type":"object","required":["a"]}`, `{"type":"object"}`, `{"type":"object","required":["a"]}`},
	} {
		entry := listed(t, `{"properties":{"p":`+c.contract+`}}`)

		for got, want := range map[*json.RawMessage]string{&entry.Input: c.input, &entry.Output: c.output} {
			want = `{"type":"object","properties":{"p":` + want + `}}`
			if string(*got) != want {
				t.Errorf("%s:\n got %s\nwant %s", c.contract, *got, want)
			}
		}
	}
}

func TestARootUnionBecomesOneObject(t *testing.T) {
	entry := listed(t, `{"oneOf":[{"type":"null"},
		{"type":"object","properties":{"id":{"type":"string"},"a":{"type":"integer"}},"required":["id","a"],"additionalProperties":false},
		{"type":"object","properties":{"id":{"type":"string"}},"required":["id"],"additionalProperties":false}]}`)

	want := `{"type":"object","properties":{"a":{"type":"integer"},"id":{"type":"string"}},"required":["id"],"additionalProperties":false}`
	if string(entry.Input) != want {
		t.Errorf("got %s", entry.Input)
	}
}

func TestDefinitionsThatDoubleStaySmall(t *testing.T) {
	defs := schema.Defs{"D40": {Type: schema.String}}
	for i := range 40 {
		list := &schema.Schema{Type: schema.Array, Items: &schema.Schema{Ref: fmt.Sprint("D", i+1)}}
		defs[fmt.Sprint("D", i)] = &schema.Schema{AnyOf: []*schema.Schema{list, list}}
	}
	input := &schema.Schema{Properties: map[string]*schema.Schema{"p": {Ref: "D0"}}}

	entry, err := advertise.Tool(&spec.Tool{Input: input}, defs.Get)
	_, _, withinErr := advertise.Within(input, defs.Get, 1000)

	if err != nil || withinErr != nil || len(entry.Input) > 10_000 {
		t.Errorf("%d bytes, %v, %v", len(entry.Input), err, withinErr)
	}
}

// A trial is a listed schema, with values that its contract admits.
type trial struct {
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
	Values []any           `json:"values"`
}

// try lists a tool, and holds both schemas against the hosts' rules and the
// contract's instances. It returns the same work for JavaScript.
func try(t *testing.T, tool *spec.Tool, defs schema.Defs, finder *sample.Finder, known []any) []trial {
	t.Helper()
	entry, err := advertise.Tool(tool, defs.Get)
	if err != nil {
		t.Fatal(err)
	}
	trials := []trial{{tool.Name + " input", entry.Input, slices.Clone(known)}, {tool.Name + " output", entry.Output, slices.Clone(known)}}
	for i, contract := range []*schema.Schema{tool.Input, tool.Output} {
		trial := &trials[i]
		s, kept := read(trial.Schema)
		if s == nil {
			t.Fatalf("%s is no schema: %s", trial.Name, trial.Schema)
		}
		if s.Type != schema.Object || s.Properties == nil || s.Ref != "" || s.Enum != nil || len(s.AnyOf) > 0 {
			t.Errorf("%s has no plain root: %s", trial.Name, trial.Schema)
		}
		(&schema.Schema{Items: s, Properties: kept}).Walk(func(part *schema.Schema) {
			if !portable(part, i == 0) {
				t.Errorf("%s has a part that some host refuses: %s", trial.Name, trial.Schema)
			}
		})
		validator, err := validate.Compile(s, kept.Get)
		if err != nil {
			t.Fatalf("%s: %v", trial.Name, err)
		}
		for range 3 {
			if value, ok := finder.Value(&schema.Schema{Type: schema.Object, AllOf: []*schema.Schema{contract}}); ok {
				trial.Values = append(trial.Values, value)
			}
		}
		for _, value := range trial.Values {
			if faults := validator.Check(value); faults != nil {
				t.Errorf("%s is stricter than its contract: %v in %s", trial.Name, faults, trial.Schema)
			}
		}
	}
	// Hosts pass inputs on, and check only results.
	trials[0].Values = nil
	return trials
}

func portable(s *schema.Schema, input bool) bool {
	for step, child := range s.Children() {
		if !slices.Contains([]string{"properties", "items", "anyOf", "additionalProperties"}, step.Keyword) || child.Never && step.Keyword != "additionalProperties" {
			return false
		}
	}
	return (s.Items != nil || !s.Type.Has(schema.Array)) && (!input || len(s.Type.Names()) < 2 && s.Const == nil)
}

func inJavaScript(t *testing.T, work map[string]any) {
	t.Helper()
	if testing.Short() {
		t.Skip("runs Node")
	}
	data, _ := jsonvalue.Encode(work)
	cmd := testenv.Script(t, "testdata/hosts.mjs")
	cmd.Stdin = bytes.NewReader(data)
	if refused := testenv.Output(t, cmd); refused != "" {
		t.Errorf("%.5000s", refused)
	}
}

func TestNeverStricterThanTheSuite(t *testing.T) {
	files, _ := filepath.Glob(testenv.Corpus(t, "jsonschema", "*.json"))
	var trials []trial
	for _, file := range files {
		for _, group := range source.ReadFile(file, spec.Pos{}, new(spec.Diagnostics)).Items() {
			text, _ := jsonvalue.Encode(group.Get("schema").Value())
			s, defs := read(text)
			if s == nil {
				continue
			}
			validator, err := validate.Compile(s, defs.Get)
			if err != nil {
				continue
			}
			var objects, wrapped []any
			for _, test := range group.Get("tests").Items() {
				if value := test.Get("data").Value(); validator.Valid(value) {
					wrapped = append(wrapped, map[string]any{"p": value})
					if schema.TypeOf(value) == schema.Object {
						objects = append(objects, value)
					}
				}
			}
			name, finder := group.Get("description").Str(), sample.New(defs.Get, 1)
			holder := &schema.Schema{Properties: map[string]*schema.Schema{"p": s}}

			trials = append(trials, try(t, &spec.Tool{Name: name, Input: s, Output: s}, defs, finder, objects)...)
			trials = append(trials, try(t, &spec.Tool{Name: name + ", as a property", Input: holder, Output: holder}, defs, finder, wrapped)...)
		}
	}
	// JavaScript's own validator mistakes the members of Object.prototype for properties.
	inJavaScript(t, map[string]any{"schemas": slices.DeleteFunc(trials, func(tr trial) bool { return bytes.Contains(tr.Schema, []byte("__proto__")) })})
}

func TestNeverStricterThanRealContracts(t *testing.T) {
	if testing.Short() {
		t.Skip("reads the large corpus")
	}
	var trials []trial
	for _, kind := range []string{"openapi", "tools"} {
		files, _ := filepath.Glob(testenv.Corpus(t, kind, "*"))
		for _, file := range files {
			var diags spec.Diagnostics
			text := fmt.Appendf(nil, "{version: 1, name: real, sources: [{%s: {file: %q}}]}", kind, file)
			server := generator.Load(config.Decode(config.FileName, source.Parse(config.FileName, text, &diags), &diags), &diags)
			if err := diags.Err(); err != nil {
				t.Fatal(err)
			}
			const perFile = 25
			finder := sample.New(server.Defs.Get, 1)
			for tools := range slices.Chunk(server.Tools, 1+len(server.Tools)/perFile) {
				trials = append(trials, try(t, tools[0], server.Defs, finder, nil)...)
			}
		}
	}
	inJavaScript(t, map[string]any{"schemas": trials})
}

func TestListedPatternsAreValidJavaScript(t *testing.T) {
	pieces := strings.Fields(`a z 0 - - [ [ ] ] [^ ( ) (?: (?i) { } {2} {1,} {,3} {02} * + ? | ^ $ . \ \w \d \- \_ \. \/ \b \z \x41 \x{41} \p{L} \pL [:alpha:] \Q é , :`)
	random := rand.New(rand.NewPCG(1, 1))
	var kept []string
	for range 20_000 {
		var b strings.Builder
		for range 1 + random.IntN(6) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		pattern := b.String()
		if _, err := regexp.Compile(pattern); err != nil {
			continue
		}
		tool := &spec.Tool{Input: &schema.Schema{Properties: map[string]*schema.Schema{"p": {Pattern: pattern}}}}

		if advertise.Input(tool, nil).Properties["p"].Pattern != "" {
			kept = append(kept, pattern)
		}
	}
	if len(kept) < 1000 {
		t.Errorf("only %d patterns are kept", len(kept))
	}
	inJavaScript(t, map[string]any{"patterns": kept})
}
