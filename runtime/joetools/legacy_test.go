package joetools_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/joinery-mcp/joinery/generated/joe"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/joetools"
	"github.com/joinery-mcp/joinery/runtime/servertest"
)

func TestAClientOfTheLegacyRouteIsToldWhatToSend(t *testing.T) {
	server := servertest.New(t, joe.New(nil, joetools.Install)).Local(runtime.Identity{User: "ann", Roles: []string{"viewer"}})
	for method, want := range map[string]int{"listSchemas": http.StatusBadRequest, "ping": http.StatusOK} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"`+method+`"}`))
		r.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
		w := httptest.NewRecorder()

		server.ServeHTTP(w, r)

		if advised := strings.Contains(w.Body.String(), "tools/call"); w.Code != want || advised != (want == http.StatusBadRequest) {
			t.Errorf("%s: got %d %s", method, w.Code, w.Body)
		}
	}
}
