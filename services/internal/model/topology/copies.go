package topology

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// NeedOf returns what the storage node with that id must do before it counts as a copy. A node of which nothing is
// on record needs nothing: it is another site's, or the adapter has not looked since Pitcrew was upgraded.
func NeedOf(cluster *v1beta2.GarageCluster, id string) v1beta2.CopyNeed {
	for _, held := range optional.OrZero(cluster.Status.Redundancy).Copies {
		if held.NodeID == id {
			return held.Needs
		}
	}
	return ""
}

// emptied reports whether a node has lost what it held, and is not yet shown to hold it again.
func emptied(need v1beta2.CopyNeed) bool {
	return need == v1beta2.NeedsRefill || need == v1beta2.NeedsRestoreTables
}

// Refilling returns why a node's new disk does not count as a copy yet, or nil.
func Refilling(cluster *v1beta2.GarageCluster, node *v1beta1.GarageNode) *fault.Fault {
	if NeedOf(cluster, node.Status.NodeID) != v1beta2.NeedsRefill {
		return nil
	}
	return fault.Waiting(reason.Refilling, node.Name+" has a new disk that is not yet shown to hold its data",
		"wait before you replace another disk; the condition FullyReplicated says how far the proof has come")
}

// Broken reports whether a node's Garage runs, and cannot serve because its database is empty or damaged.
func Broken(node *v1beta1.GarageNode) bool {
	joined := optional.OrZero(meta.FindStatusCondition(node.Status.Conditions, core.ConditionJoined))
	return joined.Reason == reason.TablesLost || joined.Reason == reason.DatabaseDamaged
}

// AcceptsDataLoss reports whether the user has given up whatever only the node with that id holds.
func AcceptsDataLoss(node *v1beta1.GarageNode, id string) bool {
	return id != "" && strings.EqualFold(strings.TrimSpace(node.Annotations[core.AnnotationAcceptDataLoss]), id)
}

// RemovalBlocker returns why the target, which has the given id in Garage, must keep its role and its volumes, or nil.
//
// No node goes while another has lost its data. A node that is given up as lost hands nothing over, so it must also
// leave one node that counts as a copy among the holders of every partition.
func RemovalBlocker(
	cluster *v1beta2.GarageCluster, nodes []*v1beta1.GarageNode, target *v1beta1.GarageNode, id string,
) *fault.Fault {
	if AcceptsDataLoss(target, id) || target.Spec.Gateway {
		return nil
	}
	doubts := doubtsAboutOthers(cluster, id)
	// A target that is empty itself may go beside another empty one, or neither could ever be replaced.
	refilling := slices.IndexFunc(doubts, func(d doubt) bool { return d.emptied })
	var first doubt
	switch {
	case refilling >= 0 && !emptied(NeedOf(cluster, id)):
		first = doubts[refilling]
	case LostID(target) == id && len(doubts) > 0 && len(doubts) >= int(cluster.ReplicationFactor())-1:
		first = doubts[0]
	default:
		return nil
	}
	return fault.Waiting(reason.LastCopyAtRisk,
		fmt.Sprintf("the volumes of %s may hold the last copy of some data, because %s %s",
			target.Name, NameOf(nodes, first.id), first.why),
		fmt.Sprintf("keep those volumes until the other nodes are proven, or give that data up by annotating "+
			"GarageNode %s with %s=%s", target.Name, core.AnnotationAcceptDataLoss, id))
}

// doubt is why a storage node does not count as a copy.
type doubt struct {
	id, why string
	emptied bool
}

func doubtsAboutOthers(cluster *v1beta2.GarageCluster, id string) (doubts []doubt) {
	copies := optional.OrZero(cluster.Status.Redundancy).Copies
	for _, held := range copies {
		switch {
		case held.NodeID == id || held.Needs == "":
		case emptied(held.Needs):
			doubts = append(doubts, doubt{held.NodeID, "has lost its data and is not yet refilled", true})
		default:
			doubts = append(doubts, doubt{held.NodeID, "is not yet shown to hold all its data", false})
		}
	}
	for _, role := range cluster.Status.Nodes {
		if role.NodeID != id && role.Capacity != nil && !role.Connected && NeedOf(cluster, role.NodeID) == "" {
			doubts = append(doubts, doubt{role.NodeID, "is down", false})
		}
	}
	return doubts
}

// NameOf returns the name of the GarageNode with that id, or else the start of the id.
func NameOf(nodes []*v1beta1.GarageNode, id string) string {
	for _, node := range nodes {
		if node.Status.NodeID == id {
			return node.Name
		}
	}
	return fmt.Sprintf("node %.16s", id)
}
