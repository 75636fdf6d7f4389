package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime/internal/view"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
	"github.com/joinery-mcp/joinery/spec/schema"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func parse(text string) *schema.Schema {
	return must(schema.FromValue(decode(text)))
}

func decode(text string) any { return must(jsonvalue.Decode([]byte(text))) }

// clerk returns the view of a role from which some fields of tasks are hidden.
func clerk(defs schema.Defs) *view.View {
	rules := must(policy.Parse("policy.yaml", []byte(`{version: 1, roles: {clerk: {records: {task: {hide: [cost, "net<", site.alarm]}}}}}`)))
	return (&view.Views{Policy: rules, Defs: defs.Get, Roles: map[string]bool{"clerk": true}}).Of([]string{"clerk"})
}

func TestAContractLosesHiddenFieldsAndKeepsItsOtherRules(t *testing.T) {
	defs := schema.Defs{
		"Sort": parse(`{"enum": ["name", "-cost"]}`),
		"Site": parse(`{"properties": {"alarm": {"type": "string"}}, "required": ["alarm"]}`),
	}
	for name, c := range map[string]struct{ input, admitted, refused string }{
		"a dependency between visible fields": {
			`{"x-writes": "task", "properties": {"a": {}, "b": {}, "cost": {}}, "dependentRequired": {"a": ["b", "cost"]}}`, `{"a": 1, "b": 1}`, `{"a": 1}`,
		},
		"a count of an object that loses nothing": {
			`{"x-writes": "task", "minProperties": 1, "properties": {"site": {"$ref": "../defs/Site.json"}}}`, `{"site": {}}`, `{}`,
		},
		"a definition at two paths": {
			`{"x-writes": "task", "properties": {"site": {"$ref": "../defs/Site.json"}, "depot": {"$ref": "../defs/Site.json"}}}`, `{"site": {}}`, `{"depot": {}}`,
		},
		"names behind a reference": {
			`{"properties": {"sort": {"x-reads": "task", "$ref": "../defs/Sort.json"}}}`, `{"sort": "name"}`, `{"sort": "-cost"}`,
		},
		"a name as a default": {
			`{"properties": {"sort": {"x-reads": "task", "type": "string", "default": "-cost"}}}`, `{"sort": "name"}`, `{"sort": 1}`,
		},
		"a default outside the mark": {
			`{"default": {"set": {"cost": 1}}, "properties": {"set": {"x-writes": "task", "type": "object", "properties": {"cost": {}}}}}`, `{"set": {}}`, `{"set": 1}`,
		},
		"a renamed argument, marked in a part": {
			`{"type": "object", "allOf": [{"x-writes": "task", "properties": {"cost_lt": {}}, "required": ["cost_lt"]}]}`, `{}`, `1`,
		},
		"a renamed argument's old key": {
			`{"x-writes": "task", "type": "object", "properties": {"cost_lt": {}}, "allOf": [{"not": {"required": ["net<"]}}]}`, `{}`, `1`,
		},
		"branches that a tag tells apart": {
			`{"x-writes": "task", "oneOf": [{"properties": {"kind": {"const": "a"}, "cost": {}}, "required": ["kind"]},
				{"properties": {"kind": {"const": "b"}}, "required": ["kind"]}]}`, `{"kind": "a"}`, `{"kind": "c"}`,
		},
		"the outcomes of a test on a hidden field": {
			`{"x-writes": "task", "if": {"required": ["cost"]}, "then": {"required": ["a"]}, "else": {"required": ["b"]}}`, `{"b": 1}`, `{}`,
		},
		"a count of members that a hidden field picks": {
			`{"x-writes": "task", "contains": {"required": ["cost"]}, "maxContains": 1}`, `[{}, {}]`, `[]`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			whole := &spec.Tool{Input: parse(c.input), Binding: spec.Binding{Arguments: map[string]string{"cost_lt": "net<"}}}

			tool := clerk(defs).Tool(whole, nil)

			shown, checker := string(must(tool.Input.Bundle(tool.Defs))), must(tool.InputChecker())
			if strings.Contains(shown, "cost") || strings.Contains(shown, "net") {
				t.Errorf("a trace is left in %s", shown)
			}
			if !checker.Valid(decode(c.admitted)) || checker.Valid(decode(c.refused)) {
				t.Errorf("%s should admit %s and refuse %s", shown, c.admitted, c.refused)
			}
		})
	}
}

func TestAToolThatIsReadAtRunTimeLosesHiddenFieldsInItsOwnDefinitions(t *testing.T) {
	live := schema.Defs{"Task": parse(`{"x-reads": "task", "properties": {"name": {}, "cost": {}}}`)}

	tool := clerk(nil).Tool(&spec.Tool{Input: &schema.Schema{Ref: "Task"}}, live.Get)

	if got, want := string(must(tool.Input.Bundle(tool.Defs))), `{"$ref":"#/$defs/Task","$defs":{"Task":{"x-reads":"task","properties":{"name":{}}}}}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAHandlersOutputLosesAHiddenFieldWhereverItIsDeclared(t *testing.T) {
	const site = `{"properties": {"site": {"properties": {"alarm": {}}}}}`
	for output, c := range map[string]struct{ value, want string }{
		`"required": ["cost"]`:                                          {`{"cost": 1}`, `{}`},
		`"if": {"required": ["site"]}, "then": ` + site:                 {`{"site": {"alarm": 1}}`, `{"site":{}}`},
		`"dependentSchemas": {"site": ` + site + `}`:                    {`{"site": {"alarm": 1}}`, `{"site":{}}`},
		`"anyOf": [` + site + `, {"required": ["name"]}]`:               {`{"site": {"alarm": 1}}`, `{"site":{}}`},
		`"prefixItems": [` + site + `]`:                                 {`[{"site": {"alarm": 1}}]`, `[{"site":{}}]`},
		`"patternProperties": {"^s": {"properties": {"password": {}}}}`: {`{"site": {"password": 1}}`, `{"site":{}}`},
	} {
		tool := clerk(nil).Tool(&spec.Tool{Input: &schema.Schema{}, Output: parse(`{"x-reads": "task", ` + output + `}`)}, nil)

		settled := must(tool.OutputChecker()).Settle(decode(c.value))

		if got := string(must(jsonvalue.Encode(settled))); got != c.want {
			t.Errorf("%s gave %s, want %s", output, got, c.want)
		}
	}
}

func TestDefinitionsThatDoubleAtEachLevelStaySmall(t *testing.T) {
	const levels = 60
	for _, level := range []string{`{"properties": {"site": %[1]s, "depot": %[1]s}}`, `{"anyOf": [%[1]s, %[1]s]}`} {
		defs := schema.Defs{fmt.Sprint(levels): parse(`{"properties": {"name": {}, "password": {}}}`)}
		for i := range levels {
			defs[fmt.Sprint(i)] = parse(fmt.Sprintf(level, fmt.Sprintf(`{"$ref": "../defs/%d.json"}`, i+1)))
		}

		tool := clerk(defs).Tool(&spec.Tool{Input: &schema.Schema{Reads: "task", Ref: "0"}}, nil)

		if shown := string(must(tool.Input.Bundle(tool.Defs))); strings.Contains(shown, "password") || len(shown) > 200*levels {
			t.Errorf("%s gave %d bytes: %.500s", level, len(shown), shown)
		}
	}
}
