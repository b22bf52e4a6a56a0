package drift

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/cache"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// conditionDegraded is present on a GarageCluster, and True, while its write counters cannot be read.
const conditionDegraded = "DriftDetectionDegraded"

// reportCounters keeps the cluster's condition up to date. While all is well, it reads the cluster only once.
func (s *sweeper) reportCounters(ctx context.Context, cluster kube.Ref, st *state, counters cache.ChangeCounters) error {
	undecided := counters.Unreadable && counters.Failure == nil
	if undecided || counters.Failure == nil && st.conditionAbsent {
		return nil
	}
	st.conditionAbsent = false
	live, err := catalog.Cluster.Get(ctx, s.Env.Kube, cluster)
	if live == nil {
		return err
	}
	before := live.Object.Status.Conditions
	if err := live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) { describeCounters(c, counters.Failure) }); err != nil {
		return err
	}
	s.Env.WarnOnChange(ctx, live, before, live.Object.Status.Conditions, conditionDegraded, metav1.ConditionTrue)
	st.conditionAbsent = counters.Failure == nil
	return nil
}

func describeCounters(c *v1beta2.GarageCluster, failure error) {
	if failure == nil {
		meta.RemoveStatusCondition(&c.Status.Conditions, conditionDegraded)
		return
	}
	why, remedy := reason.MetricsUnreadable, "let /metrics through any proxy in front of the Admin API"
	switch {
	case errors.Is(failure, garage.ErrCountersAbsent):
		why, remedy = reason.CountersAbsent, "let that series through any proxy, and run a version of Garage that has it"
	case errors.Is(failure, garage.ErrDenied):
		remedy = "name Garage's metrics token in spec.admin.metricsTokenSecretRef"
	}
	status.Set(&c.Status.Conditions, c.Generation, conditionDegraded, true, why,
		"changes in Garage are found only by reading one bucket or key at a time, since its write counters "+
			"cannot be read ("+failure.Error()+"); "+remedy)
}
