package node

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

// awaitDead makes the current layout version wait for a storage node that is down, and whose role is gone.
func (w *trio) awaitDead(id string) {
	w.Layout.Version, w.History.CurrentVersion, w.Cluster.Status.LayoutVersion = 2, 2, 2
	w.History.Trackers = map[string]layout.Tracker{id: {Ack: 1, Sync: 1}}
	w.Status.Nodes = append(w.Status.Nodes, layout.Node{ID: id, Draining: true})
}

func TestADeadNodeWhoseRoleIsGoneIsSkippedWithoutAnAcknowledgement(t *testing.T) {
	w := newTrio(t)
	w.awaitDead("gone")
	assert.True(t, Judge(w.Sight).maySkipDeadNodes())
}

func TestANodeThatAwaitsItsRoleDoesNotHideWhatHoldsUpTheLayout(t *testing.T) {
	w := newTrio(t)
	w.awaitDead("gone")
	w.Layout.Roles = w.Layout.Roles[:2]
	w.pass()
	w.obstacle(reason.LayoutSyncing)
}

func TestADrainIsNotProvenByANodeThatKnowsNoLayout(t *testing.T) {
	w := newTrio(t)
	w.Cluster.Status.StorageDrain = &v1beta2.StorageDrain{
		LayoutVersion: 1, RemovedStorageNodeIDs: []string{"dead"}, UnavailableSourceNodeIDs: []string{"dead"},
	}
	w.Layout, w.History = &layout.Layout{}, &layout.History{}
	progress := Judge(w.Sight).advanceDrain(nil)
	assert.Nil(t, progress.Drain.CompletedAt)
	assert.Equal(t, reason.LayoutSyncing, reasonOf(progress.Waiting))
}
