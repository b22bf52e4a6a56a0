package cluster

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// describeSiteRole says who changes the layout, if the spec has a say in that.
func (r *report) describeSiteRole(s *v1beta2.GarageClusterStatus) {
	role, generation := r.Cluster.SiteRole(), r.Cluster.Generation
	if role == "" {
		s.LayoutWriter = nil
		meta.RemoveStatusCondition(&s.Conditions, core.ConditionLayoutWriter)
		meta.RemoveStatusCondition(&s.Conditions, core.ConditionAwaitingLayoutWriter)
		return
	}
	s.LayoutWriter = &v1beta2.LayoutWriter{Role: role}
	if r.Follows() {
		status.Set(&s.Conditions, generation, core.ConditionLayoutWriter, false, reason.FollowerSite,
			"this site leaves every change of the layout to the Writer")
	} else {
		status.Set(&s.Conditions, generation, core.ConditionLayoutWriter, true, reason.WriterSite, "this site changes the layout")
	}
	if !r.Observed() {
		return
	}
	if awaited := r.AwaitedFromWriter(); awaited != nil {
		status.Set(&s.Conditions, generation, core.ConditionAwaitingLayoutWriter, true, awaited.Reason, awaited.Error())
	} else {
		status.Set(&s.Conditions, generation, core.ConditionAwaitingLayoutWriter, false, reason.NothingPending,
			"this site needs nothing from another")
	}
}
