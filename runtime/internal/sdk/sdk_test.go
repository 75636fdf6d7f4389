package sdk_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime/internal/sdk"
)

// Each test here pins what the SDK does. When one fails after an upgrade, the workaround
// that it names is either broken or no longer needed.

const withSessions, sessionless = "2025-11-25", "2026-07-28"

func newServer() *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "test"}, &mcp.ServerOptions{Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}}})
}

func addTool(server *mcp.Server, handler mcp.ToolHandler) *mcp.Server {
	server.AddTool(&mcp.Tool{Name: "work", InputSchema: map[string]any{"type": "object"}}, handler)
	return server
}

func done(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	return new(mcp.CallToolResult), nil
}

func handlers(server *mcp.Server) sdk.Handlers { return sdk.NewHandlers(server, 1<<20, time.Minute) }

func request(ctx context.Context, method, params string) *http.Request {
	r := httptest.NewRequestWithContext(ctx, http.MethodPost, "/", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":`+params+`}`))
	r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Mcp-Protocol-Version": {withSessions}}
	return r
}

func post(t *testing.T, h http.Handler, method, params string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, request(t.Context(), method, params))
	return w
}

type countedWrites struct {
	*httptest.ResponseRecorder
	writes int
}

func (c *countedWrites) Write(p []byte) (int, error) {
	c.writes++
	return c.ResponseRecorder.Write(p)
}

func TestReplyRestsOnOneWriteWithContentFirst(t *testing.T) {
	w := &countedWrites{ResponseRecorder: httptest.NewRecorder()}
	reply := &sdk.Reply{ResponseWriter: w}
	text, structured := `{"text":"a \"b\" \\ é"}`, `{"n":9007199254740993}`
	server := addTool(newServer(), func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		reply.Forbid("Bearer")
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: reply.Text([]byte(text))}}, StructuredContent: reply.JSON([]byte(structured))}, nil
	})
	bare := &countedWrites{ResponseRecorder: httptest.NewRecorder()}

	handlers(server).Plain.ServeHTTP(reply, request(t.Context(), "tools/call", `{"name":"work"}`))
	handlers(addTool(newServer(), done)).Plain.ServeHTTP(bare, request(t.Context(), "tools/call", `{"name":"work"}`))

	var got struct {
		Result struct {
			Content           []struct{ Text string }
			StructuredContent json.RawMessage
		}
	}
	if err := json.Unmarshal(w.Body.Bytes(), &got); err != nil || got.Result.Content[0].Text != text || string(got.Result.StructuredContent) != structured {
		t.Errorf("got %s, %v", w.Body, err)
	}
	if w.Code != http.StatusForbidden || w.Header().Get("WWW-Authenticate") != "Bearer" || bare.writes != 1 {
		t.Errorf("got the status %d and the headers %v; the SDK made %d writes", w.Code, w.Header(), bare.writes)
	}
}

func TestToolListRestsOnMiddlewareAnsweringWithItsOwnType(t *testing.T) {
	server := newServer()
	server.AddReceivingMiddleware(func(mcp.MethodHandler) mcp.MethodHandler {
		return func(context.Context, string, mcp.Request) (mcp.Result, error) {
			return sdk.ToolList([]json.RawMessage{[]byte(`{"name":"a"}`), []byte(`{"name":"b"}`)}, nil), nil
		}
	})

	got := post(t, handlers(server).Plain, "tools/list", `{}`).Body.String()

	if !strings.Contains(got, `"tools":[{"name":"a"},{"name":"b"}]`) || strings.Count(got, `"tools"`) != 1 {
		t.Errorf("got %s", got)
	}
}

func connect(t *testing.T, server *mcp.Server, revision string, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	serverSide, clientSide := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), serverSide, nil); err != nil {
		t.Fatal(err)
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), clientSide, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestPrivateRestsOnResultsBeingPublicByDefault(t *testing.T) {
	list, err := connect(t, newServer(), sessionless, nil).ListTools(t.Context(), nil)

	if err != nil || list.CacheScope != "public" {
		t.Errorf("got %+v, %v", list, err)
	}
}

func TestCustomResultRestsOnTheSDKAddingNothing(t *testing.T) {
	type params struct{ mcp.ParamsBase }
	type result struct{ mcp.ResultBase }
	server := newServer()
	if err := mcp.AddReceivingCustomMethod(server, "own", func(context.Context, *mcp.ServerSession, *params) (*result, error) { return new(result), nil }); err != nil {
		t.Fatal(err)
	}
	r := request(t.Context(), "own", sessionlessParams)
	r.Header.Set("Mcp-Protocol-Version", sessionless)
	r.Header.Set("Mcp-Method", "own")
	w := httptest.NewRecorder()

	handlers(server).Plain.ServeHTTP(w, r)

	if got := w.Body.String(); !strings.Contains(got, `"result":`) || strings.Contains(got, "resultType") || strings.Contains(got, "cacheScope") {
		t.Errorf("got %s", got)
	}
}

const sessionlessParams = `{"_meta":{"io.modelcontextprotocol/protocolVersion":"` + sessionless + `","io.modelcontextprotocol/clientCapabilities":{},` +
	`"io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"}}}`

func TestHasSessionsRestsOnTheStatefulHandlerRefusingTheNewRevision(t *testing.T) {
	r := request(t.Context(), "tools/list", sessionlessParams)
	r.Header.Set("Mcp-Protocol-Version", sessionless)
	r.Header.Set("Mcp-Method", "tools/list")
	w := httptest.NewRecorder()

	handlers(newServer()).Stateful.ServeHTTP(w, r)

	if sdk.HasSessions(r) || w.Code != http.StatusBadRequest {
		t.Errorf("got %d %s", w.Code, w.Body)
	}
}

func TestNotifyToolsChangedRestsOnEachAddSendingANotice(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, notices := newServer(), make(chan struct{}, 10)
		connect(t, server, withSessions, &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { notices <- struct{}{} }})

		for range 2 {
			sdk.NotifyToolsChanged(server)
			time.Sleep(time.Second)
		}

		if len(notices) != 2 {
			t.Errorf("got %d notices", len(notices))
		}
	})
}

func TestToolsAddedBySeesTheRegistryPastOtherMiddleware(t *testing.T) {
	refuseAll := func(s *mcp.Server) {
		s.AddReceivingMiddleware(func(mcp.MethodHandler) mcp.MethodHandler {
			return func(context.Context, string, mcp.Request) (mcp.Result, error) { return nil, context.Canceled }
		})
	}
	server := newServer()

	names, err := sdk.ToolsAddedBy(server, []func(*mcp.Server){refuseAll, func(s *mcp.Server) { addTool(s, done) }})

	if left := slices.Collect(server.Sessions()); err != nil || !slices.Equal(names, []string{"work"}) || len(left) > 0 {
		t.Errorf("got %v, %v, and %d sessions are left", names, err, len(left))
	}
}

func TestRecoverRestsOnHandlersRunningOffTheRequestsGoroutine(t *testing.T) {
	var stack string
	var recovered error
	server := addTool(newServer(), func(context.Context, *mcp.CallToolRequest) (_ *mcp.CallToolResult, err error) {
		defer func() { recovered = err }()
		defer sdk.Recover(&err)
		stack = string(debug.Stack())
		panic("boom")
	})

	post(t, handlers(server).Plain, "tools/call", `{"name":"work"}`)

	if strings.Contains(stack, "ServeHTTP") || recovered == nil || !strings.Contains(recovered.Error(), "boom") {
		t.Errorf("got %v on the stack\n%s", recovered, stack)
	}
}

func TestCancelWithRestsOnOlderRevisionsOutlivingTheirRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, hangUp := context.WithCancel(t.Context())
		r := request(ctx, "tools/call", `{"name":"work"}`)
		var bySDK, byUs error
		server := addTool(newServer(), func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			ours, cancel := context.WithCancel(ctx)
			defer cancel()
			defer sdk.CancelWith(r, cancel)()
			hangUp()
			time.Sleep(time.Second)
			bySDK, byUs = ctx.Err(), ours.Err()
			return new(mcp.CallToolResult), nil
		})

		handlers(server).Plain.ServeHTTP(httptest.NewRecorder(), r)
		synctest.Wait()

		if bySDK != nil || byUs == nil {
			t.Errorf("the SDK's context gave %v, and ours %v", bySDK, byUs)
		}
	})
}

func TestWantsProgressRestsOnPlainRepliesDroppingIt(t *testing.T) {
	const params = `{"name":"work","_meta":{"progressToken":1}}`
	h := handlers(addTool(newServer(), func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		_ = req.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: 1, Message: "halfway"})
		return new(mcp.CallToolResult), nil
	}))

	plain, streamed := post(t, h.Plain, "tools/call", params).Body.String(), post(t, h.Streaming, "tools/call", params).Body.String()

	if !sdk.WantsProgress([]byte(params)) || strings.Contains(plain, "halfway") || !strings.Contains(streamed, "halfway") {
		t.Errorf("got %s and %s", plain, streamed)
	}
}

func TestTooDeepIsWhereTheSDKRefuses(t *testing.T) {
	h := handlers(addTool(newServer(), done)).Plain
	for levels := 995; levels <= 1000; levels++ {
		params := `{"name":"work","arguments":{"a":` + strings.Repeat("[", levels) + strings.Repeat("]", levels) + `}}`

		refused := post(t, h, "tools/call", params).Code != http.StatusOK

		if tooDeep := sdk.TooDeep([]byte(`{"params":` + params + `}`)); tooDeep != refused {
			t.Errorf("at %d levels TooDeep is %v, and the SDK's refusal %v", levels, tooDeep, refused)
		}
	}
}
