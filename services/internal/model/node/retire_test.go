package node

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

func TestRetirements(t *testing.T) {
	w := newFleet(4)
	due, blocker := retirements(w.GarageCluster, w.nodes, w.nodes[2:])
	assert.Equal(t, w.nodes[3:], due, "one at a time, the highest first")
	assert.Nil(t, blocker)

	due, blocker = retirements(w.GarageCluster, w.nodes, w.nodes[1:])
	assert.Empty(t, due, "none goes if not all can")
	assert.Equal(t, reason.BelowReplicationFactor, reasonOf(blocker))

	w.nodes[3].Annotations[topology.AnnotationRetire], w.nodes[1].Status.NodeID = "true", ""
	due, _ = retirements(w.GarageCluster, w.nodes, w.nodes[1:])
	assert.Equal(t, w.nodes[1:2], due, "the next waits for the last, but one that never joined does not")
}

func TestReleaseActions(t *testing.T) {
	now := time.Now()
	const name = "c-storage-0"
	drained := func(w *fleet) { w.nodes[0].Status.Drained = &v1beta1.DrainEvidence{NodeID: "0"} }
	gone := func(w *fleet) {
		drained(w)
		w.units[0].Workload, w.units[0].Pod, w.nodes[0].Status.InLayout = "", nil, false
	}
	stoppingSince := func(ago time.Duration) func(*fleet) {
		return func(w *fleet) {
			gone(w)
			w.units[0].Pod = servingPod("pod")
			w.units[0].Pod.DeletionTimestamp = &metav1.Time{Time: now.Add(-ago)}
		}
	}
	deleting := func(w *fleet) {
		gone(w)
		w.Spec.Storage.PVCRetentionPolicy = &v1beta2.PVCRetentionPolicy{WhenDeleted: "Delete"}
	}
	for rule, tc := range map[string]struct {
		arrange func(*fleet)
		want    []Action
	}{
		"a node that holds data keeps running":  {func(*fleet) {}, nil},
		"a drained node is stopped":             {drained, []Action{StopWorkload{name}}},
		"its role is waited for":                {func(w *fleet) { gone(w); w.nodes[0].Status.InLayout = true }, nil},
		"its Pod is waited for":                 {stoppingSince(time.Second), nil},
		"a Pod on a dead host is not":           {stoppingSince(time.Hour), []Action{ReleaseNode{name, ClaimsRetained}}},
		"claims stay by default":                {gone, []Action{ReleaseNode{name, ClaimsRetained}}},
		"and without proof that they are empty": {deleting, []Action{ReleaseNode{name, ClaimsSpared}}},
		"empty claims go by the policy": {
			func(w *fleet) { deleting(w); w.nodes[0].Status.Drained.Emptied = true },
			[]Action{ReleaseNode{name, ClaimsDeleted}},
		},
	} {
		t.Run(rule, func(t *testing.T) {
			w := newFleet(3)
			w.nodes[0].DeletionTimestamp, w.units[0].Workload = &metav1.Time{Time: now}, "set"
			tc.arrange(w)
			assert.Equal(t, tc.want, ReleaseActions(w.GarageCluster, w.units, now))
		})
	}
}
