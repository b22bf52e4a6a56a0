package node

import (
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

func TestRolloutClaim(t *testing.T) {
	// turn starts the replacement of the last node's Pod, and gives it a successor that the adapter has not seen.
	turn := func(w *fleet) {
		w.Status.StorageRollout, _ = rolloutClaim(w.GarageCluster, w.units)
		w.units[2].Pod, w.units[2].Outdated = servingPod("new"), false
	}
	identified := func(w *fleet) { turn(w); w.nodes[2].Status.ObservedPodUID = "new" }
	for name, tc := range map[string]struct {
		arrange      func(*fleet)
		node, reason string
	}{
		"the highest goes first":                       {func(*fleet) {}, "c-storage-2", reason.RollingOut},
		"Connected about the old Pod releases nothing": {turn, "c-storage-2", reason.RollingOut},
		"the next goes once the new Pod is seen":       {identified, "c-storage-1", reason.RollingOut},
		"a node of Garage 3 goes back, although it keeps the layout from being judged": {
			func(w *fleet) { w.Status.Conditions, w.nodes[0].Status.Version = nil, "v3.0.0" }, "c-storage-0", reason.RollingOut,
		},
		"but not while Garage is degraded": {
			func(w *fleet) { identified(w); w.Status.Health.Healthy = false }, "", reason.RollingOut,
		},
		"nor while the new Pod is not Ready": {
			func(w *fleet) { identified(w); w.units[2].Pod.Status.Conditions = nil }, "", reason.RollingOut,
		},
		"nor on a look at an older spec": {
			func(w *fleet) { identified(w); w.Generation++ }, "", reason.RollingOut,
		},
		"nor during a drain": {
			func(w *fleet) { w.Status.StorageDrain = &v1beta2.StorageDrain{} }, "", reason.RollingOut,
		},
		"but for a Pod that is down": {
			func(w *fleet) { w.ask(2); w.claim(2); w.units[1].Pod = nil }, "c-storage-1", reason.RollingOut,
		},
		"a node that is leaving is passed over": {func(w *fleet) { w.ask(2) }, "c-storage-1", reason.RollingOut},
		"unless its mode holds up its drain": {
			func(w *fleet) { w.ask(2); w.units[2].Mode = "degraded" }, "c-storage-2", reason.RollingOut,
		},
		"which a gateway's does too": {
			func(w *fleet) {
				w.ask(2)
				w.nodes[2].Spec.Gateway, w.units[2].Mode = true, "degraded"
			}, "c-storage-2", reason.RollingOut,
		},
		"a Pod that never starts holds the turn": {
			func(w *fleet) { turn(w); w.units[2].Pod, w.units[0].Pod = nil, nil }, "c-storage-2", reason.RollingOut,
		},
		"a Pod that is down goes first, unhealthy or not": {
			func(w *fleet) { w.units[0].Pod, w.Status.Health.Healthy = nil, false }, "c-storage-0", reason.RollingOut,
		},
		"a suspended node is passed over": {
			func(w *fleet) {
				w.nodes[2].Spec.Maintenance = &core.Maintenance{Suspended: true}
			}, "c-storage-1", reason.RollingOut,
		},
		"a node whose disk is lost gets the spec for its next": {func(w *fleet) {
			w.units[0].Pod, w.nodes[0].Annotations[core.AnnotationAcknowledgeLostSource] = nil, w.nodes[0].Status.NodeID
		}, "c-storage-0", reason.RollingOut},
		"a changed identity stops the rest": {func(w *fleet) {
			turn(w)
			w.nodes[2].Status.Conditions[0] = metav1.Condition{
				Type: core.ConditionJoined, Status: metav1.ConditionFalse, Reason: reason.IdentityChanged,
			}
		}, "", reason.RollingOut},
		"a Pod that came back empty stops the rest, even those that are down": {
			func(w *fleet) { identified(w); w.refuse(2, reason.TablesLost); w.units[0].Pod = nil }, "", reason.RollingOut,
		},
		"and is itself replaced when the change is reverted": {
			func(w *fleet) { w.refuse(0, reason.TablesLost) }, "c-storage-0", reason.RollingOut,
		},
		"a damaged database stops the rest": {
			func(w *fleet) { identified(w); w.refuse(2, reason.DatabaseDamaged) }, "", reason.RollingOut,
		},
		"no Pod is replaced while one would open other state": {
			func(w *fleet) { w.units[0].StateChange = "another claim" }, "", reason.VolumesChanged,
		},
		"unless that one is without its data already": {
			func(w *fleet) { w.units[0].StateChange = "another claim"; w.refuse(0, reason.TablesLost) },
			"c-storage-0", reason.RollingOut,
		},
		"a Pod is never replaced if that empties its data": {func(w *fleet) {
			for i := range w.units {
				w.units[i].Ephemeral = true
			}
		}, "", reason.RolloutWouldLoseData},
		"an unchanged spec restarts nothing": {
			func(w *fleet) { w.units[0].Outdated, w.units[1].Outdated, w.units[2].Outdated = false, false, false }, "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFleet(3)
			for i := range w.units {
				w.units[i].Outdated = true
			}
			tc.arrange(w)
			claim, waiting := rolloutClaim(w.GarageCluster, w.units)
			assert.Equal(t, tc.node, optional.OrZero(claim).GarageNodeName)
			assert.Equal(t, tc.reason, reasonOf(waiting))
		})
	}
}

func TestATemplateChangesInItsTurnAndBeforeItsPodGoes(t *testing.T) {
	w := newFleet(3)
	for i := range w.units {
		w.units[i].Outdated, w.units[i].OldTemplate = true, true
	}
	next := func() []Action {
		actions, _ := RolloutActions(w.GarageCluster, w.units)
		return actions
	}
	claim, _ := rolloutClaim(w.GarageCluster, w.units)
	assert.Equal(t, []Action{ClaimRollout{claim}, UpdateTemplate{"c-storage-2"}}, next())

	w.Status.StorageRollout, w.units[2].OldTemplate = claim, false
	assert.Equal(t, []Action{ReplacePod{"c-storage-2"}}, next())

	w.units[2].Pod, w.units[2].Outdated = servingPod("new"), false
	assert.Empty(t, next(), "the adapter has yet to see the new Pod")

	w.Annotations = map[string]string{core.AnnotationRecoverStorageRollout: "1"}
	assert.Contains(t, next(), ReplacePod{"c-storage-2"})
}
