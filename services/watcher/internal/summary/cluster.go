package summary

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// Cluster summarises a GarageCluster.
func Cluster(c *v1beta2.GarageCluster) *pitcrewv1.Summary {
	s := c.Status
	cluster := &pitcrewv1.Cluster{
		Metadata: metadata(core.KindCluster, &c.ObjectMeta), State: state(c.Generation, s.ObservedGeneration, string(s.Phase), s.Conditions, s.Problems),
		Shape: string(c.Shape()), Replicas: s.Replicas, ReadyReplicas: s.ReadyReplicas, LayoutVersion: s.LayoutVersion, S3Region: s.S3Region,
		Nodes: each(s.Nodes, func(n v1beta2.NodeStatus) *pitcrewv1.ClusterNode {
			return &pitcrewv1.ClusterNode{NodeId: n.NodeID, PodName: n.PodName, Zone: n.Zone, Gateway: n.Gateway, Connected: n.Connected, CapacityBytes: bytes(n.Capacity)}
		}),
	}
	if to := c.Spec.ConnectTo; to != nil && to.ClusterRef != nil {
		cluster.ConnectsTo = reference(core.KindCluster, to.ClusterRef.From(c.Namespace))
	}
	if s.Health != nil {
		cluster.Health = s.Health.Status
	}
	if s.BuildInfo != nil {
		cluster.GarageVersion = s.BuildInfo.Version
	}
	if s.Endpoints != nil {
		cluster.S3Endpoint = s.Endpoints.S3
	}
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_Cluster{Cluster: cluster}}
}

// Node summarises a GarageNode.
func Node(n *v1beta1.GarageNode) *pitcrewv1.Summary {
	s := n.Status
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_Node{Node: &pitcrewv1.Node{
		Metadata: metadata(core.KindNode, &n.ObjectMeta), State: state(n.Generation, s.ObservedGeneration, string(s.Phase), s.Conditions, s.Problems),
		Cluster: reference(core.KindCluster, n.Spec.ClusterRef.From(n.Namespace)), NodeId: s.NodeID, Zone: cmp.Or(s.Zone, n.Spec.Zone),
		Gateway: n.Spec.Gateway, External: n.Spec.External != nil, CapacityBytes: bytes(n.Spec.Capacity), Connected: s.Connected, InLayout: s.InLayout,
	}}}
}

func bytes(q *resource.Quantity) int64 {
	if q == nil {
		return 0
	}
	return q.Value()
}
