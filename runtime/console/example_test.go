package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/console"
)

// Without a store, the console shows its visitor what the server's own
// authentication lets them call. The example of package oauth adds accounts.
func Example() {
	cfg := helpdesk.New(nil)
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{Roles: []string{"viewer"}})
	pages, err := console.New(cfg, nil, console.Options{})
	if err != nil {
		panic(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		panic(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/", server)
	pages.Mount(server, mux)
	site := httptest.NewServer(mux)
	defer site.Close()

	for _, path := range []string{"/console/tools/get_ticket", "/console/tools/close_ticket", "/console/approvals"} {
		response, err := http.Get(site.URL + path)
		if err != nil {
			panic(err)
		}
		response.Body.Close()
		fmt.Println(path, response.Status)
	}
	// Output:
	// /console/tools/get_ticket 200 OK
	// /console/tools/close_ticket 404 Not Found
	// /console/approvals 403 Forbidden
}
