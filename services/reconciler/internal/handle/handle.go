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
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

// Loop returns the loop over handles.
func Loop(env *service.Env, v *view.View) work.Loop {
	queue := work.NewQueue("Handle")
	view.Names(v, catalog.Cluster.Type).
		OnChange(func(ctx context.Context, c view.Change[struct{}]) { queue.Add(ctx, c.Ref) })
	handler := reconcile.Handler[v1beta2.GarageCluster, struct{}]{
		Client:   env.Kube,
		Resource: catalog.Cluster,
		Skip:     func(c *v1beta2.GarageCluster) bool { return c.Shape() != v1beta2.ShapeHandle },
		Validate: validate.Cluster,
		// Deleting a handle changes nothing in Garage, so we never add this finalizer.
		// We only remove garage-operator's.
		Finalizer: core.FinalizerCluster,
		Converge: func(_ context.Context, live *kube.Live[v1beta2.GarageCluster]) (struct{}, error) {
			return struct{}{}, probeOutcome(live.Object)
		},
		Report: report,
	}
	return work.Loop{Queue: queue, Workers: 2, Handle: handler.Handle}
}

// probeOutcome returns what the adapter found when it tried the handle's current spec.
func probeOutcome(c *v1beta2.GarageCluster) error {
	probe := meta.FindStatusCondition(c.Status.Conditions, core.ConditionManagementHandleReady)
	switch {
	case probe == nil || probe.ObservedGeneration != c.Generation:
		return fault.Waiting(reason.NotProbed, "waiting for the adapter to try this Garage", "")
	case probe.Status != metav1.ConditionTrue:
		return problem.FromCondition(probe, c.Status.Problems)
	}
	return nil
}

// report fails with a conflict if the adapter has written since, because the outcome rests on what it wrote.
func report(ctx context.Context, live *kube.Live[v1beta2.GarageCluster], _ struct{}, outcome error) error {
	return live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) {
		s := &c.Status
		switch {
		case outcome == nil:
			s.Phase = core.PhaseRunning
		case fault.Of(outcome).Class == fault.ClassTerminal:
			s.Phase = core.PhaseFailed
		default:
			s.Phase = core.PhasePending
		}
		s.ObservedGeneration = c.Generation
		s.ScaleSelector = core.LabelCluster + "=" + c.Name + "," + core.LabelScaleTarget + "=disabled"
		problem.Conclude(&s.Conditions, &s.Problems, c.Generation, outcome, reason.ClusterReady, "Garage answers")
	})
}
