package upstream_test

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
)

func TestStatusesBecomeCodesAndKeepTheAPIsMessage(t *testing.T) {
	for status, code := range map[int]runtime.Code{
		400: runtime.InvalidArguments, 401: runtime.Forbidden, 403: runtime.Forbidden, 404: runtime.NotFound,
		409: runtime.RevisionConflict, 412: runtime.RevisionConflict, 413: runtime.ResourceLimit, 418: runtime.UpstreamError,
		422: runtime.InvalidArguments, 428: runtime.RevisionRequired, 429: runtime.RateLimited, 500: runtime.UpstreamError,
		501: runtime.Unsupported, 502: runtime.OutcomeUnknown, 503: runtime.UpstreamError, 504: runtime.OutcomeUnknown,
	} {
		client, api := serve(t, pets, answer(status, `{"error":{"message":"no such pet"},"trace":7}`))

		result := client.Call("create", `{}`)

		equal(t, result.Code(), code)
		contains(t, result.Texts[0], ": no such pet", `"trace":7`, fmt.Sprintf(`"status":%d`, status))
		equal(t, result.Value == nil, true)
		api.only(t) // a write is never repeated
	}
}

func TestAnErrorWithoutAMessageIsRepeatedWhole(t *testing.T) {
	for _, body := range []string{`{"name":["is required"]}`, `Bad things`} {
		client, _ := serve(t, pets, answer(400, body))

		contains(t, fail(t, client, "get", `{}`, runtime.InvalidArguments).Message, body)
	}
}

func TestAReadIsRepeatedAfterRetryAfter(t *testing.T) {
	var calls atomic.Int32
	client, _ := serve(t, pets, func(w http.ResponseWriter, r *http.Request) {
		map[bool]http.HandlerFunc{true: answer(429, ``, "Retry-After", "1"), false: answer(200, `{"id":1}`)}[calls.Add(1) == 1](w, r)
	})
	start := time.Now()

	result := succeed(t, client, "get", `{}`)

	equal(t, encode(result.Value), `{"id":1}`)
	equal(t, time.Since(start) >= time.Second, true)
}

func TestALongRetryAfterIsLeftToTheCaller(t *testing.T) {
	client, api := serve(t, pets, answer(429, ``, "Retry-After", "3600"))

	failure := fail(t, client, "get", `{}`, runtime.RateLimited)

	equal(t, encode(failure.Details["retryAfterSeconds"]), "3600")
	equal(t, failure.Retryable, true)
	api.only(t)
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestAReadGivesUpAfterThreeAttempts(t *testing.T) {
	for _, reply := range []http.HandlerFunc{answer(503, ``), hangUp} {
		client, api := serve(t, pets, reply)

		equal(t, fail(t, client, "get", `{}`, runtime.UpstreamError).Retryable, true)
		equal(t, len(api.take()), 3)
	}
}

func TestAWriteWithoutAnAnswerHasAnUnknownOutcome(t *testing.T) {
	client, api := serve(t, pets, hangUp)

	equal(t, fail(t, client, "create", `{}`, runtime.OutcomeUnknown).Retryable, false)
	api.only(t)
}

func TestAWriteThatWasNeverSentMayBeRepeated(t *testing.T) {
	client, api := serve(t, pets, empty)
	api.Close()

	equal(t, fail(t, client, "create", `{}`, runtime.UpstreamError).Retryable, true)
}

func TestARedirectNeverTurnsAWriteIntoARead(t *testing.T) {
	for status, code := range map[int]runtime.Code{301: runtime.UpstreamError, 302: runtime.OutcomeUnknown} {
		client, api := serve(t, pets, answer(status, ``, "Location", "/pet"))

		contains(t, fail(t, client, "create", `{}`, code).Message, "to /pet")
		api.only(t)
	}
}

func TestARedirectWithinTheAPIIsFollowed(t *testing.T) {
	client, api := serve(t, withBody(`application/json: {}`), func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			http.Redirect(w, r, "/moved", http.StatusTemporaryRedirect)
		}
	})

	succeed(t, client, "op", `{"body":[1]}`)

	last := api.take()[1]
	equal(t, last.Method+" "+last.RequestURI+" "+last.body, "PATCH /moved [1]")
}

func TestTheDescriptionsOwnServerIsNeverCalled(t *testing.T) {
	api := newAPI(t, empty)
	app, err := cli.New(configure(t, "servers: [{url: '"+api.URL+"'}]"+pets), upstream.Part)
	if err != nil || app.Setup(t.Context(), cli.ServeHTTP) != nil {
		t.Fatal(err)
	}

	failure := fail(t, servertest.New(t, app.Config).User("ada", spec.Admin), "get", `{}`, runtime.Unsupported)

	contains(t, failure.Message, "--upstream")
	equal(t, len(api.take()), 0)
}

func TestAFaultyUpstreamIsRefusedWithoutRepeatingIt(t *testing.T) {
	for _, flag := range []string{"localhost:1/s3cret", "http://ada:s3cret@localhost:1", "http://localhost:1?key=s3cret", "http://localhost:1,http://localhost:2"} {
		app, _ := cli.New(configure(t, pets), upstream.Part)
		if err := app.Serve.Flags().Set("upstream", flag); err != nil {
			t.Fatal(err)
		}

		message := fmt.Sprint(app.Setup(t.Context(), cli.ServeHTTP))

		contains(t, message, "--upstream: ")
		lacks(t, message, "s3cret")
	}
}
