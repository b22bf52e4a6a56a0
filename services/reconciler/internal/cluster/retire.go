package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/plan"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// edgeGrace is how long the deletion of an edge waits for its roles to be removed from a Garage that may be gone.
const edgeGrace = 2 * time.Minute

// guardNodes gives every node its finalizer before it gets a Pod, and finds those that cannot have one.
func (p *pass) guardNodes(ctx context.Context) error {
	for _, live := range p.nodes.lives() {
		node := live.Object
		if err := fault.Invalid(validate.Node(node)); err != nil {
			p.nodeTroubles[node.Name] = err
		} else if node.Spec.External == nil && p.c.Shape() == v1beta2.ShapeHandle {
			p.nodeTroubles[node.Name] = fault.Terminal(fault.ReasonInvalidSpec, "spec.clusterRef names a management handle, which runs no Pods", "make the node external")
		} else if !node.Spec.Gateway && p.c.Shape() == v1beta2.ShapeEdge && node.Spec.External == nil {
			p.nodeTroubles[node.Name] = fault.Terminal(fault.ReasonInvalidSpec, "spec.clusterRef names an edge, which runs only gateways", "put the node in a cluster with storage")
		}
		if !live.Deleting() {
			if err := live.AddFinalizer(ctx, core.FinalizerNode); err != nil {
				return err
			}
		}
	}
	return nil
}

// claimDrain is a compare-and-swap, so that a claim or its release is about the status that was read.
func (p *pass) claimDrain(ctx context.Context) error {
	claim, blocker := plan.Drain(p.live.Object, p.units(), time.Now())
	p.drain = blocker
	return p.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) { c.Status.StorageDrain = claim })
}

// retireNodes asks for the drain of surplus nodes, and deletes those whose drain it asked for once they are prepared.
func (p *pass) retireNodes(ctx context.Context) error {
	var due []*v1beta1.GarageNode
	due, p.scaleDown = plan.Retirements(p.live.Object, p.nodes.all(), slices.DeleteFunc(slices.Clone(p.surplus), (*v1beta1.GarageNode).Suspended))
	for _, node := range due {
		if err := p.nodes[node.Name].Patch(ctx, retire); err != nil {
			return err
		}
	}
	for _, live := range p.nodes.lives() {
		node := live.Object
		prepared := node.Status.NodeID == "" || meta.IsStatusConditionTrue(node.Status.Conditions, core.ConditionDrainPrepared)
		if topology.Retiring(node) && !live.Deleting() && prepared && p.mayStop(node) {
			if err := p.noteFor(node, live.Delete(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}

func retire(node *v1beta1.GarageNode) {
	setKey(&node.Annotations, core.AnnotationDrain, "true")
	setKey(&node.Annotations, topology.AnnotationRetire, "true")
}

func (p *pass) mayStop(node *v1beta1.GarageNode) bool {
	return topology.Drained(node) && !topology.InDrain(p.live.Object, node)
}

// stopping reports whether a node's workload is to go, rather than be kept running for its drain.
func (p *pass) stopping(node *v1beta1.GarageNode) bool {
	return node.DeletionTimestamp != nil && p.mayStop(node)
}

// finalizeNodes takes a deleted node apart once it holds nothing that others lack: Pod, then role, then claims.
func (p *pass) finalizeNodes(ctx context.Context) error {
	for _, live := range p.nodes.lives() {
		node := live.Object
		if !p.stopping(node) {
			continue
		}
		if err := p.stopWorkload(ctx, node); err != nil {
			return err
		}
		if p.podOf(node) != nil || node.Status.InLayout {
			continue
		}
		if err := p.markSlot(ctx, node, ""); err != nil {
			return err
		}
		if err := p.disposeOfClaims(ctx, live, node.Spec.Gateway || optional.OrZero(node.Status.Drained).Emptied); err != nil {
			return err
		}
		if err := live.RemoveFinalizer(ctx, core.FinalizerNode); err != nil {
			return err
		}
		delete(p.nodes, node.Name)
	}
	return nil
}

func (p *pass) stopWorkload(ctx context.Context, node *v1beta1.GarageNode) error {
	if node.Backing() == v1beta1.BackingNodeLocalPool {
		return p.deactivate(ctx, node.Spec.NodeLocalPoolName, node.Spec.KubernetesNodeName)
	}
	if set := p.statefulSets[node.Name]; set != nil && metav1.IsControlledBy(set.Object, node) {
		if err := set.Delete(ctx); err != nil {
			return err
		}
	}
	return nil
}

// disposeOfClaims applies the retention policy to a node's generated claims. Without proof that they are expendable,
// they are kept whatever it says.
func (p *pass) disposeOfClaims(ctx context.Context, live *kube.Live[v1beta1.GarageNode], expendable bool) error {
	var kept []string
	for _, volume := range render.Volumes(live.Object) {
		claim := p.claims[volume.Claim]
		if claim == nil {
			continue
		}
		err := claim.Patch(ctx, func(claim *corev1.PersistentVolumeClaim) {
			claim.Finalizers = slices.DeleteFunc(claim.Finalizers, func(name string) bool { return name == core.FinalizerPVCReservation })
		})
		if err == nil && volume.Generated() && plan.DeletesClaims(p.live.Object, live.Object) {
			if expendable {
				err = claim.Delete(ctx)
			} else {
				kept = append(kept, volume.Claim)
			}
		}
		if err != nil {
			return err
		}
	}
	if len(kept) > 0 {
		p.env.Warn(ctx, p.live, reason.ClaimsRetained, fmt.Sprintf("kept the claims %s of %s despite pvcRetentionPolicy: the node never reported that it was empty",
			strings.Join(kept, ", "), live.Object.Name))
	}
	return nil
}

func (p *pass) siteDrained() bool {
	return p.c.Status.StorageDrain == nil &&
		!slices.ContainsFunc(p.nodes.all(), func(node *v1beta1.GarageNode) bool { return !topology.Drained(node) || node.Status.InLayout })
}

// destroy takes a deleted cluster apart. It leaves buckets, keys and, but for an edge's roles, the layout alone.
func (p *pass) destroy(ctx context.Context) error {
	if p.c.Shape() == v1beta2.ShapeHandle {
		return nil
	}
	headless := p.services.get(p.c.Name + "-headless")
	if slices.Contains(p.c.Finalizers, metav1.FinalizerOrphanDependents) || headless != nil && metav1.GetControllerOf(headless) == nil {
		return p.live.RemoveFinalizer(ctx, core.FinalizerCluster) // --cascade=orphan: everything is to keep running.
	}
	if p.c.Spec.Storage != nil && p.c.Federated() && p.c.Spec.DeletionPolicy == "" {
		return fault.Terminal(reason.DeletionPolicyRequired, "other sites share this one's layout, and spec.deletionPolicy is not set",
			"set it to Drain to move the data to them first, or to Destroy")
	}
	if err := p.awaitEdgeRoles(ctx); err != nil {
		return err
	}
	for _, live := range p.nodes.lives() {
		expendable := live.Object.Spec.Gateway || !topology.DrainsSite(p.live.Object) || optional.OrZero(live.Object.Status.Drained).Emptied
		if err := p.stopWorkload(ctx, live.Object); err != nil {
			return err
		}
		if err := p.disposeOfClaims(ctx, live, expendable); err != nil {
			return err
		}
		if err := live.RemoveFinalizer(ctx, core.FinalizerNode); err != nil {
			return err
		}
		if err := live.Delete(ctx); err != nil {
			return err
		}
	}
	if err := p.closePools(ctx); err != nil {
		return err
	}
	return p.live.RemoveFinalizer(ctx, core.FinalizerCluster)
}

func (p *pass) awaitEdgeRoles(ctx context.Context) error {
	layout := optional.OrZero(meta.FindStatusCondition(p.c.Status.Conditions, topology.ConditionLayoutReady))
	if p.c.Shape() != v1beta2.ShapeEdge || p.c.Status.LayoutVersion == 0 || layout.Reason == reason.RolesRemoved {
		return nil
	}
	if p.c.Spec.ConnectTo.ClusterRef != nil {
		if target, err := p.target(ctx); fault.Is(err, reason.ClusterNotFound) || err == nil && target.DeletionTimestamp != nil {
			return nil
		}
	}
	if time.Since(p.c.DeletionTimestamp.Time) < edgeGrace {
		return fault.Waiting(reason.Deleting, "waiting for the gateways' roles to be removed from the layout", "").After(recheck)
	}
	p.env.Warn(ctx, p.live, reason.RolesLeftBehind, fmt.Sprintf("the roles tagged %s may still be in the layout (%s); remove them with `garage layout remove`",
		topology.ClusterTag(p.c.Namespace, p.c.Name), layout.Message))
	return nil
}
