package telemetry_test

import (
	"context"
	"fmt"
	"net/http/httptest"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/metric/noop"
	"go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/sdk/trace/tracetest"

	"github.com/joinery-mcp/joinery/examples/helpdesk/generated/helpdesk"
	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/telemetry"
)

// This keeps spans in memory, where a real program would export them, and has no metrics.
func ExampleInstall() {
	ctx, cfg, spans := context.Background(), helpdesk.New(nil), tracetest.NewSpanRecorder()
	cfg.Authenticate = runtime.Anonymous(runtime.Identity{Roles: []string{"viewer"}})
	if err := telemetry.Install(cfg, trace.NewTracerProvider(trace.WithSpanProcessor(spans)), noop.NewMeterProvider()); err != nil {
		panic(err)
	}
	server, err := runtime.New(cfg)
	if err != nil {
		panic(err)
	}
	site := httptest.NewServer(server)
	defer site.Close()

	session, err := mcp.NewClient(&mcp.Implementation{Name: "assistant"}, nil).Connect(ctx, &mcp.StreamableClientTransport{Endpoint: site.URL + "/mcp"}, nil)
	if err != nil {
		panic(err)
	}
	defer session.Close()
	if _, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "get_ticket", Arguments: map[string]any{"id": "seven"}}); err != nil {
		panic(err)
	}
	for _, span := range spans.Ended() {
		fmt.Println(span.Name(), span.Status().Description)
	}
	// Output: tools/call get_ticket invalid_arguments
}
