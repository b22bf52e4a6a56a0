package readiness

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/model/olm"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

// Gate is what an OperatorCondition or the UpgradeCondition says. A nil gate allows everything.
type Gate struct {
	Kind       string
	Object     types.NamespacedName
	Generation int64
	// Overrides are those of the spec, and Observed the conditions of the status.
	Overrides, Observed []metav1.Condition
	// DefersTo names the OperatorCondition that decides instead, if any.
	DefersTo types.NamespacedName
	// Unreadable says why the object could not be read, if it could not.
	Unreadable string
}

// OfUpgradeCondition returns the gate that holds without OLM.
func OfUpgradeCondition(u *pitcrewapi.UpgradeCondition) *Gate {
	gate := &Gate{Kind: KindUpgradeCondition, Object: nameOf(u), Generation: u.Generation, Observed: u.Status.Conditions}
	for _, o := range u.Spec.Overrides {
		gate.Overrides = append(gate.Overrides, metav1.Condition{
			Type: o.Type, Status: o.Status, Reason: o.Reason, Message: o.Message,
			LastTransitionTime: ptr.Deref(o.LastTransitionTime, metav1.Time{}), ObservedGeneration: o.ObservedGeneration,
		})
	}
	if ref := u.Spec.OperatorCondition; ref != nil {
		gate.DefersTo = types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name}
	}
	return gate
}

// OfOperatorCondition returns the gate that holds under OLM.
func OfOperatorCondition(o *olm.OperatorCondition) *Gate {
	return &Gate{
		Kind: KindOperatorCondition, Object: nameOf(o), Generation: o.Generation, Overrides: o.Spec.Overrides,
		Observed: o.Status.Conditions,
	}
}

// Holds returns why the gate holds an upgrade, or nil. These are OLM's rules, in OLM's order.
func (g *Gate) Holds() *Blocker {
	if g == nil {
		return nil
	}
	held := func(reason, cause, remedy string) *Blocker { return &Blocker{reason, g.Kind, g.Object, cause, remedy} }
	const wayOut = "if that does not change, check that the converter runs, or set an override"
	override, observed := g.override(), meta.FindStatusCondition(g.Observed, pitcrewapi.ConditionUpgradeable)
	switch {
	case g.Unreadable != "":
		return held(reason.ConditionUnreadable, "it cannot be read: "+g.Unreadable, "allow reading it, and try again")
	case override != nil && override.Status == metav1.ConditionTrue:
		return nil
	case override != nil:
		return held(reason.HeldByOverride, fmt.Sprintf("an override sets Upgradeable to %s (%s)", override.Status,
			override.Reason), "remove it from spec.overrides")
	case observed == nil:
		return nil
	case observed.ObservedGeneration != g.Generation:
		return held(reason.ConditionOutdated, fmt.Sprintf("its status is of generation %d, not %d",
			observed.ObservedGeneration, g.Generation), "wait; "+wayOut)
	case observed.Status == metav1.ConditionFalse:
		return held(reason.ReportedNotUpgradeable, "Upgradeable is False: "+observed.Message, "wait; "+wayOut)
	}
	return nil
}

func (g *Gate) override() *metav1.Condition {
	if g == nil {
		return nil
	}
	return meta.FindStatusCondition(g.Overrides, pitcrewapi.ConditionUpgradeable)
}
