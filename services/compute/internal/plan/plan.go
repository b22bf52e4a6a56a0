// Package plan decides what to ask of Google next. It is pure.
//
// A reservation costs money while it exists and may not be obtainable again once it is gone. So
// there is no step that replaces one, and none that touches one which is not the object's own.
package plan

import (
	"fmt"
	"path"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/compute/internal/gce"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// Claim is how an object stands to the reservation that has its name.
type Claim int

const (
	// Absent means that there is no such reservation.
	Absent Claim = iota
	// Owned means that the object made it, or adopted it earlier.
	Owned
	// Adoptable means that the object asks to take it over.
	Adoptable
	// Foreign means that it must be left alone.
	Foreign
)

// ClaimOf judges have, which is nil if Google has none.
func ClaimOf(r *kubeform.ComputeReservation, have *gce.Reservation) Claim {
	switch state := r.Status.State; {
	case have == nil:
		return Absent
	case MadeBy(have) == r.UID, state != nil && state.Lineage == have.ID:
		return Owned
	case r.Spec.Adopt && state == nil && r.DeletionTimestamp == nil:
		return Adoptable
	}
	return Foreign
}

// Next returns the change to ask for, or "" if there is none. An error says why there can be none now.
func Next(r *kubeform.ComputeReservation, have *gce.Reservation, pace Pace) (kubeform.Verb, error) {
	claim, deleting := ClaimOf(r, have), r.DeletionTimestamp != nil
	switch {
	case claim == Absent && deleting && !createUnanswered(r), claim == Foreign && deleting:
		return "", nil
	case claim == Absent:
		// Even for an object that is being deleted: a create that was never answered could land after
		// the finalizer is gone, and repeating it is the only way to learn its fate.
		return kubeform.VerbCreate, nil
	case claim == Foreign:
		return "", notOwned(r).After(pace.Retry)
	case have.Status != gce.StatusReady && have.Status != gce.StatusInvalid:
		return "", pace.Pending("Google reports the reservation as " + have.Status)
	case deleting:
		return kubeform.VerbDelete, shrinkable(have, 0, pace)
	}
	switch want := r.Spec.Machines().Count; {
	case have.Status == gce.StatusInvalid:
		return "", fault.Waiting(reason.ReservationInvalid, "Google reports the reservation as INVALID", "look at it in the Google Cloud console").After(pace.Retry)
	case want != have.SpecificReservation.Count:
		return kubeform.VerbResize, shrinkable(have, want, pace)
	}
	return "", matches(r, have) // Last, since no edit can mend a difference once the reservation is ours.
}

// MayAdopt says why have cannot be taken over as it is, if it cannot.
func MayAdopt(r *kubeform.ComputeReservation, have *gce.Reservation, pace Pace) error {
	if err := matches(r, have); err != nil {
		return err
	}
	if held := have.SpecificReservation.Count; held > r.Spec.Machines().Count {
		return fault.Waiting(reason.NotOwned, fmt.Sprintf("reservation %q holds %d machines, and adopting it would give some up", have.Name, held),
			"set the count to that, and lower it afterwards if you mean to").After(pace.Retry)
	}
	return nil
}

func createUnanswered(r *kubeform.ComputeReservation) bool {
	return r.Status.Operation != nil && r.Status.Operation.Verb == kubeform.VerbCreate
}

func notOwned(r *kubeform.ComputeReservation) *fault.Fault {
	if r.Status.State != nil {
		return fault.Waiting(reason.NotOwned, fmt.Sprintf("reservation %q was deleted, and someone else has made another of that name", r.Spec.Name),
			"to take that one over, delete this object and create it again with spec.adopt")
	}
	return fault.Waiting(reason.NotOwned, fmt.Sprintf("reservation %q exists, and this object did not create it", r.Spec.Name),
		"choose another spec.name, or set spec.adopt to take it over")
}

// shrinkable foresees Google's refusals to let have hold count machines.
func shrinkable(have *gce.Reservation, count int64, pace Pace) error {
	switch inUse := have.SpecificReservation.InUseCount; {
	case have.Commitment != "":
		return pace.Explain(&gce.Error{Kind: gce.Committed, Message: "it is attached to " + path.Base(have.Commitment)})
	case have.SpecificReservationRequired && inUse > count:
		return pace.Explain(&gce.Error{Kind: gce.InUse, Message: fmt.Sprintf("%d machines run on it", inUse)})
	}
	return nil
}
