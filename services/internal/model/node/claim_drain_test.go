package node

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

func TestDrainClaim(t *testing.T) {
	deleting := &v1beta2.PVCRetentionPolicy{WhenDeleted: "Delete"}
	for name, tc := range map[string]struct {
		arrange func(*fleet)
		ids     []string
		empty   bool
		blocker string
	}{
		"nothing is claimed unasked":  {arrange: func(*fleet) {}},
		"ordinals compare as numbers": {arrange: func(w *fleet) { w.ask(2, 10, 9) }, ids: []string{"10"}},
		"deleting a node asks for its drain": {
			arrange: func(w *fleet) { w.nodes[1].DeletionTimestamp = &metav1.Time{} }, ids: []string{"1"},
		},
		"a rollout goes first": {
			arrange: func(w *fleet) { w.ask(1); w.Status.StorageRollout = &v1beta2.StorageRollout{} },
		},
		"a suspended node waits": {
			arrange: func(w *fleet) { w.ask(1); w.nodes[1].Spec.Maintenance = &core.Maintenance{Suspended: true} },
		},
		"a node without a role is still verified, as its blocks may not have moved": {
			arrange: func(w *fleet) {
				w.ask(10)
				w.nodes[10].Status.InLayout, w.Status.Nodes = false, w.Status.Nodes[:10]
			}, ids: []string{"10"},
		},
		"evidence about another identity counts for nothing": {
			arrange: func(w *fleet) {
				w.ask(1)
				w.nodes[1].Status.Drained = &v1beta1.DrainEvidence{NodeID: "other"}
			}, ids: []string{"1"},
		},
		"not below the factor": {
			arrange: func(w *fleet) { w.ask(1); w.Spec.Replication.Factor = 11 }, blocker: reason.BelowReplicationFactor,
		},
		"not with a node down": {
			arrange: func(w *fleet) { w.ask(1); w.Status.Nodes[4].Connected = false }, blocker: reason.StorageNodeDown,
		},
		"not in a weaker mode": {
			arrange: func(w *fleet) {
				w.ask(1)
				w.Spec.Replication.ConsistencyMode = "degraded"
			}, blocker: reason.NotConsistent,
		},
		"not with unchecked peers": {
			arrange: func(w *fleet) {
				w.ask(1)
				w.Spec.RemoteClusters = []v1beta2.RemoteCluster{{}}
			}, blocker: reason.UnverifiedPeers,
		},
		"nor while a Pod still runs in one": {
			arrange: func(w *fleet) { w.ask(1); w.units[4].Mode = "dangerous" }, blocker: reason.NotConsistent,
		},
		"which a dead node need not wait for": {
			arrange: func(w *fleet) { w.lose(1); w.units[4].Mode = "dangerous" }, ids: []string{"1"},
		},
		"not while another node is refilling": {
			arrange: func(w *fleet) { w.refill(4); w.ask(1) }, blocker: reason.LastCopyAtRisk,
		},
		"a lost node waits for a refill too": {
			arrange: func(w *fleet) { w.refill(4); w.lose(1) }, blocker: reason.LastCopyAtRisk,
		},
		"unless the loss is accepted": {
			arrange: func(w *fleet) {
				w.refill(4)
				w.lose(1)
				w.nodes[1].Annotations[core.AnnotationAcceptDataLoss] = "1"
			},
			ids: []string{"1"},
		},
		"a node without its tables hands nothing over, so it stays if it had the only copy": {
			arrange: func(w *fleet) {
				w.Spec.Replication.Factor = 1
				w.refill(1)
				w.Status.Redundancy.Copies[0].Needs = v1beta2.NeedsRestoreTables
				w.ask(1)
			},
			blocker: reason.LastCopyAtRisk,
		},
		"a node that was catching up and has gone silent is no copy": {
			arrange: func(w *fleet) {
				w.Status.Redundancy = &v1beta2.Redundancy{
					Copies: []v1beta2.Copy{{NodeID: "4", Needs: v1beta2.NeedsCatchUp, Process: "gone"}},
				}
				w.Status.Nodes[4].Connected = false
				w.lose(1)
			},
			blocker: reason.LastCopyAtRisk,
		},
		"a second lost node waits until the first one's copies have been made again": {
			arrange: func(w *fleet) {
				w.lose(10)
				w.claim(2)
				w.Status.Nodes = w.Status.Nodes[:10]
				w.lose(1)
			},
			ids: []string{"10"}, blocker: reason.LastCopyAtRisk,
		},
		"a refilling node may itself be removed": {
			arrange: func(w *fleet) { w.refill(1); w.lose(1) }, ids: []string{"1"},
		},
		"one that dies meanwhile stays out while another is refilling": {
			arrange: func(w *fleet) { w.ask(9); w.claim(2); w.refill(4); w.lose(1) },
			ids:     []string{"9"}, blocker: reason.LastCopyAtRisk,
		},
		"one that dies meanwhile stays out if too few would remain": {
			arrange: func(w *fleet) {
				w.Spec.Replication.Factor = 10
				w.ask(9)
				w.claim(2)
				w.lose(1)
			}, ids: []string{"9"}, blocker: reason.BelowReplicationFactor,
		},
		"lost nodes go together": {
			arrange: func(w *fleet) { w.Spec.Replication.Factor = 3; w.ask(9); w.lose(1); w.lose(2) },
			ids:     []string{"1", "2"},
		},
		"one that dies meanwhile joins the drain": {
			arrange: func(w *fleet) { w.ask(9); w.claim(2); w.lose(1) }, ids: []string{"1", "9"},
		},
		"it can be withdrawn before the layout changes": {
			arrange: func(w *fleet) { w.ask(1); w.claim(0); clear(w.nodes[1].Annotations) },
		},
		"and not after": {
			arrange: func(w *fleet) { w.ask(1); w.claim(2); clear(w.nodes[1].Annotations) }, ids: []string{"1"},
		},
		"it is held until the node has the evidence": {
			arrange: func(w *fleet) {
				w.ask(1)
				w.claim(2)
				w.Status.StorageDrain.CompletedAt = &metav1.Time{}
			}, ids: []string{"1"},
		},
		"then released": {
			arrange: func(w *fleet) {
				w.ask(1)
				w.claim(2)
				w.nodes[1].Status.Drained = &v1beta1.DrainEvidence{NodeID: "1"}
			},
		},
		"claims that are to be deleted need the stronger sign": {
			arrange: func(w *fleet) {
				w.ask(1)
				w.Spec.Storage.PVCRetentionPolicy = deleting
			}, ids: []string{"1"}, empty: true,
		},
		"a scale-down goes by whenScaled": {ids: []string{"1"}, arrange: func(w *fleet) {
			w.ask(1)
			w.Spec.Storage.PVCRetentionPolicy, w.nodes[1].Annotations[topology.AnnotationRetire] = deleting, "true"
		}},
		"an EmptyDir needs it too": {ids: []string{"1"}, empty: true, arrange: func(w *fleet) {
			w.ask(1)
			w.units[1].Ephemeral = true
		}},
		"a lost node cannot give it": {
			arrange: func(w *fleet) { w.lose(1); w.Spec.Storage.PVCRetentionPolicy = deleting }, ids: []string{"1"},
		},
		"a site goes as a whole": {ids: []string{"0", "1"}, arrange: func(w *fleet) {
			w.units, w.Spec.DeletionPolicy, w.Annotations = w.units[:2], v1beta2.DeletionDrain,
				map[string]string{core.AnnotationDrain: "true"}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFleet(11)
			tc.arrange(w)
			claim, blocker := drainClaim(w.GarageCluster, w.units, time.Now())
			assert.Equal(t, tc.ids, optional.OrZero(claim).RemovedStorageNodeIDs)
			assert.Equal(t, tc.empty, optional.OrZero(claim).RequiresEmptyQueue)
			assert.Equal(t, tc.blocker, reasonOf(blocker))
		})
	}
}
