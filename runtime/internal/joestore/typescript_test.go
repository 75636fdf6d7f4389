package joestore_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/joinery-mcp/joinery/internal/joe/joeclient"
	"github.com/joinery-mcp/joinery/internal/testenv"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/joestore"
	"github.com/joinery-mcp/joinery/spec"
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
	instance, _ := joeclient.Open(fmt.Sprint("http://127.0.0.1:", port))
	defer instance.Close()
	client := joestore.Client{Client: instance.As(joeclient.Credential{Token: annToken})}

	manifest, listErr := client.Manifest(t.Context(), new(spec.Diagnostics))
	_, refused := client.Run(t.Context(), "missing", nil, true)
	_, crashed := client.Run(t.Context(), "crash", nil, true)
	names, callErr := client.SchemaNames(t.Context())

	if err := errors.Join(listErr, callErr, client.CheckGuarded(t.Context())); err != nil || len(manifest.Tools) != 1 || len(names) != 1 {
		t.Errorf("got %v and %v: %v", manifest, names, err)
	}
	wantError(t, refused, runtime.UpstreamError, "JOE refused missing: no tool missing")
	wantError(t, crashed, runtime.OutcomeUnknown, "may or may not have run crash")
}
