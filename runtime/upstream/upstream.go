// Package upstream answers the tools that come from an OpenAPI description, by calling
// the API. Give [Part] to cli.Main, or [PartWith] to supply credentials or a transport.
// A program without the command line calls [Use].
//
// It may import runtime, cli, spec, schema and jsonvalue.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/partapi"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/spec"
)

// An API says how to reach one upstream. Give it to [Use], which needs its URL, or to
// [PartWith], which can take that from --upstream.
type API struct {
	// Name is the "upstream" of the sources that call this API. Most have none.
	Name string
	// URL stands in for the description's server, base path included.
	URL string
	// Credentials is nil to give every caller those of the environment: for the scheme
	// api_key, JOINERY_UPSTREAM_API_KEY, or JOINERY_UPSTREAM_<NAME>_API_KEY for an API
	// with a name.
	Credentials Credentials
	// Transport is nil for the default. Set it for client certificates or signing.
	Transport http.RoundTripper
}

// A client is an API that is ready for calls.
type client struct {
	API
	base *url.URL
	http *http.Client
}

// Use returns the option that has a server's upstream tools call these APIs. Give it to
// the generated New, or to [runtime.Config.With]. It makes no request, and fails for a
// faulty URL or a name that is given twice. A tool whose API is left out answers
// unsupported.
func Use(apis ...API) (runtime.Option, error) {
	clients := map[string]*client{}
	for _, api := range apis {
		if clients[api.Name] != nil {
			return nil, errors.New("an upstream is given twice; give each source its own with \"upstream: NAME\" and NAME=URL")
		}
		c, err := newClient(api)
		if err != nil {
			return nil, err
		}
		clients[api.Name] = c
	}
	backend := func(ctx context.Context, tool *spec.Tool, args map[string]any) (any, error) {
		name := tool.Binding.Route.Upstream
		if clients[name] == nil {
			return nil, runtime.Errorf(runtime.Unsupported, "%s calls an API that this server has no address for; its operator can give one with --upstream %s",
				tool.Name, strings.TrimPrefix(name+"=URL", "="))
		}
		c := &call{client: clients[name], caller: partapi.CallFrom(ctx), tool: tool, route: tool.Binding.Route, args: args}
		return c.run(ctx)
	}
	return func(c *runtime.Config) { wiring.Of(c).Backends[spec.BindUpstream] = backend }, nil
}

func newClient(api API) (*client, error) {
	// The messages leave the URL out, since a faulty one may hold a secret.
	base, err := url.Parse(api.URL)
	switch {
	case err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "":
		return nil, errors.New("the upstream is no http or https URL; write it as https://host/base")
	case base.User != nil || base.RawQuery != "" || base.Fragment != "":
		return nil, fmt.Errorf("the upstream URL may hold only a host and a path; put credentials in the environment, as in %s", authorization.Variable(api.Name))
	}
	if api.Credentials == nil {
		api.Credentials = fromEnvironment(api.Name)
	}
	if api.Transport == nil {
		const idleConnections = 100
		api.Transport = &http.Transport{
			Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: idleConnections, IdleConnTimeout: idleTime,
		}
	}
	return &client{API: api, base: base, http: &http.Client{Transport: api.Transport, CheckRedirect: checkRedirect}}, nil
}

// A call is one use of a tool.
type call struct {
	*client
	caller *partapi.Call
	tool   *spec.Tool
	route  *spec.Route
	args   map[string]any
	// secrets holds each form in which the request carries a credential.
	secrets []string
}

func (c *call) run(ctx context.Context) (any, error) {
	request, err := c.request(ctx)
	if err != nil {
		return nil, err
	}
	reply, err := c.send(ctx, request)
	if err != nil {
		return nil, err
	}
	if failure := c.failure(reply); failure != nil {
		return nil, failure
	}
	return c.result(reply)
}

func (c *call) reads() bool { return c.tool.Effect == spec.Read }

// field returns the name by which the caller knows an argument.
func (c *call) field(argument string) string {
	for advertised, original := range c.tool.Binding.Arguments {
		if original == argument {
			return advertised
		}
	}
	return argument
}

func (c *call) invalid(argument, problem string) error {
	return runtime.Errorf(runtime.InvalidArguments, "an argument cannot be sent to the API").At(c.field(argument), "%s", problem)
}
