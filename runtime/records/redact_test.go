package records_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/jsonvalue"
	"github.com/joinery-mcp/joinery/spec/policy"
)

var (
	tangled      = model("tangled.yaml")
	tangledTrace = regexp.MustCompile(`Cost|4242|password`)
)

// startTangled serves tangled.yaml with its tools listed in the given way.
func startTangled(t *testing.T, listing spec.Listing) *fixture {
	rules, err := policy.Load("testdata/tangled-policy.yaml")
	if err != nil {
		t.Fatal(err)
	}
	return start(t, func() (*spec.Server, error) {
		server, err := tangled()
		if err != nil {
			return nil, err
		}
		server = new(*server)
		server.Endpoints = []spec.Endpoint{{Path: "/mcp", Listing: listing}}
		return server, nil
	}, func(cfg *runtime.Config) { cfg.Policy = rules })
}

// tangledRecords holds, by itemtype, a valid record and what a clerk sees of it.
var tangledRecords = map[string]struct{ stored, seen string }{
	"dependent":   {`{"box":{"a":"x","b":"y","netCost":1}}`, `{"box":{"a":"x","b":"y"}}`},
	"undeclared":  {`{"box":{"a":"x","netCost":1}}`, `{"box":{"a":"x"}}`},
	"counted":     {`{"box":{"a":"x","netCost":1}}`, `{"box":{"a":"x"}}`},
	"quoted":      {`{"box":{"a":"x","netCost":4242},"boxes":[{"a":"x","netCost":4242}]}`, `{"box":{"a":"x"},"boxes":[{"a":"x"}]}`},
	"negated":     {`{"box":{"a":"x","netCost":1}}`, `{"box":{"a":"x"}}`},
	"conditional": {`{"box":{"a":"x","netCost":1}}`, `{"box":{"a":"x"}}`},
	"either":      {`{"box":{"a":"x","netCost":1}}`, `{"box":{"a":"x"}}`},
	"unique":      {`{"boxes":[{"a":"x","netCost":1},{"a":"x","netCost":2}]}`, `{"boxes":[{"a":"x"},{"a":"x"}]}`},
	"configured":  {`{"box":{"a":"x","netCost":1},"preset":{"a":"x","netCost":4242}}`, `{"box":{"a":"x"},"preset":{"a":"x"}}`},
	"keyed":       {`{"byName":{"home":{"a":"x","rate":1},"work":{"a":"y","rate":2}}}`, `{"byName":{"home":{"a":"x"},"work":{"a":"y","rate":2}}}`},
	"recursive": {
		`{"box":{"a":"x","rate":1,"next":{"a":"y","rate":2,"password":"p","next":{"a":"z","rate":3,"next":{"a":"w","rate":4}}}}}`,
		`{"box":{"a":"x","rate":1,"next":{"a":"y","rate":2,"next":{"a":"z","next":{"a":"w","rate":4}}}}}`,
	},
}

func TestNoSchemaHoldsATraceOfAHiddenField(t *testing.T) {
	direct, search := startTangled(t, spec.ListDirect).as("clerk"), startTangled(t, spec.ListSearch).as("clerk")
	text := func(result servertest.Result) string {
		expect(t, result, runtime.OK)
		return result.Texts[0]
	}

	shown := map[string]string{}
	for _, tool := range direct.Tools() {
		shown["tools/list "+tool.Name] = string(tool.Input) + string(tool.Output)
		shown["describe_tool "+tool.Name] = text(search.call(spec.DescribeTool, `{"name":%q}`, tool.Name))
	}
	for name := range tangledRecords {
		shown["joinery://schemas/"+name] = direct.resource("joinery://schemas/" + name)
		shown["getSchema "+name] = text(direct.call("getSchema", `{"name":%q,"summaryOnly":false}`, name))
	}

	for _, where := range jsonvalue.Keys(shown) {
		if trace := tangledTrace.FindString(shown[where]); trace != "" {
			t.Errorf("%s shows %s", where, trace)
		}
	}
}

func TestNoGeneratedToolHoldsATraceOfAFieldThatTheConfigHides(t *testing.T) {
	server, err := tangled()
	if err != nil {
		t.Fatal(err)
	}

	files, err := server.ContractFiles()

	checked := 0
	for name, data := range files {
		// The server itself needs the whole of a resource.
		if strings.Contains(strings.ToLower(name), "configured") && !strings.HasPrefix(name, "resources/") {
			checked++
			if trace := tangledTrace.Find(data); trace != nil {
				t.Errorf("%s shows %s", name, trace)
			}
		}
	}
	if err != nil || checked == 0 {
		t.Errorf("checked %d files: %v", checked, err)
	}
}

func TestWhatACallerSeesOfARecordFitsTheSchemasThatItSees(t *testing.T) {
	f := startTangled(t, spec.ListDirect)
	clerk := f.as("clerk")
	for name, record := range tangledRecords {
		t.Run(name, func(t *testing.T) {
			f.seed(name + "/" + name + " " + record.stored)

			read := clerk.call("get_"+name, `{"id":%q}`, name)
			described := parse(t, clerk.resource("joinery://schemas/"+name)).(object)["schema"]

			expect(t, read, runtime.OK)
			holds(t, read.Value, record.seen)
			if err := compile(t, described).Validate(parse(t, record.seen)); err != nil {
				t.Errorf("joinery://schemas refuses it: %v", err)
			}
		})
	}
}

func TestAHiddenFieldDoesNotMakeAValidRecordCountAsBroken(t *testing.T) {
	f := startTangled(t, spec.ListDirect)
	clerk := f.as("clerk")
	for name, record := range tangledRecords {
		t.Run(name, func(t *testing.T) {
			f.seed(name + "/" + name + " " + record.stored)
			revision := clerk.call("get_"+name, `{"id":%q}`, name).Value["_rev"]

			saved := clerk.call("saveObject", `{"object":{"itemtype":%q,"_id":%[1]q,"_rev":%q,"note":"x"}}`, name, revision)

			expect(t, saved, runtime.OK)
			if text := strings.Join(saved.Texts, " "); strings.Contains(text, "already broke") {
				t.Error(text)
			}
		})
	}
}

func TestARefusalDoesNotListAHiddenNameAmongTheAllowedOnes(t *testing.T) {
	clerk := startTangled(t, spec.ListDirect).as("clerk")

	refusal := clerk.call("saveObject", `{"object":{"itemtype":"undeclared","box":{"netKost":"x"}}}`)

	expect(t, refusal, runtime.InvalidArguments, "box.netKost")
	if trace := tangledTrace.FindString(refusal.Texts[0]); trace != "" {
		t.Errorf("%s shows in %s", trace, refusal.Texts[0])
	}
}

func compile(t *testing.T, document any) *jsonschema.Schema {
	t.Helper()
	data, err := jsonvalue.Encode(document)
	if err != nil {
		t.Fatal(err)
	}
	return jsonschema.MustCompileString("schema.json", string(data))
}
