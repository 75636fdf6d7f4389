package joe_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/stores/joe"
	"github.com/joinery-mcp/joinery/spec"
	"github.com/joinery-mcp/joinery/spec/testenv"
)

// The stand-in speaks the newest revision of the protocol, and this server only older ones.
func TestTheClientSpeaksToTheTypeScriptSDK(t *testing.T) {
	if testing.Short() {
		t.Skip("it drives Node")
	}
	node := testenv.Script(t, "testdata/typescript-server.mjs", annToken)
	out, err := node.StdoutPipe()
	if err = errors.Join(err, node.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = node.Wait() }) // it is killed when the test ends
	var port int
	if _, err := fmt.Fscan(out, &port); err != nil {
		t.Fatal(err)
	}
	instance, _ := joe.Open(fmt.Sprint("http://127.0.0.1:", port))
	defer instance.Close()
	client := instance.As(joe.Credential{Token: annToken})

	manifest, listErr := client.Manifest(t.Context(), new(spec.Diagnostics))
	_, refused := client.Forward(t.Context(), "missing", nil, true)
	_, crashed := client.Forward(t.Context(), "crash", nil, true)
	names, callErr := client.SchemaNames(t.Context())

	if err := errors.Join(listErr, callErr, client.CheckGuarded(t.Context())); err != nil || len(manifest.Tools) != 1 || len(names) != 1 {
		t.Errorf("got %v and %v: %v", manifest, names, err)
	}
	wantError(t, refused, runtime.UpstreamError, "JOE refused missing: no tool missing")
	wantError(t, crashed, runtime.OutcomeUnknown, "may or may not have run crash")
}
