package runtime_test

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec"
)

// eachTransport runs a test with an editor's session of each kind.
func eachTransport(t *testing.T, test func(t *testing.T, open func(*runtime.Config, *mcp.ClientOptions) *mcp.ClientSession)) {
	for name, c := range map[string]struct {
		revision string
		stateful bool
	}{"legacy": {legacy, false}, "modern": {modern, false}, "stateful": {legacy, true}, "modern beside sessions": {modern, true}} {
		t.Run(name, func(t *testing.T) {
			test(t, func(config *runtime.Config, options *mcp.ClientOptions) *mcp.ClientSession {
				config.Stateful = c.stateful
				_, url := listen(t, config)
				return connect(t, url, "ann:editor", c.revision, options)
			})
		})
	}
}

func wait[T any](t *testing.T, c <-chan T) T {
	t.Helper()
	select {
	case v := <-c:
		return v
	case <-time.After(30 * time.Second):
		t.Fatal("timed out")
		panic("unreachable")
	}
}

func TestOwnTextImagesLinksAndProgress(t *testing.T) {
	eachTransport(t, func(t *testing.T, open func(*runtime.Config, *mcp.ClientOptions) *mcp.ClientSession) {
		progress := make(chan string, 1)
		session := open(threeTools(t).With(runtime.Handle(echo, func(ctx context.Context, _ object) (object, error) {
			c := runtime.CallerFrom(ctx)
			c.Progress(ctx, 1, 2, "halfway")
			c.SetText("Done.")
			c.Warn("it is %s", "late")
			c.Attach(&mcp.ImageContent{MIMEType: "image/png", Data: []byte{1}}, &mcp.ResourceLink{URI: "test://a", Name: "a"})
			return object{"ok": true}, nil
		})), &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
			progress <- r.Params.Message
		}})
		params := &mcp.CallToolParams{Name: "echo"}
		params.SetProgressToken("p")

		result, err := session.CallTool(t.Context(), params)

		if err != nil {
			t.Fatal(err)
		}
		equal(t, wait(t, progress), "halfway")
		equal(t, encode(result.StructuredContent), `{"ok":true}`)
		equal(t, encode(result.Content), `[{"type":"text","text":"Done."},{"type":"text","text":"Warnings:\n- it is late"},`+
			`{"type":"image","mimeType":"image/png","data":"AQ=="},{"type":"resource_link","uri":"test://a","name":"a"}]`)
	})
}

func TestACancelledCallReachesItsHandler(t *testing.T) {
	eachTransport(t, func(t *testing.T, open func(*runtime.Config, *mcp.ClientOptions) *mcp.ClientSession) {
		ctx, cancel := context.WithCancel(t.Context())
		outcome := make(chan runtime.Code, 1)
		config := threeTools(t).With(runtime.Handle(save, func(ctx context.Context, _ object) (object, error) {
			cancel()
			<-ctx.Done()
			return nil, ctx.Err()
		}))
		config.Audit = func(_ context.Context, e runtime.AuditEntry) error { outcome <- e.Outcome; return nil }

		_, err := open(config, nil).CallTool(ctx, &mcp.CallToolParams{Name: "save"})

		equal(t, errors.Is(err, context.Canceled), true)
		equal(t, wait(t, outcome), runtime.Cancelled)
	})
}

func TestAPanicOutsideAToolIsContained(t *testing.T) {
	eachTransport(t, func(t *testing.T, open func(*runtime.Config, *mcp.ClientOptions) *mcp.ClientSession) {
		config := threeTools(t)
		config.Extend = append(config.Extend, func(s *mcp.Server) {
			s.AddResource(&mcp.Resource{URI: "test://a", Name: "a"}, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
				panic("secret")
			})
		})
		session := open(config, nil)

		_, err := session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: "test://a"})

		contains(t, err.Error(), "internal")
		lacks(t, err.Error(), "secret")
		resources, err := session.ListResources(t.Context(), nil)
		equal(t, err, nil)
		equal(t, resources.CacheScope, "private")
	})
}

func TestPromptsHaveTypedArguments(t *testing.T) {
	type args struct {
		Days int `json:"days" jsonschema:"How far back."`
	}
	config := threeTools(t, func(m *spec.Server) {
		m.Prompts = []spec.Prompt{{Name: "greet", Text: "Greet {{who}} {{ times }} times.", Arguments: parse(
			`{"type": "object", "required": ["who"], "additionalProperties": false, "properties": {"who": {"type": "string"}, "times": {"type": "integer"}}}`)}}
	}).With(runtime.AddPrompt(spec.Prompt{Name: "report"}, func(ctx context.Context, a args) ([]*mcp.PromptMessage, error) {
		return []*mcp.PromptMessage{{Role: "user", Content: &mcp.TextContent{Text: runtime.CallerFrom(ctx).User + encode(a.Days+1)}}}, nil
	}))
	client := servertest.New(t, config).User("ann", "viewer")
	get := func(name string, arguments object) string {
		var result raw
		if err := client.Request("prompts/get", object{"name": name, "arguments": arguments}, &result); err != nil {
			return err.Error()
		}
		return string(result)
	}

	var listed raw
	equal(t, client.Request("prompts/list", object{}, &listed), nil)

	contains(t, string(listed), `{"name":"days","description":"How far back.","required":true}`)
	contains(t, get("greet", object{"who": "{{times}}", "times": "2"}), "Greet {{times}} 2 times.")
	contains(t, get("greet", object{"who": "Bo", "times": "many"}), "times expected integer")
	contains(t, get("report", object{"days": "6"}), "ann7")
	contains(t, get("report", object{}), `missing required argument "days"`)
}

func sessionsAt(t *testing.T, change func(*runtime.Limits)) (url string, open func() string) {
	config := threeTools(t)
	config.Stateful = true
	change(&config.Limits)
	_, url = listen(t, config)
	return url, func() string { return send(t, http.MethodPost, url, initialize).header.Get("Mcp-Session-Id") }
}

func TestASessionBelongsToItsWholeIdentity(t *testing.T) {
	url, open := sessionsAt(t, func(*runtime.Limits) {})
	session := open()

	for _, other := range []string{"Bearer bob:editor", "Bearer ann:admin"} {
		for _, method := range []string{http.MethodPost, http.MethodGet, http.MethodDelete} {
			equal(t, send(t, method, url, list, "Mcp-Session-Id", session, "Authorization", other).status, http.StatusNotFound)
		}
	}

	contains(t, send(t, http.MethodPost, url, list, "Mcp-Session-Id", session).body, `"save"`)
	equal(t, send(t, http.MethodDelete, url, "", "Mcp-Session-Id", session).status, http.StatusNoContent)
	equal(t, send(t, http.MethodPost, url, list, "Mcp-Session-Id", session).status, http.StatusNotFound)
}

func TestTheLeastRecentlyUsedSessionIsEvicted(t *testing.T) {
	url, open := sessionsAt(t, func(l *runtime.Limits) { l.Sessions = 2 })
	use := func(session string) int { return send(t, http.MethodPost, url, list, "Mcp-Session-Id", session).status }
	first, second := open(), open()
	use(first)

	third := open()

	equal(t, [...]int{use(first), use(second), use(third)}, [...]int{200, 404, 200})
}

func TestAnIdleSessionEnds(t *testing.T) {
	url, open := sessionsAt(t, func(l *runtime.Limits) { l.SessionTime = 20 * time.Millisecond })
	session := open()

	status := http.StatusOK
	for pause := 50 * time.Millisecond; status == http.StatusOK && pause < 10*time.Second; pause *= 2 {
		time.Sleep(pause)
		status = send(t, http.MethodPost, url, list, "Mcp-Session-Id", session).status
	}

	equal(t, status, http.StatusNotFound)
}

func TestAStatefulServerAnnouncesChangedTools(t *testing.T) {
	for _, revision := range []string{legacy, modern} {
		t.Run(revision, func(t *testing.T) {
			config := threeTools(t)
			config.Stateful = true
			server, url := listen(t, config)
			heard, hear := context.WithTimeout(t.Context(), 30*time.Second)
			defer hear()
			session := connect(t, url, "ann:viewer", revision, &mcp.ClientOptions{
				ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { hear() },
			})

			for ; heard.Err() == nil; time.Sleep(50 * time.Millisecond) { // until the stream is open
				server.ToolsChanged()
			}

			equal(t, heard.Err(), context.Canceled)
			listed, err := session.ListTools(t.Context(), nil)
			equal(t, err, nil)
			equal(t, len(listed.Tools), 1)
		})
	}
}

func TestAStatelessServerHoldsNoStream(t *testing.T) {
	_, url := listen(t, threeTools(t))

	equal(t, send(t, http.MethodGet, url, "").status, http.StatusMethodNotAllowed)
	equal(t, send(t, http.MethodPost, url, initialize).header.Get("Mcp-Session-Id"), "")
}
