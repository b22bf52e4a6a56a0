package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

func TestWhichBucketsAKeyReachesHoweverItNamesThem(t *testing.T) {
	for name, tc := range map[string]struct {
		from    string
		world   []fact
		refusal string
	}{
		"a guest with no grant reaches nothing, not even its own bucket": {
			guest, []fact{ownedBy(guest)}, reason.ReferenceNotPermitted},
		"a guest reaches its own bucket":       {guest, []fact{admitted(guest), ownedBy(guest)}, ""},
		"a guest reaches what it has retained": {guest, []fact{admitted(guest), stored(guest)}, ""},
		"a guest reaches a bucket that is granted to it": {
			guest, []fact{admitted(guest), ownedBy(tenant), sharesBuckets(tenant, guest)}, ""},
		"a grant for the cluster does not open a bucket with no object": {
			guest, []fact{admitted(guest), stored()}, reason.BucketScopeDenied},
		"a grant for the cluster does not open its namespace's buckets": {
			guest, []fact{admitted(guest), ownedBy(home)}, reason.ReferenceNotPermitted},
		"the scope Cluster opens a bucket with no object":          {guest, []fact{wholeCluster(guest), stored()}, ""},
		"the scope Cluster opens the granting namespace's buckets": {guest, []fact{wholeCluster(guest), ownedBy(home)}, ""},
		"the scope Cluster opens what that namespace has retained": {guest, []fact{wholeCluster(guest), stored(home)}, ""},
		"the scope Cluster does not open a third namespace's bucket": {
			guest, []fact{wholeCluster(guest), ownedBy(tenant)}, reason.ReferenceNotPermitted},
		"a retained bucket is closed, even to a namespace with a grant": {
			guest, []fact{wholeCluster(guest), stored(tenant), sharesBuckets(tenant, guest)}, reason.ReferenceNotPermitted},
		"the cluster's namespace reaches a bucket with no object": {home, []fact{stored()}, ""},
		"the cluster's namespace needs a grant for a guest's bucket": {
			home, []fact{ownedBy(guest)}, reason.ReferenceNotPermitted},
		"an adopted bucket is its adopter's": {
			home, []fact{stored(), wholeCluster(guest), object(guest, adopting, claiming)}, reason.ReferenceNotPermitted},
		"an adoption lapses with its scope": {
			guest, []fact{stored(), admitted(guest), object(guest, adopting, claiming)}, reason.BucketScopeDenied},
		"a claim from a fake Garage opens nothing": {
			guest, []fact{stored(), admitted(guest), object(guest, onFakeGarage, claiming)}, reason.BucketScopeDenied},
		"a claim from a fake Garage closes nothing": {home, []fact{stored(), object(guest, onFakeGarage, claiming)}, ""},
		"a bucket whose marks cannot be read is closed": {
			home, []fact{stored(), unlisted}, reason.TooManyBuckets},
	} {
		t.Run(name, func(t *testing.T) {
			w := worldOf(tc.world...)
			for _, request := range []access.Request{byID, byAlias} {
				declarations := w.Rights(keyOf(tc.from, request)).Declarations
				require.Len(t, declarations, 1)
				assert.Equal(t, tc.refusal, reasonOf(declarations[0].Refusal))
			}
			if tc.refusal != "" {
				assert.Empty(t, w.Rights(withAllBuckets(keyOf(tc.from))).Granted())
				assert.Empty(t,
					w.Rights(keyOf(tc.from, byReference(home), byReference(guest), byReference(tenant))).Granted())
			}
		})
	}
}

func TestTheAnswerToEachDeclarationAboutAGuestsKey(t *testing.T) {
	consents := grants(guest, tenant, v1beta1.GrantTo{Kind: core.KindKey})
	offered := ownedBy(tenant, offeringTo(guest))
	for name, tc := range map[string]struct {
		key      access.Key
		world    []fact
		refusals []string
	}{
		"a reference leads to its object's bucket": {keyOf(guest, byReference(guest)), []fact{ownedBy(guest)}, []string{""}},
		"a reference waits for its object":         {keyOf(guest, byReference(guest)), nil, []string{reason.BucketNotFound}},
		"a reference waits until the claim is recorded": {
			keyOf(guest, byReference(guest)), []fact{ownedBy(guest, unrecorded)}, []string{reason.BucketNotReady}},
		"a reference with no grant does not tell whether its object exists": {
			keyOf(guest, byReference(tenant)), nil, []string{reason.ReferenceNotPermitted}},
		"a malformed entry holds back no other": {
			keyOf(guest, access.Request{ID: malformedID}, byID), []fact{ownedBy(guest)},
			[]string{reason.BucketNotFound, ""}},
		"allBuckets needs the scope Cluster, even for the guest's own buckets": {
			withAllBuckets(keyOf(guest)), []fact{ownedBy(guest)}, []string{reason.BucketScopeDenied}},
		"allBuckets gives what the scope Cluster opens": {
			withAllBuckets(keyOf(guest)), []fact{wholeCluster(guest), stored()}, []string{""}},
		"allBuckets passes over a third namespace's bucket": {
			withAllBuckets(keyOf(guest)), []fact{wholeCluster(guest), ownedBy(tenant)}, nil},
		"an offer gives rights with the consent of the key's namespace": {
			keyOf(guest), []fact{admitted(tenant), offered, consents}, []string{""}},
		"an offer gives nothing without that consent": {
			keyOf(guest), []fact{admitted(tenant), offered}, []string{reason.ReferenceNotPermitted}},
		"an offer gives nothing once its bucket may not use the cluster": {
			keyOf(guest), []fact{offered, consents}, []string{reason.ReferenceNotPermitted}},
		"a fake Garage cannot offer another namespace's bucket": {
			keyOf(guest), []fact{ownedBy(home), object(guest, onFakeGarage, claiming, offeringTo(guest))},
			[]string{reason.BucketNotReady}},
	} {
		t.Run(name, func(t *testing.T) {
			var refusals []string
			for _, d := range worldOf(append(tc.world, admitted(guest))...).Rights(tc.key).Declarations {
				refusals = append(refusals, reasonOf(d.Refusal))
			}
			assert.Equal(t, tc.refusals, refusals)
		})
	}
}

func TestRightsAreTheUnionOfTheDeclarations(t *testing.T) {
	answer := worldOf(ownedBy(home, offeringTo(home))).Rights(keyOf(home, access.Request{ID: theID, Access: write.access()}))
	assert.Equal(t, map[string]v1beta1.Access{theID: (read | write).access()}, answer.Granted())
}
