package access_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

func TestAnAdoptionOutlastsItsBucketID(t *testing.T) {
	withoutID := func(w *access.World) {
		w.Buckets[photosOf(guest)] = access.BucketOf(&v1beta1.GarageBucket{
			ObjectMeta: metav1.ObjectMeta{Namespace: guest, Name: "photos"},
			Spec:       v1beta1.GarageBucketSpec{ClusterRef: core.ClusterReference{Namespace: home, Name: cluster.Name}},
			Status: v1beta1.GarageBucketStatus{
				BucketID: theID, Conditions: []metav1.Condition{{Type: access.ConditionAdopted, Status: metav1.ConditionTrue}},
			},
		})
	}
	for name, tc := range map[string]struct {
		deleting bool
		world    []fact
		verb     access.Verb
		refusal  string
	}{
		"in scope, the bucket is marked":      {false, []fact{wholeCluster(guest), stored()}, access.AddMark, ""},
		"once it is marked, nothing is left":  {false, []fact{wholeCluster(guest), stored(guest)}, "", ""},
		"out of scope, it is not marked":      {false, []fact{admitted(guest), stored()}, "", reason.BucketScopeDenied},
		"out of scope, it is not deleted":     {true, []fact{admitted(guest), stored()}, "", reason.BucketScopeDenied},
		"a bucket that has gone is given up":  {false, []fact{wholeCluster(guest)}, access.Forget, ""},
		"another namespace's mark still wins": {false, []fact{wholeCluster(guest), stored(home)}, "", reason.Conflict},
	} {
		state := access.BucketState{Name: photosOf(guest), Deleting: tc.deleting, World: worldOf(append(tc.world, withoutID)...)}
		plan := state.Plan()
		assert.Equal(t, tc.verb, plan.Verb, name)
		assert.Equal(t, tc.refusal, reasonOf(plan.Refusal), name)
	}
}
