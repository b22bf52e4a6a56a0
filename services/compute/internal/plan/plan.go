// Package plan decides what to ask of Google next. It is pure.
//
// A reservation costs money while it exists and may not be obtainable again once it is gone. So
// no step replaces a reservation, and no step touches one that the object does not own.
package plan

import (
	"fmt"
	"path"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/compute/internal/gce"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// Ownership says whether an object owns the reservation that has its name.
type Ownership int

const (
	// Absent means that there is no such reservation.
	Absent Ownership = iota
	// Owned means that the object made it, or adopted it earlier.
	Owned
	// Adoptable means that the object asks to take it over.
	Adoptable
	// Foreign means that it must be left alone.
	Foreign
)

// OwnershipOf returns the object's ownership of have, which is nil if Google has no such reservation.
func OwnershipOf(r *kubeform.ComputeReservation, have *gce.Reservation) Ownership {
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

// Next returns the change to ask for, or "" if none is needed. An error says why no change can be made now.
func Next(r *kubeform.ComputeReservation, have *gce.Reservation, intervals Intervals) (kubeform.Verb, error) {
	ownership, deleting := OwnershipOf(r, have), r.DeletionTimestamp != nil
	switch {
	case ownership == Absent && deleting && !createUnanswered(r), ownership == Foreign && deleting:
		return "", nil
	case ownership == Absent:
		// This holds even for an object that is being deleted. A create that was never answered could take effect after
		// the finalizer is gone, and repeating it is the only way to learn its outcome.
		return kubeform.VerbCreate, nil
	case ownership == Foreign:
		return "", notOwned(r).After(intervals.Retry)
	case have.Status != gce.StatusReady && have.Status != gce.StatusInvalid:
		return "", intervals.Pending("Google reports the reservation as " + have.Status)
	case deleting:
		return kubeform.VerbDelete, checkResize(have, 0, intervals)
	}
	switch want := r.Spec.Machines().Count; {
	case have.Status == gce.StatusInvalid:
		return "", fault.Waiting(reason.ReservationInvalid, "Google reports the reservation as INVALID",
			"look at it in the Google Cloud console").After(intervals.Retry)
	case want != have.SpecificReservation.Count:
		return kubeform.VerbResize, checkResize(have, want, intervals)
	}
	// This check comes last, since no edit can remove such a difference once the reservation is ours.
	return "", matches(r, have)
}

// MayAdopt says why have cannot be taken over as it is, if it cannot.
func MayAdopt(r *kubeform.ComputeReservation, have *gce.Reservation, intervals Intervals) error {
	if err := matches(r, have); err != nil {
		return err
	}
	if held := have.SpecificReservation.Count; held > r.Spec.Machines().Count {
		return fault.Waiting(reason.NotOwned,
			fmt.Sprintf("reservation %q holds %d machines, and adopting it would give some up", have.Name, held),
			"set the count to that, and lower it afterwards if you mean to").After(intervals.Retry)
	}
	return nil
}

func createUnanswered(r *kubeform.ComputeReservation) bool {
	return r.Status.Operation != nil && r.Status.Operation.Verb == kubeform.VerbCreate
}

func notOwned(r *kubeform.ComputeReservation) *fault.Fault {
	if r.Status.State != nil {
		return fault.Waiting(reason.NotOwned,
			fmt.Sprintf("reservation %q was deleted, and someone else has made another of that name", r.Spec.Name),
			"to take that one over, delete this object, which leaves it alone, and create the object again with spec.adopt")
	}
	return fault.Waiting(reason.NotOwned,
		fmt.Sprintf("reservation %q exists, and this object did not create it", r.Spec.Name),
		"choose another spec.name, or set spec.adopt to take it over")
}

// checkResize returns the error with which Google would refuse to resize have to count machines, or nil.
func checkResize(have *gce.Reservation, count int64, intervals Intervals) error {
	switch inUse := have.SpecificReservation.InUseCount; {
	case have.Commitment != "":
		return intervals.Explain(&gce.Error{
			Kind: gce.Committed, Message: "it is attached to " + path.Base(have.Commitment),
		})
	case have.SpecificReservationRequired && inUse > count:
		return intervals.Explain(&gce.Error{Kind: gce.InUse, Message: fmt.Sprintf("%d machines run on it", inUse)})
	}
	return nil
}
