package summary

import (
	internalv1alpha1 "k8s.io/api/apiserverinternal/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/olm"
	"github.com/pitcrew/pitcrew/services/internal/model/readiness"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// StorageVersion summarises one of Kubernetes' StorageVersions.
func StorageVersion(v *internalv1alpha1.StorageVersion) *pitcrewv1.Summary {
	observed := each(v.Status.Conditions, func(c internalv1alpha1.StorageVersionCondition) metav1.Condition {
		return metav1.Condition{Type: string(c.Type), Status: metav1.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message, LastTransitionTime: c.LastTransitionTime}
	})
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_StorageVersion{StorageVersion: &pitcrewv1.StorageVersion{
		Metadata: metadata(catalog.StorageVersion.Kind, &v.ObjectMeta), State: agreement(observed, readiness.OfStorageVersion(v)),
		CommonEncodingVersion: ptr.Deref(v.Status.CommonEncodingVersion, ""),
		StorageVersions: each(v.Status.StorageVersions, func(s internalv1alpha1.ServerStorageVersion) *pitcrewv1.ServerVersions {
			return &pitcrewv1.ServerVersions{ApiServerId: s.APIServerID, EncodingVersion: s.EncodingVersion, DecodableVersions: s.DecodableVersions, ServedVersions: s.ServedVersions}
		}),
	}}}
}

// StorageReport summarises a StorageReport.
func StorageReport(r *pitcrewapi.StorageReport) *pitcrewv1.Summary {
	text := func(v pitcrewapi.Version) string { return string(v) }
	report := &pitcrewv1.StorageReport{
		Metadata: metadata(catalog.StorageReport.Kind, &r.ObjectMeta), State: agreement(r.Status.Conditions, readiness.OfStorageReport(r)),
		CommonEncodingVersion: text(r.Status.CommonEncodingVersion),
		StorageVersions: each(r.Status.StorageVersions, func(s pitcrewapi.ReplicaVersions) *pitcrewv1.ServerVersions {
			return &pitcrewv1.ServerVersions{
				ApiServerId: s.APIServerID, EncodingVersion: text(s.EncodingVersion),
				DecodableVersions: each(s.DecodableVersions, text), ServedVersions: each(s.ServedVersions, text),
			}
		}),
	}
	if m := r.Status.Migration; m != nil {
		report.Migration = &pitcrewv1.Migration{
			Phase: string(m.Phase), Message: m.Message, TargetVersion: m.TargetVersion, Pass: m.Pass, Examined: m.Examined, Rewritten: m.Rewritten,
		}
	}
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_StorageReport{StorageReport: report}}
}

func agreement(observed []metav1.Condition, blockers []readiness.Blocker) *pitcrewv1.State {
	s := &pitcrewv1.State{Conditions: conditions(observed), Reason: reason.NotObserved, Message: "nobody has reported yet"}
	if equal := meta.FindStatusCondition(observed, pitcrewapi.ConditionAllEncodingVersionsEqual); equal != nil {
		s.Ready, s.Reason, s.Message = equal.Status == metav1.ConditionTrue, equal.Reason, equal.Message
	}
	if len(blockers) > 0 {
		setBlocker(s, blockers[0])
	}
	return s
}

// OperatorCondition summarises one of OLM's OperatorConditions.
func OperatorCondition(o *olm.OperatorCondition) *pitcrewv1.Summary {
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_OperatorCondition{OperatorCondition: &pitcrewv1.OperatorCondition{
		Metadata: metadata(catalog.OperatorCondition.Kind, &o.ObjectMeta), State: gateState(readiness.OfOperatorCondition(o)),
		Reported: conditions(o.Spec.Conditions), Overrides: conditions(o.Spec.Overrides),
		Deployments: o.Spec.Deployments, ServiceAccounts: o.Spec.ServiceAccounts,
	}}}
}

// UpgradeCondition summarises the UpgradeCondition.
func UpgradeCondition(u *pitcrewapi.UpgradeCondition) *pitcrewv1.Summary {
	gate := readiness.OfUpgradeCondition(u)
	condition := &pitcrewv1.UpgradeCondition{
		Metadata: metadata(catalog.UpgradeCondition.Kind, &u.ObjectMeta), State: gateState(gate),
		Reported: conditions(u.Spec.Conditions), Overrides: conditions(gate.Overrides),
	}
	if gate.DefersTo.Name != "" {
		condition.OperatorCondition = reference(catalog.OperatorCondition.Kind, gate.DefersTo)
	}
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_UpgradeCondition{UpgradeCondition: condition}}
}

func gateState(gate *readiness.Gate) *pitcrewv1.State {
	s := &pitcrewv1.State{Ready: true, Reason: reason.Upgradeable, Message: "it does not hold an upgrade", Conditions: conditions(gate.Observed)}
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
