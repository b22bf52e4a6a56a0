package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/plan"
)

// report writes the nodes' status, then the cluster's, so that a Ready cluster has Ready nodes.
func (p *pass) report(ctx context.Context, outcome error) error {
	var err error
	for _, live := range p.nodes.lives() {
		err = errors.Join(err, p.reportNode(ctx, live, outcome))
	}
	if p.c.Shape() == v1beta2.ShapeHandle {
		return err // Package handle concludes for it.
	}
	before := p.c.Status.Conditions
	// A compare-and-swap, because the conclusion rests on what the adapter has written.
	written := p.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) { p.describe(&c.Status, outcome) })
	if written != nil && !apierrors.IsNotFound(written) {
		return written
	}
	p.env.WarnOnChange(ctx, p.live, before, p.c.Status.Conditions, status.Stalled, metav1.ConditionTrue)
	p.env.WarnOnChange(ctx, p.live, before, p.c.Status.Conditions, core.ConditionStorageScaleDownBlocked, metav1.ConditionTrue)
	return err
}

func (p *pass) describe(s *v1beta2.GarageClusterStatus, outcome error) {
	p.countReplicas(s)
	p.describeEndpoints(s)
	if joined := s.ReadyReplicas > 0 || s.LayoutVersion > 0 && p.c.Spec.Storage != nil; joined && s.ReplicationFactor == 0 {
		s.ReplicationFactor = p.c.Factor
	}
	// A pass that stopped short has found out nothing about the parts.
	if outcome == nil {
		p.setConditions(s)
	}
	verdict := p.verdict(s, outcome)
	switch {
	case p.live.Deleting():
		s.Phase = core.PhaseDeleting
	case outcome != nil && fault.Of(outcome).Class == fault.ClassTerminal:
		s.Phase = core.PhaseFailed
	case s.ReadyReplicas == 0:
		s.Phase = core.PhasePending
	case s.ReadyReplicas < s.Replicas:
		s.Phase = core.PhaseDegraded
	default:
		s.Phase = core.PhaseRunning
	}
	s.ObservedGeneration = p.c.Generation
	problem.Conclude(&s.Conditions, &s.Problems, p.c.Generation, verdict, reason.ClusterReady, "all nodes are ready")
}

// verdict returns the first reason why the cluster is not Ready, or nil. A cause comes before what follows from it.
func (p *pass) verdict(s *v1beta2.GarageClusterStatus, outcome error) error {
	if failures := append([]error{outcome}, p.obstacles...); cmp.Or(failures...) != nil {
		return cmp.Or(failures...)
	}
	layout := optional.OrZero(meta.FindStatusCondition(s.Conditions, topology.ConditionLayoutReady))
	var unsettled *fault.Fault
	if layout.Status == metav1.ConditionFalse {
		unsettled = problem.FromCondition(layout, s.Problems)
	}
	stuck, passing := p.memberTroubles()
	var nobody, unconfirmed *fault.Fault
	switch {
	case s.Replicas == 0 && len(p.nodes) == 0:
		nobody = fault.Waiting(reason.NoNodes, "the cluster has no nodes", "raise its replicas, or declare GarageNodes")
	case topology.DrainsSite(p.live.Object) && p.siteDrained():
		nobody = fault.Waiting(reason.NoNodes, "the other sites hold all of this one's data", "delete the cluster, or remove its drain annotation")
	case layout.Status != metav1.ConditionTrue || layout.ObservedGeneration != p.c.Generation:
		unconfirmed = fault.Waiting(reason.AwaitingAdapter, "waiting for the adapter to look at Garage", "")
	case !optional.OrZero(s.Health).Available:
		unconfirmed = fault.Waiting(reason.Unavailable, "some partitions have no quorum", "see status.nodes for those that are down")
	}
	if first := cmp.Or(stuck, p.pools, nobody, p.scaleDown, p.draining(), p.drain, unsettled, p.rollout, passing, p.scaling(), p.endpoint, unconfirmed); first != nil {
		return first
	}
	return nil
}

// memberTroubles returns the first trouble of a node or an edge's Pod that needs a person, and the first of any other.
func (p *pass) memberTroubles() (stuck, passing *fault.Fault) {
	var troubles []*fault.Fault
	for _, node := range p.nodes.all() {
		if trouble := p.nodeOutcome(node, nil); trouble != nil && (!topology.Leaving(p.live.Object, node) || !topology.Drained(node)) {
			f := *fault.Of(trouble)
			if p.nodeTroubles[node.Name] != nil {
				f = *fault.Waiting(f.Reason, f.Cause, f.Remedy).About("GarageNode " + node.Name)
			}
			troubles = append(troubles, &f)
		}
	}
	troubles = append(troubles, p.edgeTroubles()...)
	for _, trouble := range troubles {
		if slices.Contains(needsAPerson, trouble.Reason) {
			stuck = cmp.Or(stuck, trouble)
		}
		passing = cmp.Or(passing, trouble)
	}
	return stuck, passing
}

var needsAPerson = []string{
	reason.IdentityChanged, fault.ReasonInvalidSpec, fault.ReasonReconcileFailed, reason.NameTaken, reason.ClaimNotExpandable,
	reason.ClaimNotFound, reason.ClaimUnbound, reason.PodUnschedulable, reason.ImagePullFailed,
	reason.PodMisconfigured, reason.GarageCrashing,
}

func (p *pass) edgeTroubles() (troubles []*fault.Fault) {
	set := p.statefulSets.get(p.c.Name + "-gateway")
	if p.c.Shape() != v1beta2.ShapeEdge || set == nil {
		return nil
	}
	for ordinal := range int(p.c.AutoGatewayReplicas()) {
		pod := p.pods.get(topology.SlotName(p.c.Name, core.TierGateway, ordinal))
		if trouble := plan.Diagnose("StatefulSet "+set.Name, pod, p.claimsByName()); trouble != nil {
			troubles = append(troubles, trouble)
		} else if !current(pod, &set.Spec.Template) {
			troubles = append(troubles, fault.Waiting(reason.RollingOut, fmt.Sprintf("Pod %s waits for its turn to be replaced", pod.Name), ""))
		} else if !p.edgePodUp(pod) {
			troubles = append(troubles, fault.Waiting(reason.AwaitingAdapter, fmt.Sprintf("waiting for Pod %s to be seen in the cluster", pod.Name), ""))
		}
	}
	return troubles
}

// draining repeats what the adapter says about the drain in flight.
func (p *pass) draining() *fault.Fault {
	for _, node := range p.nodes.all() {
		if topology.InDrain(p.live.Object, node) && !node.Spec.Gateway {
			prepared := optional.OrZero(meta.FindStatusCondition(node.Status.Conditions, core.ConditionDrainPrepared))
			return beingDrained(node, prepared)
		}
	}
	return nil
}

// scaling names a node that is still to go.
func (p *pass) scaling() *fault.Fault {
	for _, node := range p.nodes.all() {
		if topology.Retiring(node) || node.Status.CyclePhase != "" || slices.Contains(p.surplus, node) {
			return fault.Waiting(reason.Scaling, fmt.Sprintf("waiting for %s to be removed", node.Name), "")
		}
	}
	for _, pod := range topology.EdgePods(p.c.Name, p.pods.all()) {
		if ordinal, _ := topology.Ordinal(pod.Name); ordinal >= int(p.c.AutoGatewayReplicas()) {
			return fault.Waiting(reason.Scaling, fmt.Sprintf("waiting for Pod %s to stop", pod.Name), "")
		}
	}
	return nil
}

func (p *pass) setConditions(s *v1beta2.GarageClusterStatus) {
	set := func(kind string, applies bool, obstacle *fault.Fault, why, message string) {
		if obstacle != nil {
			why, message = obstacle.Reason, obstacle.Error()
		}
		if applies {
			status.Set(&s.Conditions, p.c.Generation, kind, obstacle == nil, why, message)
		} else {
			meta.RemoveStatusCondition(&s.Conditions, kind)
		}
	}
	stores := p.c.Spec.Storage != nil
	var joining, poolsMoving *fault.Fault
	for _, node := range p.nodes.all() {
		if !node.Spec.Gateway && !node.Status.InLayout && !topology.Leaving(p.live.Object, node) {
			joining = cmp.Or(joining, fault.Waiting(reason.Scaling, fmt.Sprintf("waiting for %s to get its role", node.Name), ""))
		}
		if trouble := p.nodeOutcome(node, nil); node.Spec.NodeLocalPoolName != "" && (trouble != nil || slices.Contains(p.surplus, node)) {
			poolsMoving = cmp.Or(poolsMoving, fault.Of(cmp.Or[error](trouble, p.scaling())))
		}
	}
	set(core.ConditionStorageTopologyReady, stores, cmp.Or(p.scaleDown, p.draining(), p.scaling(), joining), reason.Converged, "the nodes are those that the spec asks for")
	set(core.ConditionStorageRolloutReady, stores, p.rollout, reason.Converged, "no Pod is waiting to be replaced")
	set(core.ConditionNodeLocalPoolsReady, len(p.daemonSets) > 0, cmp.Or(p.pools, poolsMoving), reason.Converged, "each selected Node has a ready member")
	set(ConditionMonitoringReady, p.c.Monitor() != nil || p.monitor != nil, p.monitor, reason.MonitorCreated, "ServiceMonitor "+p.c.MonitorName()+" exists")
	exposes := slices.ContainsFunc(p.nodes.all(), func(n *v1beta1.GarageNode) bool { return n.Spec.PublicEndpoint != nil })
	set(core.ConditionPublicEndpointReady, exposes || p.c.Spec.PublicEndpoint != nil, p.endpoint, reason.AddressAssigned, "see status.publicAddresses")

	drain, why, message := cmp.Or(p.draining(), p.drain), reason.Idle, "no drain is in flight"
	if topology.DrainsSite(p.live.Object) {
		why, message = core.ReasonCompleted, "the other sites hold all of this one's data, so it may be deleted"
		if !p.siteDrained() {
			drain = cmp.Or(drain, fault.Waiting(reason.Draining, "waiting for the site's roles to go", ""))
		}
	}
	set(core.ConditionStorageDrainReady, stores, drain, why, message)

	if blocked := cmp.Or(p.scaleDown, fault.Waiting(reason.NotBlocked, "no scale-down is blocked", "")); stores {
		status.Set(&s.Conditions, p.c.Generation, core.ConditionStorageScaleDownBlocked, p.scaleDown != nil, blocked.Reason, blocked.Error())
	}
}
