// Package telemetry reports a span and a duration for each tool call to OpenTelemetry.
// Give [Part] to cli.Main to export over OTLP, or call [Install] with providers of your
// own.
//
// It may import runtime and cli.
package telemetry

import (
	"context"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/joinery-mcp/joinery/runtime"
	"github.com/joinery-mcp/joinery/runtime/internal/wiring"
)

const instrumentationScope = "github.com/joinery-mcp/joinery/runtime/telemetry"

// Install has config report each call to these providers. Call it before [runtime.New],
// and shut the providers down yourself. Neither may be nil; to leave one out, give it
// from OpenTelemetry's noop packages.
//
// A span continues the client's trace. Nothing of a call's arguments, result or caller
// is reported.
func Install(config *runtime.Config, tracers trace.TracerProvider, meters metric.MeterProvider) error {
	tracer := tracers.Tracer(instrumentationScope)
	duration, err := meters.Meter(instrumentationScope).Float64Histogram("mcp.server.operation.duration",
		metric.WithUnit("s"), metric.WithDescription("How long a tool call took."),
		metric.WithExplicitBucketBoundaries(0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 5, 10, 60))
	wiring.Of(config).Observe = func(ctx context.Context, req *mcp.CallToolRequest) (context.Context, func(tool, failure string)) {
		start := time.Now()
		ctx, span := tracer.Start(parent(ctx, req), "tools/call", trace.WithSpanKind(trace.SpanKindServer))
		return ctx, func(tool, failure string) {
			attributes := []attribute.KeyValue{attribute.String("mcp.method.name", "tools/call"), attribute.String("gen_ai.tool.name", tool)}
			if failure != "" {
				attributes = append(attributes, attribute.String("error.type", failure))
				span.SetStatus(codes.Error, failure)
			}
			span.SetName("tools/call " + tool)
			span.SetAttributes(attributes...)
			span.End()
			duration.Record(ctx, time.Since(start).Seconds(), metric.WithAttributes(attributes...))
		}
	}
	return err
}

// parent continues the client's trace, from the request's _meta or else its headers.
func parent(ctx context.Context, req *mcp.CallToolRequest) context.Context {
	var w3c propagation.TraceContext
	if req.Extra != nil {
		ctx = w3c.Extract(ctx, propagation.HeaderCarrier(req.Extra.Header))
	}
	meta := propagation.MapCarrier{}
	for _, key := range w3c.Fields() {
		meta[key], _ = req.Params.Meta[key].(string)
	}
	return w3c.Extract(ctx, meta)
}
