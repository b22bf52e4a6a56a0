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
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/view"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
	"github.com/pitcrew/pitcrew/services/internal/upgrade"
)

// recheckOLM makes up for the watcher, which may have no right to see OperatorConditions.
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
	return work.Loop{Queue: a.queue, Handle: a.handle}
}

func (a *announcer) handle(ctx context.Context, ref kube.Ref) error {
	want := readiness.Upgradeable(a.facts.Facts().Blockers)
	if a.olm.Name == "" {
		return a.tellUsers(ctx, ref, want)
	}
	a.queue.After(ref, recheckOLM)
	return errors.Join(a.tellOLM(ctx, want), a.tellUsers(ctx, ref, want))
}

// tellUsers plays both the operator, which writes the spec, and OLM, which copies it to the status.
func (a *announcer) tellUsers(ctx context.Context, ref kube.Ref, want metav1.Condition) error {
	report := func(u *pitcrewapi.UpgradeCondition) {
		meta.SetStatusCondition(&u.Spec.Conditions, want)
		if u.Spec.OperatorCondition = nil; a.olm.Name != "" {
			u.Spec.OperatorCondition = &pitcrewapi.OperatorConditionReference{Namespace: a.olm.Namespace, Name: a.olm.Name}
		}
	}
	own, err := catalog.UpgradeCondition.Get(ctx, a.client, ref)
	if err == nil && own == nil {
		fresh := &pitcrewapi.UpgradeCondition{ObjectMeta: metav1.ObjectMeta{Name: ref.Name}}
		report(fresh)
		own, err = catalog.UpgradeCondition.Create(ctx, a.client, fresh)
	}
	if err != nil {
		return err
	}
	if err := own.Patch(ctx, report); err != nil {
		return err
	}
	return own.PatchStatus(ctx, func(u *pitcrewapi.UpgradeCondition) {
		u.Status.Conditions = slices.Clone(u.Spec.Conditions)
		for i := range u.Status.Conditions {
			u.Status.Conditions[i].ObservedGeneration = u.Generation
		}
	})
}

// tellOLM needs only get and patch on the one object, which is what OLM grants. It never creates it.
func (a *announcer) tellOLM(ctx context.Context, want metav1.Condition) error {
	olms, err := upgrade.OperatorCondition(ctx, a.client, a.olm)
	switch {
	case olms == nil:
		return err
	case olms.Type().Version == "v1":
		want.ObservedGeneration = olms.Object.Generation
		return olms.PatchStatus(ctx, func(o *olm.OperatorCondition) { meta.SetStatusCondition(&o.Status.Conditions, want) })
	}
	return olms.Patch(ctx, func(o *olm.OperatorCondition) { meta.SetStatusCondition(&o.Spec.Conditions, want) })
}
