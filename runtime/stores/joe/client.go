package joe

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/joinery-mcp/joinery/spec/jsonvalue"
)

type object = map[string]any

// A Client calls JOE as one person. Its errors are a *runtime.Error, or that of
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
// open JSON. If the tool writes and gives no answer, the outcome is unknown.
func (c Client) Forward(ctx context.Context, tool string, args map[string]any, writes bool) (any, error) {
	result, f := c.send(ctx, tool, args)
	if f == nil {
		return result, nil
	}
	if err := c.explain(ctx, tool, f); !writes || !mayHaveRun(f) {
		return nil, err
	}
	return nil, outcomeUnknown(f, "JOE may or may not have run %s, since it gave no usable answer; see what it did before you call it again", tool)
}

// call runs one of JOE's own tools under the instance's time limit.
func (c Client) call(ctx context.Context, tool string, args object) (any, error) {
	return c.timed(ctx, tool, func(ctx context.Context) (any, *fault) { return c.send(ctx, tool, args) })
}

func (c Client) timed(ctx context.Context, tool string, ask func(context.Context) (any, *fault)) (any, error) {
	limit := c.instance.Timeout
	ctx, cancel := context.WithTimeoutCause(ctx, limit, &fault{problem: slow, detail: limit.String()})
	defer cancel()
	result, f := ask(ctx)
	if f != nil {
		return nil, c.explain(ctx, tool, f)
	}
	return result, nil
}

func (c Client) send(ctx context.Context, tool string, args object) (any, *fault) {
	if args == nil {
		args = object{}
	}
	if c.Token != "" {
		return c.callV2(ctx, tool, args)
	}
	return c.callLegacy(ctx, tool, args)
}

// explain completes a fault, or blames the context that cut the call short.
func (c Client) explain(ctx context.Context, tool string, f *fault) error {
	if ctx.Err() != nil {
		timeout, ok := errors.AsType[*fault](context.Cause(ctx))
		if !ok {
			return ctx.Err()
		}
		f.unsent = f.unsent || f.problem == unreachable
		f.problem, f.detail = timeout.problem, timeout.detail
	}
	if f.route == "" {
		f.route = c.Route()
	}
	f.tool, f.detail = tool, clip(c.Mask(f.detail))
	return f.public()
}

func (c Client) callLegacy(ctx context.Context, tool string, args object) (any, *fault) {
	body, err := jsonvalue.Encode(object{"jsonrpc": "2.0", "id": 1, "method": tool, "params": args})
	if err != nil {
		return nil, &fault{problem: misshapen, detail: err.Error(), unsent: true}
	}
	reply, status, f := c.fetch(ctx, http.MethodPost, routeLegacy, body)
	if f != nil {
		return nil, f
	}
	members, _ := reply.(object)
	// A proxy that gives up on JOE may word its error in JSON too.
	if failure, ok := members["error"].(object); ok && (members["jsonrpc"] != nil || status < http.StatusBadGateway) {
		return nil, &fault{problem: refused, status: status, detail: text(failure["message"])}
	}
	if result, ok := members["result"]; status == http.StatusOK && (ok || members["jsonrpc"] != nil && members["error"] == nil) {
		return result, nil
	}
	return nil, &fault{problem: problemOfStatus(status), status: status, detail: "other JSON"}
}

// fetch returns the JSON that a route answers with.
func (c Client) fetch(ctx context.Context, method, route string, body []byte) (reply any, status int, f *fault) {
	request, err := http.NewRequestWithContext(ctx, method, c.instance.url+route, bytes.NewReader(body))
	if err != nil {
		return nil, 0, &fault{problem: unreachable, cause: err}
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
		return nil, 0, &fault{problem: problemOfStatus(response.StatusCode), route: route, status: response.StatusCode, detail: "broken JSON"}
	}
	return reply, response.StatusCode, nil
}

func text(v any) string { s, _ := v.(string); return s }
