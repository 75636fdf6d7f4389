package joeclient

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

type object = map[string]any

// A Client calls JOE as one person. Its errors are a *[Fault], or that of
// a context which ended.
type Client struct {
	Credential
	instance *Instance
}

// As returns the client for one person.
func (in *Instance) As(credential Credential) Client { return Client{credential, in} }

// Route names the route that the client calls.
func (c Client) Route() string {
	if c.Token != "" {
		return routeV2
	}
	return routeLegacy
}

// Forward runs any tool, for as long as ctx lasts, and returns its result as
// open JSON.
func (c Client) Forward(ctx context.Context, tool string, args map[string]any) (any, error) {
	result, f := c.send(ctx, tool, args)
	if f == nil {
		return result, nil
	}
	return nil, c.explain(ctx, tool, f)
}

// Call runs one of JOE's own tools under the instance's time limit.
func (c Client) Call(ctx context.Context, tool string, args object) (any, error) {
	return c.withTimeout(ctx, tool, func(ctx context.Context) (any, *Fault) { return c.send(ctx, tool, args) })
}

func (c Client) withTimeout(ctx context.Context, tool string, ask func(context.Context) (any, *Fault)) (any, error) {
	limit := c.instance.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, limit, &Fault{Problem: TimedOut, detail: limit.String()})
	defer cancel()
	result, f := ask(ctx)
	if f != nil {
		return nil, c.explain(ctx, tool, f)
	}
	return result, nil
}

func (c Client) send(ctx context.Context, tool string, args object) (any, *Fault) {
	if args == nil {
		args = object{}
	}
	if c.Token != "" {
		return c.callV2(ctx, tool, args)
	}
	return c.callLegacy(ctx, tool, args)
}

// explain completes a fault, or blames the context that cut the call short.
func (c Client) explain(ctx context.Context, tool string, f *Fault) error {
	if ctx.Err() != nil {
		timeout, ok := errors.AsType[*Fault](context.Cause(ctx))
		if !ok {
			return ctx.Err()
		}
		f.unsent = f.unsent || f.Problem == Unreachable
		f.Problem, f.detail = timeout.Problem, timeout.detail
	}
	if f.route == "" {
		f.route = c.Route()
	}
	f.tool, f.detail = tool, firstLine(c.Mask(f.detail))
	return f
}

func (c Client) callLegacy(ctx context.Context, tool string, args object) (any, *Fault) {
	body, err := jsonvalue.Encode(object{"jsonrpc": "2.0", "id": 1, "method": tool, "params": args})
	if err != nil {
		return nil, &Fault{Problem: Malformed, detail: err.Error(), unsent: true}
	}
	reply, status, f := c.fetch(ctx, http.MethodPost, routeLegacy, body)
	if f != nil {
		return nil, f
	}
	members, _ := reply.(object)
	// A proxy that gives up on JOE may word its error in JSON too.
	if failure, ok := members["error"].(object); ok && (members["jsonrpc"] != nil || status < http.StatusBadGateway) {
		return nil, &Fault{Problem: Refused, Status: status, detail: text(failure["message"])}
	}
	if result, ok := members["result"]; status == http.StatusOK && (ok || members["jsonrpc"] != nil && members["error"] == nil) {
		return result, nil
	}
	return nil, &Fault{Problem: problemOfStatus(status), Status: status, detail: "other JSON"}
}

// fetch returns the JSON that a route answers with.
func (c Client) fetch(ctx context.Context, method, route string, body []byte) (reply any, status int, f *Fault) {
	request, err := http.NewRequestWithContext(ctx, method, c.instance.url+route, bytes.NewReader(body))
	if err != nil {
		return nil, 0, &Fault{Problem: Unreachable, Cause: err}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	if header := c.header(); header != "" {
		request.Header.Set("Authorization", header)
	}
	response, err := c.instance.exchange(request)
	if errors.As(err, &f) {
		f.route = route
		return nil, 0, f
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err == nil {
		reply, err = jsonvalue.Decode(data)
	}
	if err != nil {
		return nil, 0, &Fault{Problem: problemOfStatus(response.StatusCode), route: route, Status: response.StatusCode, detail: "broken JSON"}
	}
	return reply, response.StatusCode, nil
}

func text(v any) string { s, _ := v.(string); return s }

// Unwrap returns what a reply holds under the first of keys that it has, or else
// the reply. Structured content must be an object, so "result" may wrap anything.
func Unwrap(reply any, keys ...string) any {
	members, _ := reply.(object)
	if inner, ok := members["result"]; ok && len(members) == 1 {
		return Unwrap(inner, keys...)
	}
	for _, key := range keys {
		if inner, ok := members[key]; ok {
			return inner
		}
	}
	return reply
}
