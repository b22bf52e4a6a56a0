package cluster

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/plan"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

// ensureWorkloads gives every node its Pod, and replaces the outdated ones in turn.
func (p *pass) ensureWorkloads(ctx context.Context) error {
	if err := p.note(p.ensureEdge(ctx)); err != nil {
		return err
	}
	if err := p.renderNodes(ctx); err != nil {
		return err
	}

	units := p.units()
	var claim *v1beta2.StorageRollout
	claim, p.rollout = plan.Rollout(p.live.Object, units)
	// A new value of this annotation asks for the Pod in hand to be replaced once more.
	request := p.c.Annotations[core.AnnotationRecoverStorageRollout]
	again := claim != nil && request != "" && request != claim.RecoveryRequest
	if again {
		claim.RecoveryRequest = request
	}
	if err := p.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) { c.Status.StorageRollout = claim }); err != nil {
		return err
	}

	for _, unit := range units {
		turn := claim != nil && claim.GarageNodeUID == string(unit.Node.UID)
		if unit.Node.Suspended() && unit.Node.DeletionTimestamp == nil {
			continue
		}
		if err := p.noteFor(unit.Node, p.ensureWorkload(ctx, unit, turn || plan.Unjoined(p.live.Object, unit), turn && again)); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) renderNodes(ctx context.Context) error {
	sizes := map[string]resource.Quantity{}
	for _, claim := range p.claims.all() {
		sizes[claim.Name] = claim.Spec.Resources.Requests[corev1.ResourceStorage]
	}
	p.wanted = map[string]*appsv1.StatefulSet{}
	for _, node := range p.nodes.all() {
		if len(render.Volumes(node)) == 0 || p.stopping(node) || fault.Is(p.nodeTroubles[node.Name], fault.ReasonInvalidSpec) {
			continue
		}
		want, config := p.c.NodeStatefulSet(node, sizes)
		stamp(&want.ObjectMeta, &want.Spec.Template)
		err := p.ensureConfig(ctx, config)
		if err == nil {
			p.wanted[node.Name] = want
		}
		if err := p.noteFor(node, err); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) units() (units []plan.Unit) {
	for _, node := range p.nodes.all() {
		units = append(units, p.unit(node))
	}
	return units
}

// unit pairs a node with its Pod, and compares that with what is wanted, if that is known.
func (p *pass) unit(node *v1beta1.GarageNode) plan.Unit {
	unit := plan.Unit{Node: node, Pod: p.podOf(node)}
	unit.Mode = p.modeOf(unit.Pod)
	var template, want *corev1.PodTemplateSpec
	if set := p.statefulSets.get(node.Name); set != nil && p.wanted[node.Name] != nil {
		template, want, unit.Workload = &set.Spec.Template, &p.wanted[node.Name].Spec.Template, string(set.UID)
		unit.Outdated = standsFor(&set.ObjectMeta, template, revisionOf(&want.ObjectMeta)) != revisionOf(&want.ObjectMeta)
	} else if pool := node.Spec.NodeLocalPoolName; pool != "" && p.daemonSetOf(pool) != nil {
		set := p.daemonSetOf(pool)
		template, want, unit.Workload = &set.Spec.Template, &set.Spec.Template, string(set.UID)
	} else {
		return unit
	}
	unit.Outdated = unit.Outdated || unit.Pod != nil && !current(unit.Pod, template)
	unit.Revision, unit.ConfigHash = want.Annotations[core.AnnotationPodSpecHash], want.Annotations[core.AnnotationConfigHash]
	return unit
}

// ensureWorkload changes a node's template only when its Pod may be replaced too, so that a Pod which restarts for
// some other reason does not pick up a change that has stopped at the first.
func (p *pass) ensureWorkload(ctx context.Context, unit plan.Unit, mayReplace, mustReplace bool) error {
	node := unit.Node
	var template *corev1.PodTemplateSpec
	if want := p.wanted[node.Name]; want != nil {
		if err := p.ensureStatefulSet(ctx, want, mayReplace); err != nil {
			return err
		}
		template = &p.statefulSets.get(node.Name).Spec.Template
	} else if pool := node.Spec.NodeLocalPoolName; pool != "" && p.daemonSetOf(pool) != nil {
		template = &p.daemonSetOf(pool).Spec.Template
		// Here too, since a member whose Node is no longer selected must keep running for its drain.
		if !p.stopping(node) {
			if err := p.admitPod(ctx, unit.Pod, node.Spec.KubernetesNodeName); err != nil {
				return err
			}
		}
	} else {
		return nil
	}
	if pod := unit.Pod; pod != nil && pod.DeletionTimestamp == nil && (mustReplace || mayReplace && !current(pod, template)) {
		if err := p.pods[pod.Name].Delete(ctx); err != nil {
			return err
		}
		p.env.Log.InfoContext(ctx, "replacing an outdated pod", "namespace", pod.Namespace, "name", pod.Name)
	}
	return p.growClaims(ctx, render.Volumes(node))
}

// ensureStatefulSet leaves the selector and the claim templates alone, which cannot change.
func (p *pass) ensureStatefulSet(ctx context.Context, want *appsv1.StatefulSet, mayReplace bool) error {
	return ensure(ctx, p.env.Kube, kube.StatefulSet, p.statefulSets, want, func(have *appsv1.StatefulSet) {
		have.Spec.Replicas, have.Spec.PersistentVolumeClaimRetentionPolicy = want.Spec.Replicas, want.Spec.PersistentVolumeClaimRetentionPolicy
		if have.Spec.UpdateStrategy.Type != want.Spec.UpdateStrategy.Type {
			have.Spec.UpdateStrategy = want.Spec.UpdateStrategy
		}
		advance(&have.ObjectMeta, &have.Spec.Template, &want.ObjectMeta, &want.Spec.Template, mayReplace)
	})
}

func (p *pass) ensureEdge(ctx context.Context) error {
	if p.c.Shape() != v1beta2.ShapeEdge {
		return nil
	}
	name := p.c.Name + "-gateway"
	if p.c.GatewayPolicy() == v1beta2.LayoutManual {
		return discard(ctx, p, p.statefulSets, func(have *appsv1.StatefulSet) bool { return have.Name == name && p.nodes[name] == nil })
	}
	want, config := p.c.EdgeStatefulSet()
	stamp(&want.ObjectMeta, &want.Spec.Template)
	if err := p.ensureConfig(ctx, config); err != nil {
		return err
	}
	// Claim templates are fixed, so a new one needs a new StatefulSet, which may be had while there are no Pods.
	err := discard(ctx, p, p.statefulSets, func(have *appsv1.StatefulSet) bool {
		same := slices.EqualFunc(want.Spec.VolumeClaimTemplates, have.Spec.VolumeClaimTemplates, func(a, b corev1.PersistentVolumeClaim) bool {
			return equality.Semantic.DeepDerivative(a.Spec, b.Spec)
		})
		return have.Name == name && !same && *optional.OrZero(have.Spec.Replicas) == 0 && have.Status.Replicas == 0
	})
	if err != nil {
		return err
	}
	if err := p.ensureStatefulSet(ctx, want, true); err != nil {
		return err
	}
	// Kubernetes does not replace a Pod that never became Ready, so reverting a bad change would not end it.
	for _, pod := range topology.EdgePods(p.c.Name, p.pods.all()) {
		set := p.statefulSets.get(name)
		if !current(pod, &set.Spec.Template) && !topology.Serving(pod) && pod.DeletionTimestamp == nil && set.Status.ObservedGeneration == set.Generation {
			if err := p.pods[pod.Name].Delete(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// loadExistingClaims adds the claims that users brought, which lack our labels.
func (p *pass) loadExistingClaims(ctx context.Context) error {
	for _, node := range p.nodes.all() {
		for _, volume := range render.Volumes(node) {
			if volume.Claim == "" || p.claims[volume.Claim] != nil {
				continue
			}
			claim, err := kube.Claim.Get(ctx, p.env.Kube, kube.Ref{Namespace: p.c.Namespace, Name: volume.Claim})
			if err != nil {
				return err
			}
			if claim != nil {
				p.claims[volume.Claim] = claim
			}
		}
	}
	return nil
}

func (p *pass) growClaims(ctx context.Context, volumes []render.Volume) error {
	for _, volume := range volumes {
		claim := p.claims[volume.Claim]
		if !volume.Generated() || claim == nil || claim.Object.Status.Phase != corev1.ClaimBound || claim.Object.Spec.Resources.Requests.Storage().Cmp(*volume.Size) >= 0 {
			continue
		}
		err := claim.Patch(ctx, func(claim *corev1.PersistentVolumeClaim) {
			claim.Spec.Resources.Requests[corev1.ResourceStorage] = *volume.Size
		})
		if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
			return fault.Waiting(reason.ClaimNotExpandable, fmt.Sprintf("PersistentVolumeClaim %s cannot grow to %s: %v", volume.Claim, volume.Size, err),
				"set allowVolumeExpansion on its storage class, or cycle the node").After(recheck)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
