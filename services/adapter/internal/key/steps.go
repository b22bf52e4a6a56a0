package key

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
)

// step is one thing that a pass does: one of the types below. Each may be repeated.
type step interface{ isStep() }

type (
	addFinalizer struct{}
	// takeKey makes the object hold a key that Garage has.
	takeKey struct{ id string }
	// importKey makes a key in Garage, and makes the object hold it.
	importKey struct{ pair plan.Pair }
	// generatePair puts a random pair into the Secret, from where the next round imports it.
	generatePair struct{}
	// replaceNonce gives the object another derived pair.
	replaceNonce struct{}

	// writeSecret makes the Secret equal to want. found says what it was before: "absent" or "different".
	writeSecret struct {
		want         *corev1.Secret
		found, cause string
	}
	deleteFormerSecret struct{}
	// snapshotImport keeps an imported pair, so that its source is needed only once.
	snapshotImport struct{}
	// releaseSecret lets the Secret of a retained key outlive the object.
	releaseSecret struct{}

	updateKey struct {
		plan.KeyStep
		cause string
	}
	changeRights struct {
		access.KeyStep
		cause string
	}
	// inheritRecords replaces the records that earlier objects have left of the key with one of this object's.
	inheritRecords struct{}
	// seedRecord copies to the ledger what the status says was given, when Garage cannot be asked.
	seedRecord struct{}

	deleteKey struct{}
	// leaveKey reports a key that stays in Garage. why is empty if spec.deletionPolicy asks for that.
	leaveKey struct{ why string }
)

func (addFinalizer) isStep()       {}
func (takeKey) isStep()            {}
func (importKey) isStep()          {}
func (generatePair) isStep()       {}
func (replaceNonce) isStep()       {}
func (writeSecret) isStep()        {}
func (deleteFormerSecret) isStep() {}
func (snapshotImport) isStep()     {}
func (releaseSecret) isStep()      {}
func (updateKey) isStep()          {}
func (changeRights) isStep()       {}
func (inheritRecords) isStep()     {}
func (seedRecord) isStep()         {}
func (deleteKey) isStep()          {}
func (leaveKey) isStep()           {}

// isFinal reports whether the object may go once the step is done.
func isFinal(s step) bool {
	switch s.(type) {
	case deleteKey, leaveKey:
		return true
	}
	return false
}

// took reports whether the pass has taken a step of that type, with or without success.
func took[Kind step](steps done) bool {
	_, found := reconcile.Find[Kind](steps, nil)
	return found
}
