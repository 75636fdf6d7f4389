// Package joeclient is the one package that sends requests to a JOE instance. A
// [Client] calls JOE as one person, on either of its routes, and reads what the
// instance says about itself. The generator links it, so it may import no part
// of runtime.
package joeclient

import (
	"bytes"
	"errors"
	"io"
	"mime"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// JOE's routes.
const (
	routeV2       = "/mcp/v2"
	routeLegacy   = "/mcp"
	routeManifest = "/.well-known/mcp/manifest.json"
)

// DefaultTimeout is how long JOE may take over one read or one save.
const DefaultTimeout = 10 * time.Second

// maxReply bounds one reply from JOE, in bytes.
const maxReply = 64 << 20

const eventStream = "text/event-stream"

// An Instance is where a JOE runs. It is safe for concurrent use.
type Instance struct {
	// Timeout bounds each call that is not forwarded. Set it before first use.
	Timeout time.Duration

	url       string
	transport *http.Transport
	sessions  sessionPool
	// searchesBySchema says, once it is known, that search spells its itemtype "schema".
	searchesBySchema atomic.Pointer[bool]
}

// Open checks an instance's address, which may end in one of JOE's routes. It
// makes no call.
func Open(address string) (*Instance, error) {
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		return nil, errors.New("JOE's address is not an http or https URL; write it like https://joe.example.com")
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return nil, errors.New("JOE's address has a user, a query or a fragment; give only where the instance is, like https://joe.example.com")
	}
	base := strings.TrimRight(u.String(), "/")
	for _, route := range []string{routeV2, routeLegacy, routeManifest} {
		if strings.HasSuffix(strings.TrimRight(u.Path, "/"), route) {
			base = strings.TrimSuffix(base, route)
			break
		}
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = maxIdle
	// Node drops an idle connection after five seconds, and a save that met the
	// drop would have an unknown outcome.
	transport.IdleConnTimeout = 4 * time.Second
	return &Instance{Timeout: DefaultTimeout, url: base, transport: transport}, nil
}

// URL returns the instance's base address.
func (in *Instance) URL() string { return in.url }

// Close ends the idle connections.
func (in *Instance) Close() {
	in.sessions.close()
	in.transport.CloseIdleConnections()
}

// exchange sends one request, and follows no redirect: that would take the
// credential elsewhere. It returns a reply only if it is JSON, an event stream or
// empty, and otherwise a *fault.
func (in *Instance) exchange(request *http.Request) (*http.Response, error) {
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	response, err := in.transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(request.Context(), trace)))
	if err != nil {
		if !connected.Load() {
			return nil, &Fault{Problem: Unreachable, Cause: err}
		}
		return nil, &Fault{Problem: Interrupted, Cause: err}
	}
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	if kind == eventStream && response.StatusCode == http.StatusOK {
		return response, nil
	}
	defer response.Body.Close()
	if problem := problemOf(response.StatusCode, kind); problem != None {
		return nil, &Fault{Problem: problem, Status: response.StatusCode, detail: kind}
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply+1))
	switch {
	case err != nil:
		return nil, &Fault{Problem: Interrupted, Cause: err}
	case len(body) > maxReply:
		return nil, &Fault{Problem: ReplyTooLarge}
	}
	read := *response
	read.Body = io.NopCloser(bytes.NewReader(body))
	return &read, nil
}

// problemOf judges a reply by its head. JSON with any other status may hold a
// JSON-RPC error.
func problemOf(status int, kind string) Problem {
	switch {
	case status == http.StatusUnauthorized:
		return Rejected
	case status == http.StatusTooManyRequests:
		return Busy
	case status == http.StatusRequestEntityTooLarge:
		return RequestTooLarge
	case status/100 == 3:
		return Redirected
	case kind == "application/json" || status == http.StatusAccepted || status == http.StatusNoContent:
		return None
	}
	return problemOfStatus(status)
}

// problemOfStatus judges a reply that holds neither a result nor a JSON-RPC error.
func problemOfStatus(status int) Problem {
	switch {
	case status == http.StatusForbidden:
		return Rejected
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		return NoRoute
	case status >= http.StatusInternalServerError:
		return ServerError
	}
	return NotJSONRPC
}
