package runtime_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/spec"
)

// withBuiltIns has the three tools with their handlers, and two of another kind without.
func withBuiltIns(t *testing.T, kind spec.BindingKind) *runtime.Config {
	config := threeTools(t, func(m *spec.Server) {
		m.Bindings = []spec.BindingKind{kind}
		for _, name := range []string{"fetch", "send"} {
			builtIn := tool(name, spec.Read, open, open)
			builtIn.Binding.Kind = kind
			m.Tools = append(m.Tools, builtIn)
		}
	})
	config.Authenticate = byToken
	return config
}

func TestAServerWithoutAPartNamesItAndItsTools(t *testing.T) {
	for kind, want := range map[spec.BindingKind]string{
		spec.BindResource: "records.Part", spec.BindJOE: "records.Part and joetools.Part",
		spec.BindForward: "gateway.Part", spec.BindUpstream: "upstream.Part",
	} {
		_, err := runtime.New(withBuiltIns(t, kind))

		contains(t, fmt.Sprint(err), "nothing answers fetch, send; give cli.Main "+want+" (")
	}
}

func TestJOEsToolsNeedRecordsToo(t *testing.T) {
	config := withBuiltIns(t, spec.BindJOE)
	wiring.Of(config).Backends[spec.BindJOE] = func(context.Context, *spec.Tool, object) (any, error) { return nil, nil }

	_, err := runtime.New(config)

	contains(t, fmt.Sprint(err), "nothing answers fetch, send; give cli.Main records.Part (")
}

func TestAToolWithYourHandlerNeedsNoPart(t *testing.T) {
	config := withBuiltIns(t, spec.BindUpstream).With(runtime.Handle(runtime.Tool[object, object]{Name: "fetch"}, same))

	_, one := runtime.New(config)
	_, both := runtime.New(config.With(runtime.Handle(runtime.Tool[object, object]{Name: "send"}, same)))

	contains(t, fmt.Sprint(one), "nothing answers send;")
	equal(t, both, nil)
}

func TestATestNeedsNoPartForToolsThatItLeavesAlone(t *testing.T) {
	client := servertest.New(t, withBuiltIns(t, spec.BindUpstream)).User("ann", "viewer")

	own, builtIn := client.Call("echo", `{}`), client.Call("fetch", `{}`)

	equal(t, own.Code(), runtime.OK)
	equal(t, builtIn.Code(), runtime.Unsupported)
}

func TestADeclaredToolWithoutItsHandlerIsNamedAtStart(t *testing.T) {
	config := threeTools(t, func(m *spec.Server) { m.Tools = append(m.Tools, tool("ship", spec.Write, open, open)) })
	log := logOf(config)

	listen(t, config)

	contains(t, log.String(), "have no handler")
	contains(t, log.String(), "tools=ship\n")
}
