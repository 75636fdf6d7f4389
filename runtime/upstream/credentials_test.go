package upstream_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
)

const secured = `
security: [{token: []}, {basicAuth: []}, {apiKey: [], session: []}, {queryKey: []}]
paths:
  /:
    get:
      operationId: op
      parameters:
        - {name: Authorization, in: header, required: true}
        - {name: access_token, in: query}
        - {name: filter, in: query, schema: {type: object}}
      responses: {200: {content: {application/json: {schema: {type: object}}}}}
  /open: {get: {operationId: open, security: []}}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    basicAuth: {type: http, scheme: basic}
    apiKey: {type: apiKey, in: header, name: X-Key}
    session: {type: apiKey, in: cookie, name: sid}
    queryKey: {type: apiKey, in: query, name: key}
`

func credentialsOf(r seen) string {
	return strings.Join([]string{r.Header.Get("Authorization"), r.Header.Get("X-Key"), r.Header.Get("Cookie"), r.URL.RawQuery}, "|")
}

func TestCredentialsFollowTheSecuritySchemes(t *testing.T) {
	for environment, want := range map[string]string{
		"":                                  "|||",
		"TOKEN=t":                           "Bearer t|||",
		"BASIC_AUTH=ada:pw":                 "Basic YWRhOnB3|||",
		"API_KEY=k":                         "|||",
		"API_KEY=k,SESSION=s":               "|k|sid=s|",
		"QUERY_KEY=a&b":                     "|||key=a%26b",
		"TOKEN=t,QUERY_KEY=q":               "Bearer t|||",
		"ACCESS_TOKEN=a":                    "|||access_token=a",
		"AUTHORIZATION=token whole,TOKEN=t": "token whole|||",
	} {
		t.Run(environment, func(t *testing.T) {
			for setting := range strings.SplitSeq(environment, ",") {
				name, value, _ := strings.Cut(setting, "=")
				t.Setenv("JOINERY_UPSTREAM_"+name, value)
			}
			client, api := serve(t, secured, empty)

			succeed(t, client, "op", `{}`)

			equal(t, credentialsOf(api.only(t)), want)
		})
	}
}

func TestAnOpenOperationGetsNoCredential(t *testing.T) {
	t.Setenv("JOINERY_UPSTREAM_TOKEN", "t")
	client, api := serve(t, secured, empty)

	succeed(t, client, "open", `{}`)

	equal(t, credentialsOf(api.only(t)), "|||")
}

func TestCredentialsAreNoArguments(t *testing.T) {
	client, api := serve(t, secured, empty)

	listed := encode(client.Tools())
	fail(t, client, "op", `{"filter":{"key":"mine"}}`, runtime.InvalidArguments)

	lacks(t, listed, "Authorization", "access_token")
	equal(t, len(api.take()), 0)
}

func TestOnlyAdminsHaveUpstreamTools(t *testing.T) {
	api := newAPI(t, empty)
	editor := connect(t, configure(t, secured), upstream.API{URL: api.URL}).User("eve", spec.Editor)

	fail(t, editor, "op", `{}`, runtime.Forbidden)

	equal(t, len(editor.Tools())+len(api.take()), 0)
}

func TestTheCallersTokenIsNotForwarded(t *testing.T) {
	api := newAPI(t, empty)
	option, _ := upstream.Use(upstream.API{URL: api.URL})
	config := configure(t, secured).With(option)
	config.Authenticate = func(r *http.Request) (runtime.Identity, error) {
		return runtime.Identity{User: runtime.BearerToken(r), Roles: []string{spec.Admin}}, nil
	}
	server, err := runtime.New(config)
	if err != nil {
		t.Fatal(err)
	}
	r := httptest.NewRequest(http.MethodPost, "http://localhost/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"op"}}`))
	r.Header = http.Header{
		"Authorization": {"Bearer mine"}, "Cookie": {"sid=mine"}, "X-Key": {"mine"},
		"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
	}

	server.ServeHTTP(httptest.NewRecorder(), r)

	lacks(t, fmt.Sprint(api.only(t).Header), "mine")
}

func TestEachCallerMayHaveTheirOwnCredential(t *testing.T) {
	api := newAPI(t, empty)
	server := connect(t, configure(t, secured), upstream.API{
		URL: api.URL,
		Credentials: func(_ context.Context, id runtime.Identity, scheme spec.Scheme) (string, error) {
			if id.User == "eve" {
				return "", runtime.Errorf(runtime.Forbidden, "link your account first")
			}
			return map[string]string{"token": "of-" + id.User}[scheme.Name], nil
		},
	})

	succeed(t, server.User("ada", spec.Admin), "op", `{}`)
	succeed(t, server.User("bob", spec.Admin), "op", `{}`)
	fail(t, server.User("eve", spec.Admin), "op", `{}`, runtime.Forbidden)

	requests := api.take()
	equal(t, fmt.Sprint(len(requests), credentialsOf(requests[0]), credentialsOf(requests[1])), "2Bearer of-ada|||Bearer of-bob|||")
}

func TestARedirectToAnotherHostIsNotFollowed(t *testing.T) {
	t.Setenv("JOINERY_UPSTREAM_TOKEN", "t")
	other := newAPI(t, empty)
	client, _ := serve(t, secured, answer(302, ``, "Location", other.URL+"/file"))

	failure := fail(t, client, "op", `{}`, runtime.UpstreamError)
	download := succeed(t, client, "open", `{}`)

	contains(t, failure.Message, other.URL+"/file")
	equal(t, encode(download.Value), `{"headers":{"location":"`+other.URL+`/file"},"status":302}`)
	equal(t, len(other.take()), 0)
}

func TestACredentialReachesNeitherCallerNorLog(t *testing.T) {
	const secret = "a-long-s3cret/key"
	t.Setenv("JOINERY_UPSTREAM_QUERY_KEY", secret)
	for _, reply := range []http.HandlerFunc{
		answer(200, `{"echo":"`+secret+`"}`, "Link", "</?key=a-long-s3cret%2Fkey&page=2>; rel=next"),
		answer(200, `{"echo":"a-long-s3cret\/key"}`),
		answer(401, `{"message":"a-long-s3cret\/key is wrong"}`),
		answer(301, ``, "Location", "https://localhost:1/?key=a-long-s3cret%2Fkey"),
		hangUp,
	} {
		var log bytes.Buffer
		config := configure(t, secured)
		config.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		client := connect(t, config, upstream.API{URL: newAPI(t, reply).URL}).User("ada", spec.Admin)

		result := client.Call("op", `{}`)

		lacks(t, fmt.Sprint(result.Texts, log.String()), "s3cret")
	}
}
