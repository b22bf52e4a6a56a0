// Package announce reports whether Pitcrew can be upgraded: in the UpgradeCondition, and under OLM
// in the operator's OperatorCondition as well.
package announce

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/olm"
	"github.com/pitcrew/pitcrew/services/internal/model/readiness"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
	"github.com/pitcrew/pitcrew/services/internal/upgrade"
)

// recheckOLM is how often the OperatorCondition is read again, since the watcher may have no right to watch it.
const recheckOLM = time.Minute

type announcer struct {
	client *kube.Client
	facts  *upgrade.Watcher
	queue  *work.Queue
	olm    kube.Ref
}

// Loop returns the loop that keeps the conditions. operatorCondition is empty unless OLM runs Pitcrew.
func Loop(env *service.Env, v *view.View, operatorCondition string) work.Loop {
	a := &announcer{client: env.Kube, facts: upgrade.Watch(v), queue: work.NewQueue(catalog.UpgradeCondition.Kind)}
	if operatorCondition != "" {
		a.olm = kube.Ref{Namespace: env.Namespace, Name: operatorCondition}
	}
	only := kube.Ref{Name: pitcrewapi.UpgradeConditionName}
	a.queue.After(only, 0)
	a.facts.OnChange(func(ctx context.Context) { a.queue.Add(ctx, only) })
	pass := reconcile.Handler[pitcrewapi.UpgradeCondition, struct{}]{
		Client: env.Kube, Resource: catalog.UpgradeCondition, Missing: a.create, Converge: a.converge,
		Report: copyToStatus,
	}
	return work.Loop{Queue: a.queue, Handle: pass.Handle}
}

func (a *announcer) upgradeable() metav1.Condition {
	return readiness.Upgradeable(a.facts.Facts().Blockers)
}

// create makes the UpgradeCondition. OLM is told even if that fails.
func (a *announcer) create(ctx context.Context, ref kube.Ref) error {
	want := a.upgradeable()
	fresh := &pitcrewapi.UpgradeCondition{ObjectMeta: metav1.ObjectMeta{Name: ref.Name}}
	a.setSpec(fresh, want)
	if _, err := catalog.UpgradeCondition.Create(ctx, a.client, fresh); err != nil {
		return errors.Join(err, a.reportToOLM(ctx, want))
	}
	a.queue.Add(ctx, ref)
	return nil
}

func (a *announcer) converge(ctx context.Context, own *kube.Live[pitcrewapi.UpgradeCondition]) (struct{}, error) {
	want := a.upgradeable()
	if a.olm.Name != "" {
		a.queue.After(own.Ref(), recheckOLM)
	}
	olmErr := a.reportToOLM(ctx, want)
	ownErr := own.Patch(ctx, func(u *pitcrewapi.UpgradeCondition) { a.setSpec(u, want) })
	return struct{}{}, errors.Join(olmErr, ownErr)
}

// setSpec writes the condition into the spec, as an operator does in an OperatorCondition.
func (a *announcer) setSpec(u *pitcrewapi.UpgradeCondition, want metav1.Condition) {
	meta.SetStatusCondition(&u.Spec.Conditions, want)
	u.Spec.OperatorCondition = nil
	if a.olm.Name != "" {
		u.Spec.OperatorCondition = &pitcrewapi.OperatorConditionReference{Namespace: a.olm.Namespace, Name: a.olm.Name}
	}
}

// copyToStatus copies the spec's conditions to the status, as OLM does in an OperatorCondition.
func copyToStatus(ctx context.Context, own *kube.Live[pitcrewapi.UpgradeCondition], _ struct{}, _ error) error {
	return own.PatchStatus(ctx, func(u *pitcrewapi.UpgradeCondition) {
		u.Status.Conditions = slices.Clone(u.Spec.Conditions)
		for i := range u.Status.Conditions {
			u.Status.Conditions[i].ObservedGeneration = u.Generation
		}
	})
}

// reportToOLM writes the condition into the OperatorCondition. It only gets and patches, which is all that OLM grants.
func (a *announcer) reportToOLM(ctx context.Context, want metav1.Condition) error {
	if a.olm.Name == "" {
		return nil
	}
	olms, err := upgrade.OperatorCondition(ctx, a.client, a.olm)
	switch {
	case olms == nil:
		return err
	case olms.Type().Version == "v1":
		want.ObservedGeneration = olms.Object.Generation
		return olms.PatchStatus(ctx, func(o *olm.OperatorCondition) {
			meta.SetStatusCondition(&o.Status.Conditions, want)
		})
	}
	return olms.Patch(ctx, func(o *olm.OperatorCondition) { meta.SetStatusCondition(&o.Spec.Conditions, want) })
}
