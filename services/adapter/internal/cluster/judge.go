package cluster

import (
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// unfinished returns the first thing that keeps the cluster from being whole, or nil.
func (p *pass) unfinished() error {
	if p.closing() {
		if p.plan().Empty() && p.settled() {
			return nil
		}
		return fault.Waiting(reason.RemovingRole, "waiting for the gateways' roles to go", "")
	}
	checks := []func() *fault.Fault{
		p.refusedMember, p.missingNodes, p.absentMember, p.brokenLink, p.deadStorage, p.unsyncedLayout,
	}
	for _, check := range checks {
		if waiting := check(); waiting != nil {
			return waiting
		}
	}
	return nil
}

func (p *pass) refusedMember() *fault.Fault {
	for _, m := range p.members {
		if m.refusal != nil {
			return m.refusal
		}
	}
	return nil
}

func (p *pass) missingNodes() *fault.Fault {
	if p.layout.Version > 0 || len(p.members) > 0 {
		return nil
	}
	return fault.Waiting(reason.LayoutPending, "Garage has no layout", "give its nodes roles")
}

func (p *pass) absentMember() *fault.Fault {
	for _, m := range p.members {
		if waiting := p.absence(m); waiting != nil && !topology.Leaving(p.cluster, m.node) {
			return waiting
		}
	}
	return nil
}

// absence returns why a member is not a working part of the cluster, or nil.
func (p *pass) absence(m *member) *fault.Fault {
	switch {
	case m.refusal != nil:
		return m.refusal
	case m.silence != nil:
		return fault.Waiting(reason.NodeDisconnected, fmt.Sprintf("Pod %s does not answer: %v", m.pod.Name, m.silence), "")
	case m.node.Spec.External == nil && !m.answers(), p.lead == nil:
		return fault.Waiting(reason.NodeDisconnected, fmt.Sprintf("waiting for %s to start", m.name), "")
	case p.roleConflict(m) != nil:
		return p.roleConflict(m)
	case !p.status.Node(m.id).IsUp && p.reachesStorage(m) && p.leadIsUpstream():
		return fault.Waiting(reason.ForwardOnly, fmt.Sprintf("%s reaches the storage nodes, and they cannot reach it, so it gets neither layout nor keys", m.name),
			"give it an address that they can dial, with spec.gateway.rpcPublicAddr or spec.publicEndpoint")
	case !p.status.Node(m.id).IsUp:
		return fault.Waiting(reason.NodeDisconnected, fmt.Sprintf("%s is not connected to the other nodes", m.name),
			"if this lasts, check its RPC secret and that its RPC port can be reached")
	case p.layout.Role(m.id) == nil:
		return fault.Waiting(reason.NotInLayout, fmt.Sprintf("%s has no role in the layout", m.name), "")
	}
	return nil
}

func (p *pass) reachesStorage(m *member) bool {
	for _, role := range p.layout.Roles {
		if m.answers() && role.Stores() && role.ID != m.id && m.sees.Node(role.ID).IsUp {
			return true
		}
	}
	return false
}

// brokenLink finds a Pod that cannot see a storage node which the lead can.
func (p *pass) brokenLink() *fault.Fault {
	for _, m := range p.answering() {
		for _, role := range p.layout.Roles {
			if role.Stores() && p.status.Node(role.ID).IsUp && !m.sees.Node(role.ID).IsUp {
				return fault.Waiting(reason.MeshIncomplete, fmt.Sprintf("%s is not connected to %s", m.name, p.nameOf(role.ID)), "")
			}
		}
	}
	return nil
}

// deadStorage finds a role that is ours by its tags, whose node is down, and which no GarageNode stands for.
func (p *pass) deadStorage() *fault.Fault {
	for _, role := range p.layout.Roles {
		if mayHoldBlocks(&role) && p.ours(&role, p.cluster.Zone()) && !p.status.Node(role.ID).IsUp && p.member(role.ID) == nil {
			return fault.Waiting(reason.UnclaimedRole, fmt.Sprintf("storage node %s, tagged %q, is down and has no GarageNode", role.ID, role.Tags),
				"declare a GarageNode on its volumes, or give it up with `garage layout remove`")
		}
	}
	return nil
}

func (p *pass) unsyncedLayout() *fault.Fault {
	lagging := layout.Unsettled(p.history, p.status)
	if i := slices.IndexFunc(lagging, func(id string) bool { return !p.status.Node(id).IsUp }); i >= 0 {
		cause, remedy := fmt.Sprintf("layout version %d waits for %s, which is down", p.layout.Version, p.nameOf(lagging[i])), ""
		if node := p.status.Node(lagging[i]); slices.Contains(p.lostIDs(), node.ID) {
			remedy = "if this lasts, too few other copies can confirm its metadata: annotate the cluster with skip-dead-nodes=true and allow-missing-data=true, which gives up what only it had"
		} else if node.Role.Stores() || node.Draining {
			remedy = "bring it back, or give it up with the acknowledge-lost-source annotation"
		}
		return fault.Waiting(reason.LayoutSyncing, cause, remedy)
	}
	if len(lagging) > 0 {
		return fault.Waiting(reason.LayoutSyncing, fmt.Sprintf("waiting for metadata to move to layout version %d", p.layout.Version), "")
	}
	if change := p.plan(); !change.Empty() {
		return fault.Waiting(reason.LayoutPending, fmt.Sprintf("the layout is about to change (%s)", change), "")
	}
	return nil
}

func (p *pass) nameOf(id string) string {
	if m := p.member(id); m != nil && m.id == id {
		return m.name
	}
	return fmt.Sprintf("node %.16s", id)
}
