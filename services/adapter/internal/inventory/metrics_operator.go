package inventory

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

// ServeGarageOperatorMetrics adds the gauges that garage-operator has for buckets, under its names and labels.
// Only the replica that acts reports them, since the alerts that were written for them expect each series once.
func (inv *Inventory) ServeGarageOperatorMetrics() {
	meter := telemetry.Meter()
	gauge := func(name, description string) metric.Float64ObservableGauge {
		return telemetry.Must(meter.Float64ObservableGauge("garage_operator_bucket_"+name, metric.WithDescription(description)))
	}
	size := usageGauges{
		used:  gauge("size_bytes", "Bytes in the bucket's objects."),
		limit: gauge("size_limit_bytes", "The bucket's size quota, or 0 if it has none."),
		ratio: gauge("quota_size_utilization_ratio", "Share of its size quota that the bucket uses."),
	}
	objects := usageGauges{
		used:  gauge("objects", "Objects in the bucket."),
		limit: gauge("object_limit", "The bucket's quota of objects, or 0 if it has none."),
		ratio: gauge("quota_object_utilization_ratio", "Share of its quota of objects that the bucket uses."),
	}
	telemetry.Must(meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		if !inv.leading.Load() {
			return nil
		}
		for _, b := range inv.Buckets.All() {
			if usage := b.Facts.Usage; usage != nil {
				name := metric.WithAttributes(attribute.String("namespace", b.Namespace), attribute.String("bucket", b.Name))
				size.observe(o, usage.SizeBytes, usage.SizeLimit, name)
				objects.observe(o, usage.ObjectCount, usage.ObjectLimit, name)
			}
		}
		return nil
	}, size.used, size.limit, size.ratio, objects.used, objects.limit, objects.ratio))
}

// usageGauges are the gauges about one kind of quota.
type usageGauges struct{ used, limit, ratio metric.Float64ObservableGauge }

func (g usageGauges) observe(o metric.Observer, used, limit int64, name metric.ObserveOption) {
	o.ObserveFloat64(g.used, float64(used), name)
	o.ObserveFloat64(g.limit, float64(limit), name)
	if limit > 0 {
		o.ObserveFloat64(g.ratio, float64(used)/float64(limit), name)
	}
}
