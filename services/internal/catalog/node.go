package catalog

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/resource"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/catalog/judge"
	"github.com/pitcrew/pitcrew/services/internal/model/format"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Node is the GarageNode kind.
var Node = kube.Namespaced[v1beta1.GarageNode](
	core.Group, "v1beta1", core.KindNode, "garagenodes")

var nodeDescriptor = Descriptor{
	Type:             Node.Type,
	ShortNames:       []string{"gn"},
	Installed:        true,
	InStatus:         true,
	ValidateWrite:    judge.Node,
	ValidateDeletion: judge.NodeDeletion,
	HoldsData:        true,
	Summarize:        fromJSON(summarizeNode),
	Columns: []Column{
		{"CLUSTER", false, func(s *pitcrewv1.Summary) any { return s.GetNode().GetCluster().GetName() }},
		{"ZONE", false, func(s *pitcrewv1.Summary) any { return s.GetNode().GetZone() }},
		{"CAPACITY", false, func(s *pitcrewv1.Summary) any { return format.Size(s.GetNode().GetCapacityBytes()) }},
		{"ID", true, func(s *pitcrewv1.Summary) any { return s.GetNode().GetNodeId() }},
	},
}

func summarizeNode(n *v1beta1.GarageNode) *pitcrewv1.Summary {
	s := n.Status
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_Node{Node: &pitcrewv1.Node{
		Metadata: metadata(core.KindNode, &n.ObjectMeta),
		State:    state(n.Generation, s.ObservedGeneration, string(s.Phase), s.Conditions, s.Problems),
		Cluster:  reference(core.KindCluster, n.Spec.ClusterRef.From(n.Namespace)), NodeId: s.NodeID,
		Zone:    cmp.Or(s.Zone, n.Spec.Zone),
		Gateway: n.Spec.Gateway, External: n.Spec.External != nil, CapacityBytes: bytesOf(n.Spec.Capacity),
		Connected: s.Connected, InLayout: s.InLayout,
	}}}
}

func bytesOf(q *resource.Quantity) int64 {
	if q == nil {
		return 0
	}
	return q.Value()
}
