package cluster

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// member is a GarageNode, or the Pod of an edge.
type member struct {
	name string
	// live is nil for an edge's Pod, whose node is made up so that it can be treated like the rest.
	live *kube.Live[v1beta1.GarageNode]
	node *v1beta1.GarageNode
	pod  *corev1.Pod
	zone string

	// client, info and sees are set if the Pod answers. sees is its own view of the mesh.
	client *garage.Client
	info   garage.NodeInfo
	sees   *garage.Status
	// silence says why a running Pod does not answer.
	silence error

	// id is the identity that the member stands for, or empty while none is known.
	id string
	// replaces is a former identity, whose role is to go.
	replaces string
	// refusal says why the Pod is kept out of the mesh.
	refusal *fault.Fault
}

// answers reports whether the member's Pod has answered, under an identity that is accepted.
func (m *member) answers() bool { return m.client != nil && m.refusal == nil }

// process names the running container.
func (m *member) process() string { return topology.GarageStatus(m.pod).ContainerID }

func (m *member) starting() bool { return topology.Running(m.pod) && m.client == nil }

// address returns where the member's RPC port is reached from inside the cluster, or nothing if it is not running.
func (m *member) address() string {
	if external := m.node.Spec.External; external != nil {
		return hostPort(external.Address, cmp.Or(external.Port, v1beta2.DefaultRPCPort))
	}
	if !m.answers() {
		return ""
	}
	return hostPort(m.pod.Status.PodIP, topology.PodPort(m.pod, "rpc"))
}

func hostPort(host string, port int32) string {
	return net.JoinHostPort(strings.Trim(host, "[]"), strconv.Itoa(int(port)))
}

func (p *pass) loadMembers(ctx context.Context) error {
	lives, err := catalog.Node.List(ctx, p.env.Kube, p.cluster.Namespace, "")
	if err != nil {
		return err
	}
	var pods []*corev1.Pod
	if p.cluster.Shape() != v1beta2.ShapeHandle {
		if pods, err = p.clients.Pods(ctx, p.cluster); err != nil {
			return err
		}
	}
	for _, live := range lives {
		if node := live.Object; node.Cluster().Name == p.cluster.Name && node.Cluster().Namespace == p.cluster.Namespace {
			p.nodes = append(p.nodes, node)
			p.members = append(p.members, &member{name: node.Name, live: live, node: node, pod: topology.PodOf(node, pods)})
		}
	}
	for _, pod := range topology.EdgePods(p.cluster.Name, pods) {
		node := &v1beta1.GarageNode{Spec: v1beta1.GarageNodeSpec{
			Gateway: true, Zone: p.cluster.Zone(), Tags: append([]string{pod.Name}, p.cluster.Spec.DefaultNodeTags...),
		}}
		node.Name, node.CreationTimestamp = pod.Name, pod.CreationTimestamp
		p.members = append(p.members, &member{name: pod.Name, node: node, pod: pod})
	}
	for _, m := range p.members {
		m.id = cmp.Or(m.node.PinnedID(), m.node.Status.NodeID)
		if m.zone, err = p.zoneOf(ctx, m); err != nil {
			return err
		}
	}
	return nil
}

// zoneOf keeps the last zone while the Pod is on no Node, since a change of zone moves data.
func (p *pass) zoneOf(ctx context.Context, m *member) (string, error) {
	spec := m.node.Spec
	if spec.ZoneFrom == nil {
		return spec.Zone, nil
	}
	host, err := kube.Node.Get(ctx, p.env.Kube, kube.Ref{Name: optional.OrZero(m.pod).Spec.NodeName})
	if host == nil && (err == nil || m.node.Status.Zone != "") {
		return cmp.Or(m.node.Status.Zone, spec.Zone), nil
	}
	if err != nil {
		return "", err
	}
	return cmp.Or(host.Object.Labels[spec.ZoneFrom.NodeLabel], spec.Zone), nil
}

func (p *pass) member(id string) *member {
	if i := slices.IndexFunc(p.members, func(m *member) bool { return id != "" && (m.id == id || m.replaces == id) }); i >= 0 {
		return p.members[i]
	}
	return nil
}

func (p *pass) answering() []*member {
	return slices.DeleteFunc(slices.Clone(p.members), func(m *member) bool { return !m.answers() })
}

// wantedRole returns the role that a member's spec asks for.
func (p *pass) wantedRole(m *member) garage.Role {
	tags := sets.New(m.node.Spec.Tags...)
	tags.Insert(p.clusterTag(), p.uidTag(), topology.TagTier+topology.Tier(m.node))
	if address := p.cluster.Status.PublicAddresses[m.name]; address != "" {
		tags.Insert(topology.TagRPCAddress + address)
	}
	role := garage.Role{ID: m.id, Zone: m.zone, Tags: sets.List(tags)}
	if !m.node.Spec.Gateway {
		role.Capacity = new(optional.OrZero(m.node.Spec.Capacity).Value())
	}
	return role
}

func (p *pass) clusterTag() string { return topology.ClusterTag(p.cluster.Namespace, p.cluster.Name) }

func (p *pass) uidTag() string { return topology.TagClusterUID + string(p.cluster.UID) }

// ours reports whether this cluster made a role. Federated sites often share a name and a namespace, and a restored
// cluster has a new UID, so the zone stands in for that.
func (p *pass) ours(role *garage.Role, zone string) bool {
	return slices.Contains(role.Tags, p.clusterTag()) && (slices.Contains(role.Tags, p.uidTag()) || role.Zone == zone)
}

// tagValue returns what follows the prefix in the first tag that has it.
func tagValue(role *garage.Role, prefix string) string {
	for _, tag := range optional.OrZero(role).Tags {
		if value, has := strings.CutPrefix(tag, prefix); has {
			return value
		}
	}
	return ""
}

// ordinalOf reads a generated node's ordinal from the Pod name among its role's tags.
func ordinalOf(role *garage.Role) (int, bool) {
	for _, tag := range optional.OrZero(role).Tags {
		if ordinal, named := topology.Ordinal(tag); named && !strings.Contains(tag, ":") {
			return ordinal, true
		}
	}
	return 0, false
}

func tierOf(role *garage.Role) string {
	if role.Stores() {
		return core.TierStorage
	}
	return core.TierGateway
}
