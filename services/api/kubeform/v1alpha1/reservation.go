package v1alpha1

import (
	"path"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Finalizer holds a ComputeReservation until Google says that its reservation is gone.
const Finalizer = "pitcrew.dev/reservation"

// ComputeReservation reserves Compute Engine machines in one zone.
//
// +kubebuilder:validation:XValidation:rule=`!has(oldSelf.status.location) || (self.spec.name == oldSelf.spec.name && self.spec.zone == oldSelf.spec.zone && (has(self.spec.project) ? self.spec.project : "") == (has(oldSelf.spec.project) ? oldSelf.spec.project : ""))`,message="a reservation cannot be renamed or moved, and capacity that is given up may not come back; keep name, zone and project, or create another ComputeReservation"
// +kubebuilder:validation:XValidation:rule=`!has(oldSelf.status.location) || ((has(self.spec.description) ? self.spec.description : "") == (has(oldSelf.spec.description) ? oldSelf.spec.description : "") && (has(self.spec.specificReservationRequired) ? self.spec.specificReservationRequired : false) == (has(oldSelf.spec.specificReservationRequired) ? oldSelf.spec.specificReservationRequired : false) && self.spec.specificReservation[0].instanceProperties == oldSelf.spec.specificReservation[0].instanceProperties)`,message="Google can change only the count in place, and capacity that is given up may not come back; keep description, specificReservationRequired and instanceProperties, or create another ComputeReservation"
// +kubebuilder:printcolumn:name=Zone,type=string,JSONPath=".spec.zone"
// +kubebuilder:printcolumn:name=Machine,type=string,JSONPath=".spec.specificReservation[0].instanceProperties[0].machineType"
// +kubebuilder:printcolumn:name=Reserved,type=integer,JSONPath=".status.output.specificReservation[0].count"
// +kubebuilder:printcolumn:name=InUse,type=integer,JSONPath=".status.output.specificReservation[0].inUseCount"
// +kubebuilder:printcolumn:name=Phase,type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name=Age,type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:subresource:status
// +kubebuilder:object:root=true
type ComputeReservation struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`

	// +required
	Spec ComputeReservationSpec `json:"spec"`
	// +kubebuilder:default={observedGeneration:-1}
	Status ComputeReservationStatus `json:"status,omitzero"`
}

// GetConditions returns the conditions in the status.
func (r *ComputeReservation) GetConditions() []metav1.Condition { return r.Status.Conditions }

// ComputeReservationList is a list of ComputeReservation objects.
// +kubebuilder:object:root=true
type ComputeReservationList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitzero"`

	// +required
	Items []ComputeReservation `json:"items"`
}

// ComputeReservationSpec is the wanted reservation.
// +kubebuilder:validation:XValidation:rule="self.name.matches('^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$')",message="Google takes 1 to 63 of a-z, 0-9 and hyphens, from a letter to a letter or digit; choose another name"
// +kubebuilder:validation:XValidation:rule="self.zone.matches('(^|/)[a-z][-a-z0-9]*[a-z0-9]$')",message="this is not a zone; write it like europe-west1-b"
// +kubebuilder:validation:XValidation:rule="!has(self.project) || self.project.matches('^([a-z0-9][-a-z0-9.:]*)?$')",message="this is not a project ID; write it like my-project-123"
// +kubebuilder:validation:XValidation:rule=`has(self.providerRef.name) && size(self.providerRef.name) > 0`,message="there is no Secret to take credentials from; set providerRef.name"
// +kubebuilder:validation:XValidation:rule="size(self.specificReservation) == 1 && self.specificReservation.all(r, size(r.instanceProperties) == 1)",message="nothing is reserved; give one entry, with one entry of instanceProperties"
// +kubebuilder:validation:XValidation:rule="self.specificReservation.all(r, r.count >= 1 && r.count <= 1000)",message="a reservation holds 1 to 1000 machines; to hold none, delete it"
// +kubebuilder:validation:XValidation:rule=`self.specificReservation.all(r, r.instanceProperties.all(p, size(p.machineType) > 0))`,message="machineType is empty; write it like n2-standard-8"
// +kubebuilder:validation:XValidation:rule=`self.specificReservation.all(r, r.instanceProperties.all(p, !has(p.guestAccelerators) || p.guestAccelerators.all(a, size(a.acceleratorType) > 0 && a.acceleratorCount >= 1 && a.acceleratorCount <= 2147483647)))`,message="each of guestAccelerators needs an acceleratorType and an acceleratorCount of at least 1"
// +kubebuilder:validation:XValidation:rule=`self.specificReservation.all(r, r.instanceProperties.all(p, !has(p.localSsds) || p.localSsds.all(d, d.diskSizeGb >= 1 && (!has(d.interface) || d.interface in ["", "SCSI", "NVME"]))))`,message="each of localSsds needs a diskSizeGb such as 375, and its interface is SCSI or NVME"
type ComputeReservationSpec struct {
	Reservation `json:",inline"`

	// Take over a reservation of this name that exists already and matches this spec.
	Adopt bool `json:"adopt,omitempty"`
	// Whether deleting this object gives the reservation up.
	// +kubebuilder:default=Delete
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`
}

// DeletionPolicy says whether deleting an object also deletes its reservation.
// +kubebuilder:validation:Enum=Delete;Retain
type DeletionPolicy string

// The deletion policies.
const (
	DeletionDelete DeletionPolicy = "Delete"
	DeletionRetain DeletionPolicy = "Retain"
)

// Reservation is both what is asked for and, in status.output, what Google holds.
type Reservation struct {
	// A Secret in this namespace, with a service-account key under "credentials".
	// +required
	ProviderRef corev1.LocalObjectReference `json:"providerRef"`
	// The reservation's name at Google.
	// +required
	// +kubebuilder:validation:MaxLength=63
	Name string `json:"name"`
	// The zone, such as europe-west1-b, or its URL.
	// +required
	// +kubebuilder:validation:MaxLength=512
	Zone string `json:"zone"`
	// Defaults to the Secret's "project", then to that of its key.
	// +kubebuilder:validation:MaxLength=256
	Project string `json:"project,omitempty"`
	// Free text. At Google it is followed by a mark that holds this object's UID, unless the reservation was adopted.
	Description string `json:"description,omitempty"`
	// Only machines that name this reservation may use it.
	SpecificReservationRequired bool `json:"specificReservationRequired,omitempty"`
	// The machines to hold, as exactly one entry.
	// +required
	// +kubebuilder:validation:MaxItems=1
	SpecificReservation []SpecificReservation `json:"specificReservation"`

	// Output: projects/PROJECT/zones/ZONE/reservations/NAME.
	ID string `json:"id,omitempty"`
	// Output: the reservation's URL.
	SelfLink string `json:"selfLink,omitempty"`
	// Output: when Google made it.
	CreationTimestamp string `json:"creationTimestamp,omitempty"`
	// Output: the commitment that it is attached to.
	Commitment string `json:"commitment,omitempty"`
	// Output: CREATING, READY, UPDATING, DELETING or INVALID.
	Status string `json:"status,omitempty"`
}

// ZoneName returns the zone without the URL that may lead it.
func (r *Reservation) ZoneName() string { return path.Base(r.Zone) }

// Machines returns the one entry of SpecificReservation, or an empty one.
func (r *Reservation) Machines() SpecificReservation { return first(r.SpecificReservation) }

// SpecificReservation is a number of equal machines.
type SpecificReservation struct {
	// How many machines to hold. It is the only field that can change.
	// +required
	Count int64 `json:"count"`
	// What each machine is, as exactly one entry.
	// +required
	// +kubebuilder:validation:MaxItems=1
	InstanceProperties []InstanceProperties `json:"instanceProperties"`
	// Output: how many of them are running.
	InUseCount int64 `json:"inUseCount"`
}

// Machine returns the one entry of InstanceProperties, or an empty one.
func (s SpecificReservation) Machine() InstanceProperties { return first(s.InstanceProperties) }

// InstanceProperties describes one machine.
type InstanceProperties struct {
	// A machine type, such as n2-standard-8.
	// +required
	MachineType string `json:"machineType"`
	// The oldest CPU platform allowed, such as Intel Ice Lake. Left out, it is Google's to choose.
	MinCPUPlatform string `json:"minCPUPlatform,omitempty"`
	// The accelerator cards of each machine.
	// +kubebuilder:validation:MaxItems=64
	GuestAccelerators []GuestAccelerator `json:"guestAccelerators,omitempty"`
	// The local disks of each machine, one entry for each.
	// +kubebuilder:validation:MaxItems=128
	LocalSSDs []LocalSSD `json:"localSsds,omitempty"`
}

// GuestAccelerator is a number of cards of one type.
type GuestAccelerator struct {
	// The type of card, such as nvidia-tesla-t4, or its URL.
	// +required
	AcceleratorType string `json:"acceleratorType"`
	// How many such cards each machine has.
	// +required
	AcceleratorCount int64 `json:"acceleratorCount"`
}

// LocalSSD is one local disk.
type LocalSSD struct {
	// The disk's size in GB, such as 375.
	// +required
	DiskSizeGB int64 `json:"diskSizeGb"`
	// SCSI, the default, or NVME.
	Interface string `json:"interface,omitempty"`
}

func first[T any](list []T) (entry T) {
	if len(list) > 0 {
		entry = list[0]
	}
	return entry
}
