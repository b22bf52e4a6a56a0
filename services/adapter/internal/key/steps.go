package key

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/plan"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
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
		// rotates says that the write brings the next pair.
		rotates bool
	}
	deleteFormerSecret struct{}
	// snapshotImport keeps an imported pair, so that its source is needed only once.
	snapshotImport struct{}
	// releaseSecret lets the Secret of a retained key outlive the object.
	releaseSecret struct{}

	// updateKey changes the settings of a pair, which is the main one unless another is given.
	updateKey struct {
		plan.KeyStep
		cause string
		pair  *garage.Key
	}
	changeRights struct {
		access.KeyStep
		cause string
	}
	// inheritRecords replaces the records that earlier objects have left of the key with one of this object's.
	inheritRecords struct{}
	// seedRecord copies to the ledger what the status says was given, when Garage cannot be asked.
	seedRecord struct{}

	// makeNextPair gives the key the pair that is to replace its main one. The zero pair stands for a random one.
	// exists says that someone else has made it. request is the value of the annotation that it serves.
	makeNextPair struct {
		pair           plan.Pair
		exists         bool
		request, cause string
	}
	changePair struct{ access.PairStep }
	// recordRotation writes status.rotation and, if it is given, the id of a new main pair.
	recordRotation struct {
		record *v1beta1.RotationStatus
		mainID string
		news   service.Activity
	}
	expirePair struct {
		key *garage.Key
		at  time.Time
	}
	deletePair struct{ key *garage.Key }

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
func (makeNextPair) isStep()       {}
func (changePair) isStep()         {}
func (recordRotation) isStep()     {}
func (expirePair) isStep()         {}
func (deletePair) isStep()         {}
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
