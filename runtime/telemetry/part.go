package telemetry

import (
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	"go.opentelemetry.io/otel/sdk/trace"

	"github.com/joinery-mcp/joinery/runtime/cli"
)

// Part exports over OTLP/HTTP when the standard environment variables, such as
// OTEL_EXPORTER_OTLP_ENDPOINT, name a collector, and otherwise does nothing. Give it to
// [cli.Main].
func Part(app *cli.App) {
	app.On(cli.Services, func(ctx context.Context) error {
		if !exportEnabled("TRACES") && !exportEnabled("METRICS") {
			return nil
		}
		service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", app.Info.Name)), resource.WithFromEnv())
		if err != nil {
			return err
		}
		traceOptions, metricOptions := []trace.TracerProviderOption{trace.WithResource(service)}, []metric.Option{metric.WithResource(service)}
		if exportEnabled("TRACES") {
			exporter, err := otlptracehttp.New(ctx)
			if err != nil {
				return err
			}
			traceOptions = append(traceOptions, trace.WithBatcher(exporter))
		}
		if exportEnabled("METRICS") {
			exporter, err := otlpmetrichttp.New(ctx)
			if err != nil {
				return err
			}
			metricOptions = append(metricOptions, metric.WithReader(metric.NewPeriodicReader(exporter)))
		}
		tracers, meters := trace.NewTracerProvider(traceOptions...), metric.NewMeterProvider(metricOptions...)
		app.OnClose(func() error {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
			defer cancel()
			if err := errors.Join(tracers.Shutdown(ctx), meters.Shutdown(ctx)); err != nil {
				app.Config.Logger.WarnContext(ctx, "the last telemetry was not delivered", "error", err)
			}
			return nil
		})
		return Install(app.Config, tracers, meters)
	})
}

// exportEnabled reports whether the environment asks for TRACES or METRICS.
func exportEnabled(signal string) bool {
	exporter := os.Getenv("OTEL_" + signal + "_EXPORTER")
	if strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || exporter == "none" {
		return false
	}
	return exporter == "otlp" || os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_"+signal+"_ENDPOINT") != ""
}
