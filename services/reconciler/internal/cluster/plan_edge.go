package cluster

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// edgeStatefulSet returns the one workload of an Auto edge, or nil.
func (s snapshot) edgeStatefulSet() *appsv1.StatefulSet {
	name := s.cluster.Name + "-gateway"
	if s.cluster.Shape() != v1beta2.ShapeEdge || s.nodes.get(name) != nil {
		return nil
	}
	return s.statefulSets.get(name)
}

func (p *planner) ensureEdge() ([]step, error) {
	have := p.edgeStatefulSet()
	switch {
	case p.cluster.Shape() != v1beta2.ShapeEdge:
		return nil, nil
	case p.cluster.GatewayPolicy() == v1beta2.LayoutManual:
		isEdge := func(set *appsv1.StatefulSet) bool { return set == have }
		return bestEffort(discard(p.snapshot, kube.StatefulSet, p.statefulSets, isEdge)), nil
	}
	want, config := p.rendering.EdgeStatefulSet()
	if steps := p.ensureConfig(config); p.awaits(steps) {
		return bestEffort(steps), nil
	}
	// Claim templates are fixed, so a new one needs a new StatefulSet, which may be had while there are no Pods.
	if have != nil && p.controls(have) && !sameClaimTemplates(want, have) &&
		ptr.Deref(have.Spec.Replicas, 0) == 0 && have.Status.Replicas == 0 {
		return bestEffort(remove(kube.StatefulSet, have)), nil
	}
	steps := p.ensureStatefulSet(want, true)
	if p.awaits(steps) || have == nil || have.Status.ObservedGeneration != have.Generation {
		return bestEffort(steps), nil
	}
	// Kubernetes does not replace a Pod that never became Ready, so reverting a bad change would not end it.
	for _, pod := range topology.EdgePods(p.cluster.Name, p.pods) {
		if !current(pod, &have.Spec.Template) && !topology.Serving(pod) {
			steps = append(steps, remove(kube.Pod, pod)...)
		}
	}
	return bestEffort(steps), nil
}

func sameClaimTemplates(want, have *appsv1.StatefulSet) bool {
	same := func(a, b corev1.PersistentVolumeClaim) bool { return equality.Semantic.DeepDerivative(a.Spec, b.Spec) }
	return slices.EqualFunc(want.Spec.VolumeClaimTemplates, have.Spec.VolumeClaimTemplates, same)
}

// steersEdge reports whether every Pod behind an edge's Service starts with the label by which requests are steered.
// Those of a template that garage-operator wrote may not, and those of GarageNodes do not.
func (s snapshot) steersEdge() bool {
	set := s.edgeStatefulSet()
	return set != nil && len(s.nodes) == 0 && set.Spec.Template.Labels[nodemodel.EdgeTrafficLabel] == core.TierGateway
}

func (p *planner) steerEdgeTraffic() (steps []step) {
	if !p.steersEdge() {
		return nil
	}
	pods := topology.EdgePods(p.cluster.Name, p.pods)
	for _, pod := range pods {
		if pod.DeletionTimestamp == nil {
			serves := nodemodel.EdgePodServes(p.cluster, pod, pods)
			steps = append(steps, setTraffic(pod, nodemodel.EdgeTrafficLabel, core.TierGateway, serves)...)
		}
	}
	return steps
}
