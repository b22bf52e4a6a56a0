package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/reconciler/internal/render"
)

var monitors = kube.Resource[render.ServiceMonitor]{
	Type: kube.Type{Group: "monitoring.coreos.com", Version: "v1", Kind: "ServiceMonitor", Plural: "servicemonitors"},
}

// ensureServices also publishes the nodes' addresses, before any Pod starts with one and is given a role without.
func (p *pass) ensureServices(ctx context.Context) error {
	anyReady := slices.ContainsFunc(p.pods.all(), func(pod *corev1.Pod) bool {
		return topology.Serving(pod) && (pod.Labels[core.LabelTier] == core.TierStorage || p.c.Shape() == v1beta2.ShapeEdge)
	})
	wanted, exposures := p.c.Services(anyReady), p.c.Exposures(p.nodes.all())
	for _, exposure := range exposures {
		wanted = append(wanted, exposure.Service)
	}
	// First, since one of them may hold a node port that another is to get.
	err := discard(ctx, p, p.services, func(have *corev1.Service) bool {
		return !slices.ContainsFunc(wanted, func(want *corev1.Service) bool { return want.Name == have.Name })
	})
	if err != nil {
		return err
	}
	for _, want := range wanted {
		if err := p.note(ensure(ctx, p.env.Kube, kube.Service, p.services, want, func(have *corev1.Service) { updateService(&have.Spec, want.Spec) })); err != nil {
			return err
		}
	}

	exposed := map[string]string{}
	for _, exposure := range exposures {
		if have := p.services.get(exposure.Service.Name); have != nil {
			exposed[exposure.For] = exposure.Address(have)
		}
		if exposed[exposure.For] == "" {
			// Keep the last one: a load balancer that blinks should not restart Pods.
			exposed[exposure.For] = p.c.Status.PublicAddresses[exposure.For]
			p.endpoint = cmp.Or(p.endpoint, fault.Waiting(reason.AddressPending, fmt.Sprintf("Service %s has no external address yet", exposure.Service.Name),
				"if this lasts, check that the cluster has a load balancer"))
		}
	}
	p.c.Addresses = p.c.PublicAddresses(p.nodes.all(), exposed)
	return p.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) { c.Status.PublicAddresses = p.c.Addresses })
}

// updateService keeps what the API server has allocated.
func updateService(have *corev1.ServiceSpec, want corev1.ServiceSpec) {
	ports := slices.Clone(want.Ports)
	for i, port := range ports {
		j := slices.IndexFunc(have.Ports, func(old corev1.ServicePort) bool { return old.Name == port.Name })
		if j >= 0 && port.NodePort == 0 && want.Type != corev1.ServiceTypeClusterIP {
			ports[i].NodePort = have.Ports[j].NodePort
		}
	}
	have.Type, have.Ports, have.Selector, have.PublishNotReadyAddresses = want.Type, ports, want.Selector, want.PublishNotReadyAddresses
	have.LoadBalancerIP, have.LoadBalancerSourceRanges, have.ExternalTrafficPolicy = want.LoadBalancerIP, want.LoadBalancerSourceRanges, want.ExternalTrafficPolicy
}

func (p *pass) ensureBudgets(ctx context.Context) error {
	wanted := p.c.Budgets()
	for _, want := range wanted {
		err := ensure(ctx, p.env.Kube, kube.DisruptionBudget, p.budgets, want, func(have *policyv1.PodDisruptionBudget) {
			have.Spec.Selector, have.Spec.MinAvailable, have.Spec.MaxUnavailable = want.Spec.Selector, want.Spec.MinAvailable, want.Spec.MaxUnavailable
		})
		if err := p.note(err); err != nil {
			return err
		}
	}
	return discard(ctx, p, p.budgets, func(have *policyv1.PodDisruptionBudget) bool {
		return !slices.ContainsFunc(wanted, func(want *policyv1.PodDisruptionBudget) bool { return want.Name == have.Name })
	})
}

// ensureMonitor looks only if a ServiceMonitor is wanted, or the cluster's condition says that one was.
func (p *pass) ensureMonitor(ctx context.Context) error {
	want := p.c.Monitor()
	if want == nil && meta.FindStatusCondition(p.c.Status.Conditions, ConditionMonitoringReady) == nil {
		return nil
	}
	have, err := list(ctx, p.env.Kube, monitors, p.c.Namespace, topology.ClusterLabels(p.c.Name).String())
	switch {
	case apierrors.IsNotFound(err):
		if want != nil {
			p.monitor = fault.Waiting(reason.NoMonitorCRD, "spec.monitoring.enabled is true, and the ServiceMonitor CRD is not installed", "install prometheus-operator").After(recheck)
		}
		return nil
	case err != nil:
	case want == nil:
		err = discard(ctx, p, have, func(m *render.ServiceMonitor) bool { return m.Name == p.c.MonitorName() })
	default:
		err = ensure(ctx, p.env.Kube, monitors, have, want, func(m *render.ServiceMonitor) { m.Spec = want.Spec })
	}
	if err != nil {
		p.monitor = fault.Of(err)
	}
	return p.note(err)
}

// steerTraffic keeps a Pod out of its Services while its node has no role, or has yet to sync: Garage then knows no
// keys, and refuses every request. It takes off a label that the Services select on and the workload does not.
func (p *pass) steerTraffic(ctx context.Context) error {
	synced := meta.IsStatusConditionTrue(p.c.Status.Conditions, topology.ConditionLayoutReady) || !p.layoutMoving()
	for _, node := range p.nodes.all() {
		pod := p.podOf(node)
		if pod == nil || pod.DeletionTimestamp != nil {
			continue
		}
		label, value := core.LabelTier, topology.Tier(node)
		if node.Spec.NodeLocalPoolName != "" {
			label, value = core.LabelCluster, p.c.Name
		}
		roleless := !node.Status.InLayout && p.c.Status.LayoutVersion > 0 && (!topology.Serving(pod) || node.Status.ObservedPodUID == string(pod.UID))
		if roleless || topology.IdentityChanged(node) && node.Status.ObservedPodUID != string(pod.UID) && !topology.Serving(pod) {
			value = ""
		} else if pod.Labels[label] == "" && (!synced || !node.Status.InLayout || node.Status.LayoutVersion > p.c.Status.LayoutVersion || topology.IdentityChanged(node)) {
			continue
		}
		if err := p.pods[pod.Name].Patch(ctx, func(pod *corev1.Pod) { setKey(&pod.Labels, label, value) }); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

func (p *pass) layoutMoving() bool {
	return slices.ContainsFunc(optional.OrZero(p.c.Status.LayoutHistory).Versions, func(v v1beta2.LayoutVersion) bool { return v.Status == "Draining" })
}
