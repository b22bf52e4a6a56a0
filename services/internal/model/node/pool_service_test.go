package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

func TestAMemberGoesOutOfServiceOnlyIfTheOthersHoldEverything(t *testing.T) {
	unproven := func(w *fleet) { w.Status.Conditions = nil }
	waive := func(w *fleet, id string) {
		unproven(w)
		w.Annotations = map[string]string{core.AnnotationOutOfServiceUnverified: id}
	}
	for name, tc := range map[string]struct {
		arrange func(*fleet)
		may     bool
	}{
		"a proven cluster":                {func(*fleet) {}, true},
		"the only copy":                   {func(w *fleet) { w.Spec.Replication.Factor = 1 }, false},
		"one that is not":                 {unproven, false},
		"a proof about an earlier Pod":    {func(w *fleet) { w.units[0].Pod.UID = "new" }, false},
		"another node is down":            {func(w *fleet) { w.units[1].Pod = nil }, false},
		"a drain":                         {func(w *fleet) { w.Status.StorageDrain = &v1beta2.StorageDrain{} }, false},
		"a broken member, by its id":      {func(w *fleet) { waive(w, "0"); w.units[0].Pod = nil }, true},
		"but not by another id":           {func(w *fleet) { waive(w, "1") }, false},
		"nor while another node is down":  {func(w *fleet) { waive(w, "0"); w.units[1].Pod = nil }, false},
		"nor while the cluster is ailing": {func(w *fleet) { w.Status.Health.Healthy = false }, false},
	} {
		w := newFleet(2)
		w.Status.Conditions = []metav1.Condition{{Type: core.ConditionFullyReplicated, Status: metav1.ConditionTrue}}
		tc.arrange(w)
		assert.Equal(t, tc.may, ObstacleToService(w.GarageCluster, w.units, w.nodes[0]) == nil, name)
	}
}

func TestAnIdentityIsGivenUpOnlyOnceAnotherHasTakenItsPlace(t *testing.T) {
	w := newFleet(2)
	assert.NotNil(t, ObstacleToNewIdentity(w.units, w.nodes[0]), "the old one still runs")
	w.nodes[0].Status.Conditions = []metav1.Condition{{Type: core.ConditionJoined, Reason: reason.IdentityChanged}}
	assert.Nil(t, ObstacleToNewIdentity(w.units, w.nodes[0]))
	w.units[1].Pod = nil
	assert.NotNil(t, ObstacleToNewIdentity(w.units, w.nodes[0]), "the other node is down")
}
