package render

import (
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/fieldtest"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

func TestEveryFieldTakesEffectOrIsCalledOut(t *testing.T) {
	plain, _ := read(t, "plain")
	edge, _ := read(t, "edge")
	full, nodes := read(t, "full")
	withoutCA := full.DeepCopy() // The Secret would hide caCert.
	withoutCA.Spec.Discovery.Consul.CACertSecretRef = nil

	recent := full.DeepCopy()
	recent.Status.Image = ""

	fieldtest.Kind[v1beta2.GarageCluster]{
		Bases:   []*v1beta2.GarageCluster{plain, full, edge, withoutCA, recent},
		Outcome: func(c *v1beta2.GarageCluster) any { return rendered(c) },
		Except:  slices.Concat(fieldtest.AdapterClusterFields, fieldtest.PlannerClusterFields, fieldtest.RouteClusterFields),
		Faults:  validate.Cluster, Warnings: validate.ClusterWarnings,
		CalledOut: []string{
			"spec.layoutManagement.minNodesHealthy", "spec.security.tls", "spec.publicEndpoint.externalIP",
			"spec.connectTo.clusterRef.kubeConfigSecretRef",
			"spec.storage.metadata.paths", "spec.storage.metadata.volumeClaimTemplateSpec",
			"spec.gateway.metadata.paths", "spec.gateway.metadata.volumeClaimTemplateSpec",
			"spec.storage.data.volumeClaimTemplateSpec", "spec.storage.data.paths.volume.volumeClaimTemplateSpec",
		},
		ReadBy: map[string][]string{
			"spec.network.rpcSecretRef": {
				"reconciler/internal/cluster:rpcSource", "api/garage/v1beta2:RPCSecretRef",
			},
			"spec.connectTo.rpcSecretRef": {
				"reconciler/internal/cluster:rpcSource", "api/garage/v1beta2:RPCSecretRef",
			},
			"spec.webApi.scheme":             {"adapter/internal/connection:webOf"},
			"spec.connectTo.clusterRef.name": {"reconciler/internal/cluster:targetName"},
			// Validation refuses every namespace but the cluster's own, so nothing else needs to read it.
			"spec.connectTo.clusterRef.namespace":  {"api/validate:connectTo", "api/validate:localClusterRef"},
			"spec.storage.nodeLocalPools.selector": {"reconciler/internal/cluster:fillPool", "api/garage/v1beta2:Pools"},
		},
	}.Check(t)

	slot := given(plain).SlotNode("storage", 0, "n")
	onNodePort := slot.DeepCopy()
	onNodePort.Spec.PublicEndpoint = &core.PublicEndpoint{
		Type: core.EndpointNodePort, NodePort: &core.NodePortEndpoint{BasePort: 30000},
	}
	poolFields := []string{"spec.nodeLocalPoolName", "spec.kubernetesNodeName"}
	fieldtest.Kind[v1beta1.GarageNode]{
		Bases:   append(nodes, slot, onNodePort, given(full).SlotNode("storage", 0, "n")),
		Outcome: func(n *v1beta1.GarageNode) any { return rendered(plain, n) },
		Except:  slices.Concat(fieldtest.AdapterNodeFields, fieldtest.PlannerNodeFields, poolFields),
		Faults:  validate.Node, Warnings: validate.NodeWarnings,
		CalledOut: []string{
			"spec.clusterRef.kubeConfigSecretRef", "spec.publicEndpoint.externalIP",
			"spec.publicEndpoint.loadBalancer.perNode",
			"spec.storage.metadata.path", "spec.storage.metadata.readOnly",
			"spec.storage.data.path", "spec.storage.data.readOnly",
		},
		ReadBy: map[string][]string{
			"spec.clusterRef": {
				"adapter/internal/cluster:loadMembers", "api/garage/v1beta1:Cluster", "api/garage/core:From",
			},
		},
	}.Check(t)

	pod := &corev1.Pod{Spec: corev1.PodSpec{NodeName: "host"}}
	pod.Labels = map[string]string{core.LabelNodeLocalPool: "pool"}
	fieldtest.Kind[v1beta1.GarageNode]{
		Bases:   []*v1beta1.GarageNode{given(plain).PoolNode(v1beta2.NodeLocalPool{Name: "pool"}, "host")},
		Outcome: func(n *v1beta1.GarageNode) any { return topology.PodOf(n, []*corev1.Pod{pod}) },
		Only:    poolFields,
	}.Check(t)
}

func rendered(cluster *v1beta2.GarageCluster, nodes ...*v1beta1.GarageNode) []any {
	var objects []any
	everything(cluster, nodes, func(_ string, object any) { objects = append(objects, object) })
	return objects
}
