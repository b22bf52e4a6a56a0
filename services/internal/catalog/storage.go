package catalog

import (
	internalv1alpha1 "k8s.io/api/apiserverinternal/v1alpha1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/model/readiness"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// StorageVersion is Kubernetes' own record of the versions in which API servers store a kind.
var StorageVersion = kube.ClusterScoped[internalv1alpha1.StorageVersion](
	internalv1alpha1.GroupName, "v1alpha1", "StorageVersion", "storageversions")

var storageVersionDescriptor = Descriptor{
	Type:      StorageVersion.Type,
	Optional:  true,
	Summarize: fromJSON(summarizeStorageVersion),
	Columns: []Column{
		{"ENCODING", false, func(s *pitcrewv1.Summary) any { return s.GetStorageVersion().GetCommonEncodingVersion() }},
	},
}

func summarizeStorageVersion(v *internalv1alpha1.StorageVersion) *pitcrewv1.Summary {
	observed := each(v.Status.Conditions, func(c internalv1alpha1.StorageVersionCondition) metav1.Condition {
		return metav1.Condition{
			Type: string(c.Type), Status: metav1.ConditionStatus(c.Status), Reason: c.Reason, Message: c.Message,
			LastTransitionTime: c.LastTransitionTime,
		}
	})
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_StorageVersion{StorageVersion: &pitcrewv1.StorageVersion{
		Metadata:              metadata(StorageVersion.Kind, &v.ObjectMeta),
		State:                 agreementState(observed, readiness.OfStorageVersion(v)),
		CommonEncodingVersion: ptr.Deref(v.Status.CommonEncodingVersion, ""),
		StorageVersions: each(v.Status.StorageVersions,
			func(s internalv1alpha1.ServerStorageVersion) *pitcrewv1.ServerVersions {
				return &pitcrewv1.ServerVersions{
					ApiServerId: s.APIServerID, EncodingVersion: s.EncodingVersion, DecodableVersions: s.DecodableVersions,
					ServedVersions: s.ServedVersions,
				}
			}),
	}}}
}

// StorageReport is the same record for Pitcrew's kinds, which its replicas keep.
var StorageReport = kube.ClusterScoped[pitcrewapi.StorageReport](
	pitcrewapi.GroupVersion.Group, "v1", "StorageReport", "storagereports")

var storageReportDescriptor = Descriptor{
	Type:      StorageReport.Type,
	Installed: true,
	Summarize: fromJSON(summarizeStorageReport),
	Columns: []Column{
		{"ENCODING", false, func(s *pitcrewv1.Summary) any { return s.GetStorageReport().GetCommonEncodingVersion() }},
	},
}

func summarizeStorageReport(r *pitcrewapi.StorageReport) *pitcrewv1.Summary {
	text := func(v pitcrewapi.Version) string { return string(v) }
	report := &pitcrewv1.StorageReport{
		Metadata:              metadata(StorageReport.Kind, &r.ObjectMeta),
		State:                 agreementState(r.Status.Conditions, readiness.OfStorageReport(r)),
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
			Phase: string(m.Phase), Message: m.Message, TargetVersion: m.TargetVersion, Pass: m.Pass,
			Examined: m.Examined, Rewritten: m.Rewritten,
		}
	}
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_StorageReport{StorageReport: report}}
}

func agreementState(observed []metav1.Condition, blockers []readiness.Blocker) *pitcrewv1.State {
	s := &pitcrewv1.State{Conditions: conditions(observed), Reason: reason.NotObserved, Message: "nobody has reported yet"}
	if equal := meta.FindStatusCondition(observed, pitcrewapi.ConditionAllEncodingVersionsEqual); equal != nil {
		s.Ready, s.Reason, s.Message = equal.Status == metav1.ConditionTrue, equal.Reason, equal.Message
	}
	if len(blockers) > 0 {
		setBlocker(s, blockers[0])
	}
	return s
}
