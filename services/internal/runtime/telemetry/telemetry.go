// Package telemetry sets up a process's logs, traces and metrics.
package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetricgrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlpmetric/otlpmetrichttp"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	otelprometheus "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	"go.opentelemetry.io/otel/propagation"
	sdkmetric "go.opentelemetry.io/otel/sdk/metric"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/pitcrew/pitcrew/services/internal/runtime/version"
)

const scope = "github.com/pitcrew/pitcrew"

// Tracer returns the process's tracer, which does nothing unless an OTLP endpoint is set.
func Tracer() trace.Tracer { return otel.Tracer(scope) }

// Meter returns the process's meter.
func Meter() metric.Meter { return otel.Meter(scope) }

// Must unwraps an instrument. Making one fails only for a malformed name, which is a bug.
func Must[T any](instrument T, err error) T {
	if err != nil {
		panic(err)
	}
	return instrument
}

// Telemetry is a process's exporters.
type Telemetry struct {
	// Metrics serves the Prometheus format.
	Metrics   http.Handler
	shutdowns []func(context.Context) error
}

// Start installs the process's providers. OTLP is set by the standard OTEL_ variables, and off without them.
func Start(ctx context.Context, serviceName string, log *slog.Logger) (*Telemetry, error) {
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("telemetry was not exported", "err", err) }))
	otel.SetTextMapPropagator(propagation.TraceContext{})
	described, err := resource.New(ctx,
		resource.WithAttributes(attribute.String("service.name", serviceName),
			attribute.String("service.version", version.String())),
		resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	t := new(Telemetry)
	return t, errors.Join(t.startMetrics(ctx, described), t.startTraces(ctx, described))
}

// Shutdown sends what is still buffered.
func (t *Telemetry) Shutdown(ctx context.Context) error {
	var errs []error
	for _, shutdown := range t.shutdowns {
		errs = append(errs, shutdown(ctx))
	}
	return errors.Join(errs...)
}

func (t *Telemetry) startMetrics(ctx context.Context, described *resource.Resource) error {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	scraped, err := otelprometheus.New(otelprometheus.WithRegisterer(registry), otelprometheus.WithoutScopeInfo())
	if err != nil {
		return err
	}
	options := []sdkmetric.Option{sdkmetric.WithResource(described), sdkmetric.WithReader(scraped)}
	var pushed sdkmetric.Exporter
	protocol, err := protocolOf("METRICS")
	switch protocol {
	case protocolGRPC:
		pushed, err = otlpmetricgrpc.New(ctx)
	case protocolHTTP:
		pushed, err = otlpmetrichttp.New(ctx)
	}
	if err != nil {
		return err
	}
	if pushed != nil {
		options = append(options, sdkmetric.WithReader(sdkmetric.NewPeriodicReader(pushed)))
	}
	provider := sdkmetric.NewMeterProvider(options...)
	otel.SetMeterProvider(provider)
	t.Metrics, t.shutdowns = promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), append(t.shutdowns, provider.Shutdown)
	return nil
}

func (t *Telemetry) startTraces(ctx context.Context, described *resource.Resource) error {
	var exporter sdktrace.SpanExporter
	protocol, err := protocolOf("TRACES")
	switch protocol {
	case protocolGRPC:
		exporter, err = otlptracegrpc.New(ctx)
	case protocolHTTP:
		exporter, err = otlptracehttp.New(ctx)
	}
	if protocol == "" || err != nil {
		return err
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithResource(described), sdktrace.WithBatcher(exporter))
	otel.SetTracerProvider(provider)
	t.shutdowns = append(t.shutdowns, provider.Shutdown)
	return nil
}
