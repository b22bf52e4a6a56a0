package connection

import (
	"crypto/tls"
	"errors"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// failure is what one kind of failed call means for the user.
type failure struct {
	kind error
	// reason is given by a handle, a bucket or a key, and nodeReason by the conditions about a cluster's nodes.
	// They differ because both sets of names are released.
	reason, nodeReason string
	remedy             string
	retry              time.Duration
	// transient means that a bucket or key just tries again. The next probe of the cluster reports the cause.
	transient bool
}

var unavailable = failure{
	kind: garage.ErrUnavailable, reason: reason.GarageUnavailable, nodeReason: reason.GarageUnreachable,
	remedy: "see `garage status`", retry: RetryEvery, transient: true,
}

// failures is the one translation of Garage's errors.
var failures = []failure{
	{
		kind: garage.ErrDenied, reason: reason.TokenRefused, nodeReason: reason.AdminDenied, retry: 30 * time.Second,
		remedy: "the admin token is wrong, has expired or lacks that call in its scope; correct its Secret or its scope",
	},
	{
		kind: garage.ErrTooOld, reason: reason.GarageTooOld, nodeReason: reason.GarageTooOld, retry: 30 * time.Second,
		remedy: "upgrade Garage to 2.0 or later", transient: true,
	},
	{
		kind: garage.ErrTooNew, reason: reason.GarageTooNew, nodeReason: reason.GarageTooNew, retry: time.Minute,
		remedy: remedyTooNew,
	},
	{
		kind: garage.ErrBadReply, reason: reason.NotGarage, nodeReason: reason.GarageUnreachable, retry: 10 * time.Second,
		remedy: "point the endpoint at Garage's Admin API, by default on port 3903", transient: true,
	},
	{
		kind: garage.ErrUnreachable, reason: reason.GarageUnreachable, nodeReason: reason.GarageUnreachable,
		remedy: "check that Garage runs, and that the endpoint is right", retry: RetryEvery, transient: true,
	},
	unavailable,
}

// untrusted is the kind of ErrUnreachable in which the endpoint's certificate is at fault.
var untrusted = failure{
	reason: reason.CertificateUntrusted, nodeReason: reason.CertificateUntrusted, retry: 10 * time.Second, transient: true,
	remedy: "correct the certificate or the endpoint, or name a private CA in spec.connectTo.caCertSecretRef",
}

func failureOf(err error) (failure, bool) {
	if _, unverified := errors.AsType[*tls.CertificateVerificationError](err); unverified {
		return untrusted, true
	}
	for _, f := range failures {
		if errors.Is(err, f.kind) {
			return f, true
		}
	}
	return unavailable, false
}

// Explain gives a failed probe the reason and remedy that go on its cluster.
func Explain(err error) *fault.Fault {
	f, _ := failureOf(err)
	return fault.Waiting(f.reason, err.Error(), f.remedy).After(f.retry)
}

// ExplainForNodes is [Explain] for a call that manages nodes. It returns nil and unknown errors as they are.
func ExplainForNodes(err error) error {
	f, known := failureOf(err)
	if !known {
		return err
	}
	if f.nodeReason == reason.GarageUnreachable { // It counts as a failed pass, on which an alert rests.
		return fault.Transient(f.nodeReason, err)
	}
	return fault.Waiting(f.nodeReason, err.Error(), f.remedy)
}

// Classify gives a class to a failed call about a bucket or key, and returns any other outcome as it is.
// If the cluster itself may be at fault, the next [Registry.Open] probes it.
func (r *Registry) Classify(cluster kube.Ref, outcome error) error {
	if _, isCall := errors.AsType[*garage.Error](outcome); !isCall || !fault.Is(outcome, reason.ReconcileFailed) {
		return outcome
	}
	if errors.Is(outcome, garage.ErrInvalid) {
		return fault.Terminal(reason.GarageRefused, outcome.Error(), "correct the spec")
	}
	f, known := failureOf(outcome)
	if known || errors.Is(outcome, garage.ErrLayoutNotReady) {
		r.Invalidate(cluster)
	}
	if f.transient {
		return outcome
	}
	return Explain(outcome)
}
