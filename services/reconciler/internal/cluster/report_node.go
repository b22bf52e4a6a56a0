package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/plan"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// reportOrphans handles the nodes of a cluster that does not exist. Their claims are always kept.
func (p *pass) reportOrphans(ctx context.Context, cluster kube.Ref) error {
	missing := fault.Waiting(reason.ClusterNotFound, fmt.Sprintf("GarageCluster %s does not exist", cluster), "create it").For(core.KindCluster, cluster)
	var errs []error
	for _, live := range p.nodes.lives() {
		if live.Deleting() {
			errs = append(errs, live.RemoveFinalizer(ctx, core.FinalizerNode))
		} else {
			errs = append(errs, live.MergeStatus(ctx, func(node *v1beta1.GarageNode) { conclude(node, missing) }))
		}
	}
	return errors.Join(errs...)
}

func conclude(node *v1beta1.GarageNode, outcome error) {
	s := &node.Status
	switch {
	case node.DeletionTimestamp != nil:
		s.Phase = core.PhaseDeleting
	case outcome == nil:
		s.Phase = core.PhaseReady
	case fault.Of(outcome).Class == fault.ClassTerminal, fault.Is(outcome, reason.IdentityChanged):
		s.Phase = core.PhaseFailed
	default:
		s.Phase = core.PhasePending
	}
	s.ObservedGeneration = node.Generation
	problem.Conclude(&s.Conditions, &s.Problems, node.Generation, outcome, reason.NodeReady, "the node is connected and has its role")
}

func (p *pass) reportNode(ctx context.Context, live *kube.Live[v1beta1.GarageNode], clusterOutcome error) error {
	err := live.MergeStatus(ctx, func(node *v1beta1.GarageNode) {
		conclude(node, p.nodeOutcome(node, clusterOutcome))
		s := &node.Status
		s.ManagedPVCs = nil
		for _, volume := range render.Volumes(node) {
			if claim := p.claims.get(volume.Claim); claim != nil && volume.Generated() {
				s.ManagedPVCs = append(s.ManagedPVCs, v1beta1.ManagedPVC{Name: claim.Name, UID: string(claim.UID)})
			}
		}
		var suspended *fault.Fault
		if node.Suspended() || p.c.Suspended() {
			suspended = fault.Waiting(reason.Suspended, "spec.maintenance.suspended is true on the node or its cluster", "")
		}
		setWhile(&s.Conditions, node.Generation, core.ConditionSuspended, suspended)
		if cycle := p.cycles[node.Name]; cycle != nil {
			status.Set(&s.Conditions, node.Generation, core.ConditionCycling, cycle.Reason != reason.CycleRefused, cycle.Reason, cycle.Error())
		} else if s.CyclePhase == "" {
			meta.RemoveStatusCondition(&s.Conditions, core.ConditionCycling)
		}
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// setWhile keeps a condition present and True for as long as there is something to say.
func setWhile(conditions *[]metav1.Condition, generation int64, kind string, news *fault.Fault) {
	if news == nil {
		meta.RemoveStatusCondition(conditions, kind)
	} else {
		status.Set(conditions, generation, kind, true, news.Reason, news.Error())
	}
}

// nodeOutcome returns why a node is not Ready, or nil. clusterOutcome is why the pass stopped short, if it did.
func (p *pass) nodeOutcome(node *v1beta1.GarageNode, clusterOutcome error) error {
	unit := p.unit(node)
	joined := optional.OrZero(meta.FindStatusCondition(node.Status.Conditions, core.ConditionJoined))
	prepared := optional.OrZero(meta.FindStatusCondition(node.Status.Conditions, core.ConditionDrainPrepared))
	switch {
	case p.nodeTroubles[node.Name] != nil:
		return p.nodeTroubles[node.Name]
	case p.stopping(node):
		return fault.Waiting(reason.Deleting, fmt.Sprintf("waiting for the Pod and the role of %s to go", node.Name), "if its host is gone for good, delete that Kubernetes Node")
	case topology.Leaving(p.live.Object, node) && prepared.Status == metav1.ConditionFalse:
		return beingDrained(node, prepared)
	case node.Spec.External == nil && unit.Pod == nil && clusterOutcome != nil:
		return clusterOutcome
	case topology.IdentityChanged(node):
		return problem.FromCondition(joined, node.Status.Problems)
	}
	if node.Spec.External == nil {
		if trouble := plan.Diagnose("the workload of "+node.Name, unit.Pod, p.claimsByName()); trouble != nil {
			return trouble
		}
	}
	switch {
	case joined.Status == metav1.ConditionFalse:
		return problem.FromCondition(joined, node.Status.Problems)
	case topology.Refilling(p.live.Object, node) != nil:
		return topology.Refilling(p.live.Object, node)
	case !unit.Up() || joined.ObservedGeneration != node.Generation:
		return fault.Waiting(reason.AwaitingAdapter, fmt.Sprintf("waiting for %s to be seen in the cluster", node.Name), "")
	case unit.Outdated && !node.Suspended() && !topology.Leaving(p.live.Object, node):
		return fault.Waiting(reason.RollingOut, fmt.Sprintf("the Pod of %s waits for its turn to be replaced", node.Name), "")
	}
	return nil
}

func (p *pass) claimsByName() map[string]*corev1.PersistentVolumeClaim {
	claims := map[string]*corev1.PersistentVolumeClaim{}
	for name, live := range p.claims {
		claims[name] = live.Object
	}
	return claims
}

// beingDrained repeats what the adapter says in a node's DrainPrepared condition, which may be empty.
func beingDrained(node *v1beta1.GarageNode, prepared *metav1.Condition) *fault.Fault {
	said := problem.FromCondition(prepared, node.Status.Problems)
	cause := fmt.Sprintf("%s is being drained: %s", node.Name, cmp.Or(said.Cause, "waiting for the adapter"))
	return fault.Waiting(reason.Draining, cause, said.Remedy)
}
