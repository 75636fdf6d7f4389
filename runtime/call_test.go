package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/schema"
)

const order = `{"type": "object", "additionalProperties": false, "required": ["id"], "properties": {
	"id": {"type": "integer"}, "note": {"type": "string"}, "due": {"type": ["string", "null"], "format": "date"},
	"state": {"enum": ["open", "done"]}, "tags": {"type": "array", "items": {"type": "string"}},
	"ship": {"anyOf": [
		{"type": "object", "additionalProperties": false, "required": ["by"], "properties": {"by": {"const": "post"}, "grams": {"type": "integer"}}},
		{"type": "object", "additionalProperties": false, "required": ["by"], "properties": {"by": {"const": "mail"}, "to": {"type": "string"}}}]}}}`

func TestTidyMendsClientHabits(t *testing.T) {
	client := servertest.New(t, withEcho(t, order, open)).User("ann", "viewer")
	for name, c := range map[string]struct{ sent, got string }{
		"null for an optional field is absent":   {`{"id": 1, "note": null}`, `{"id":1}`},
		"null stays where the field is nullable": {`{"id": 1, "due": null}`, `{"due":null,"id":1}`},
		"null inside a union":                    {`{"id": 1, "ship": {"by": "post", "grams": null}}`, `{"id":1,"ship":{"by":"post"}}`},
		"JSON in a string is parsed":             {`{"id": "7", "tags": "[\"a\"]", "ship": "{\"by\": \"post\", \"grams\": \"2\"}"}`, `{"id":7,"ship":{"by":"post","grams":2},"tags":["a"]}`},
		"a string stays where one is allowed":    {`{"id": 1, "note": "[1]"}`, `{"id":1,"note":"[1]"}`},
		"a whole number is an integer":           {`{"id": 1.0e2}`, `{"id":100}`},
		"a large integer is exact":               {`{"id": 9007199254740993}`, `{"id":9007199254740993}`},
	} {
		t.Run(name, func(t *testing.T) {
			result := client.Call("echo", c.sent)

			equal(t, result.Texts[0], c.got)
			equal(t, encode(result.Value), c.got)
		})
	}
}

func TestBadArgumentsNameTheFieldAndTheFix(t *testing.T) {
	client := servertest.New(t, withEcho(t, order, open)).User("ann", "viewer")
	for sent, want := range map[string]runtime.Diagnostic{
		`{}`:                             {Field: "id", Message: "is required"},
		`{"id": null}`:                   {Field: "id", Message: "expected integer, but got null"},
		`{"id": 1, "nots": "x"}`:         {Field: "nots", Message: `is unknown; did you mean "note"?`},
		`{"id": 1, "state": "opne"}`:     {Field: "state", Message: `is not an allowed value; did you mean "open"?`},
		`{"id": 1, "due": "secret-ish"}`: {Field: "due", Message: "must be a valid date"},
		`{"id": 1, "tags": ["a", 2]}`:    {Field: "tags[1]", Message: "expected string, but got number"},
		`{"id": 1, "ship": {"by": "pigeon", "to": "x"}}`: {Field: "ship.by", Message: "is not an allowed value; use one of post, mail"},
		`{"id": 1, "ship": 3}`:                           {Field: "ship", Message: "expected object, but got integer"},
		`{"id": "1e999999"}`:                             {Field: "id", Message: "expected integer, but got string"},
		`{"id": 1, "ship": {"by": "mail", "too": "x"}}`:  {Field: "ship.too", Message: `is unknown; did you mean "to"?`},
	} {
		t.Run(sent, func(t *testing.T) {
			result := client.Call("echo", sent)

			equal(t, result.Code(), runtime.InvalidArguments)
			equal(t, encode(result.Err.Diagnostics), encode([]runtime.Diagnostic{want}))
		})
	}
}

func TestAMissingRevisionHasItsOwnCode(t *testing.T) {
	config := withEcho(t, `{"type": "object", "required": ["expected_revision"]}`, open)

	result := servertest.New(t, config).User("ann", "viewer").Call("echo", `{}`)

	equal(t, result.Code(), runtime.RevisionRequired)
}

func TestAnIntegerBeyondItsGoTypeIsRefused(t *testing.T) {
	type input struct {
		ID int64 `json:"id"`
	}
	typed := runtime.Tool[input, input]{Name: "echo"}
	config := withEcho(t, order, open).With(runtime.Handle(typed, func(_ context.Context, in input) (input, error) { return in, nil }))

	result := servertest.New(t, config).User("ann", "viewer").Call("echo", `{"id": 9223372036854775808}`)

	equal(t, result.Code(), runtime.InvalidArguments)
	equal(t, result.Err.Diagnostics[0].Field, "id")
}

func TestFailureIsAnEnvelopeWithoutStructuredContent(t *testing.T) {
	config := threeTools(t).With(runtime.Handle(echo, func(context.Context, object) (object, error) {
		return nil, &runtime.Error{Code: "out_of_stock", Message: "none left", Details: object{"sku": "A"}, Text: "Try B."}
	}))

	result := servertest.New(t, config).User("ann", "viewer").Call("echo", `{}`)

	equal(t, strings.Join(result.Texts, "\n"), `{"code":"out_of_stock","message":"none left","retryable":false,"diagnostics":[],"details":{"sku":"A"}}`+"\nTry B.")
	equal(t, result.Code(), "out_of_stock")
	equal(t, result.Value == nil, true)
}

func TestNoSecretPathOrStackReachesCallerOrLog(t *testing.T) {
	const leaky = "open /srv/app/keys.json: mongodb://app:hunter2@db?token=hunter2 with Bearer hunter2hunter2"
	for name, handler := range map[string]runtime.Handler[object, object]{
		"error": func(context.Context, object) (object, error) { return nil, errors.New(leaky) },
		"panic": func(context.Context, object) (object, error) { panic(leaky) },
	} {
		t.Run(name, func(t *testing.T) {
			config := threeTools(t).With(runtime.Handle(echo, handler))
			log := logOf(config)
			client := servertest.New(t, config).User("ann", "editor")

			result := client.Call("echo", `{}`)

			equal(t, result.Code(), runtime.Internal)
			lacks(t, result.Texts[0], "keys.json")
			contains(t, log.String(), "keys.json")
			for _, secret := range []string{"hunter2", "/srv", ".go"} {
				lacks(t, log.String(), secret)
			}
			equal(t, client.Call("save", `{}`).Code(), runtime.OK)
		})
	}
}

func TestHandlerOutputIsHeldToItsContract(t *testing.T) {
	client := servertest.New(t, withEcho(t, open, order)).User("ann", "viewer")

	equal(t, client.Call("echo", `{"id": 1, "extra": 2}`).Code(), runtime.Internal)
	equal(t, client.Call("echo", `{"id": "1"}`).Code(), runtime.Internal)
}

func TestNilListsAndMapsAreEmptyAtEveryDepth(t *testing.T) {
	type row struct {
		Tags  []string          `json:"tags"`
		Attrs map[string]string `json:"attrs"`
	}
	type output struct {
		Rows []row `json:"rows"`
		None []row `json:"none"`
	}
	config := threeTools(t).With(runtime.AddTool(spec.Tool{Name: "rows", Effect: spec.Read},
		func(context.Context, struct{}) (output, error) { return output{Rows: []row{{}}}, nil }))

	result := servertest.New(t, config).User("ann", "viewer").Call("rows", `{}`)

	equal(t, result.Texts[0], `{"none":[],"rows":[{"attrs":{},"tags":[]}]}`)
}

// backed serves a tool whose built-in handler returns its arguments.
func backed(t *testing.T, binding spec.Binding, input, output string) *runtime.Config {
	contract := tool("fetch", spec.Write, input, output)
	contract.Binding = binding
	config := servertest.Config(t, &spec.Server{Name: "test", Tools: []*spec.Tool{contract}})
	wiring.Of(config).Backends[spec.BindUpstream] = func(_ context.Context, _ *spec.Tool, args object) (any, error) { return args, nil }
	return config
}

func TestDataThatWeDoNotOwnIsFitted(t *testing.T) {
	client := servertest.New(t, backed(t, spec.Binding{Kind: spec.BindUpstream}, open, order)).User("ann", "editor")

	result := client.Call("fetch", `{"id": "31", "note": 5, "tags": "a", "extra": 1, "state": "odd", "ship": {"by": "post", "grams": "x"}}`)

	equal(t, result.Texts[0], `{"id":31,"note":"5","ship":{"by":"post"},"tags":["a"]}`)
	contains(t, result.Texts[1], "extra, ship.grams, state")
}

func TestABuiltInHandlerGetsTheSourcesNames(t *testing.T) {
	binding := spec.Binding{Kind: spec.BindUpstream, Arguments: map[string]string{"start_lt": "Start<"}, Result: "result"}

	result := servertest.New(t, backed(t, binding, open, open)).User("ann", "editor").Call("fetch", `{"start_lt": 1}`)

	equal(t, result.Texts[0], `{"result":{"Start<":1}}`)
}

func TestWrapAndCallUseABuiltInHandlerTyped(t *testing.T) {
	type item struct {
		ID   int64  `json:"id"`
		Note string `json:"note,omitzero"`
	}
	fetch := runtime.Tool[item, item]{Name: "fetch"}
	config := backed(t, spec.Binding{Kind: spec.BindUpstream}, order, order).With(
		runtime.Wrap(fetch, func(ctx context.Context, in item, next runtime.Handler[item, item]) (item, error) {
			out, err := next(ctx, item{ID: in.ID + 1})
			out.Note = "wrapped"
			return out, err
		}),
		runtime.AddTool(spec.Tool{Name: "outer", Effect: spec.Read}, func(ctx context.Context, in item) (item, error) {
			return runtime.Call(ctx, fetch, in)
		}))

	got, err := servertest.Call(servertest.New(t, config).User("ann", "viewer"), runtime.Tool[item, item]{Name: "outer"}, item{ID: 1})

	equal(t, err, nil)
	equal(t, got, item{2, "wrapped"})
}

func TestLimitsAreRefusedByName(t *testing.T) {
	config := threeTools(t).With(runtime.Handle(purge, func(ctx context.Context, _ object) (object, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	}))
	config.Limits.ResultBytes, config.Limits.CallTime = 1000, 500*time.Millisecond
	client := servertest.New(t, config).User("ann", "admin")
	for limit, c := range map[string]struct{ tool, arguments string }{
		"nesting limit of 64":        {"echo", strings.Repeat(`{"a":`, 65) + "1" + strings.Repeat("}", 65)},
		"number length limit of 400": {"echo", `{"n": 1e9999999}`},
		"number length limit":        {"echo", `{"n": ` + strings.Repeat("9", 401) + `}`},
		"result size limit of 1000":  {"echo", `{"s": "` + strings.Repeat("x", 1000) + `"}`},
		"call time limit of 500ms":   {"purge", `{}`},
	} {
		t.Run(limit, func(t *testing.T) {
			result := client.Call(c.tool, c.arguments)

			equal(t, result.Code(), runtime.ResourceLimit)
			contains(t, result.Err.Message, limit)
		})
	}
	equal(t, client.Call("echo", strings.Repeat(`{"a":`, 64)+"1"+strings.Repeat("}", 64)).Code(), runtime.OK)
}

func TestAWriteWithAnOversizedResultStillSucceeds(t *testing.T) {
	config := threeTools(t)
	config.Limits.ResultBytes = 100

	result := servertest.New(t, config).User("ann", "editor").Call("save", object{"_id": "a", "body": strings.Repeat("x", 200)})

	equal(t, result.Texts[0], `{"_id":"a"}`)
	contains(t, result.Texts[1], "body is left out")
}

func TestWritesAndDenialsAreAudited(t *testing.T) {
	config := threeTools(t).With(runtime.Handle(save, func(ctx context.Context, in object) (object, error) {
		runtime.CallerFrom(ctx).Target("task/1")
		return in, nil
	}))
	var trail []string
	config.Audit = func(_ context.Context, e runtime.AuditEntry) error {
		e.Time = time.Time{}
		trail = append(trail, encode(e))
		return nil
	}
	client := servertest.New(t, config).Client(runtime.Identity{User: "ann", Roles: []string{"editor"}, Client: "app", Credential: []byte("secret")})

	for _, name := range []string{"echo", "save", "purge"} {
		client.Call(name, `{"password": "secret"}`)
	}

	const who = `{"time":"0001-01-01T00:00:00Z","user":"ann","roles":["editor"],"client":"app",`
	equal(t, strings.Join(trail, "\n"), who+`"tool":"save","targets":["task/1"],"outcome":"ok"}`+"\n"+who+`"tool":"purge","outcome":"forbidden"}`)
}

func TestRecursiveContractsAreTidiedAndListed(t *testing.T) {
	config := threeTools(t, func(m *spec.Server) {
		m.Defs = schema.Defs{"Node": parse(`{"type": "object", "additionalProperties": false, "properties": {
			"n": {"type": "integer"}, "kids": {"type": "array", "items": {"$ref": "../defs/Node.json"}}}}`)}
		m.Tools[0] = tool("echo", spec.Read, `{"$ref": "../defs/Node.json"}`, `{"$ref": "../defs/Node.json"}`)
	})
	client := servertest.New(t, config).User("ann", "viewer")

	result := client.Call("echo", `{"kids": [{"kids": [{"n": "2", "kids": null}]}]}`)

	equal(t, result.Texts[0], `{"kids":[{"kids":[{"n":2}]}]}`)
	var listed struct {
		Defs map[string]raw `json:"$defs"`
	}
	equal(t, json.Unmarshal(client.Tools()[0].Input, &listed), nil)
	contains(t, string(listed.Defs["Node"]), `"#/$defs/Node"`)
}

func TestAConfigThatCannotWorkIsRefused(t *testing.T) {
	for want, change := range map[string]runtime.Option{
		"no authenticator":      func(c *runtime.Config) { c.Authenticate = nil },
		`did you mean "echo"?`:  runtime.Handle(runtime.Tool[object, object]{Name: "ecko"}, same),
		"added twice":           runtime.AddTool(spec.Tool{Name: "echo"}, same),
		"hosts refuse the tool": runtime.AddTool(spec.Tool{Name: "a b"}, same),
		"is not an object":      runtime.AddTool(spec.Tool{Name: "n"}, func(context.Context, int) (object, error) { return object{}, nil }),
		"above zero":            func(c *runtime.Config) { c.Limits.CallTime = 0 },
		"public URL":            func(c *runtime.Config) { c.PublicURL = "example.com" },
		"adds lookup to the SDK's server, whose own tools are never served; use runtime.AddTool": func(c *runtime.Config) {
			c.Extend = append(c.Extend, func(s *mcp.Server) {
				s.AddTool(&mcp.Tool{Name: "lookup", InputSchema: object{"type": "object"}}, nil)
			})
		},
		"policy.yaml:2:21: no tool matches \"sav\"; did you mean \"save\"?": func(c *runtime.Config) {
			c.Policy = parsePolicy(t, "version: 1\nroles: {a: {tools: [sav]}}")
		},
	} {
		t.Run(want, func(t *testing.T) {
			config := threeTools(t)
			config.Authenticate = byToken

			_, err := runtime.New(config.With(change))

			if err == nil {
				t.Fatal("the server started")
			}
			contains(t, err.Error(), want)
		})
	}
}
