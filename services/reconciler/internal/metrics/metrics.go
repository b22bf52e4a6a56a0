// Package metrics serves what the clusters' statuses say about Garage as gauges, for the chart's alerts.
// It reads only the feed, so it costs no call to Garage or Kubernetes.
package metrics

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
)

const (
	nodeUp        = "pitcrew.garage.node_up"
	quorum        = "pitcrew.garage.quorum"
	unproven      = "pitcrew.garage.redundancy_unproven"
	blockErrors   = "pitcrew.garage.block_errors"
	diskUsed      = "pitcrew.garage.disk_used_ratio"
	operationWork = "pitcrew.garage.operation_backlog"
)

var descriptions = map[string]string{
	nodeUp:        "1 for each node with a role that is connected, and 0 for each that is not.",
	quorum:        "1 if Garage answers and every partition has a quorum, otherwise 0.",
	unproven:      "1 while FullyReplicated is not True, except on an old cluster that nobody has asked to prove.",
	blockErrors:   "Blocks that fail to resync, summed over the nodes.",
	diskUsed:      "Share of a node's data or metadata filesystem that is not available.",
	operationWork: "Present while a long operation is unfinished. For a drain, the blocks that are queued.",
}

// Register reports the gauges of every cluster in the view.
func Register(v *view.View) {
	clusters := view.Of(v, catalog.Cluster, samplesOf)
	nodes := view.Of(v, catalog.Node, func(node *v1beta1.GarageNode) string { return node.Status.NodeID })

	meter := telemetry.Meter()
	gauges := map[string]metric.Float64ObservableGauge{}
	var all []metric.Observable
	for name, description := range descriptions {
		gauges[name] = telemetry.Must(meter.Float64ObservableGauge(name, metric.WithDescription(description)))
		all = append(all, gauges[name])
	}

	telemetry.Must(meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		type identity struct{ namespace, id string }
		names := map[identity]string{}
		for _, node := range nodes.All() {
			names[identity{node.Namespace, node.Facts}] = node.Name
		}
		for _, cluster := range clusters.All() {
			for _, s := range cluster.Facts {
				labels := s.labels(cluster.Ref, names[identity{cluster.Namespace, s.nodeID}])
				o.ObserveFloat64(gauges[s.gauge], s.value, metric.WithAttributeSet(attribute.NewSet(labels...)))
			}
		}
		return nil
	}, all...))
}
