package access_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

func TestThePlanForAGuestsBucket(t *testing.T) {
	var (
		living    = access.BucketState{}
		deleted   = access.BucketState{Deleting: true}
		retained  = access.BucketState{Deleting: true, Retain: true}
		sameTime  = access.BucketState{Interrupted: &access.InterruptedCreate{Alias: "photos"}}
		otherTime = access.BucketState{Interrupted: &access.InterruptedCreate{Alias: "photos", From: time.Unix(1, 0)}}

		in, whole        = admitted(guest), wholeCluster(guest)
		fresh            = object(guest)
		adopter, adopted = object(guest, adopting), object(guest, adopting, claiming)
	)
	inUse := func(w *access.World) { w.Stored[theID] = access.StoredBucket{ID: theID, Aliases: []string{"photos"}} }
	reserved := func(w *access.World) {
		w.Stored[theID] = access.StoredBucket{ID: theID, Aliases: []string{access.ReservationAlias(photosOf(guest), "")}}
	}
	for name, tc := range map[string]struct {
		state   access.BucketState
		world   []fact
		verb    access.Verb
		refusal string
	}{
		"an absent bucket is created":               {living, []fact{in, fresh}, access.Create, ""},
		"a bucket that is held needs nothing":       {living, []fact{in, ownedBy(guest)}, "", ""},
		"a bucket with the object's mark is taken":  {living, []fact{in, fresh, stored(guest)}, access.Take, ""},
		"garage-operator's reservation is taken":    {living, []fact{in, fresh, reserved}, access.Take, ""},
		"a name alone gives no claim":               {living, []fact{whole, fresh, stored()}, "", reason.Conflict},
		"a bucket that Garage has lost is given up": {living, []fact{in, object(guest, claiming)}, access.Forget, ""},

		"what an interrupted create left is taken": {sameTime, []fact{in, fresh, stored()}, access.Take, ""},
		"a half-made bucket is marked": {
			sameTime, []fact{in, object(guest, claiming), stored()}, access.AddMark, "",
		},
		"a like bucket of another age is left": {otherTime, []fact{in, fresh, stored()}, "", reason.Conflict},
		"a like bucket that is in use is left": {sameTime, []fact{in, fresh, stored(), inUse}, "", reason.Conflict},

		"adoption needs the scope Cluster":          {living, []fact{in, adopter, stored()}, "", reason.BucketScopeDenied},
		"the scope Cluster allows adoption":         {living, []fact{whole, adopter, stored()}, access.Take, ""},
		"an adopted bucket is not marked":           {living, []fact{whole, adopted, stored()}, "", ""},
		"an adopted bucket is never created":        {living, []fact{whole, adopter}, "", reason.BucketNotFound},
		"either scope adopts the namespace's own":   {living, []fact{in, adopter, stored(guest)}, access.Take, ""},
		"no scope adopts what another has retained": {living, []fact{whole, adopter, stored(home)}, "", reason.Conflict},
		"no scope adopts what another has adopted": {
			living, []fact{whole, adopter, stored(), object(home, adopting, claiming)}, "", reason.Conflict},
		"a bucket whose marks cannot be read is not adopted": {
			living, []fact{whole, adopter, unlisted}, "", reason.TooManyBuckets,
		},
		"a lapsed claim is shut out by a mark": {
			living, []fact{whole, adopted, stored(), object(tenant, adopting, claiming)}, access.AddMark, ""},
		"a fake Garage's claim holds up no adoption": {
			living, []fact{whole, adopter, stored(), object(tenant, onFakeGarage, claiming)}, access.Take, ""},

		"a bucket is deleted with its object":    {deleted, []fact{in, ownedBy(guest)}, access.Delete, ""},
		"a retained bucket stays":                {retained, []fact{in, ownedBy(guest)}, "", ""},
		"an adopted bucket is marked to be kept": {retained, []fact{whole, adopted, stored()}, access.AddMark, ""},
		"deletion takes no bucket by its name":   {deleted, []fact{whole, fresh, stored()}, "", ""},
		"deletion adopts nothing":                {deleted, []fact{whole, adopter, stored()}, "", ""},
		"a fake Garage's claim holds up no deletion": {
			deleted, []fact{in, ownedBy(guest), object(tenant, onFakeGarage, claiming)}, access.Delete, ""},

		"creating needs the grant":             {living, []fact{fresh}, "", reason.ReferenceNotPermitted},
		"deleting needs the grant":             {deleted, []fact{ownedBy(guest)}, "", reason.ReferenceNotPermitted},
		"deleting an adoption needs the scope": {deleted, []fact{in, adopted, stored()}, "", reason.BucketScopeDenied},
		"marking an adoption needs the scope":  {retained, []fact{in, adopted, stored()}, "", reason.BucketScopeDenied},
	} {
		t.Run(name, func(t *testing.T) {
			tc.state.World, tc.state.Name = worldOf(tc.world...), photosOf(guest)
			plan := tc.state.Plan()
			assert.Equal(t, tc.verb, plan.Verb)
			assert.Equal(t, tc.refusal, reasonOf(plan.Refusal))
			if tc.verb != "" && tc.verb != access.Create {
				assert.Equal(t, theID, plan.BucketID)
			}
		})
	}
}
