package cluster

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

// countReplicas counts a node as ready while it works, even if its Pod is outdated.
func (p *pass) countReplicas(s *v1beta2.GarageClusterStatus) {
	type tally struct{ wanted, ready int32 }
	storage, gateway := tally{wanted: p.c.AutoStorageReplicas()}, tally{wanted: p.c.AutoGatewayReplicas()}
	for _, node := range p.nodes.all() {
		tier := &storage
		if node.Spec.Gateway {
			tier = &gateway
		}
		if topology.Leaving(p.live.Object, node) {
			continue
		}
		if _, slotted := p.slotOf(node); !slotted {
			tier.wanted++
		}
		if p.unit(node).Up() {
			tier.ready++
		}
	}
	for _, pod := range topology.EdgePods(p.c.Name, p.pods.all()) {
		if p.edgePodUp(pod) {
			gateway.ready++
		}
	}
	s.StorageReplicas, s.StorageReadyReplicas = storage.wanted, min(storage.ready, storage.wanted)
	s.GatewayReplicas, s.GatewayReadyReplicas = gateway.wanted, min(gateway.ready, gateway.wanted)
	s.Replicas, s.ReadyReplicas = s.StorageReplicas+s.GatewayReplicas, s.StorageReadyReplicas+s.GatewayReadyReplicas

	scaled := labels.Set{core.LabelCluster: p.c.Name, core.LabelScaleTarget: "disabled"}
	if p.c.Spec.Storage != nil && p.c.StoragePolicy() == v1beta2.LayoutAuto {
		scaled = labels.Set{core.LabelCluster: p.c.Name, core.LabelStorageGroup: "default", core.LabelTier: core.TierStorage}
	} else if p.c.Shape() == v1beta2.ShapeEdge && p.c.GatewayPolicy() == v1beta2.LayoutAuto {
		scaled = labels.Set{core.LabelCluster: p.c.Name, core.LabelTier: core.TierGateway}
	}
	s.Selector, s.ScaleSelector, s.ScaleReplicas = core.LabelCluster+"="+p.c.Name, scaled.String(), 0
	for _, pod := range p.pods.all() {
		if pod.DeletionTimestamp == nil && scaled.AsSelector().Matches(labels.Set(pod.Labels)) {
			s.ScaleReplicas++
		}
	}
}

func (p *pass) edgePodUp(pod *corev1.Pod) bool {
	return topology.Serving(pod) && slices.ContainsFunc(p.c.Status.Nodes, func(n v1beta2.NodeStatus) bool { return n.PodName == pod.Name && n.Connected })
}

func (p *pass) describeEndpoints(s *v1beta2.GarageClusterStatus) {
	at := func(service string, port int32) string {
		return fmt.Sprintf("%s.%s.svc.%s:%d", service, p.c.Namespace, p.ClusterDomain, port)
	}
	admin := at(p.c.Name, p.c.AdminPort())
	s.Endpoints = &v1beta2.Endpoints{S3: at(p.c.Name, p.c.S3Port()), Admin: admin, Metrics: admin, RPC: at(p.c.Name+"-headless", p.c.RPCPort())}
	if p.c.WebEnabled() {
		s.Endpoints.Web = at(p.c.Name, p.c.WebPort())
	}
	if p.c.Spec.K2VAPI != nil {
		s.Endpoints.K2V = at(p.c.Name, p.c.K2VPort())
	}
	s.S3Region = p.c.Region()
}
