package catalog

import (
	"cmp"

	"k8s.io/utils/ptr"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/internal/catalog/judge"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Reservation is Kubeform's ComputeReservation kind, whose CRD is installed only on request.
var Reservation = kube.Namespaced[kubeform.ComputeReservation](
	kubeform.GroupVersion.Group, "v1alpha1", "ComputeReservation", "computereservations")

var reservationDescriptor = Descriptor{
	Type:          Reservation.Type,
	ShortNames:    []string{"reservation", "reservations"},
	Installed:     true,
	InStatus:      true,
	Optional:      true,
	ValidateWrite: judge.SchemaOnly,
	Summarize:     fromJSON(summarizeReservation),
	Columns: []Column{
		{"ZONE", false, func(s *pitcrewv1.Summary) any { return s.GetComputeReservation().GetZone() }},
		{"MACHINE", false, func(s *pitcrewv1.Summary) any { return s.GetComputeReservation().GetMachineType() }},
		{"RESERVED", false, func(s *pitcrewv1.Summary) any { return s.GetComputeReservation().GetReservedCount() }},
		{"IN-USE", false, func(s *pitcrewv1.Summary) any { return s.GetComputeReservation().GetInUseCount() }},
	},
}

func summarizeReservation(r *kubeform.ComputeReservation) *pitcrewv1.Summary {
	want, have := r.Spec.Machines(), ptr.Deref(r.Status.Output, kubeform.Reservation{})
	return &pitcrewv1.Summary{Kind: &pitcrewv1.Summary_ComputeReservation{ComputeReservation: &pitcrewv1.ComputeReservation{
		Metadata: metadata(Reservation.Kind, &r.ObjectMeta),
		State: state(r.Generation, r.Status.ObservedGeneration, string(r.Status.Phase), r.Status.Conditions,
			r.Status.Problems),

		ReservationName: r.Spec.Name, Project: cmp.Or(have.Project, r.Spec.Project), Zone: r.Spec.ZoneName(),
		MachineType: want.Machine().MachineType, LocalSsdCount: int32(len(want.Machine().LocalSSDs)),
		WantedCount:   want.Count,
		ReservedCount: have.Machines().Count, InUseCount: have.Machines().InUseCount, SelfLink: have.SelfLink,
		Commitment: have.Commitment,
	}}}
}
