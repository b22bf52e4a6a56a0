package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
)

type (
	state = access.KeyState
	steps = []access.KeyStep
)

var (
	theBucket = access.Given{Buckets: []string{theID}}
	canRead   = access.StoredKey{Rights: map[string]v1beta1.Access{theID: read.access()}}
)

func TestThePlanForAKey(t *testing.T) {
	var (
		allow      = access.Allow{BucketID: theID, Want: read.access()}
		undeclared = access.Revoke{BucketID: theID, Have: read.access(), Declarable: true}
		forbidden  = access.Revoke{BucketID: theID, Have: read.access()}
		drop       = access.DropFromLedger{}

		own       = worldOf(ownedBy(home))
		guestsOwn = worldOf(admitted(guest), ownedBy(guest))
		shared    = worldOf(admitted(guest), ownedBy(home), sharesBuckets(home, guest))
		withdrawn = worldOf(admitted(guest), ownedBy(home))
	)
	for name, tc := range map[string]struct {
		state state
		want  steps
	}{
		"a right within the namespace is recorded in the status first": {
			state{World: own, Key: keyOf(home, byID)}, steps{access.RecordInStatus{Given: theBucket}, allow}},
		"a guest's right is recorded in the ledger first": {
			state{World: guestsOwn, Key: keyOf(guest, byID)}, steps{access.RecordInLedger{Given: theBucket}, allow}},
		"a right on a guest's bucket is recorded in the ledger first": {
			state{World: worldOf(ownedBy(guest), sharesBuckets(guest, home)), Key: keyOf(home, byID)},
			steps{access.RecordInLedger{Given: theBucket}, allow}},
		"a guest's right that only the status records goes into the ledger": {
			state{World: shared, Key: keyOf(guest, byID), Stored: canRead, InStatus: theBucket},
			steps{access.RecordInLedger{Given: theBucket}}},
		"a right that stays needs no step": {
			state{World: shared, Key: keyOf(guest, byID), Stored: canRead, InLedger: &theBucket}, nil},
		"only the part that is no longer declared is revoked": {
			state{World: own, Key: keyOf(home, byID), InStatus: theBucket,
				Stored: access.StoredKey{Rights: map[string]v1beta1.Access{theID: everyRight.access()}}},
			steps{access.Revoke{BucketID: theID, Have: everyRight.access(), Keep: read.access(), Declarable: true}}},
		"a right given by hand is left alone": {state{World: withdrawn, Key: keyOf(guest), Stored: canRead}, nil},
		"allBuckets makes every right Pitcrew's": {
			state{World: own, Key: keyOf(home), Stored: canRead, InStatus: access.Given{All: true}}, steps{undeclared}},
		"a right that arrives after its call failed is revoked": {
			state{World: own, Key: keyOf(home), Stored: canRead, Uncertain: []string{theID}}, steps{undeclared}},
		"a withdrawn grant revokes, before the record goes": {
			state{World: withdrawn, Key: keyOf(guest, byID), Stored: canRead, InLedger: &theBucket}, steps{forbidden, drop}},
		"a key that loses its cluster may create no bucket": {
			state{World: worldOf(), Key: keyOf(guest), Stored: access.StoredKey{CreateBucket: true}},
			steps{access.RevokeCreateBucket{}}},

		"an invalid key loses what was withdrawn": {
			state{
				World: withdrawn, Key: keyOf(guest, byID), Standing: access.Invalid, Stored: canRead,
				InLedger: &theBucket,
			},
			steps{forbidden, drop}},
		"an invalid key keeps what is declared": {
			state{
				World: shared, Key: keyOf(guest, byID), Standing: access.Invalid, Stored: canRead, InLedger: &theBucket,
			}, nil},
		"an invalid key gains nothing": {state{World: own, Key: keyOf(home, byID), Standing: access.Invalid}, nil},
		"an invalid key's new allBuckets takes over no right given by hand": {
			state{
				World: worldOf(ownedBy(guest)), Key: withAllBuckets(keyOf(home)), Standing: access.Invalid,
				Stored: canRead,
			}, nil},
		"a right that only an invalid key's allBuckets declares stays on record": {
			state{World: worldOf(wholeCluster(guest), stored()), Key: withAllBuckets(keyOf(guest)), Standing: access.Invalid,
				Stored: canRead, InLedger: &theBucket}, nil},

		"an orphan keeps its namespace's bucket, and stays on record": {
			state{
				World: guestsOwn, Key: keyOf(guest), Standing: access.Orphaned, Stored: canRead, InLedger: &theBucket,
			}, nil},
		"an orphan loses another namespace's bucket, even with a grant": {
			state{World: shared, Key: keyOf(guest), Standing: access.Orphaned,
				Stored: canRead, InLedger: &theBucket},
			steps{undeclared, drop}},
		"an orphan loses everything with the cluster's grant": {
			state{World: worldOf(ownedBy(guest)), Key: keyOf(guest), Standing: access.Orphaned,
				Stored: canRead, InLedger: &theBucket},
			steps{forbidden, drop}},
		"a key that is handed over loses what this object gave it": {
			state{World: own, Key: keyOf(home, byID), Standing: access.HandedOver, Stored: canRead, InStatus: theBucket},
			steps{undeclared}},
	} {
		t.Run(name, func(t *testing.T) {
			planned := tc.state.Plan().Steps()
			for i, step := range planned {
				if revoke, ok := step.(access.Revoke); ok {
					revoke.Refusal = nil
					planned[i] = revoke
				}
			}
			assert.Equal(t, tc.want, planned)
		})
	}
}

func TestWhichStaleObjectsMustBeReadLive(t *testing.T) {
	offering := worldOf(ownedBy(home, stale, offeringTo(home)))
	for name, tc := range map[string]struct {
		state state
		want  bool
	}{
		"the owner, before a right is given": {state{World: offering}, true},
		"the owner, before a right is revoked": {
			state{World: worldOf(ownedBy(home, stale)), Stored: canRead, InStatus: theBucket}, true},
		"an object that may have adopted the bucket since": {
			state{World: worldOf(stored(), object(home, stale, adopting)), Stored: canRead, InStatus: theBucket}, true},
		"an object that may have found its mark since": {
			state{World: worldOf(stored(home), object(home, stale)), Stored: canRead, InStatus: theBucket}, true},
		"the owner, before its offer takes over a right given by hand": {state{World: offering, Stored: canRead}, true},

		"none, while nothing changes":     {state{World: offering, Stored: canRead, InStatus: theBucket}, false},
		"none, for a right given by hand": {state{World: worldOf(ownedBy(home, stale)), Stored: canRead}, false},
		"none that has been read live":    {state{World: worldOf(ownedBy(home, offeringTo(home)))}, false},
	} {
		t.Run(name, func(t *testing.T) {
			tc.state.Key = keyOf(home)
			var want []access.Name
			if tc.want {
				want = []access.Name{photosOf(home)}
			}
			assert.ElementsMatch(t, want, tc.state.Unconfirmed(tc.state.Plan().Steps()))
		})
	}
}
