package node

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// Sight is what the adapter saw in one look at a cluster.
type Sight struct {
	Now     time.Time
	Cluster *v1beta2.GarageCluster
	Members []*Member
	Remotes []*Remote
	// Validated means that the cluster and its nodes are known to be valid, so that they need not be validated again.
	Validated bool

	// Failure says why no node could be asked about the whole cluster. If it is set, the fields below are empty.
	Failure error
	// Upstream is set if the Garage behind spec.connectTo was asked, and not one of the members.
	Upstream *Upstream
	Status   *layout.Status
	Layout   *layout.Layout
	History  *layout.History
	Health   *layout.Health
	// Workers is by node id, and lacks the nodes that did not answer.
	Workers map[string][]layout.Worker
	// WorkersFresh means that Workers was read in this look, after the layout. Only then does a proof go on.
	WorkersFresh bool
	// SourcesEmpty means that each node of the drain in flight has said that it holds no block.
	SourcesEmpty bool
	// DownSince says, by id, since when each node that is down has been so.
	DownSince map[string]time.Time
	// Refused is the last layout change that Garage would not have. It is not tried again.
	Refused RefusedChange
}

// Member is a GarageNode, or the Pod of an edge, with what its Garage has said.
type Member struct {
	Name string
	// Declared is false for an edge's Pod, whose Node is made up so that it can be treated like the rest.
	Declared bool
	Node     *v1beta1.GarageNode
	// Pod is nil while there is none.
	Pod  *corev1.Pod
	Zone string

	// Info and Sees are set if the Pod answers. Sees is its own view of the other nodes.
	Info layout.NodeInfo
	Sees *layout.Status
	// Silence says why a running Pod does not answer.
	Silence error
	// Tables holds the number of rows in each table, if the running Garage has said so. TablesFailure is its refusal.
	Tables        map[string]int64
	TablesFailure string

	// The fields below are the verdict of [Judge].

	// ID is the identity that the member stands for, or empty while none is known.
	ID string
	// Replaces is a former identity, whose role is to go.
	Replaces string
	// Refusal says why the Pod is kept out of the cluster.
	Refusal *fault.Fault
}

// Remote is another site that shares the layout.
type Remote struct {
	Spec v1beta2.RemoteCluster
	// Host is the host of its Admin API.
	Host   string
	Status *layout.Status
	Layout *layout.Layout
	// Err says why the site cannot be asked, or may not be joined.
	Err error
}

// Upstream is the Garage behind spec.connectTo.
type Upstream struct {
	// Host is the host of its Admin API.
	Host string
	// Err says why an edge's Pods may not join it.
	Err error
	// Follows means that the GarageCluster which runs it is a Follower.
	Follows bool
}

// RefusedChange is Garage's answer to the change that Attempt names.
type RefusedChange struct {
	Attempt string
	Answer  *fault.Fault
}

// Members pairs a cluster's nodes with their Pods, and adds the Pods of an edge.
func Members(cluster *v1beta2.GarageCluster, nodes []*v1beta1.GarageNode, pods []*corev1.Pod) []*Member {
	var members []*Member
	for _, node := range nodes {
		pod := topology.PodOf(node, pods)
		members = append(members, &Member{Name: node.Name, Declared: true, Node: node, Pod: pod, Zone: node.Spec.Zone})
	}
	for _, pod := range topology.EdgePods(cluster.Name, pods) {
		node := &v1beta1.GarageNode{
			ObjectMeta: metav1.ObjectMeta{Name: pod.Name, CreationTimestamp: pod.CreationTimestamp},
			Spec: v1beta1.GarageNodeSpec{
				Gateway: true, Zone: cluster.Zone(), Tags: append([]string{pod.Name}, cluster.Spec.DefaultNodeTags...),
			},
		}
		members = append(members, &Member{Name: pod.Name, Node: node, Pod: pod, Zone: node.Spec.Zone})
	}
	return members
}

// Lead returns the member to ask about the whole cluster, which also takes all layout writes, or nil if none answers.
//
// A Pod that we have not met may have started on some other Garage's disk, so one that we know goes first. Among those,
// the one with the newest layout does, and then the one that is connected to most nodes.
func Lead(members []*Member) *Member {
	trust := func(m *Member) int {
		switch id := m.recordedID(); {
		case id == m.Info.NodeID && m.Node.Status.InLayout:
			return 2
		case id == m.Info.NodeID || id == "":
			return 1
		}
		return 0
	}
	candidates := slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return m.Sees == nil })
	if len(candidates) == 0 {
		return nil
	}
	return slices.MaxFunc(candidates, func(a, b *Member) int {
		return cmp.Or(cmp.Compare(trust(a), trust(b)), cmp.Compare(a.Sees.LayoutVersion, b.Sees.LayoutVersion),
			cmp.Compare(a.Sees.Connected(), b.Sees.Connected()))
	})
}

func (m *Member) recordedID() string { return cmp.Or(m.Node.PinnedID(), m.Node.Status.NodeID) }

// Answers reports whether the member's Pod has answered, under an identity that is accepted.
func (m *Member) Answers() bool { return m.Sees != nil && m.Refusal == nil }

// Starting reports whether Garage runs in the member's Pod and does not answer yet.
func (m *Member) Starting() bool { return topology.Running(m.Pod) && m.Sees == nil }

// Process names the run of Garage in the member's Pod. It is empty if there is none.
func (m *Member) Process() string {
	switch {
	case m.Node.Spec.External != nil:
		return "external"
	case topology.Running(m.Pod):
		return topology.Digest(string(m.Pod.UID)+topology.GarageStatus(m.Pod).ContainerID, 12)
	}
	return ""
}

// Address returns where the member's RPC port is reached from inside the cluster, or nothing if it is not running.
func (m *Member) Address() string {
	if external := m.Node.Spec.External; external != nil {
		return topology.HostPort(external.Address, cmp.Or(external.Port, v1beta2.DefaultRPCPort))
	}
	if !m.Answers() {
		return ""
	}
	return topology.HostPort(m.Pod.Status.PodIP, topology.PodPort(m.Pod, "rpc"))
}
