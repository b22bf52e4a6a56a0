package catalog

import (
	"k8s.io/apimachinery/pkg/api/meta"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/model/olm"
	"github.com/pitcrew/pitcrew/services/internal/model/readiness"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// OperatorCondition is the kind by which an operator tells OLM whether it may be upgraded.
var OperatorCondition = kube.Namespaced[olm.OperatorCondition](
	"operators.coreos.com", "v2", "OperatorCondition", "operatorconditions")

var operatorConditionDescriptor = Descriptor{
	Type:            OperatorCondition.Type,
	Optional:        true,
	FallbackVersion: "v1",
	Summarize:       fromJSON(summarizeOperatorCondition),
}

func summarizeOperatorCondition(o *olm.OperatorCondition) *pitcrewv1.Summary {
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_OperatorCondition{OperatorCondition: &pitcrewv1.OperatorCondition{
		Metadata: metadata(OperatorCondition.Kind, &o.ObjectMeta), State: gateState(readiness.OfOperatorCondition(o)),
		Reported: conditions(o.Spec.Conditions), Overrides: conditions(o.Spec.Overrides),
		Deployments: o.Spec.Deployments, ServiceAccounts: o.Spec.ServiceAccounts,
	}}}
}

// UpgradeCondition is Pitcrew's counterpart of OperatorCondition, which needs no OLM.
var UpgradeCondition = kube.ClusterScoped[pitcrewapi.UpgradeCondition](
	pitcrewapi.GroupVersion.Group, "v1", "UpgradeCondition", "upgradeconditions")

var upgradeConditionDescriptor = Descriptor{
	Type:      UpgradeCondition.Type,
	Installed: true,
	Summarize: fromJSON(summarizeUpgradeCondition),
}

func summarizeUpgradeCondition(u *pitcrewapi.UpgradeCondition) *pitcrewv1.Summary {
	gate := readiness.OfUpgradeCondition(u)
	condition := &pitcrewv1.UpgradeCondition{
		Metadata: metadata(UpgradeCondition.Kind, &u.ObjectMeta), State: gateState(gate),
		Reported: conditions(u.Spec.Conditions), Overrides: conditions(gate.Overrides),
	}
	if gate.DefersTo.Name != "" {
		condition.OperatorCondition = reference(OperatorCondition.Kind, gate.DefersTo)
	}
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_UpgradeCondition{UpgradeCondition: condition}}
}

func gateState(gate *readiness.Gate) *pitcrewv1.State {
	s := &pitcrewv1.State{
		Ready: true, Reason: reason.Upgradeable, Message: "it does not hold an upgrade",
		Conditions: conditions(gate.Observed),
	}
	if observed := meta.FindStatusCondition(gate.Observed, pitcrewapi.ConditionUpgradeable); observed != nil {
		s.ObservedGeneration = observed.ObservedGeneration
	}
	if held := gate.Holds(); held != nil {
		setBlocker(s, *held)
	}
	return s
}

func setBlocker(s *pitcrewv1.State, blocker readiness.Blocker) {
	f := fault.Waiting(blocker.Reason, blocker.Cause, blocker.Remedy)
	s.Message = f.Error()
	setProblem(s, f)
}
