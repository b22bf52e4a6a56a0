// Package handle gives each management handle its phase and Ready, from what the adapter saw.
package handle

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Loop returns the loop over handles.
func Loop(env *service.Env, v *view.View) work.Loop {
	queue := work.NewQueue("Handle")
	view.Names(v, catalog.Cluster.Type).OnChange(func(ctx context.Context, c view.Change[struct{}]) { queue.Add(ctx, c.Ref) })
	return work.Loop{Queue: queue, Workers: 2, Handle: func(ctx context.Context, ref kube.Ref) error {
		cluster, err := catalog.Cluster.Get(ctx, env.Kube, ref)
		if err != nil || cluster == nil || cluster.Object.Shape() != v1beta2.ShapeHandle {
			return err
		}
		if cluster.Deleting() { // garage-operator's finalizer: deleting a handle changes nothing in Garage.
			return cluster.RemoveFinalizer(ctx, core.FinalizerCluster)
		}
		return cluster.MergeStatus(ctx, conclude)
	}}
}

func conclude(c *v1beta2.GarageCluster) {
	s := &c.Status
	outcome, phase := fault.Invalid(validate.Cluster(c)), core.PhasePending
	switch probe := meta.FindStatusCondition(s.Conditions, core.ConditionManagementHandleReady); {
	case outcome != nil:
		phase = core.PhaseFailed
	case probe == nil || probe.ObservedGeneration != c.Generation:
		outcome = fault.Waiting(reason.NotProbed, "waiting for the adapter to try this Garage", "")
	case probe.Status != metav1.ConditionTrue:
		outcome = fault.Waiting(probe.Reason, probe.Message, "")
	default:
		phase = core.PhaseRunning
	}
	s.Phase, s.ObservedGeneration = phase, c.Generation
	s.ScaleSelector = core.LabelCluster + "=" + c.Name + "," + core.LabelScaleTarget + "=disabled"
	status.Conclude(&s.Conditions, c.Generation, outcome, reason.ClusterReady, "Garage answers")
}
