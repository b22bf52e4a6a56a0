package plan

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// world is a healthy cluster at factor 2 whose nodes, c-storage-0 and on, have the ids "0" and on.
type world struct {
	*v1beta2.GarageCluster
	nodes []*v1beta1.GarageNode
	units []Unit
}

func newWorld(size int) *world {
	w := &world{GarageCluster: &v1beta2.GarageCluster{}}
	w.Name, w.Spec.Storage, w.Spec.Replication = "c", &v1beta2.StorageTier{}, &v1beta2.Replication{Factor: 2}
	w.Status.LayoutVersion, w.Status.Health = 1, &v1beta2.Health{Healthy: true}
	w.Status.Conditions = []metav1.Condition{{Type: topology.ConditionLayoutReady, Status: metav1.ConditionTrue}}
	for i := range size {
		id, name := fmt.Sprint(i), topology.SlotName("c", core.TierStorage, i)
		node := &v1beta1.GarageNode{ObjectMeta: metav1.ObjectMeta{
			Name: name, UID: types.UID(name), Labels: map[string]string{core.LabelAutoNodeSlot: name},
			Annotations: map[string]string{},
		}}
		node.Status = v1beta1.GarageNodeStatus{
			NodeID: id, ObservedPodUID: "pod", Connected: true, InLayout: true,
			Conditions: []metav1.Condition{{Type: core.ConditionJoined, Status: metav1.ConditionTrue}},
		}
		w.nodes, w.units = append(w.nodes, node), append(w.units, Unit{Node: node, Pod: servingPod("pod")})
		w.Status.Nodes = append(w.Status.Nodes, v1beta2.NodeStatus{
			NodeID: id, Connected: true, Capacity: new(resource.MustParse("1Gi")),
		})
	}
	return w
}

func servingPod(uid types.UID) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "p", UID: uid}, Spec: corev1.PodSpec{NodeName: "host"},
		Status: corev1.PodStatus{
			PodIP: "fd00::1", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}},
			ContainerStatuses: []corev1.ContainerStatus{
				{Name: topology.Container, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}},
			},
		}}
}

func (w *world) ask(ordinals ...int) {
	for _, i := range ordinals {
		w.nodes[i].Annotations[core.AnnotationDrain] = "true"
	}
}

func (w *world) lose(i int) {
	w.ask(i)
	w.nodes[i].Annotations[core.AnnotationAcknowledgeLostSource], w.Status.Nodes[i].Connected = fmt.Sprint(i), false
}

func (w *world) refill(i int) {
	w.Status.Redundancy = &v1beta2.Redundancy{Copies: []v1beta2.Copy{{NodeID: fmt.Sprint(i), Needs: v1beta2.NeedsRefill}}}
}

func (w *world) claim(layoutVersion int64) {
	w.Status.StorageDrain, _ = Drain(w.GarageCluster, w.units, time.Now())
	w.Status.StorageDrain.LayoutVersion = layoutVersion
}

func reasonOf(f *fault.Fault) string { return optional.OrZero(f).Reason }

func TestDrain(t *testing.T) {
	deleting := &v1beta2.PVCRetentionPolicy{WhenDeleted: "Delete"}
	for name, tc := range map[string]struct {
		arrange func(*world)
		ids     []string
		empty   bool
		blocker string
	}{
		"nothing is claimed unasked":  {arrange: func(*world) {}},
		"ordinals compare as numbers": {arrange: func(w *world) { w.ask(2, 10, 9) }, ids: []string{"10"}},
		"deleting a node asks for its drain": {
			arrange: func(w *world) { w.nodes[1].DeletionTimestamp = &metav1.Time{} }, ids: []string{"1"},
		},
		"a rollout goes first": {
			arrange: func(w *world) { w.ask(1); w.Status.StorageRollout = &v1beta2.StorageRollout{} },
		},
		"a suspended node waits": {
			arrange: func(w *world) { w.ask(1); w.nodes[1].Spec.Maintenance = &core.Maintenance{Suspended: true} },
		},
		"a node without a role is still verified, as its blocks may not have moved": {
			arrange: func(w *world) {
				w.ask(10)
				w.nodes[10].Status.InLayout, w.Status.Nodes = false, w.Status.Nodes[:10]
			}, ids: []string{"10"},
		},
		"evidence about another identity counts for nothing": {
			arrange: func(w *world) {
				w.ask(1)
				w.nodes[1].Status.Drained = &v1beta1.DrainEvidence{NodeID: "other"}
			}, ids: []string{"1"},
		},
		"not below the factor": {
			arrange: func(w *world) { w.ask(1); w.Spec.Replication.Factor = 11 }, blocker: reason.BelowReplicationFactor,
		},
		"not with a node down": {
			arrange: func(w *world) { w.ask(1); w.Status.Nodes[4].Connected = false }, blocker: reason.StorageNodeDown,
		},
		"not in a weaker mode": {
			arrange: func(w *world) {
				w.ask(1)
				w.Spec.Replication.ConsistencyMode = "degraded"
			}, blocker: reason.NotConsistent,
		},
		"not with unchecked peers": {
			arrange: func(w *world) {
				w.ask(1)
				w.Spec.RemoteClusters = []v1beta2.RemoteCluster{{}}
			}, blocker: reason.UnverifiedPeers,
		},
		"nor while a Pod still runs in one": {
			arrange: func(w *world) { w.ask(1); w.units[4].Mode = "dangerous" }, blocker: reason.NotConsistent,
		},
		"which a dead node need not wait for": {
			arrange: func(w *world) { w.lose(1); w.units[4].Mode = "dangerous" }, ids: []string{"1"},
		},
		"not while another node is refilling": {
			arrange: func(w *world) { w.refill(4); w.ask(1) }, blocker: reason.LastCopyAtRisk,
		},
		"a lost node waits for a refill too": {
			arrange: func(w *world) { w.refill(4); w.lose(1) }, blocker: reason.LastCopyAtRisk,
		},
		"unless the loss is accepted": {
			arrange: func(w *world) {
				w.refill(4)
				w.lose(1)
				w.nodes[1].Annotations[core.AnnotationAcceptDataLoss] = "1"
			},
			ids: []string{"1"},
		},
		"a refilling node may itself be removed": {
			arrange: func(w *world) { w.refill(1); w.lose(1) }, ids: []string{"1"},
		},
		"one that dies meanwhile stays out while another is refilling": {
			arrange: func(w *world) { w.ask(9); w.claim(2); w.refill(4); w.lose(1) },
			ids:     []string{"9"}, blocker: reason.LastCopyAtRisk,
		},
		"one that dies meanwhile stays out if too few would remain": {
			arrange: func(w *world) {
				w.Spec.Replication.Factor = 10
				w.ask(9)
				w.claim(2)
				w.lose(1)
			}, ids: []string{"9"}, blocker: reason.BelowReplicationFactor,
		},
		"lost nodes go together": {
			arrange: func(w *world) { w.ask(9); w.lose(1); w.lose(2) }, ids: []string{"1", "2"},
		},
		"one that dies meanwhile joins the drain": {
			arrange: func(w *world) { w.ask(9); w.claim(2); w.lose(1) }, ids: []string{"1", "9"},
		},
		"it can be withdrawn before the layout changes": {
			arrange: func(w *world) { w.ask(1); w.claim(0); clear(w.nodes[1].Annotations) },
		},
		"and not after": {
			arrange: func(w *world) { w.ask(1); w.claim(2); clear(w.nodes[1].Annotations) }, ids: []string{"1"},
		},
		"it is held until the node has the evidence": {
			arrange: func(w *world) {
				w.ask(1)
				w.claim(2)
				w.Status.StorageDrain.CompletedAt = &metav1.Time{}
			}, ids: []string{"1"},
		},
		"then released": {
			arrange: func(w *world) {
				w.ask(1)
				w.claim(2)
				w.nodes[1].Status.Drained = &v1beta1.DrainEvidence{NodeID: "1"}
			},
		},
		"claims that are to be deleted need the stronger sign": {
			arrange: func(w *world) {
				w.ask(1)
				w.Spec.Storage.PVCRetentionPolicy = deleting
			}, ids: []string{"1"}, empty: true,
		},
		"a scale-down goes by whenScaled": {ids: []string{"1"}, arrange: func(w *world) {
			w.ask(1)
			w.Spec.Storage.PVCRetentionPolicy, w.nodes[1].Annotations[topology.AnnotationRetire] = deleting, "true"
		}},
		"an EmptyDir needs it too": {ids: []string{"1"}, empty: true, arrange: func(w *world) {
			w.ask(1)
			w.nodes[1].Spec.Storage = &v1beta1.NodeStorage{Data: &v1beta1.NodeVolume{Type: core.VolumeEmptyDir}}
		}},
		"a lost node cannot give it": {
			arrange: func(w *world) { w.lose(1); w.Spec.Storage.PVCRetentionPolicy = deleting }, ids: []string{"1"},
		},
		"a site goes as a whole": {ids: []string{"0", "1"}, arrange: func(w *world) {
			w.units, w.Spec.DeletionPolicy, w.Annotations = w.units[:2], v1beta2.DeletionDrain,
				map[string]string{core.AnnotationDrain: "true"}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(11)
			tc.arrange(w)
			claim, blocker := Drain(w.GarageCluster, w.units, time.Now())
			assert.Equal(t, tc.ids, optional.OrZero(claim).RemovedStorageNodeIDs)
			assert.Equal(t, tc.empty, optional.OrZero(claim).RequiresEmptyQueue)
			assert.Equal(t, tc.blocker, reasonOf(blocker))
		})
	}
}

func TestRetirements(t *testing.T) {
	w := newWorld(4)
	due, blocker := Retirements(w.GarageCluster, w.nodes, w.nodes[2:])
	assert.Equal(t, w.nodes[3:], due, "one at a time, the highest first")
	assert.Nil(t, blocker)

	due, blocker = Retirements(w.GarageCluster, w.nodes, w.nodes[1:])
	assert.Empty(t, due, "none goes if not all can")
	assert.Equal(t, reason.BelowReplicationFactor, reasonOf(blocker))

	w.nodes[3].Annotations[topology.AnnotationRetire], w.nodes[1].Status.NodeID = "true", ""
	due, _ = Retirements(w.GarageCluster, w.nodes, w.nodes[1:])
	assert.Equal(t, w.nodes[1:2], due, "the next waits for the last, but one that never joined does not")
}

func TestRollout(t *testing.T) {
	// turn starts the replacement of the last node's Pod, and gives it a successor that the adapter has not seen.
	turn := func(w *world) {
		w.Status.StorageRollout, _ = Rollout(w.GarageCluster, w.units)
		w.units[2].Pod, w.units[2].Outdated = servingPod("new"), false
	}
	identified := func(w *world) { turn(w); w.nodes[2].Status.ObservedPodUID = "new" }
	for name, tc := range map[string]struct {
		arrange      func(*world)
		node, reason string
	}{
		"the highest goes first":                       {func(*world) {}, "c-storage-2", reason.RollingOut},
		"Connected about the old Pod releases nothing": {turn, "c-storage-2", reason.RollingOut},
		"the next goes once the new Pod is seen":       {identified, "c-storage-1", reason.RollingOut},
		"but not while Garage is degraded": {
			func(w *world) { identified(w); w.Status.Health.Healthy = false }, "", reason.RollingOut,
		},
		"nor while the new Pod is not Ready": {
			func(w *world) { identified(w); w.units[2].Pod.Status.Conditions = nil }, "", reason.RollingOut,
		},
		"nor on a look at an older spec": {
			func(w *world) { identified(w); w.Generation++ }, "", reason.RollingOut,
		},
		"nor during a drain": {
			func(w *world) { w.Status.StorageDrain = &v1beta2.StorageDrain{} }, "", reason.RollingOut,
		},
		"but for a Pod that is down": {
			func(w *world) { w.ask(2); w.claim(2); w.units[1].Pod = nil }, "c-storage-1", reason.RollingOut,
		},
		"a node that is leaving is passed over": {func(w *world) { w.ask(2) }, "c-storage-1", reason.RollingOut},
		"unless its mode holds up its drain": {
			func(w *world) { w.ask(2); w.units[2].Mode = "degraded" }, "c-storage-2", reason.RollingOut,
		},
		"which a gateway's does too": {
			func(w *world) {
				w.ask(2)
				w.nodes[2].Spec.Gateway, w.units[2].Mode = true, "degraded"
			}, "c-storage-2", reason.RollingOut,
		},
		"a Pod that never starts holds the turn": {
			func(w *world) { turn(w); w.units[2].Pod, w.units[0].Pod = nil, nil }, "c-storage-2", reason.RollingOut,
		},
		"a Pod that is down goes first, unhealthy or not": {
			func(w *world) { w.units[0].Pod, w.Status.Health.Healthy = nil, false }, "c-storage-0", reason.RollingOut,
		},
		"a suspended node is passed over": {
			func(w *world) {
				w.nodes[2].Spec.Maintenance = &core.Maintenance{Suspended: true}
			}, "c-storage-1", reason.RollingOut,
		},
		"a node whose disk is lost gets the spec for its next": {func(w *world) {
			w.units[0].Pod, w.nodes[0].Annotations[core.AnnotationAcknowledgeLostSource] = nil, w.nodes[0].Status.NodeID
		}, "c-storage-0", reason.RollingOut},
		"a changed identity stops the rest": {func(w *world) {
			turn(w)
			w.nodes[2].Status.Conditions[0] = metav1.Condition{
				Type: core.ConditionJoined, Status: metav1.ConditionFalse, Reason: reason.IdentityChanged,
			}
		}, "", reason.RollingOut},
		"a Pod is never replaced if that empties its data": {func(w *world) {
			for _, node := range w.nodes {
				node.Spec.Storage = &v1beta1.NodeStorage{Data: &v1beta1.NodeVolume{Type: core.VolumeEmptyDir}}
			}
		}, "", reason.RolloutWouldLoseData},
		"an unchanged spec restarts nothing": {
			func(w *world) { w.units[0].Outdated, w.units[1].Outdated, w.units[2].Outdated = false, false, false }, "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(3)
			for i := range w.units {
				w.units[i].Outdated = true
			}
			tc.arrange(w)
			claim, waiting := Rollout(w.GarageCluster, w.units)
			assert.Equal(t, tc.node, optional.OrZero(claim).GarageNodeName)
			assert.Equal(t, tc.reason, reasonOf(waiting))
		})
	}
}

func TestAPoolMembersPodIsFoundByItsPoolAndHost(t *testing.T) {
	node := &v1beta1.GarageNode{
		Spec: v1beta1.GarageNodeSpec{
			Backing: v1beta1.BackingNodeLocalPool, NodeLocalPoolName: "fast", KubernetesNodeName: "host",
		},
	}
	own, elsewhere, otherPool := servingPod("own"), servingPod("elsewhere"), servingPod("other")
	own.Labels, elsewhere.Labels = map[string]string{core.LabelNodeLocalPool: "fast"},
		map[string]string{core.LabelNodeLocalPool: "fast"}
	elsewhere.Spec.NodeName = "another"
	assert.Same(t, own, topology.PodOf(node, []*corev1.Pod{elsewhere, otherPool, own}))
}

func TestANodeNamedLikeAnEdgeIsNoEdge(t *testing.T) {
	edge, node := servingPod("edge"), servingPod("node")
	edge.OwnerReferences = []metav1.OwnerReference{{Kind: "StatefulSet", Name: "c-gateway", Controller: new(true)}}
	node.OwnerReferences, node.Labels = edge.OwnerReferences, map[string]string{core.LabelNode: "c-gateway"}
	assert.Equal(t, []*corev1.Pod{edge}, topology.EdgePods("c", []*corev1.Pod{edge, node}))
}

func TestDiagnose(t *testing.T) {
	waits := func(reason string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Status.ContainerStatuses[0].State = corev1.ContainerState{
				Waiting: &corev1.ContainerStateWaiting{Reason: reason},
			}
		}
	}
	unscheduled := func(claim string) func(*corev1.Pod) {
		return func(pod *corev1.Pod) {
			pod.Spec = corev1.PodSpec{
				Volumes: []corev1.Volume{
					{
						VolumeSource: corev1.VolumeSource{
							PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
						},
					},
				},
			}
			pod.Status.Conditions = []corev1.PodCondition{
				{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: "no room"},
			}
		}
	}
	claims := map[string]*corev1.PersistentVolumeClaim{
		"pending": {}, "bound": {Status: corev1.PersistentVolumeClaimStatus{Phase: corev1.ClaimBound}},
	}
	for want, arrange := range map[string]func(*corev1.Pod){
		"":                      func(*corev1.Pod) {},
		reason.PodStarting:      waits("ContainerCreating"),
		reason.ImagePullFailed:  waits("ImagePullBackOff"),
		reason.PodMisconfigured: waits("CreateContainerConfigError"),
		reason.ClaimNotFound:    unscheduled("absent"),
		reason.ClaimUnbound:     unscheduled("pending"),
		reason.PodUnschedulable: unscheduled("bound"),
		reason.GarageCrashing: func(pod *corev1.Pod) {
			waits("CrashLoopBackOff")(pod)
			pod.Status.ContainerStatuses[0].LastTerminationState.Terminated = &corev1.ContainerStateTerminated{}
		},
	} {
		pod := servingPod("pod")
		arrange(pod)
		require.Equal(t, want, reasonOf(Diagnose("w", pod, claims)))
	}
}
