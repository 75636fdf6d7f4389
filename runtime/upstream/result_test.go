package upstream_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
)

const pets = `
paths:
  /pets:
    get:
      operationId: list
      parameters: [{name: page, in: query, schema: {type: integer}}, {name: limit, in: query, schema: {type: integer}}]
      responses: {200: {content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Pet"}}}}}}
    post:
      operationId: create
      responses: {201: {headers: {ETag: {}}, content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}}
  /pet: {get: {operationId: get, responses: {200: {content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}}}}}
  /count: {get: {operationId: count, responses: {200: {content: {application/json: {schema: {type: integer}}}}}}}
  /file: {get: {operationId: download, responses: {200: {content: {application/octet-stream: {}}}}}}
components:
  schemas:
    Pet:
      required: [id, name]
      properties:
        id: {type: integer, maximum: 10}
        name: {type: string, minLength: 2}
        born: {type: string, format: date-time}
        state: {type: string, enum: [free, sold]}
        owner: {type: string, nullable: true}
`

func TestRepliesBecomeResults(t *testing.T) {
	for name, c := range map[string]struct {
		tool  string
		reply http.HandlerFunc
		want  string
	}{
		"an object":                {"get", answer(200, `{"id":9007199254740993,"owner":null}`), `{"id":9007199254740993,"owner":null}`},
		"an object that drifts":    {"get", answer(200, `{"name":"x","born":"May","state":"lost"}`), `{"born":"May","name":"x","state":"lost"}`},
		"JSON labelled as text":    {"get", answer(200, "\ufeff"+`{"id":1}`, "Content-Type", "text/plain"), `{"id":1}`},
		"no content for an object": {"create", empty, `{}`},
		"a bare list":              {"list", answer(200, `[{"id":1}]`), `{"items":[{"id":1}]}`},
		"null for a list":          {"list", answer(200, `null`), `{"items":[]}`},
		"no content for a list":    {"list", empty, `{"items":[]}`},
		"a number":                 {"count", answer(200, `3`), `{"value":3}`},
		"no content":               {"download", empty, `{"status":204}`},
		"untyped JSON":             {"download", answer(200, `{"k":[1]}`), `{"status":200,"value":{"k":[1]}}`},
		"text":                     {"download", answer(200, "caf\xe9", "Content-Type", "text/csv; charset=ISO-8859-1"), `{"mediaType":"text/csv","status":200,"text":"café"}`},
		"binary":                   {"download", answer(200, "\x00\xff", "Content-Type", "image/png"), `{"data":"AP8=","mediaType":"image/png","status":200}`},
	} {
		t.Run(name, func(t *testing.T) {
			client, _ := serve(t, pets, c.reply)

			result := succeed(t, client, c.tool, `{}`)

			equal(t, encode(result.Value), c.want)
			equal(t, len(result.Texts), 1)
		})
	}
}

func TestAWriteSucceedsWhateverItsReply(t *testing.T) {
	for name, c := range map[string]struct {
		reply http.HandlerFunc
		want  string
	}{
		"a member of the wrong type": {answer(201, `{"id":{"n":1},"name":"Rex"}`), "left out"},
		"a list for an object":       {answer(201, `[{"id":1}]`), `[{"id":1}]`},
		"a page of HTML":             {answer(201, `<p>Done`, "Content-Type", "text/html"), "<p>Done"},
		"too much":                   {answer(201, `{"name":"`+strings.Repeat("x", 2<<20)+`"}`), "size limit"},
		"half a reply":               {answer(201, `{"id":`, "Content-Length", "100"), "broke off"},
		"see other":                  {answer(303, ``, "Location", "/pet"), `"location":"/pet"`},
		"a documented header":        {answer(201, `{}`, "ETag", "v1", "Set-Cookie", "a=b"), `{"headers":{"etag":"v1"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			client, api := serve(t, pets, c.reply)

			result := succeed(t, client, "create", `{}`)

			contains(t, strings.Join(result.Texts[1:], "\n"), c.want)
			api.only(t)
		})
	}
}

func TestAReadThatGetsNoJSONFails(t *testing.T) {
	for body, mediaType := range map[string]string{"<p>Sign in": "text/html", `{"id":`: "application/json"} {
		client, _ := serve(t, pets, answer(200, body, "Content-Type", mediaType))

		contains(t, fail(t, client, "get", `{}`, runtime.UpstreamError).Message, body)
	}
}

func TestALinkHeaderGivesTheNextPagesArguments(t *testing.T) {
	const link = `</pets?page=1&limit=2>; rel="prev", </pets?limit=2&page=3>; rel="next"`
	client, _ := serve(t, pets, answer(200, `[]`, "Link", link, "X-Total-Count", "9"))

	result := succeed(t, client, "list", `{"page":2,"limit":2}`)

	equal(t, encode(result.Value["nextPage"]), `{"page":3}`)
	equal(t, encode(result.Value["headers"]), encode(map[string]any{"link": link, "x-total-count": "9"}))
}

func TestAReplyOverTheLimitSaysHowToNarrowTheCall(t *testing.T) {
	for _, size := range []int{30_000, 300_000} {
		client, _ := serve(t, pets, answer(200, `[`+strings.Repeat(`{"id":1234},`, size)+`{}]`))

		contains(t, fail(t, client, "list", `{}`, runtime.ResourceLimit).Message, "ask for less with limit")
	}
}

func TestIndentationDoesNotCountTowardsTheLimit(t *testing.T) {
	client, _ := serve(t, pets, answer(200, `[`+strings.Repeat(" ", 400_000)+`{}]`))

	equal(t, encode(succeed(t, client, "list", `{}`).Value), `{"items":[{}]}`)
}
