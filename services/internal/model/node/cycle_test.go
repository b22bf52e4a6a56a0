package node

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

func TestASuccessorsNameSuitsItsStatefulSet(t *testing.T) {
	var node v1beta1.GarageNode
	node.Name = strings.Repeat("a", 46)
	assert.Equal(t, node.Name+"-cycle", successorName(&node))

	node.Name += "a"
	assert.Len(t, successorName(&node), validate.LongestStatefulSetName)

	node.Status.CyclePhase, node.Status.CycleSiblingName = v1beta1.CycleSyncing, node.Name+"-cycle"
	assert.Equal(t, node.Name+"-cycle", successorName(&node), "a cycle that is under way keeps its successor")
}

func TestCycleActions(t *testing.T) {
	const old, successor = "c-storage-0", "c-storage-0-cycle"
	// begun makes the last node the successor of the first.
	begun := func(w *fleet) {
		w.nodes[0].Status.CyclePhase = v1beta1.CycleProvisioning
		w.nodes[2].Name, w.nodes[2].Annotations[annotationSucceeds] = successor, old
	}
	for rule, tc := range map[string]struct {
		arrange func(*fleet)
		want    []Action
		state   string
	}{
		"a successor with a role syncs": {
			func(w *fleet) { begun(w); w.Status.Conditions = nil },
			[]Action{SetCyclePhase{old, v1beta1.CycleSyncing, successor, "2"}}, v1beta1.CycleSyncing,
		},
		"the original goes once it has": {
			begun, []Action{SetCyclePhase{old, v1beta1.CycleDraining, successor, "2"}, RetireNode{old}},
			v1beta1.CycleDraining,
		},
		"cancelling retires the successor": {
			func(w *fleet) { begun(w); clear(w.nodes[0].Annotations) },
			[]Action{RetireNode{successor}}, v1beta1.CycleProvisioning,
		},
		"even one that was made before any phase was written": {
			func(w *fleet) { begun(w); clear(w.nodes[0].Annotations); w.nodes[0].Status.CyclePhase = "" },
			[]Action{RetireNode{successor}}, v1beta1.CycleProvisioning,
		},
		"and ends when that has gone": {
			func(w *fleet) { begun(w); clear(w.nodes[0].Annotations); w.units = w.units[:2] },
			[]Action{SetCyclePhase{Node: old}}, "",
		},
		"a successor is not cycled before its original has gone": {
			func(w *fleet) { w.nodes[0].Annotations[annotationSucceeds] = string(w.nodes[1].UID) }, nil, reason.CycleRefused,
		},
		"an existing claim cannot be shared": {func(w *fleet) { w.units[0].Irreplaceable = true }, nil, reason.CycleRefused},
		"an old claim is not reused":         {func(w *fleet) { w.units[0].LeftoverClaim = "data" }, nil, reason.CycleRefused},
	} {
		t.Run(rule, func(t *testing.T) {
			w := newFleet(3)
			w.nodes[0].Annotations[core.AnnotationCycle] = "true"
			tc.arrange(w)
			actions, states := CycleActions(w.GarageCluster, w.units)
			assert.Equal(t, tc.want, actions)
			assert.Equal(t, tc.state, reasonOf(states[old]))
		})
	}
}

func TestASuccessorThatGoesBeforeTheDrainIsMadeAgain(t *testing.T) {
	w := newFleet(2)
	original := w.nodes[0]
	original.Status.CyclePhase = v1beta1.CycleDraining
	MarkRetiring(original)
	actions, _ := CycleActions(w.GarageCluster, w.units)
	assert.Equal(t, []Action{CreateSuccessor{original.Name, SuccessorOf(original)}}, actions)

	w.units[0].Surplus = true
	actions, _ = CycleActions(w.GarageCluster, w.units)
	assert.Empty(t, actions, "a slot that the spec no longer has needs none")
}
