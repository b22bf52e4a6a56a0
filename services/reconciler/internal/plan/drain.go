// Package plan decides a cluster's long operations, and why a node is not ready. It is pure: package cluster
// observes and acts. docs/cluster-operations.md has the state tables that it follows.
package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// Drain returns what status.storageDrain should be, and why a drain that is asked for cannot start.
func Drain(cluster *v1beta2.GarageCluster, units []Unit, now time.Time) (*v1beta2.StorageDrain, *fault.Fault) {
	var nodes []*v1beta1.GarageNode
	for _, u := range units {
		nodes = append(nodes, u.Node)
	}
	asking := filter(nodes, func(n *v1beta1.GarageNode) bool {
		paused := (n.Suspended() || cluster.Suspended()) && n.DeletionTimestamp == nil && cluster.DeletionTimestamp == nil
		return topology.Leaving(cluster, n) && !topology.Drained(n) && !paused
	})
	if claim := cluster.Status.StorageDrain; claim != nil {
		return continueDrain(cluster, claim.DeepCopy(), nodes, filter(asking, topology.Lost))
	}
	if len(asking) == 0 || cluster.Status.StorageRollout != nil {
		return nil, nil
	}

	// Dead nodes go first and together, since each would hold up the drain of any other.
	targets := filter(asking, topology.Lost)
	if len(targets) == 0 {
		targets = []*v1beta1.GarageNode{slices.MaxFunc(asking, ByOrdinal)}
	}
	actor := v1beta2.DrainActor{
		APIVersion: core.Group + "/v1beta1", Kind: core.KindNode, Name: targets[0].Name, UID: string(targets[0].UID),
	}
	if topology.DrainsSite(cluster) {
		targets = filter(nodes, func(n *v1beta1.GarageNode) bool {
			return n.Status.NodeID != "" && (n.Spec.Gateway || !topology.Drained(n))
		})
		actor = v1beta2.DrainActor{
			APIVersion: core.Group + "/v1beta2", Kind: core.KindCluster, Name: cluster.Name, UID: string(cluster.UID),
		}
	}
	if blocker := topology.DrainBlocker(cluster, nodes, targets); blocker != nil {
		return nil, blocker
	}
	// No Pod is replaced while a node is dead, so the removal of one cannot wait for that.
	weaklyConsistent := slices.IndexFunc(units, func(u Unit) bool {
		return u.weaklyConsistent() && !topology.Lost(u.Node)
	})
	if weaklyConsistent >= 0 && !slices.ContainsFunc(targets, topology.Lost) {
		cause := fmt.Sprintf("Pod %s still runs in the mode %s; the drain starts once it has been replaced",
			units[weaklyConsistent].Pod.Name, units[weaklyConsistent].Mode)
		return nil, fault.Waiting(reason.NotConsistent, cause, "")
	}
	actor.Namespace = cluster.Namespace
	claim := &v1beta2.StorageDrain{
		Actor: actor, StartedAt: metav1.Time{Time: now}, TransactionID: topology.Digest(actor.UID+now.String(), 16),
	}
	setTargets(cluster, claim, targets)
	return claim, nil
}

func continueDrain(
	cluster *v1beta2.GarageCluster, claim *v1beta2.StorageDrain, nodes, lost []*v1beta1.GarageNode,
) (*v1beta2.StorageDrain, *fault.Fault) {
	targets := filter(nodes, func(n *v1beta1.GarageNode) bool { return topology.InDrain(cluster, n) })
	switch {
	case !slices.ContainsFunc(targets, func(n *v1beta1.GarageNode) bool { return !topology.Drained(n) }):
		return nil, nil // Each node carries its own evidence from here on.
	case claim.LayoutVersion == 0 &&
		slices.ContainsFunc(targets, func(n *v1beta1.GarageNode) bool { return !topology.Leaving(cluster, n) }):
		return nil, nil // The request was withdrawn before the drain changed anything.
	case claim.CompletedAt != nil:
		return claim, nil
	}
	// A node cannot be taken out of a drain again. So a dead node is added only if Garage will accept its removal.
	var blocker *fault.Fault
	if more := filter(lost, func(n *v1beta1.GarageNode) bool { return !topology.InDrain(cluster, n) }); len(more) > 0 {
		blocker = topology.TooFewRemain(cluster, slices.Concat(more, targets))
		for _, node := range more {
			blocker = cmp.Or(blocker, topology.RemovalBlocker(cluster, nodes, node, node.Status.NodeID))
		}
		if blocker == nil {
			targets = append(targets, more...)
		}
	}
	setTargets(cluster, claim, targets)
	return claim, blocker
}

func setTargets(cluster *v1beta2.GarageCluster, claim *v1beta2.StorageDrain, targets []*v1beta1.GarageNode) {
	ids := func(keep func(*v1beta1.GarageNode) bool) (ids []string) {
		for _, node := range filter(targets, keep) {
			ids = append(ids, node.Status.NodeID)
		}
		slices.Sort(ids)
		return ids
	}
	claim.RoleRemovalNodeIDs = ids(func(*v1beta1.GarageNode) bool { return true })
	claim.RemovedStorageNodeIDs = ids(func(n *v1beta1.GarageNode) bool { return !n.Spec.Gateway })
	claim.UnavailableSourceNodeIDs = ids(topology.Lost)
	claim.TargetHash = topology.Digest(strings.Join(claim.RoleRemovalNodeIDs, ","), 16)
	claim.RequiresEmptyQueue = len(claim.UnavailableSourceNodeIDs) == 0 &&
		slices.ContainsFunc(targets, func(n *v1beta1.GarageNode) bool {
			return !n.Spec.Gateway && (Ephemeral(n) || len(render.Volumes(n)) > 0 && DeletesClaims(cluster, n))
		})
}

// DeletesClaims reports whether the retention policy deletes a node's generated claims along with the node.
func DeletesClaims(cluster *v1beta2.GarageCluster, node *v1beta1.GarageNode) bool {
	policy := optional.OrZero(optional.OrZero(cluster.Spec.Storage).PVCRetentionPolicy)
	if node.Spec.Gateway {
		policy = optional.OrZero(optional.OrZero(cluster.Spec.Gateway).PVCRetentionPolicy)
	}
	if node.Annotations[topology.AnnotationRetire] == "true" && node.Status.CyclePhase == "" &&
		cluster.DeletionTimestamp == nil {
		return policy.WhenScaled == "Delete"
	}
	return policy.WhenDeleted == "Delete"
}

// Ephemeral reports whether a node keeps data or its identity in a volume that is deleted with its Pod.
func Ephemeral(node *v1beta1.GarageNode) bool {
	return slices.ContainsFunc(render.Volumes(node), func(v render.Volume) bool { return v.Claim == "" })
}

// ByOrdinal orders nodes by their slots, then by name. The last node is the first to be removed.
func ByOrdinal(a, b *v1beta1.GarageNode) int {
	first, _ := topology.Ordinal(a.Labels[core.LabelAutoNodeSlot])
	second, _ := topology.Ordinal(b.Labels[core.LabelAutoNodeSlot])
	return cmp.Or(cmp.Compare(first, second), strings.Compare(a.Name, b.Name))
}

// Retirements returns those of the surplus nodes to drain and delete now, and why the others must stay. Storage nodes
// are retired one at a time, and none is retired unless all of the surplus can be.
func Retirements(
	cluster *v1beta2.GarageCluster, nodes, surplus []*v1beta1.GarageNode,
) ([]*v1beta1.GarageNode, *fault.Fault) {
	holdsData := func(n *v1beta1.GarageNode) bool { return !topology.Drained(n) && cluster.Status.LayoutVersion > 0 }
	now := filter(surplus, func(n *v1beta1.GarageNode) bool { return !holdsData(n) })
	storing := filter(surplus, holdsData)
	busy := cluster.Status.StorageDrain != nil ||
		slices.ContainsFunc(nodes, func(n *v1beta1.GarageNode) bool { return topology.Retiring(n) && !n.Spec.Gateway })
	if len(storing) == 0 || busy {
		return now, nil
	}
	slices.SortFunc(storing, func(a, b *v1beta1.GarageNode) int { return ByOrdinal(b, a) })
	if blocker := topology.DrainBlocker(cluster, nodes, storing); blocker != nil {
		return now, blocker
	}
	return append(now, storing[0]), nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
