package cluster

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// countReplicas counts a node as ready while it works, even if its Pod is outdated.
func (f *facts) countReplicas(s *v1beta2.GarageClusterStatus) {
	type tally struct{ wanted, ready int32 }
	storage, gateway := tally{wanted: f.cluster.AutoStorageReplicas()}, tally{wanted: f.cluster.AutoGatewayReplicas()}
	for _, node := range f.nodes {
		tier := &storage
		if node.Spec.Gateway {
			tier = &gateway
		}
		if topology.Leaving(f.cluster, node) {
			continue
		}
		if _, slotted := f.slotOf(node); !slotted {
			tier.wanted++
		}
		if f.unit(node.Name).Up() {
			tier.ready++
		}
	}
	for _, pod := range topology.EdgePods(f.cluster.Name, f.pods) {
		if f.edgePodUp(pod) {
			gateway.ready++
		}
	}
	s.StorageReplicas, s.StorageReadyReplicas = storage.wanted, min(storage.ready, storage.wanted)
	s.GatewayReplicas, s.GatewayReadyReplicas = gateway.wanted, min(gateway.ready, gateway.wanted)
	s.Replicas, s.ReadyReplicas = s.StorageReplicas+s.GatewayReplicas, s.StorageReadyReplicas+s.GatewayReadyReplicas

	scaled := labels.Set{core.LabelCluster: f.cluster.Name, core.LabelScaleTarget: "disabled"}
	if f.cluster.Spec.Storage != nil && f.cluster.StoragePolicy() == v1beta2.LayoutAuto {
		scaled = labels.Set{
			core.LabelCluster: f.cluster.Name, core.LabelStorageGroup: "default", core.LabelTier: core.TierStorage,
		}
	} else if f.cluster.Shape() == v1beta2.ShapeEdge && f.cluster.GatewayPolicy() == v1beta2.LayoutAuto {
		scaled = labels.Set{core.LabelCluster: f.cluster.Name, core.LabelTier: core.TierGateway}
	}
	s.Selector, s.ScaleSelector, s.ScaleReplicas = core.LabelCluster+"="+f.cluster.Name, scaled.String(), 0
	for _, pod := range f.pods {
		if pod.DeletionTimestamp == nil && scaled.AsSelector().Matches(labels.Set(pod.Labels)) {
			s.ScaleReplicas++
		}
	}
}

func (f *facts) edgePodUp(pod *corev1.Pod) bool {
	connected := func(n v1beta2.NodeStatus) bool { return n.PodName == pod.Name && n.Connected }
	return topology.Serving(pod) && slices.ContainsFunc(f.cluster.Status.Nodes, connected)
}

func (f *facts) describeEndpoints(s *v1beta2.GarageClusterStatus) {
	at := func(service string, port int32) string {
		return fmt.Sprintf("%s.%s.svc.%s:%d", service, f.cluster.Namespace, f.ClusterDomain, port)
	}
	admin := at(f.cluster.Name, f.cluster.AdminPort())
	s.Endpoints = &v1beta2.Endpoints{
		S3: at(f.cluster.Name, f.cluster.S3Port()), Admin: admin, Metrics: admin,
		RPC: at(f.cluster.Name+"-headless", f.cluster.RPCPort()),
		// Package route writes this one.
		WebUI: optional.OrZero(s.Endpoints).WebUI,
	}
	if f.cluster.WebEnabled() {
		s.Endpoints.Web = at(f.cluster.Name, f.cluster.WebPort())
	}
	if f.cluster.Spec.K2VAPI != nil {
		s.Endpoints.K2V = at(f.cluster.Name, f.cluster.K2VPort())
	}
	s.S3Region = f.cluster.Region()
}
