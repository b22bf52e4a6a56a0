package node

import (
	"cmp"
	"slices"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// drainBlocker asks again, of what Garage says now, whether a drain that has not yet changed the layout may start.
func (s *Survey) drainBlocker() *fault.Fault {
	if s.Cluster.Status.StorageDrain.LayoutVersion > 0 {
		return nil
	}
	targets := slices.DeleteFunc(slices.Clone(s.Nodes),
		func(n *v1beta1.GarageNode) bool { return !topology.InDrain(s.Cluster, n) })
	if len(targets) == 0 ||
		slices.ContainsFunc(targets, func(n *v1beta1.GarageNode) bool { return !topology.Leaving(s.Cluster, n) }) {
		return fault.Waiting(reason.DrainQueued, "the drain is being withdrawn", "")
	}
	return s.blockerOf(targets)
}

func (s *Survey) blockerOf(targets []*v1beta1.GarageNode) *fault.Fault {
	return topology.DrainBlocker(s.present(), s.Nodes, targets)
}

// Evidence returns what is proved about a member's data, which is nothing once it is no longer leaving.
func (s *Survey) Evidence(m *Member) *v1beta1.DrainEvidence {
	node, drain := m.Node, s.Cluster.Status.StorageDrain
	inDrain := topology.InDrain(s.Cluster, node)
	switch {
	case !inDrain && !topology.Leaving(s.Cluster, node):
		return nil
	case !s.Observed():
		return node.Status.Drained
	case s.Layout.Role(m.ID).Stores():
		return nil
	case node.Status.Drained != nil:
		return node.Status.Drained
	case inDrain && drain.CompletedAt != nil:
		return &v1beta1.DrainEvidence{
			NodeID: node.Status.NodeID, PodUID: string(optional.OrZero(m.Pod).UID), LayoutVersion: drain.LayoutVersion,
			Emptied: drain.RequiresEmptyQueue && len(drain.UnavailableSourceNodeIDs) == 0,
		}
	case s.neverHeldData() && m.ID != "":
		return &v1beta1.DrainEvidence{NodeID: node.Status.NodeID, PodUID: string(optional.OrZero(m.Pod).UID)}
	}
	return nil
}

// Preparation returns what still stands between a leaving member and its deletion, or nil.
func (s *Survey) Preparation(m *Member, evidence *v1beta1.DrainEvidence, drainWaits *fault.Fault) *fault.Fault {
	node := m.Node
	proved := evidence != nil || node.Spec.Gateway || node.Status.NodeID == ""
	hasRole := node.Status.InLayout
	if s.Observed() {
		hasRole = s.Layout.Role(m.ID) != nil
	}
	switch {
	case proved && (topology.Retiring(node) || !hasRole):
		return nil
	case !s.Observed():
		return fault.Waiting(reason.NoNodeAnswers, "waiting for Garage to answer", "")
	case proved:
		return fault.Waiting(reason.RemovingRole, "it holds no data that the others lack; waiting for its role to go", "")
	case topology.InDrain(s.Cluster, node):
		return cmp.Or(drainWaits, fault.Waiting(reason.GarageUnreachable, "waiting for Garage to answer", ""))
	}
	targets := []*v1beta1.GarageNode{node}
	if topology.DrainsSite(s.Cluster) {
		targets = s.Nodes
	}
	if blocker := s.blockerOf(targets); blocker != nil {
		return blocker
	}
	return fault.Waiting(reason.DrainQueued,
		"waiting for its turn: a cluster has one drain or rollout at a time, and none while it is suspended", "")
}
