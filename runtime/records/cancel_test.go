package records_test

import (
	"context"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/records"
)

func TestACancelledCallChangesNothing(t *testing.T) {
	for name, transport := range map[string]func(*testing.T, client, *fixture) mcp.Transport{
		"HTTP": func(t *testing.T, c client, f *fixture) mcp.Transport {
			server := httptest.NewServer(f.Local(c.Identity))
			t.Cleanup(server.Close)
			return &mcp.StreamableClientTransport{Endpoint: server.URL + c.Path}
		},
		"stream": func(t *testing.T, c client, f *fixture) mcp.Transport {
			near, far := mcp.NewInMemoryTransports()
			go func() { _ = f.Run(t.Context(), far, c.Identity) }()
			return near
		},
	} {
		t.Run(name, func(t *testing.T) {
			call, cancel := context.WithCancel(t.Context())
			defer cancel()
			ended := make(chan runtime.Code, 1)
			// The client gives up once the write is under way.
			hook := records.Before(func(ctx context.Context, w *records.Write) error {
				if !w.Preview {
					cancel()
					select {
					case <-ctx.Done():
					case <-time.After(20 * time.Second):
					}
				}
				return nil
			})
			observe := func(cfg *runtime.Config) {
				wiring.Of(cfg).Observe = func(ctx context.Context, _ *mcp.CallToolRequest) (context.Context, func(tool, failure string)) {
					return ctx, func(_, failure string) { ended <- runtime.Code(failure) }
				}
			}
			f := start(t, typed, hook, observe).seed(`task/a {"name":"A"}`)
			c := f.as("editor")
			args := object{"steps": parse(t, `[{"action":"update","id":"a","set":{"name":"B"}},{"action":"create","itemtype":"project","id":"p"}]`)}
			args["digest"] = c.Call("preview_changes", args).Value["digest"]
			<-ended
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport(t, c, f), nil)
			f.check(err)
			defer session.Close()

			_, err = session.CallTool(call, &mcp.CallToolParams{Name: "apply_changes", Arguments: args})

			if code := <-ended; err == nil || code != runtime.Cancelled || f.stored("a")["name"] != "A" || f.stored("p") != nil {
				t.Errorf("got %v and %s, and stored %v and %v", err, code, f.stored("a"), f.stored("p"))
			}
		})
	}
}
