package node

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// annotationSucceeds holds the UID of the node that this one was made to replace.
const annotationSucceeds = "pitcrew.dev/succeeds"

// CycleActions replaces each node that asks for it with one on fresh volumes: add, sync, then drain the old.
// It also returns, by node name, how far each cycle has come or why it is refused.
func CycleActions(cluster *v1beta2.GarageCluster, units []Unit) (actions []Action, states map[string]*fault.Fault) {
	states = map[string]*fault.Fault{}
	for _, u := range units {
		node := u.Node
		// The successor is made before the phase is written, so it may be all that shows a cycle which was called off.
		leftOver := func(other Unit) bool { return Abandoned(other.Node, node) && other.Node.Name == successorName(node) }
		cycling := node.Annotations[core.AnnotationCycle] == "true" || node.Status.CyclePhase != "" ||
			slices.ContainsFunc(units, leftOver)
		if !cycling || node.Suspended() || node.DeletionTimestamp != nil {
			continue
		}
		var next []Action
		successor := unitNamed(units, successorName(node))
		switch refusal := cycleRefusal(cluster, u, successor.Node); {
		case cycleCancelled(node):
			next, states[node.Name] = cancelCycle(node, successor.Node)
		case node.Status.CyclePhase == "" && replacesAnother(node, units):
			// Calling off the first cycle would retire this node, and leave its successor in the slot beside the original.
			states[node.Name] = fault.Waiting(reason.CycleRefused, "the node is still replacing another",
				"its own cycle starts once that node has gone")
		case refusal != "":
			states[node.Name] = fault.Waiting(reason.CycleRefused, refusal,
				"remove the annotation, add a node yourself, and drain this one")
		default:
			next, states[node.Name] = advanceCycle(cluster, u, successor)
		}
		actions = append(actions, next...)
	}
	return actions, states
}

func replacesAnother(node *v1beta1.GarageNode, units []Unit) bool {
	uid := node.Annotations[annotationSucceeds]
	return uid != "" && slices.ContainsFunc(units, func(u Unit) bool { return string(u.Node.UID) == uid })
}

// cycleCancelled reports whether a node's cycle has been called off, which it can be until the node starts to go.
func cycleCancelled(node *v1beta1.GarageNode) bool {
	return node.Status.CyclePhase != v1beta1.CycleDraining && node.Annotations[core.AnnotationCycle] != "true"
}

// Abandoned reports whether a node was made to replace one of the others, in a cycle that has been called off.
func Abandoned(node *v1beta1.GarageNode, others ...*v1beta1.GarageNode) bool {
	uid := node.Annotations[annotationSucceeds]
	return uid != "" && slices.ContainsFunc(others, func(original *v1beta1.GarageNode) bool {
		return string(original.UID) == uid && cycleCancelled(original)
	})
}

// cancelCycle retires the successor, and ends the cycle once that has gone.
func cancelCycle(node, successor *v1beta1.GarageNode) ([]Action, *fault.Fault) {
	if successor == nil || !Abandoned(successor, node) {
		return []Action{SetCyclePhase{Node: node.Name}}, nil
	}
	cause := fmt.Sprintf("the cycle is cancelled, and %s is being retired", successor.Name)
	return retireOnce(successor), fault.Waiting(cmp.Or(node.Status.CyclePhase, v1beta1.CycleProvisioning), cause, "")
}

func cycleRefusal(cluster *v1beta2.GarageCluster, u Unit, successor *v1beta1.GarageNode) string {
	switch {
	case u.Node.Status.CyclePhase != "":
		return ""
	case u.Node.Spec.Gateway || !u.HasVolumes:
		return "only a storage node with a StatefulSet of its own can be cycled"
	case u.Irreplaceable:
		return "a replacement cannot share this node's existing claim or public address"
	case topology.Leaving(cluster, u.Node):
		return "the node is leaving already"
	case successor != nil && successor.Annotations[annotationSucceeds] != string(u.Node.UID):
		return fmt.Sprintf("its replacement's name, %s, is taken", successor.Name)
	case successor == nil && u.LeftoverClaim != "":
		return fmt.Sprintf("its replacement would reuse the claim %s, left by an earlier cycle, "+
			"unless you delete that, and lose what a drained node left on it", u.LeftoverClaim)
	}
	return ""
}

func advanceCycle(cluster *v1beta2.GarageCluster, original, successor Unit) (actions []Action, state *fault.Fault) {
	node := original.Node
	name, phase := successorName(node), v1beta1.CycleProvisioning
	switch {
	case node.Status.CyclePhase == v1beta1.CycleDraining:
		phase = v1beta1.CycleDraining
		// The successor may have died and been deleted. Too few nodes could then remain for the drain ever to start.
		if successor.Node == nil && !original.Surplus && !topology.InDrain(cluster, node) && !topology.Drained(node) {
			actions = append(actions, CreateSuccessor{node.Name, SuccessorOf(node)})
		}
	case successor.Node == nil:
		actions = append(actions, CreateSuccessor{node.Name, SuccessorOf(node)})
	case hasSynced(cluster, successor):
		phase = v1beta1.CycleDraining
	case successor.Node.Status.InLayout:
		phase = v1beta1.CycleSyncing
	}
	if phase != node.Status.CyclePhase {
		actions = append(actions, SetCyclePhase{node.Name, phase, name, optional.OrZero(successor.Node).Status.NodeID})
	}
	if phase == v1beta1.CycleDraining {
		actions = append(actions, retireOnce(node)...)
	}
	return actions, fault.Waiting(phase, name+" is replacing this node", "")
}

func hasSynced(cluster *v1beta2.GarageCluster, u Unit) bool {
	return meta.IsStatusConditionTrue(cluster.Status.Conditions, topology.ConditionLayoutReady) &&
		cluster.Status.LayoutVersion >= u.Node.Status.LayoutVersion && u.Up() && !topology.Leaving(cluster, u.Node)
}

// successorName returns the name of a node's replacement. A cycle that is under way keeps the name that it began with.
func successorName(node *v1beta1.GarageNode) string {
	if node.Status.CyclePhase != "" && node.Status.CycleSiblingName != "" {
		return node.Status.CycleSiblingName
	}
	return topology.DNSLabel(node.Name+"-cycle", validate.LongestStatefulSetName)
}

// StartEmpty keeps a node that is to be made from being filled from a backup, which would give it another's identity.
func StartEmpty(node *v1beta1.GarageNode) {
	storage := optional.OrZero(node.Spec.Storage)
	optional.OrZero(storage.Metadata).DataSourceRef, optional.OrZero(storage.Data).DataSourceRef = nil, nil
	for i := range storage.DataPaths {
		storage.DataPaths[i].DataSourceRef = nil
	}
}

// SuccessorOf returns the GarageNode that would replace a node in a cycle.
func SuccessorOf(node *v1beta1.GarageNode) *v1beta1.GarageNode {
	successor := &v1beta1.GarageNode{Spec: *node.Spec.DeepCopy(), ObjectMeta: metav1.ObjectMeta{
		Name: successorName(node), Namespace: node.Namespace, OwnerReferences: node.OwnerReferences,
		Labels: maps.Clone(node.Labels), Annotations: map[string]string{annotationSucceeds: string(node.UID)},
		Finalizers: []string{core.FinalizerNode},
	}}
	successor.Spec.NodeID = ""
	StartEmpty(successor)
	if i := slices.Index(successor.Spec.Tags, node.Name+"-0"); i >= 0 {
		successor.Spec.Tags[i] = successor.Name + "-0"
	}
	return successor
}
