package render

import (
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
)

// Budgets returns the PodDisruptionBudget of each tier that asks for one, or has one by default.
func (c Cluster) Budgets() []*policyv1.PodDisruptionBudget {
	var budgets []*policyv1.PodDisruptionBudget
	if spec := c.storageBudget(); spec.IsEnabled() {
		replicas := c.AutoStorageReplicas()
		if len(c.Pools()) > 0 {
			replicas = 0
		} else if c.Spec.Storage.PodDisruptionBudget == nil {
			// A Pod that is out of its Services is not selected, so only a budget that states a number would miss it.
			replicas = max(replicas, c.Status.StorageReplicas)
		}
		budgets = append(budgets, c.budget(c.Name, core.TierStorage, spec, replicas))
	}
	if spec := c.gatewayBudget(); spec.IsEnabled() {
		budgets = append(budgets, c.budget(c.Name+"-gateway", core.TierGateway, spec, c.AutoGatewayReplicas()))
	}
	return budgets
}

// budget lets one Pod go at a time unless the spec says otherwise. Zero replicas means that their number is not known.
func (c Cluster) budget(name, tier string, spec *v1beta2.DisruptionBudget, replicas int32) *policyv1.PodDisruptionBudget {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: c.Meta(name)}
	budget.Labels[core.LabelAppComponent] = tier
	budget.Spec.Selector = &metav1.LabelSelector{MatchLabels: c.tierSelector(tier)}
	switch {
	case spec.MinAvailable != nil:
		budget.Spec.MinAvailable = spec.MinAvailable
	case spec.MaxUnavailable != nil:
		budget.Spec.MaxUnavailable = spec.MaxUnavailable
	case replicas > 1:
		budget.Spec.MinAvailable = new(intstr.FromInt32(replicas - 1))
	default:
		budget.Spec.MaxUnavailable = new(intstr.FromInt32(1))
	}
	return budget
}
