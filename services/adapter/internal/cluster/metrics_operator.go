package cluster

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
)

// OperatorMetrics is garage-operator's metrics about layouts, under its names. The zero value records nothing.
type OperatorMetrics struct{ blocked metric.Int64Counter }

// ServeOperatorMetrics registers them. The gauge is reported only while acting says so, as those about buckets are.
func ServeOperatorMetrics(v *view.View, acting func() bool) OperatorMetrics {
	meter := telemetry.Meter()
	roles := view.Of(v, catalog.Cluster, (*v1beta2.GarageCluster).SiteRole)
	telemetry.Must(meter.Int64ObservableGauge("garage_operator_layout_site_role",
		metric.WithDescription("1 for the role of each cluster that states one."),
		metric.WithInt64Callback(func(_ context.Context, o metric.Int64Observer) error {
			for _, cluster := range roles.All() {
				if cluster.Facts != "" && acting() {
					o.Observe(1, about(cluster.Ref, attribute.String("role", string(cluster.Facts))))
				}
			}
			return nil
		})))
	return OperatorMetrics{telemetry.Must(meter.Int64Counter("garage_operator_layout_write_blocked",
		metric.WithDescription("Requests to change the layout that a Follower has refused.")))}
}

func (m OperatorMetrics) countBlocked(ctx context.Context, cluster kube.Ref, operation string) {
	if m.blocked != nil {
		m.blocked.Add(ctx, 1, about(cluster, attribute.String("operation", operation)))
	}
}

func about(cluster kube.Ref, label attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributes(attribute.String("namespace", cluster.Namespace), attribute.String("cluster", cluster.Name), label)
}
