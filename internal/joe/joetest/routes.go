package joetest

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

// A Call is one use of a tool.
type Call struct {
	Tool, User string
	// Authorization is the header that came with the call.
	Authorization string
	Args          Object
}

// A Fault is a way for the whole instance to fail. Stop takes it down.
type Fault int

// The faults.
const (
	Healthy Fault = iota
	// Slow answers nothing until the client gives up.
	Slow
	// HTML answers with a sign-in page and HTTP 200.
	HTML
	// BadGateway answers as a proxy does when JOE is down behind it.
	BadGateway
	// Redirect sends the client to a sign-in page of the instance.
	Redirect
)

// Fail makes every request fail in this way from now on.
func (j *JOE) Fail(fault Fault) { j.locked(func() { j.fault = fault }) }

// Before runs hook ahead of each call, until the next Before. The context ends
// with the request.
func (j *JOE) Before(hook func(context.Context, Call)) { j.locked(func() { j.before = hook }) }

// After runs hook between each call's work and its reply, until the next After.
func (j *JOE) After(hook func(context.Context, Call)) { j.locked(func() { j.after = hook }) }

// Calls returns the calls since it was last asked.
func (j *JOE) Calls() (calls []Call) {
	j.locked(func() { calls, j.calls = j.calls, nil })
	return calls
}

func (j *JOE) handler() http.Handler {
	mux := http.NewServeMux()
	if j.options.Routes != OnlyV2 {
		mux.HandleFunc("POST /mcp", j.guarded(false, j.serveLegacy))
		mux.HandleFunc("GET /.well-known/mcp/manifest.json", j.guarded(false, func(w http.ResponseWriter, _ *http.Request, _ string) {
			reply(w, http.StatusOK, j.manifest())
		}))
	}
	if j.options.Routes != OnlyLegacy {
		mux.HandleFunc("/mcp/v2", j.guarded(true, j.serveV2))
	}
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { page(w, http.StatusNotFound, "No such page") })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		j.mu.RLock()
		fault := j.fault
		j.mu.RUnlock()
		switch fault {
		case Healthy:
			mux.ServeHTTP(w, r)
		case Slow:
			_, _ = io.Copy(io.Discard, r.Body) // the context ends only once the body is read
			<-r.Context().Done()
		case HTML:
			page(w, http.StatusOK, "Sign in")
		case BadGateway:
			page(w, http.StatusBadGateway, "Bad gateway")
		case Redirect:
			if r.URL.Path == "/login" {
				j.t.Error("joetest: a client followed a redirect")
			}
			http.Redirect(w, r, "/login", http.StatusTemporaryRedirect)
		}
	})
}

func (j *JOE) guarded(bearer bool, serve func(w http.ResponseWriter, r *http.Request, user string)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		name, password, _ := r.BasicAuth()
		j.mu.RLock()
		users := slices.Clone(j.data.collections["user"])
		j.mu.RUnlock()
		i := slices.IndexFunc(users, func(u Object) bool {
			if bearer {
				return live(u) && r.Header.Get("Authorization") == "Bearer "+text(u["token"])
			}
			return live(u) && password != "" && u["name"] == name && u["password"] == password
		})
		switch {
		case i >= 0:
			serve(w, r, text(users[i]["name"]))
		case j.options.Open:
			serve(w, r, "")
		default:
			http.Error(w, "Unauthorized", http.StatusUnauthorized)
		}
	}
}

func (j *JOE) call(r *http.Request, user, name string, arguments []byte) (any, error) {
	decoded, _ := jsonvalue.Decode(arguments)
	args, _ := decoded.(Object)
	call := Call{name, user, r.Header.Get("Authorization"), args}
	j.mu.Lock()
	j.calls = append(j.calls, call)
	tool, before, after := j.tools[name], j.before, j.after
	j.mu.Unlock()
	if tool.Run == nil {
		return nil, fmt.Errorf("method %s not found", name)
	}
	if before != nil {
		before(r.Context(), call)
	}
	if after != nil {
		defer after(r.Context(), call)
	}
	return tool.Run(user, args)
}

func (j *JOE) serveLegacy(w http.ResponseWriter, r *http.Request, user string) {
	var request struct {
		ID, Params json.RawMessage
		Method     string
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	result, err := j.call(r, user, request.Method, request.Params)
	if err != nil {
		status := []int{Plain: http.StatusOK, Bare: http.StatusInternalServerError, Wrapped: http.StatusBadRequest}[j.options.Envelope]
		reply(w, status, Object{"jsonrpc": "2.0", "id": request.ID, "error": Object{"code": -32000, "message": err.Error()}})
		return
	}
	reply(w, http.StatusOK, Object{"jsonrpc": "2.0", "id": request.ID, "result": result})
}

func (j *JOE) serveV2(w http.ResponseWriter, r *http.Request, user string) {
	handle := func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		out := new(mcp.CallToolResult)
		result, err := j.call(r, user, request.Params.Name, request.Params.Arguments)
		if err != nil {
			out.SetError(err)
			return out, nil
		}
		data, err := jsonvalue.Encode(result)
		if _, isObject := result.(Object); isObject && j.options.Envelope == Wrapped {
			out.StructuredContent, data = json.RawMessage(data), []byte("Done.")
		}
		out.Content = []mcp.Content{&mcp.TextContent{Text: string(data)}}
		return out, err
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "joetest", Version: "0.11.0"}, nil)
	j.mu.RLock()
	for _, tool := range j.tools {
		server.AddTool(&mcp.Tool{Name: tool.Name, Description: tool.Description, InputSchema: tool.Params}, handle)
	}
	j.mu.RUnlock()
	options := &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: j.options.Envelope != Bare}
	mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options).ServeHTTP(w, r)
}

func reply(w http.ResponseWriter, status int, body any) {
	data, _ := jsonvalue.Encode(body)
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(data)
}

func page(w http.ResponseWriter, status int, title string) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	fmt.Fprintf(w, "<!DOCTYPE html><html><body><h1>%s</h1></body></html>", title)
}
