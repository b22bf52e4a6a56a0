package service

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

// gauge reports whether something holds of this replica, as 1 or 0, until stop is called.
func (e *Env) gauge(name, description string, holds func() bool, labels ...attribute.KeyValue) (stop func()) {
	labels = append(labels, attribute.String("service", e.Name))
	meter := telemetry.Meter()
	gauge := telemetry.Must(meter.Int64ObservableGauge(name, metric.WithDescription(description)))
	observed := telemetry.Must(meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		var value int64
		if holds() {
			value = 1
		}
		o.ObserveInt64(gauge, value, metric.WithAttributes(labels...))
		return nil
	}, gauge))
	return func() { _ = observed.Unregister() } // The SDK's Unregister never fails.
}
