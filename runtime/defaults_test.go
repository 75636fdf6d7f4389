package runtime_test

import (
	"context"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec"
)

func TestAHandlerGetsTheDefaultsOfWhatIsLeftOut(t *testing.T) {
	const size = `{"type":"object","properties":{"size":{"type":"integer","default":3}}}`
	for name, c := range map[string]struct{ properties, rules, sent, want string }{
		"absent":          {`"n":{"type":"integer","default":5}`, ``, `{}`, `{"n":5}`},
		"zero":            {`"n":{"type":"integer","default":5}`, ``, `{"n":0}`, `{"n":0}`},
		"null for absent": {`"n":{"type":"integer","default":5}`, ``, `{"n":null}`, `{"n":5}`},
		"a real null":     {`"n":{"type":["integer","null"],"default":5}`, ``, `{"n":null}`, `{"n":null}`},
		"required":        {`"n":{"type":"integer","default":5.0}`, `,"required":["n"]`, `{}`, `{"n":5}`},
		"nested":          {`"a":` + size + `,"b":` + size, ``, `{"a":{}}`, `{"a":{"size":3}}`},
		"in a default":    {`"a":{"default":{},"allOf":[` + size + `]}`, ``, `{}`, `{"a":{"size":3}}`},
		"list members":    {`"l":{"type":"array","items":` + size + `}`, ``, `{"l":[{},{"size":1}]}`, `{"l":[{"size":3},{"size":1}]}`},
		"map members":     {`"m":{"type":"object","additionalProperties":` + size + `}`, ``, `{"m":{"k":{}}}`, `{"m":{"k":{"size":3}}}`},
		"the branch taken": {`"u":{"oneOf":[{"properties":{"kind":{"const":"a"},"x":{"default":1}}},{"properties":{"kind":{"const":"b"},"y":{"default":2}}}]}`,
			``, `{"u":{"kind":"b"}}`, `{"u":{"kind":"b","y":2}}`},
		"broken":   {`"n":{"type":"integer","minimum":1,"default":0},"ok":{"default":true}`, ``, `{}`, `{"ok":true}`},
		"clashing": {`"a":{"default":1},"b":{},"ok":{"default":true}`, `,"not":{"required":["a","b"]}`, `{"b":2}`, `{"b":2,"ok":true}`},
	} {
		t.Run(name, func(t *testing.T) {
			server := servertest.New(t, withEcho(t, `{"type":"object","properties":{`+c.properties+`}`+c.rules+`}`, open))

			got := server.User("ann", "viewer").Call("echo", c.sent)

			equal(t, got.Code(), runtime.OK)
			equal(t, encode(got.Value), c.want)
		})
	}
}

func TestAddedToolsAndPromptsGetDefaults(t *testing.T) {
	type paging struct {
		Limit int `json:"limit"`
	}
	arguments := parse(`{"type":"object","properties":{"limit":{"type":"integer","default":20}}}`)
	cfg := threeTools(t, func(m *spec.Server) {
		m.Prompts = []spec.Prompt{{Name: "top", Arguments: arguments, Text: "List {{limit}}."}}
	}).With(runtime.AddTool(spec.Tool{Name: "page", Effect: spec.Read, Input: arguments}, func(_ context.Context, in paging) (paging, error) { return in, nil }))
	ann := servertest.New(t, cfg).User("ann", "viewer")
	var prompt object

	page := ann.Call("page", `{}`)
	err := ann.Request("prompts/get", object{"name": "top", "arguments": object{"limit": ""}}, &prompt)

	equal(t, encode(page.Value), `{"limit":20}`)
	equal(t, err, nil)
	contains(t, encode(prompt), "List 20.")
}
