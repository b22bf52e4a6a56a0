package replica

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/api/convert"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/admission/registration"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// ReportName returns the name of a kind's StorageReport, which is the reverse of its CRD's.
func ReportName(t kube.Type) string { return t.Group + "." + t.Plural }

// LeaseValid reports whether a Lease has been renewed in time.
func LeaseValid(lease *coordinationv1.Lease, now time.Time) bool {
	duration := time.Duration(ptr.Deref(lease.Spec.LeaseDurationSeconds, 0)) * time.Second
	return lease.Spec.RenewTime != nil && lease.Spec.RenewTime.Add(duration).After(now)
}

// IDs returns the replicas that have an entry.
func IDs(report pitcrewapi.StorageReportStatus) sets.Set[string] {
	ids := sets.New[string]()
	for _, entry := range report.StorageVersions {
		ids.Insert(entry.APIServerID)
	}
	return ids
}

// entryFor returns what this build of a service does with a kind. Every service reads through the
// API server, so it can read whatever the converter of its own release converts.
func entryFor(t kube.Type, service, id string) pitcrewapi.ReplicaVersions {
	own := pitcrewapi.Version(t.APIVersion())
	entry := pitcrewapi.ReplicaVersions{
		APIServerID: id, EncodingVersion: own, DecodableVersions: []pitcrewapi.Version{own},
	}
	for _, version := range convert.Versions(t.Kind) {
		if version != t.APIVersion() {
			entry.DecodableVersions = append(entry.DecodableVersions, pitcrewapi.Version(version))
		}
	}
	if older, converted := registration.Converted[t.CRDName()]; converted && service == "converter" {
		entry.ServedVersions = []pitcrewapi.Version{own, pitcrewapi.Version(t.Group + "/" + older)}
	}
	return entry
}

// amended returns a report without the entries of gone and with those given, and says whether all agree.
func amended(
	have pitcrewapi.StorageReportStatus, gone sets.Set[string], entries ...pitcrewapi.ReplicaVersions,
) pitcrewapi.StorageReportStatus {
	want, replaced := *have.DeepCopy(), IDs(pitcrewapi.StorageReportStatus{StorageVersions: entries})
	want.StorageVersions = append(slices.DeleteFunc(want.StorageVersions, func(entry pitcrewapi.ReplicaVersions) bool {
		return gone.Has(entry.APIServerID) || replaced.Has(entry.APIServerID)
	}), entries...)
	slices.SortFunc(want.StorageVersions, func(a, b pitcrewapi.ReplicaVersions) int {
		return cmp.Compare(a.APIServerID, b.APIServerID)
	})

	encodings := sets.New[pitcrewapi.Version]()
	for _, entry := range want.StorageVersions {
		encodings.Insert(entry.EncodingVersion)
	}
	want.CommonEncodingVersion = ""
	reason, message := pitcrewapi.ReasonCommonEncodingVersionUnset, "no replica is running"
	if len(encodings) > 0 {
		message = fmt.Sprintf("the replicas encode %v", sets.List(encodings))
	}
	if len(encodings) == 1 {
		reason, want.CommonEncodingVersion = pitcrewapi.ReasonCommonEncodingVersionSet,
			want.StorageVersions[0].EncodingVersion
	}
	// As in Kubernetes, a new common version is a transition too.
	if want.CommonEncodingVersion != have.CommonEncodingVersion {
		meta.RemoveStatusCondition(&want.Conditions, pitcrewapi.ConditionAllEncodingVersionsEqual)
	}
	status.Set(&want.Conditions, 0, pitcrewapi.ConditionAllEncodingVersionsEqual, len(encodings) == 1, reason, message)
	return want
}
