package upstream_test

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
)

func TestParametersFollowTheirStyle(t *testing.T) {
	const list, object = `["a","b c"]`, `{"R":1,"G":2}`
	for _, c := range []struct{ in, style, value, want string }{
		{"query", ``, list, "v=a&v=b%20c"},
		{"query", ``, object, "G=2&R=1"},
		{"query", ``, `"a&b=c+d"`, "v=a%26b%3Dc%2Bd"},
		{"query", ``, `9007199254740993`, "v=9007199254740993"},
		{"query", ``, `false`, "v=false"},
		{"query", ``, `""`, "v="},
		{"query", `explode: false`, `["a,b","c"]`, "v=a%2Cb,c"},
		{"query", `explode: false`, `[]`, ""},
		{"query", `explode: false`, object, "v=G,2,R,1"},
		{"query", `style: spaceDelimited`, `["a","b"]`, "v=a%20b"},
		{"query", `style: pipeDelimited`, `["a","b"]`, "v=a%7Cb"},
		{"query", `style: deepObject`, `{"eq":"x","in":[1,2],"of":{"k":true}}`, "v%5Beq%5D=x&v%5Bin%5D%5B0%5D=1&v%5Bin%5D%5B1%5D=2&v%5Bof%5D%5Bk%5D=true"},
		{"query", `content: {application/json: {}}`, object, "v=%7B%22G%22%3A2%2C%22R%22%3A1%7D"},
		{"path", ``, list, "a,b%20c"},
		{"path", ``, object, "G,2,R,1"},
		{"path", `explode: true`, object, "G=2,R=1"},
		{"path", `style: label`, list, ".a,b%20c"},
		{"path", `style: label, explode: true`, list, ".a.b%20c"},
		{"path", `style: label, explode: true`, object, ".G=2.R=1"},
		{"path", `style: matrix`, `5`, ";v=5"},
		{"path", `style: matrix`, list, ";v=a,b%20c"},
		{"path", `style: matrix, explode: true`, list, ";v=a;v=b%20c"},
		{"path", `style: matrix, explode: true`, object, ";G=2;R=1"},
		{"header", ``, list, "a,b c"},
		{"header", `explode: true`, object, "G=2,R=1"},
		{"cookie", ``, `"a=/;b"`, "v=a=/%3Bb"},
		{"cookie", `explode: false`, `["a","b"]`, "v=a,b"},
	} {
		t.Run(fmt.Sprint(c.in, " ", c.style, " ", c.value), func(t *testing.T) {
			path := map[bool]string{true: "/{v}", false: "/"}[c.in == "path"]
			client, api := serve(t, fmt.Sprintf(`paths: {"%s": {get: {operationId: op, parameters: [
  {name: v, in: %s, schema: {type: [array, object, string, number, boolean]}, %s}]}}}`, path, c.in, c.style), empty)

			succeed(t, client, "op", `{"v":`+c.value+`}`)

			r := api.only(t)
			equal(t, map[string]string{
				"query": r.URL.RawQuery, "path": r.RequestURI[1:], "header": r.Header.Get("V"), "cookie": r.Header.Get("Cookie"),
			}[c.in], c.want)
		})
	}
}

func TestSwaggerListsFollowTheirCollectionFormat(t *testing.T) {
	for format, want := range map[string]string{"": "v=a,b", "csv": "v=a,b", "ssv": "v=a%20b", "tsv": "v=a%09b", "pipes": "v=a%7Cb", "multi": "v=a&v=b"} {
		client, api := serve(t, fmt.Sprintf(`swagger: "2.0"
consumes: [application/json]
paths: {/: {post: {operationId: op, parameters: [
  {name: v, in: query, type: array, items: {type: string}, collectionFormat: "%[1]s"},
  {name: v, in: formData, type: array, items: {type: string}, collectionFormat: "%[1]s"}]}}}`, format), empty)

		succeed(t, client, "op", `{"v":["a","b"],"body":{"v":["a","b"]}}`)

		r := api.only(t)
		equal(t, r.URL.RawQuery, want)
		equal(t, r.Header.Get("Content-Type")+" "+r.body, "application/x-www-form-urlencoded "+want)
	}
}

const item = `
paths:
  /items/{id}/parts:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}, {name: view, in: query, schema: {type: integer}}]
    get:
      operationId: op
      parameters: [{name: view, in: query, schema: {type: string}}, {name: X-Note, in: header, schema: {type: string}}]`

func TestAPathsParametersReachItsOperations(t *testing.T) {
	client, api := serve(t, item, empty)

	succeed(t, client, "op", `{"id":"7","view":"full"}`)

	equal(t, api.only(t).RequestURI, "/items/7/parts?view=full")
}

func TestAnIDStaysInItsSegment(t *testing.T) {
	client, api := serve(t, item, empty)

	rapid.Check(t, func(rt *rapid.T) {
		id := rapid.StringOf(rapid.RuneFrom([]rune(`a./\?#%{}2F é;`))).Draw(rt, "id")
		result := client.Call("op", map[string]any{"id": id})

		requests := api.take()
		if result.Code() == runtime.InvalidArguments && len(requests) == 0 && (id == "" || strings.Contains(id, ".")) {
			return
		}
		segments := strings.Split(requests[0].RequestURI, "/")
		if got, _ := url.PathUnescape(segments[2]); len(segments) != 4 || segments[3] != "parts" || got != id {
			rt.Fatalf("%q went to %s", id, requests[0].RequestURI)
		}
	})
}

func TestValuesThatWouldChangeTheRequestAreRefused(t *testing.T) {
	client, api := serve(t, item, empty)

	for arguments, field := range map[string]string{
		`{"id":""}`: "id", `{"id":"."}`: "id", `{"id":".."}`: "id", `{"id":"a/../b"}`: "id", `{"id":"1","X-Note":"a\r\nHost: b"}`: "X-Note",
	} {
		equal(t, fail(t, client, "op", arguments, runtime.InvalidArguments).Diagnostics[0].Field, field)
	}
	equal(t, len(api.take()), 0)
}

func TestPathsAsRealDescriptionsWriteThem(t *testing.T) {
	for _, c := range []struct{ path, parameters, arguments, want string }{
		{"/token#refresh", ``, `{}`, "/v1/token"},
		{"/blobs?comp=list", `{name: comp, in: query}, {name: max, in: query}`, `{"max":2}`, "/v1/blobs?comp=list&max=2"},
		{"/find?q={text}", `{name: text, in: path}`, `{"q":"a&b"}`, "/v1/find?q=a%26b"},
		{"/find{?page}", `{name: page, in: query}`, `{"page":2}`, "/v1/find?page=2"},
		{"/files/{+name}", `{name: name, in: path}`, `{"name":"a/b c"}`, "/v1/files/a/b%20c"},
		{"/a b/{name}.json", ``, `{"name":"x"}`, "/v1/a%20b/x.json"},
		{"/{pet_id}/{pet_id}", `{name: petId, in: path, schema: {type: integer}}`, `{"pet_id":1}`, "/v1/1/1"},
		{"bare", ``, `{}`, "/v1/bare"},
	} {
		api := newAPI(t, empty)
		config := configure(t, fmt.Sprintf(`paths: {"%s": {get: {operationId: op, parameters: [%s]}}}`, c.path, c.parameters))

		succeed(t, connect(t, config, upstream.API{URL: api.URL + "/v1/"}).User("ada", spec.Admin), "op", c.arguments)

		equal(t, api.only(t).RequestURI, c.want)
	}
}

func TestValuesOfOneNameEachReachTheirPlace(t *testing.T) {
	client, api := serve(t, `
paths: {"/{id}": {put: {operationId: op,
  parameters: [{name: id, in: query}, {name: id, in: path}, {name: id, in: header}, {name: body, in: query}],
  requestBody: {content: {application/json: {schema: {properties: {id: {type: string}}}}}}}}}`, empty)

	succeed(t, client, "op", `{"id":"p","query_id":"q","header_id":"h","query_body":"b","body":{"id":"j"}}`)

	r := api.only(t)
	equal(t, r.RequestURI+" "+r.Header.Get("Id")+" "+r.body, `/p?body=b&id=q h {"id":"j"}`)
}

func withBody(content string) string {
	return `paths: {/: {patch: {operationId: op, requestBody: {content: {` + content + `}}}}}`
}

func TestBodiesGoOutAsDeclared(t *testing.T) {
	for name, c := range map[string]struct{ content, body, wantType, want string }{
		"a list":        {`application/json: {schema: {type: array, items: {type: integer}}}`, `[1,9007199254740993]`, "application/json", `[1,9007199254740993]`},
		"a scalar":      {`application/json: {schema: {type: string}}`, `"a"`, "application/json", `"a"`},
		"a map":         {`application/json: {schema: {additionalProperties: {type: number}}}`, `{"k":0.10}`, "application/json", `{"k":0.10}`},
		"no media type": {`"": {schema: {type: object}}`, `{}`, "application/json", `{}`},
		"any type":      {`"*/*": {schema: {type: object}}`, `{"k":1}`, "application/json", `{"k":1}`},
		"JSON Patch": {
			`application/json-patch+json: {schema: {type: array}}, application/merge-patch+json: {schema: {type: array}}`,
			`[{"op":"add"}]`, "application/json-patch+json", `[{"op":"add"}]`,
		},
		"a merge patch": {
			`application/json-patch+json: {schema: {type: object}}, application/merge-patch+json: {schema: {type: object}}`,
			`{"k":null}`, "application/merge-patch+json", `{"k":null}`,
		},
		"a form": {
			`application/x-www-form-urlencoded: {schema: {type: object}, encoding: {deep: {style: deepObject}}}`,
			`{"a b":"c&d","deep":{"k":1},"list":[1,2],"plain":{"k":1}}`,
			"application/x-www-form-urlencoded", "a%20b=c%26d&deep%5Bk%5D=1&list=1&list=2&plain=%7B%22k%22%3A1%7D",
		},
		"text":   {`text/markdown: {schema: {type: string}}`, `"# é"`, "text/markdown", "# é"},
		"XML":    {`application/xml: {schema: {type: object}}`, `"<a/>"`, "application/xml", "<a/>"},
		"binary": {`application/octet-stream: {schema: {type: string, format: binary}}`, `"AP8="`, "application/octet-stream", "\x00\xff"},
		"images": {`image/*: {}`, `"R0lGODlh"`, "image/gif", "GIF89a"},
	} {
		t.Run(name, func(t *testing.T) {
			client, api := serve(t, withBody(c.content), empty)

			succeed(t, client, "op", `{"body":`+c.body+`}`)

			r := api.only(t)
			equal(t, r.Header.Get("Content-Type"), c.wantType)
			equal(t, r.body, c.want)
		})
	}
}

const upload = `application/json: {schema: {type: object}}, multipart/form-data: {schema: {properties: {
  a_file: {type: string, format: binary}, more: {type: array, items: {type: string, format: binary}},
  meta: {type: object}, tags: {type: array, items: {type: string}}}}}`

func TestFilesGoOutAsPartsAfterTheFields(t *testing.T) {
	client, api := serve(t, withBody(upload), empty)

	succeed(t, client, "op", `{"body":{"a_file":"AP8=","a_file_filename":"a \"b\".png","more":["eA==","eQ"],"meta":{"k":1},"tags":["t","u"]}}`)

	r := api.only(t)
	_, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	var got []string
	reader := multipart.NewReader(strings.NewReader(r.body), parameters["boundary"])
	for part, err := reader.NextPart(); err == nil; part, err = reader.NextPart() {
		content, _ := io.ReadAll(part)
		got = append(got, fmt.Sprintf("%s|%s|%s|%s", part.FormName(), part.FileName(), part.Header.Get("Content-Type"), content))
	}
	equal(t, strings.Join(got, "\n"), `meta||application/json|{"k":1}
tags|||t
tags|||u
a_file|a "b".png|image/png|`+"\x00\xff"+`
more|more|application/octet-stream|x
more|more|application/octet-stream|y`)
}

func TestAFileThatIsNotBase64IsRefused(t *testing.T) {
	client, api := serve(t, withBody(upload), empty)

	failure := fail(t, client, "op", `{"body":{"a_file":"plain text!"}}`, runtime.InvalidArguments)

	equal(t, failure.Diagnostics[0].Field, "body.a_file")
	equal(t, len(api.take()), 0)
}

const settings = `
paths: {/: {patch: {operationId: op,
  parameters: [{name: dry, in: query, schema: {type: boolean, default: false, nullable: true}},
    {name: who, in: query, required: true, schema: {type: string, nullable: true}}],
  requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Settings"}}}}}}}
components: {schemas: {Settings: {properties: {
  theme: {type: string, default: light}, size: {type: integer, default: 1}, note: {type: string, nullable: true}}}}}`

func TestAnUpdateSendsOnlyWhatWasGiven(t *testing.T) {
	client, api := serve(t, settings, empty)

	succeed(t, client, "op", `{"who":"me","body":{"size":2}}`)

	r := api.only(t)
	equal(t, r.RequestURI+" "+r.body, `/?who=me {"size":2}`)
}

func TestNullIsAbsentUnlessItIsAValue(t *testing.T) {
	client, api := serve(t, settings, empty)

	succeed(t, client, "op", `{"who":"me","dry":null,"body":{"theme":null,"note":null}}`)

	r := api.only(t)
	equal(t, r.RequestURI+" "+r.body, `/?who=me {"note":null}`)
}

func TestNullDoesNotPassForARequiredParameter(t *testing.T) {
	client, _ := serve(t, settings, empty)

	equal(t, fail(t, client, "op", `{"who":null}`, runtime.InvalidArguments).Diagnostics[0].Field, "who")
}

func TestABodyThatArrivesAsAStringOfJSONIsParsed(t *testing.T) {
	client, api := serve(t, settings, empty)

	succeed(t, client, "op", `{"who":"12","body":"{\"size\":2}"}`)

	r := api.only(t)
	equal(t, r.RequestURI+" "+r.body, `/?who=12 {"size":2}`)
}
