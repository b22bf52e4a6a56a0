package plan

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/compute/internal/gce"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// A reservation has no labels, so the UID of the object that made it ends its description.
var marker = regexp.MustCompile(`(?:^| )\[pitcrew:v1:([-0-9a-f]+)\]$`)

// MadeBy returns the UID of the object that created a reservation, or "".
func MadeBy(have *gce.Reservation) types.UID {
	if match := marker.FindStringSubmatch(have.Description); match != nil {
		return types.UID(match[1])
	}
	return ""
}

// Request returns the reservation to create for an object.
func Request(r *kubeform.ComputeReservation) gce.Reservation {
	want := r.Spec.Machines().Machine()
	machine := gce.InstanceProperties{MachineType: path.Base(want.MachineType), MinCPUPlatform: want.MinCPUPlatform}
	for _, card := range want.GuestAccelerators {
		machine.GuestAccelerators = append(machine.GuestAccelerators, gce.Accelerator(card))
	}
	for _, disk := range want.LocalSSDs {
		machine.LocalSSDs = append(machine.LocalSSDs, gce.LocalSSD(disk))
	}
	description := fmt.Sprintf("[pitcrew:v1:%s]", r.UID)
	if r.Spec.Description != "" {
		description = r.Spec.Description + " " + description
	}
	return gce.Reservation{
		Name: r.Spec.Name, Description: description, SpecificReservationRequired: r.Spec.SpecificReservationRequired,
		SpecificReservation: gce.SpecificReservation{Count: r.Spec.Machines().Count, InstanceProperties: machine},
	}
}

// Output returns a reservation in Kubeform's shape.
func Output(r *kubeform.ComputeReservation, at gce.Location, have *gce.Reservation) *kubeform.Reservation {
	held := have.SpecificReservation
	machine := kubeform.InstanceProperties{
		MachineType: held.InstanceProperties.MachineType, MinCPUPlatform: held.InstanceProperties.MinCPUPlatform,
	}
	for _, card := range held.InstanceProperties.GuestAccelerators {
		machine.GuestAccelerators = append(machine.GuestAccelerators, kubeform.GuestAccelerator(card))
	}
	for _, disk := range held.InstanceProperties.LocalSSDs {
		machine.LocalSSDs = append(machine.LocalSSDs, kubeform.LocalSSD(disk))
	}
	return &kubeform.Reservation{
		ProviderRef: r.Spec.ProviderRef, Project: at.Project, Zone: at.Zone, Name: at.Name,
		Description:                 marker.ReplaceAllString(have.Description, ""),
		SpecificReservationRequired: have.SpecificReservationRequired,
		SpecificReservation: []kubeform.SpecificReservation{
			{Count: held.Count, InUseCount: held.InUseCount, InstanceProperties: []kubeform.InstanceProperties{machine}},
		},

		ID: at.String(), SelfLink: have.SelfLink, CreationTimestamp: have.CreationTimestamp,
		Commitment: have.Commitment, Status: have.Status,
	}
}

// matches fails if a field that Google cannot change differs from the spec. Google may choose any field that the spec
// leaves out. The exception is specificReservationRequired, which must then be false.
func matches(r *kubeform.ComputeReservation, have *gce.Reservation) error {
	want, held := Request(r).SpecificReservation.InstanceProperties, have.SpecificReservation.InstanceProperties
	if strings.EqualFold(want.MinCPUPlatform, "automatic") {
		want.MinCPUPlatform = ""
	}
	withInterfaces := slices.ContainsFunc(want.LocalSSDs, func(disk gce.LocalSSD) bool { return disk.Interface != "" })
	var differences []string
	for _, f := range []struct{ name, want, have string }{
		{"description", r.Spec.Description, marker.ReplaceAllString(have.Description, "")},
		{
			"specificReservationRequired", strconv.FormatBool(r.Spec.SpecificReservationRequired),
			strconv.FormatBool(have.SpecificReservationRequired),
		},
		{"machineType", want.MachineType, path.Base(held.MachineType)},
		{"minCPUPlatform", want.MinCPUPlatform, held.MinCPUPlatform},
		{"guestAccelerators", cards(want), cards(held)},
		{"localSsds", disks(want, withInterfaces), disks(held, withInterfaces)},
	} {
		if f.want != "" && f.want != f.have {
			differences = append(differences, fmt.Sprintf("%s is %.200q at Google, not %.200q", f.name, f.have, f.want))
		}
	}
	if len(differences) == 0 {
		return nil
	}
	return fault.Terminal(reason.ImmutableFieldDiffers,
		strings.Join(differences, ", and ")+", which cannot be changed in place",
		"it is never replaced, as the capacity might not come back; create another ComputeReservation or, "+
			"to adopt this one, make the spec match")
}

func cards(machine gce.InstanceProperties) string {
	var all []string
	for _, card := range machine.GuestAccelerators {
		all = append(all, fmt.Sprintf("%d %s", card.AcceleratorCount, path.Base(card.AcceleratorType)))
	}
	return strings.Join(slices.Sorted(slices.Values(all)), ", ")
}

func disks(machine gce.InstanceProperties, withInterfaces bool) string {
	var all []string
	for _, disk := range machine.LocalSSDs {
		text := fmt.Sprint(disk.DiskSizeGB, " GB")
		if withInterfaces {
			text += " " + cmp.Or(disk.Interface, "SCSI")
		}
		all = append(all, text)
	}
	return strings.Join(slices.Sorted(slices.Values(all)), ", ")
}

// IgnoredOutputs returns the fields of the spec that are set but that only Google can choose.
func IgnoredOutputs(r *kubeform.ComputeReservation) []string {
	var names []string
	for name, set := range map[string]bool{
		"id": r.Spec.ID != "", "selfLink": r.Spec.SelfLink != "", "creationTimestamp": r.Spec.CreationTimestamp != "",
		"commitment": r.Spec.Commitment != "", "status": r.Spec.Status != "",
		"specificReservation[0].inUseCount": r.Spec.Machines().InUseCount != 0,
	} {
		if set {
			names = append(names, "spec."+name)
		}
	}
	return slices.Sorted(slices.Values(names))
}
