package plan

import (
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kubeform "github.com/pitcrew/pitcrew/services/api/kubeform/v1alpha1"
	"github.com/pitcrew/pitcrew/services/compute/internal/gce"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// Intervals says how often Google is asked.
type Intervals struct {
	// Poll is the time between looks at a change that is under way.
	Poll time.Duration
	// Retry is the wait after a stockout. The other waits are in proportion to it.
	Retry time.Duration
}

// Pending returns the fault of a change that is under way.
func (p Intervals) Pending(what string) *fault.Fault {
	return fault.Waiting(reason.OperationPending, what, "").After(p.Poll)
}

// Explain gives a failure of Google's its reason, its remedy and its retry. Other errors stay as they are.
func (p Intervals) Explain(err error) error {
	said := func() string { return strings.TrimSuffix(status.Clip(err.Error(), 1024), ".") }
	wait := func(reason, cause, remedy string, d time.Duration) error {
		return fault.Waiting(reason, cause+": "+said(), remedy).After(d)
	}
	switch gce.KindOf(err) {
	case gce.Stockout:
		return wait(reason.Stockout, "the zone has no such machines free",
			"it is tried again; another zone or machine type may be quicker", p.Retry)
	case gce.Quota:
		return wait(reason.QuotaExceeded, "the project's quota is used up",
			"ask Google for more, or lower the count", 2*p.Retry)
	case gce.RateLimited:
		return wait(reason.RateLimited, "the project makes too many requests", "it is tried again", p.Retry/10)
	case gce.Busy:
		return wait(reason.Busy, "Google is busy with the reservation", "it is tried again", 2*p.Poll)
	case gce.InUse:
		return wait(reason.InUse, "the reservation cannot shrink or go",
			"stop the machines that use it, or keep it", p.Retry/5)
	case gce.Committed:
		return wait(reason.Committed, "a commitment fixes the reservation",
			"keep its count; to let go of it, set spec.deletionPolicy to Retain", 12*p.Retry)
	case gce.NotFound:
		return wait(reason.ProjectOrZoneNotFound, "Google does not know what the request names",
			"check spec.project and spec.zone", p.Retry)
	case gce.Failed:
		return wait(reason.OperationFailed, "Google's operation failed", "it is tried again", p.Retry/5)
	case gce.BadCredentials:
		return wait(reason.CredentialsRefused, "Google does not accept the credentials",
			"put a valid key in the Secret of spec.providerRef", p.Retry)
	case gce.Denied:
		return wait(reason.PermissionDenied, "Google denies the request", "enable the Compute Engine API, "+
			"and grant the account compute.reservations.* and compute.zoneOperations.get", p.Retry)
	case gce.Invalid:
		return fault.Terminal(reason.RequestInvalid, "Google rejects the request: "+said(), "correct the spec")
	case gce.Unavailable:
		return fault.Transient(reason.GoogleUnavailable, fmt.Errorf("call Compute Engine: %w", err))
	}
	return err
}

// ExplainFor is [Intervals.Explain] for one object. If the object holds a reservation or is being deleted, an invalid
// request is retried. Some of Google's rejections are temporary, and giving up would leave a reservation billed or
// unwatched.
func (p Intervals) ExplainFor(r *kubeform.ComputeReservation, err error) error {
	explained := p.Explain(err)
	if gce.KindOf(err) == gce.Invalid && (r.Status.State != nil || r.DeletionTimestamp != nil) {
		return fault.Waiting(reason.RequestInvalid, fault.Of(explained).Cause,
			"it is tried again; correct the spec if that is the cause").After(p.Retry)
	}
	return explained
}

// IsDefinite reports whether Google has refused the request itself. Any other failure is about the caller or the
// moment, and says nothing about an earlier attempt that got no answer.
func IsDefinite(err error) bool {
	return slices.Contains([]gce.Kind{gce.Stockout, gce.Quota, gce.InUse, gce.Committed, gce.Invalid, gce.NotFound,
		gce.Failed}, gce.KindOf(err))
}

// FailureRecord returns the status entry for a refusal. [ActiveRefusal] reads it to delay the next request.
func FailureRecord(op *kubeform.Operation, refusal *fault.Fault, now time.Time) *kubeform.Failure {
	failure := &kubeform.Failure{
		Verb: op.Verb, Generation: op.Generation, Reason: refusal.Reason, Message: refusal.Error(),
	}
	if refusal.Class != fault.ClassTerminal {
		failure.RetryAt = &metav1.Time{Time: now.Add(refusal.Delay + time.Second).Truncate(time.Second)}
	}
	return failure
}

// ActiveRefusal returns the last refusal of verb if it is too early to try again, and otherwise nil.
func ActiveRefusal(r *kubeform.ComputeReservation, verb kubeform.Verb, now time.Time) error {
	switch failure := r.Status.Failure; {
	case failure == nil || failure.Verb != verb || failure.Generation != r.Generation:
	case failure.RetryAt == nil:
		return fault.Terminal(failure.Reason, failure.Message, "")
	case now.Before(failure.RetryAt.Time):
		return fault.Waiting(failure.Reason, failure.Message, "").After(failure.RetryAt.Sub(now))
	}
	return nil
}
