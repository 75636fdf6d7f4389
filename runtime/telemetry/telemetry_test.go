package telemetry_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/spf13/cobra"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/cli"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
	"github.com/joinery-mcp/joinery/runtime/servertest"
	"github.com/joinery-mcp/joinery/runtime/telemetry"
	"github.com/joinery-mcp/joinery/spec"
)

// callOnce runs a server's command line around one denied call, and returns its config.
func callOnce(t *testing.T) *runtime.Config {
	t.Helper()
	config := servertest.Config(t, &spec.Server{Name: "shop"}).With(runtime.AddTool(spec.Tool{Name: "purge_all"},
		func(_ context.Context, in map[string]any) (map[string]any, error) { return in, nil }))
	app, err := cli.New(config, telemetry.Part)
	if err != nil {
		t.Fatal(err)
	}
	app.Root.AddCommand(&cobra.Command{Use: "once", RunE: func(cmd *cobra.Command, _ []string) error {
		if err := app.Setup(cmd.Context(), cli.ServeStdio); err != nil {
			return err
		}
		return servertest.New(t, config).User("someone", "viewer").Request("tools/call", map[string]any{
			"name": "purge_all", "arguments": map[string]any{"note": "private"},
			"_meta": map[string]any{"traceparent": "00-" + strings.Repeat("41", 16) + "-" + strings.Repeat("42", 8) + "-01"},
		}, new(struct{}))
	}})
	if err := app.Run(t.Context(), "once"); err != nil {
		t.Fatal(err)
	}
	return config
}

func TestCallsReachTheCollectorThatTheEnvironmentNames(t *testing.T) {
	var received sync.Map
	collector := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		received.Store(r.URL.Path, string(body))
	}))
	defer collector.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)

	callOnce(t)

	for path, wanted := range map[string][]string{
		"/v1/traces":  {"shop", "tools/call purge_all", "forbidden", strings.Repeat("A", 16)},
		"/v1/metrics": {"shop", "mcp.server.operation.duration", "purge_all", "forbidden"},
	} {
		stored, _ := received.Load(path)
		body, _ := stored.(string)
		for _, text := range wanted {
			if !strings.Contains(body, text) || strings.Contains(body, "private") || strings.Contains(body, "someone") {
				t.Errorf("%s should hold %q, and no argument or user: %q", path, text, body)
			}
		}
	}
}

func TestItIsOffUnlessAskedFor(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "")

	if wiring.Of(callOnce(t)).Observe != nil {
		t.Error("calls are observed")
	}
}
