package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// StorageReport says how each running replica of Pitcrew reads and writes one resource. It is
// named <group>.<resource>, and follows the rules of Kubernetes' StorageVersion.
//
// +kubebuilder:validation:XValidation:rule="self.metadata.name.matches('^.+[.][a-z]([-a-z0-9]*[a-z0-9])?$')",message="a report is named <group>.<resource>"
// +kubebuilder:printcolumn:name=Encoding,type=string,JSONPath=".status.commonEncodingVersion"
// +kubebuilder:printcolumn:name=Agreed,type=string,JSONPath=".status.conditions[?(@.type=='AllEncodingVersionsEqual')].status"
// +kubebuilder:printcolumn:name=Migration,type=string,JSONPath=".status.migration.phase"
// +kubebuilder:printcolumn:name=Examined,type=integer,JSONPath=".status.migration.examined"
// +kubebuilder:printcolumn:name=Rewritten,type=integer,JSONPath=".status.migration.rewritten"
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:resource:scope=Cluster
// +kubebuilder:subresource:status
// +kubebuilder:object:root=true
type StorageReport struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	Status StorageReportStatus `json:"status,omitzero"`
}

// GetConditions returns the conditions in the status.
func (r *StorageReport) GetConditions() []metav1.Condition { return r.Status.Conditions }

// StorageReportList is a list of StorageReport objects.
// +kubebuilder:object:root=true
type StorageReportList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	// +required
	Items []StorageReport `json:"items"`
}

// StorageReportStatus is what the replicas have reported.
// +kubebuilder:validation:XValidation:rule="has(self.storageVersions) && size(self.storageVersions) > 0 && self.storageVersions.all(s, s.encodingVersion == self.storageVersions[0].encodingVersion) ? has(self.commonEncodingVersion) && self.commonEncodingVersion == self.storageVersions[0].encodingVersion : !has(self.commonEncodingVersion)",message="commonEncodingVersion must be the version on which all entries agree, and absent if there is none"
type StorageReportStatus struct {
	// One entry for each running replica.
	// +kubebuilder:validation:MaxItems=128
	// +listType=map
	// +listMapKey=apiServerID
	StorageVersions []ReplicaVersions `json:"storageVersions,omitempty"`
	// Set only while every replica encodes the same version.
	CommonEncodingVersion Version `json:"commonEncodingVersion,omitempty"`
	// AllEncodingVersionsEqual says whether commonEncodingVersion is set.
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
	// The latest rewrite of the resource's stored objects.
	Migration *Migration `json:"migration,omitempty"`
}

// The condition of a StorageReport, and its reasons.
const (
	ConditionAllEncodingVersionsEqual = "AllEncodingVersionsEqual"
	ReasonCommonEncodingVersionSet    = "CommonEncodingVersionSet"
	ReasonCommonEncodingVersionUnset  = "CommonEncodingVersionUnset"
)

// Version is an API version with its group, such as garage.rajsingh.info/v1beta2.
// +kubebuilder:validation:MaxLength=317
// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[a-z]([-a-z0-9]*[a-z0-9])?$`
type Version string

// ReplicaVersions is one replica's report.
// +kubebuilder:validation:XValidation:rule="self.encodingVersion in self.decodableVersions",message="a replica must decode what it encodes; add encodingVersion to decodableVersions"
// +kubebuilder:validation:XValidation:rule="!has(self.servedVersions) || self.servedVersions.all(v, v in self.decodableVersions)",message="a replica must decode what it serves; add every served version to decodableVersions"
type ReplicaVersions struct {
	// The name of the replica's Lease. The entry lasts as long as that does.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$`
	APIServerID string `json:"apiServerID"`
	// The version in which the replica writes.
	// +required
	EncodingVersion Version `json:"encodingVersion"`
	// The versions in which objects may be stored while it runs.
	// +required
	// +kubebuilder:validation:MaxItems=16
	DecodableVersions []Version `json:"decodableVersions"`
	// The versions that it converts for clients.
	// +kubebuilder:validation:MaxItems=16
	ServedVersions []Version `json:"servedVersions,omitempty"`
}

// MigrationPhase says how far a migration is.
// +kubebuilder:validation:Enum=Paused;Settling;Running;Failed;Succeeded
type MigrationPhase string

// The phases of a migration.
const (
	MigrationPaused    MigrationPhase = "Paused"   // API servers or replicas disagree.
	MigrationSettling  MigrationPhase = "Settling" // Writes in the old version may still be under way.
	MigrationRunning   MigrationPhase = "Running"
	MigrationFailed    MigrationPhase = "Failed" // An object could not be rewritten. It is tried again.
	MigrationSucceeded MigrationPhase = "Succeeded"
)

// Migration is the progress of a rewrite, and all that is needed to resume it.
type Migration struct {
	// +required
	Phase MigrationPhase `json:"phase"`
	// What the migration is doing or waiting for.
	Message string `json:"message,omitempty"`
	// The version that objects are rewritten in, with its group.
	TargetVersion string `json:"targetVersion,omitempty"`
	// With crdGeneration, the definition that this progress is good for.
	CRDUID string `json:"crdUid,omitempty"`
	// The CRD's generation. A new one starts the migration again.
	CRDGeneration int64 `json:"crdGeneration,omitempty"`
	// When all API servers and replicas were first seen to agree.
	AgreedSince *metav1.Time `json:"agreedSince,omitempty"`
	// The pass over all objects that is under way, from 1.
	Pass int32 `json:"pass,omitempty"`
	// Objects looked at in this pass.
	Examined int64 `json:"examined"`
	// Objects rewritten in all passes.
	Rewritten int64 `json:"rewritten"`
	// This pass has rewritten something, so another must follow.
	Dirty bool `json:"dirty,omitempty"`
	// The first object that this pass could not rewrite, and why.
	Failure string `json:"failure,omitempty"`
	// Where the next page of this pass starts.
	Continue string `json:"continue,omitempty"`
}
