package plan

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// Unit is a node with the Pod that runs it.
type Unit struct {
	Node *v1beta1.GarageNode
	// Pod is nil while there is none.
	Pod *corev1.Pod
	// Outdated means that the Pod, or the template that makes it, is not of the wanted Revision.
	Outdated                       bool
	Revision, ConfigHash, Workload string
	// Mode is the consistency mode in the Pod's own configuration, if that is known.
	Mode string
}

// identified reports whether the adapter has found the node's identity in its present Pod.
func (u Unit) identified() bool {
	return topology.Running(u.Pod) && u.Node.Status.ObservedPodUID == string(u.Pod.UID)
}

// Up reports whether the node is a working part of its cluster, on the evidence about its present Pod.
func (u Unit) Up() bool {
	joined := meta.IsStatusConditionTrue(u.Node.Status.Conditions, core.ConditionJoined)
	return joined && (u.Node.Spec.External != nil || u.identified() && topology.Serving(u.Pod))
}

// down reports whether replacing the Pod takes nothing away from the cluster.
func (u Unit) down() bool {
	return !topology.Running(u.Pod) || !topology.Serving(u.Pod) && (!u.identified() || !u.Node.Status.Connected)
}

// weaklyConsistent reports whether the Pod still runs in a mode under which a drain can lose a write.
// A storage Pod with an EmptyDir can only be replaced by a drain, so it cannot count.
func (u Unit) weaklyConsistent() bool {
	return topology.Running(u.Pod) && u.Mode != "" && u.Mode != v1beta2.ConsistencyConsistent &&
		(u.Node.Spec.Gateway || !Ephemeral(u.Node))
}

// Unjoined reports whether a node's Pod may be replaced at any time, because it has never been part of a cluster.
func Unjoined(cluster *v1beta2.GarageCluster, u Unit) bool {
	adapterLooked := meta.FindStatusCondition(cluster.Status.Conditions, topology.ConditionLayoutReady) != nil
	return u.Node.Status.NodeID == "" && !topology.Serving(u.Pod) ||
		cluster.Status.LayoutVersion == 0 && adapterLooked && !u.Node.Status.InLayout && !topology.Serving(u.Pod)
}

// Rollout returns what status.storageRollout should be, and what the rollout waits for if it is not done. The node
// that it names is the one whose template and Pod may be replaced.
func Rollout(cluster *v1beta2.GarageCluster, units []Unit) (*v1beta2.StorageRollout, *fault.Fault) {
	units = filter(units, func(u Unit) bool { return u.Node.Spec.External == nil })
	rollable := func(u Unit) bool {
		// A node that is leaving is left running, unless a drain waits for its new Pod.
		return !u.Node.Suspended() &&
			(!topology.Leaving(cluster, u.Node) || u.weaklyConsistent() || u.down() && !topology.Drained(u.Node))
	}
	if claim := cluster.Status.StorageRollout; claim != nil {
		i := slices.IndexFunc(units, func(u Unit) bool { return string(u.Node.UID) == claim.GarageNodeUID })
		if i >= 0 && rollable(units[i]) && !topology.Lost(units[i].Node) && !topology.IdentityChanged(units[i].Node) &&
			(units[i].Outdated || !units[i].identified()) {
			next := *claim
			next.DesiredPodSpecHash, next.DesiredConfigHash = units[i].Revision, units[i].ConfigHash
			return &next, replacing(units[i])
		}
	}

	givenUp := func(u Unit) bool { return topology.Lost(u.Node) && topology.Leaving(cluster, u.Node) }
	outdated := filter(units, func(u Unit) bool {
		return u.Outdated && rollable(u) && !Unjoined(cluster, u) && !givenUp(u)
	})
	if len(outdated) == 0 {
		return nil, nil
	}
	if cluster.Status.StorageDrain != nil { // The drain may be waiting for a Pod that only a new spec can mend.
		outdated = filter(outdated, Unit.down)
		if len(outdated) == 0 {
			return nil, fault.Waiting(reason.RollingOut, "the Pods are replaced once the drain has finished", "")
		}
	}
	slices.SortFunc(outdated, func(a, b Unit) int { return ByOrdinal(b.Node, a.Node) })
	losesData := func(u Unit) bool {
		return !u.Node.Spec.Gateway && Ephemeral(u.Node) && u.Pod != nil && u.Pod.DeletionTimestamp == nil
	}
	safe := filter(outdated, func(u Unit) bool { return !losesData(u) })
	if len(safe) == 0 {
		return nil, fault.Waiting(reason.RolloutWouldLoseData,
			fmt.Sprintf("Pod %s is outdated, and replacing it would empty its EmptyDir volumes", outdated[0].Pod.Name),
			fmt.Sprintf("replace the node with the annotation %s=true, or revert the change", core.AnnotationCycle))
	}
	next := safe[max(0, slices.IndexFunc(safe, Unit.down))]
	if !next.down() {
		if waiting := unhealthy(cluster, units); waiting != "" {
			return nil, fault.Waiting(reason.RollingOut,
				fmt.Sprintf("%d Pods are outdated; before the next is replaced, %s", len(outdated), waiting), "")
		}
	}
	return &v1beta2.StorageRollout{
		GarageNodeName: next.Node.Name, GarageNodeUID: string(next.Node.UID), GarageNodeID: next.Node.Status.NodeID,
		NodeLocalPoolName: next.Node.Spec.NodeLocalPoolName, KubernetesNodeName: next.Node.Spec.KubernetesNodeName,
		WorkloadUID: next.Workload, PreviousPodUID: string(optional.OrZero(next.Pod).UID),
		DesiredPodSpecHash: next.Revision, DesiredConfigHash: next.ConfigHash,
		RecoveryRequest: cluster.Annotations[core.AnnotationRecoverStorageRollout],
	}, replacing(next)
}

func replacing(u Unit) *fault.Fault {
	return fault.Waiting(reason.RollingOut, fmt.Sprintf("replacing the Pod of %s", u.Node.Name), "")
}

// unhealthy says what must happen before a working Pod may be stopped. It returns "" if one may be stopped now.
func unhealthy(cluster *v1beta2.GarageCluster, units []Unit) string {
	for _, u := range units {
		if !u.Up() && (!topology.Leaving(cluster, u.Node) || !topology.Drained(u.Node)) {
			return u.Node.Name + " must be back"
		}
	}
	layout := optional.OrZero(meta.FindStatusCondition(cluster.Status.Conditions, topology.ConditionLayoutReady))
	if layout.Status != metav1.ConditionTrue || layout.ObservedGeneration != cluster.Generation {
		return "LayoutReady must be True"
	}
	if !optional.OrZero(cluster.Status.Health).Healthy {
		return "every storage node must be connected"
	}
	return ""
}
