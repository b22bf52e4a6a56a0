package cluster

import (
	"fmt"
	"slices"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/api/validate"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// joinWindow is how long new nodes wait for those made with them, so that all join in one layout version.
const joinWindow = 30 * time.Second

// plan returns the next layout change.
func (p *pass) plan() layout.Change {
	members := p.imports()
	for _, m := range p.members {
		if m.id == "" {
			continue
		}
		fate := p.fateOf(m)
		dead := !p.status.Node(m.id).IsUp && fate != layout.Serve
		swapping := p.layout.Role(m.replaces) != nil && fate == layout.Serve
		members = append(members, layout.Member{Role: p.wantedRole(m), Intent: fate, Urgent: dead || swapping || p.standsIn(m)})
		if old := (layout.Member{Role: garage.Role{ID: m.replaces}, Intent: layout.Lose, Urgent: true}); m.replaces != "" && m.node.Spec.Gateway {
			old.Intent = layout.Leave
			members = append(members, old)
		} else if swapping {
			members = append(members, old)
		}
	}
	for _, role := range p.layout.Roles {
		if p.closing() && p.mayRemove(&role) && p.member(role.ID) == nil ||
			optional.OrZero(p.cluster.Spec.LayoutManagement).AutoApply && p.isTombstone(&role) {
			members = append(members, layout.Member{Role: role, Intent: layout.Leave, Urgent: true})
		}
	}
	return layout.Plan(members, p.redundancy(), p.layout, p.settled())
}

// standsIn reports whether a member is a new storage node while a lost one still has its role. No version can sync until
// that has gone, and it may not go until there are enough others.
func (p *pass) standsIn(m *member) bool {
	return !m.node.Spec.Gateway && p.layout.Role(m.id) == nil && slices.ContainsFunc(p.members, func(other *member) bool {
		return topology.Lost(other.node) && !p.status.Node(other.id).IsUp && p.layout.Role(other.id).Stores()
	})
}

// closing reports whether the cluster is an edge that is being deleted, and so takes its roles with it.
func (p *pass) closing() bool { return p.live.Deleting() && p.cluster.Shape() == v1beta2.ShapeEdge }

// destroying reports whether the cluster is being deleted in a way that leaves the layout alone.
func (p *pass) destroying() bool {
	return p.live.Deleting() && !p.closing() && !topology.DrainsSite(p.cluster)
}

func (p *pass) fateOf(m *member) layout.Intent {
	node, role := m.node, p.layout.Role(m.id)
	paused := (node.Suspended() || p.cluster.Suspended()) && node.DeletionTimestamp == nil && !p.live.Deleting()
	switch {
	case p.closing():
		return layout.Leave
	case p.destroying(), paused, p.roleConflict(m) != nil:
		return layout.Hold
	case topology.InDrain(p.cluster, node) && p.cluster.Status.StorageDrain.CompletedAt == nil:
		if p.drainBlocker() != nil {
			return layout.Hold
		}
		if topology.Lost(node) && !p.status.Node(m.id).IsUp {
			return layout.Lose
		}
		return layout.Drain
	case topology.Leaving(p.cluster, node):
		// A Pod that is about to stop keeps its role until it has, or it would refuse the requests that still reach it.
		stopping := topology.Retiring(node) && m.pod != nil && !topology.DrainsSite(p.cluster)
		if stopping || !topology.Drained(node) {
			return layout.Hold
		}
		return layout.Leave
	case m.refusal != nil, m.live != nil && len(validate.Node(node)) > 0, node.Status.Drained != nil, topology.InDrain(p.cluster, node):
		return layout.Hold
	case role == nil && (!p.status.Node(m.id).IsUp || m.replaces == "" && p.awaited() != nil), p.retagCanWait(m):
		return layout.Hold
	}
	return layout.Serve
}

// awaited returns a member that the other new ones should wait for. The first layout waits for every storage node:
// the one that has not answered may be the one that holds a layout already.
func (p *pass) awaited() *member {
	for _, m := range p.members {
		if p.layout.Role(m.id) != nil || p.status.Node(m.id).IsUp || topology.Leaving(p.cluster, m.node) || m.node.Suspended() {
			continue
		}
		first := p.layout.Version == 0 && !m.node.Spec.Gateway && m.node.Spec.External == nil
		if first || p.now.Sub(m.node.CreationTimestamp.Time) < joinWindow {
			return m
		}
	}
	return nil
}

// roleConflict says why a member may not have the role that its identity has.
func (p *pass) roleConflict(m *member) *fault.Fault {
	role := p.layout.Role(m.id)
	switch owner := tagValue(role, "cluster:"); {
	case m.node.Spec.Gateway && role.Stores():
		return fault.Waiting(reason.RoleConflict, fmt.Sprintf("%s is declared a gateway, and its node %.16s stores data", m.name, m.id),
			"declare it a storage node, and drain that")
	case m.node.Spec.External != nil && owner != "" && "cluster:"+owner != p.clusterTag():
		return fault.Waiting(reason.RoleConflict, fmt.Sprintf("the role of %s is tagged as that of cluster %q", m.name, owner),
			"declare the node in one cluster only, or remove the tag with `garage layout assign`")
	}
	return nil
}

// drainBlocker asks again, of what Garage says now, whether a drain that has not yet changed the layout may start.
func (p *pass) drainBlocker() *fault.Fault {
	if p.cluster.Status.StorageDrain.LayoutVersion > 0 {
		return nil
	}
	targets := slices.DeleteFunc(slices.Clone(p.nodes), func(n *v1beta1.GarageNode) bool { return !topology.InDrain(p.cluster, n) })
	if len(targets) == 0 || slices.ContainsFunc(targets, func(n *v1beta1.GarageNode) bool { return !topology.Leaving(p.cluster, n) }) {
		return fault.Waiting(reason.DrainQueued, "the drain is being withdrawn", "")
	}
	return p.blockerOf(targets)
}

func (p *pass) blockerOf(targets []*v1beta1.GarageNode) *fault.Fault {
	now := *p.cluster
	now.Status.Nodes = p.nodeStatuses(nil)
	return topology.DrainBlocker(&now, p.nodes, targets)
}

// mayRemove reports whether a role is ours beyond doubt. One with another UID is either from before a restore, or
// that of a namesake in another Kubernetes, whose node is alive.
func (p *pass) mayRemove(role *garage.Role) bool {
	return p.ours(role, p.cluster.Zone()) && (slices.Contains(role.Tags, p.uidTag()) || p.isLongDown(role.ID))
}

// isTombstone reports whether a role is that of one of our gateways that will not be back.
func (p *pass) isTombstone(role *garage.Role) bool {
	if mayHoldBlocks(role) || !p.mayRemove(role) || p.status.Node(role.ID).IsUp || p.member(role.ID) != nil {
		return false
	}
	ordinal, numbered := ordinalOf(role)
	surplus := p.cluster.Shape() == v1beta2.ShapeEdge && numbered && ordinal >= int(p.cluster.AutoGatewayReplicas())
	return surplus || p.isLongDown(role.ID)
}

// redundancy returns the zone redundancy that the spec states, if this cluster is the one to set it.
func (p *pass) redundancy() *garage.ZoneRedundancy {
	spec := optional.OrZero(p.cluster.Spec.Replication)
	if spec.ZoneRedundancyMode == "" || p.cluster.Spec.Storage == nil || p.live.Deleting() || p.cluster.Suspended() || !p.firstSite(true) {
		return nil
	}
	return new(garage.ZoneRedundancy(*optional.OrZero(spec.ZoneRedundancyMinZones)))
}
