package inventory

import (
	"context"
	"sync"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

type metrics struct {
	repairs     metric.Int64Counter
	timeToReady metric.Float64Histogram
	// edited holds when each object that is not yet Ready was last edited.
	edited sync.Map
}

func (inv *Inventory) registerMetrics() {
	meter := telemetry.Meter()
	inv.metrics.repairs = telemetry.Must(meter.Int64Counter("pitcrew.drift.repairs",
		metric.WithDescription("Changes made behind a spec's back that were undone.")))
	inv.metrics.timeToReady = telemetry.Must(meter.Float64Histogram("pitcrew.time_to_ready", metric.WithUnit("s"),
		metric.WithDescription("Time from an edit of a bucket or key until it is Ready."),
		metric.WithExplicitBucketBoundaries(.1, .3, 1, 3, 10, 60, 600)))
	gauge := func(name, description string) metric.Float64ObservableGauge {
		return telemetry.Must(meter.Float64ObservableGauge(name, metric.WithDescription(description)))
	}
	used := gauge("pitcrew.bucket.quota_used_ratio", "Share of its fullest quota that a bucket uses.")
	nearlyFull := gauge("pitcrew.bucket.quota_nearly_full", "1 for each bucket whose QuotaNearlyFull condition is True.")
	lost := gauge("pitcrew.bucket.lost", "1 for each bucket that vanished from Garage, until that is acknowledged.")
	expiry := gauge("pitcrew.key.expiry_timestamp_seconds", "When Garage stops accepting each key that expires, in Unix time.")
	unready := gauge("pitcrew.objects.not_ready", "Buckets and keys that are not Ready.")
	telemetry.Must(meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		waiting := map[string]float64{"GarageBucket": 0, "GarageKey": 0}
		for _, b := range inv.Buckets.All() {
			name := metric.WithAttributes(attribute.String("bucket_namespace", b.Namespace),
				attribute.String("bucket", b.Name))
			if b.Facts.HasQuota {
				o.ObserveFloat64(used, float64(b.Facts.QuotaPercent)/100, name)
			}
			if b.Facts.NearlyFull {
				o.ObserveFloat64(nearlyFull, 1, name)
			}
			if b.Facts.Lost {
				o.ObserveFloat64(lost, 1, name)
			}
			if !b.Facts.Settled {
				waiting["GarageBucket"]++
			}
		}
		for _, k := range inv.Keys.All() {
			if at := k.Facts.ExpiresAt; !at.IsZero() {
				o.ObserveFloat64(expiry, float64(at.Unix()),
					metric.WithAttributes(attribute.String("key_namespace", k.Namespace), attribute.String("key", k.Name)))
			}
			if !k.Facts.Settled {
				waiting["GarageKey"]++
			}
		}
		for kind, count := range waiting {
			o.ObserveFloat64(unready, count, metric.WithAttributes(attribute.String("kind", kind)))
		}
		return nil
	}, used, nearlyFull, lost, expiry, unready))
}

// track does the bookkeeping for any change to a bucket or key.
func (inv *Inventory) track(ctx context.Context, kind string, ref kube.Ref, edited, exists bool, is Common) {
	if exists && !is.Settled {
		if edited {
			inv.metrics.edited.Store(object{kind, ref}, time.Now())
		}
		return
	}
	since, wasEdited := inv.metrics.edited.LoadAndDelete(object{kind, ref})
	if wasEdited && exists {
		took := time.Since(since.(time.Time))
		inv.metrics.timeToReady.Record(ctx, took.Seconds(), metric.WithAttributes(attribute.String("kind", kind)))
	}
}

// Record publishes an activity, and counts it if it repaired drift.
func (inv *Inventory) Record(ctx context.Context, about service.Object, a service.Activity) {
	if a.Cause == service.CauseDrift {
		inv.metrics.repairs.Add(ctx, 1,
			metric.WithAttributes(attribute.String("kind", about.Type().Kind), attribute.String("action", a.Action)))
	}
	inv.Env.Record(ctx, about, a)
}
