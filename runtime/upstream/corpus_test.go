package upstream_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/joinery-mcp/joinery/internal/sample"
	"github.com/joinery-mcp/joinery/internal/source"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/upstream"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/schema"
)

// descriptions returns the files of the real descriptions.
func descriptions(t *testing.T) []string {
	t.Helper()
	if testing.Short() {
		t.Skip("the corpus is large")
	}
	files, err := filepath.Glob(testenv.Corpus(t, "openapi", "*"))
	if len(files) == 0 {
		t.Fatalf("the corpus holds no description: %v", err)
	}
	return files
}

func each(t *testing.T, files []string, test func(t *testing.T, file string)) {
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			test(t, file)
		})
	}
}

// exceptions holds the operations whose requests the validator refuses: a
// pattern for its complaint, and the cause.
var exceptions = []struct{ complaint, cause string }{
	{`Value is not nullable`, "the validator refuses null where a schema has no type"},
	{`schema has non primitive type object`, "the validator cannot read a list of objects from a query"},
	{`PostOAuth2Revoke: .*"grant_type" is missing`, "the validator drops a form field that is required but not declared"},
	{`security scheme "sessionToken" is not declared`, "the description requires a scheme that it does not define"},
	{`io\.k8s.*(?i:port|maxSurge|maxUnavailable|minAvailable)": value must be a string`, "the validator does not know the format int-or-string"},
}

func TestEveryOperationSendsARequestThatItsDescriptionAdmits(t *testing.T) {
	each(t, descriptions(t), func(t *testing.T, file string) {
		model, judge := load(t, file, ""), newJudge(t, file)
		api := newAPI(t, empty)
		client := connect(t, servertest.Config(t, model), upstream.API{URL: api.URL}).User("ada", spec.Admin)
		defs := sendableDefs(model)
		finders := []*sample.Finder{sample.Smallest(defs), sample.New(defs, 1), sample.New(defs, 2)}
		excepted := map[string]int{}

		for _, tool := range model.Tools {
			input := sendable(tool.Input)
			for _, finder := range finders {
				result := callWithSample(client, tool, input, finder)
				if result.Err != nil {
					t.Errorf("%s: %v", tool.Name, result.Err)
					break
				}
				if err := judge.check(t, tool, api.only(t)); err != nil {
					cause := causeOf(err)
					excepted[cause]++
					if cause == "" {
						t.Errorf("%s: %.400v", tool.Name, err)
					}
					break
				}
			}
		}
		t.Logf("%d operations; exceptions: %v", len(model.Tools), excepted)
	})
}

func causeOf(err error) string {
	for _, exception := range exceptions {
		if regexp.MustCompile(exception.complaint).MatchString(err.Error()) {
			return exception.cause
		}
	}
	return ""
}

// sendable adds what a schema only says in words: that base64 is base64.
func sendable(s *schema.Schema) *schema.Schema {
	s = s.Map(func(_ schema.Step, child *schema.Schema) *schema.Schema { return sendable(child) })
	if s.ContentEncoding == "base64" {
		s.Pattern = "^([A-Za-z0-9]{4})+$"
	}
	return s
}

// callWithSample calls with valid arguments that can be sent. No parameter is
// empty: a path refuses that, and the validator takes it for a missing value.
func callWithSample(client *servertest.Client, tool *spec.Tool, input *schema.Schema, finder *sample.Finder) (result servertest.Result) {
	for argument, property := range input.Properties {
		if s := cmp.Or(property.Items, property); argument != spec.BodyArgument {
			s.MinLength = cmp.Or(s.MinLength, new(1))
		}
	}
	for range 20 {
		arguments, ok := finder.Value(input)
		if !ok {
			return servertest.Result{Err: runtime.Errorf(runtime.Internal, "no valid arguments were found")}
		}
		result = client.Call(tool.Name, arguments)
		if result.Err == nil || !strings.Contains(result.Err.Message, "cannot be sent") {
			break
		}
	}
	return result
}

// A judge is kin-openapi's request validator, on its own reading of a description.
type judge struct{ routes map[string]*routers.Route }

func newJudge(t *testing.T, file string) judge {
	t.Helper()
	root := source.ReadFile(file, spec.Pos{}, new(spec.Diagnostics))
	data := []byte(encode(root.Value()))
	var doc *openapi3.T
	var err error
	if old := new(openapi2.T); root.Get("swagger") == nil {
		doc, err = openapi3.NewLoader().LoadFromData(data)
	} else if err = json.Unmarshal(data, old); err == nil {
		doc, err = openapi2conv.ToV3(old)
	}
	if err != nil {
		t.Fatal(err)
	}
	j := judge{map[string]*routers.Route{}}
	for path, item := range doc.Paths.Map() {
		for method, op := range item.Operations() {
			j.routes[op.OperationID] = &routers.Route{Spec: doc, Path: path, PathItem: item, Method: method, Operation: op}
		}
	}
	return j
}

var placeholders = regexp.MustCompile(`\\\{(.*?)\\\}`)

func (j judge) check(t *testing.T, tool *spec.Tool, r seen) error {
	route := j.routes[tool.Binding.Operation]
	path, _, _ := strings.Cut(route.Path, "#")
	path = regexp.QuoteMeta(path)
	values := regexp.MustCompile("^" + placeholders.ReplaceAllString(path, "([^/]+)") + "$").FindStringSubmatch(r.URL.EscapedPath())
	if values == nil || r.Method != route.Method {
		return fmt.Errorf("%s %s is not %s %s", r.Method, r.RequestURI, route.Method, route.Path)
	}
	parameters := map[string]string{}
	for i, name := range placeholders.FindAllStringSubmatch(path, -1) {
		parameters[name[1]], _ = url.PathUnescape(values[i+1])
	}
	r.Body = io.NopCloser(strings.NewReader(r.body))
	return openapi3filter.ValidateRequest(t.Context(), &openapi3filter.RequestValidationInput{
		Request: r.Request, PathParams: parameters, Route: route,
		Options: &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true},
	})
}

func TestEveryValidReplyIsPassedOnWhole(t *testing.T) {
	each(t, descriptions(t), func(t *testing.T, file string) {
		model := load(t, file, "")
		var body string
		api := newAPI(t, func(w http.ResponseWriter, r *http.Request) { answer(http.StatusOK, body)(w, r) })
		client := connect(t, servertest.Config(t, model), upstream.API{URL: api.URL}).User("ada", spec.Admin)
		arguments, replies := sample.Smallest(sendableDefs(model)), sample.New(model.Defs.Get, 1)

		for _, tool := range model.Tools {
			output, key := tool.Output, map[spec.ReplyKind]string{spec.ReplyList: "items", spec.ReplyValue: "value"}[tool.Binding.Route.Reply.Kind]
			if tool.Binding.Route.Reply.Kind == spec.ReplyRaw {
				continue
			} else if key != "" {
				output = output.Properties[key]
			}
			reply, _ := replies.Value(output)
			body = encode(reply)
			if key != "" {
				reply = map[string]any{key: reply}
			}

			result := callWithSample(client, tool, sendable(tool.Input), arguments)

			if !jsonvalue.Equal(result.Value, reply) || len(result.Texts) != 1 {
				t.Errorf("%s: %.300s became %.300v", tool.Name, body, result.Texts)
			}
		}
	})
}

func sendableDefs(model *spec.Server) schema.Lookup {
	defs := schema.Defs{}
	for name, def := range model.Defs {
		defs[name] = sendable(def)
	}
	return defs.Get
}
