package cluster

import (
	"context"
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// identify settles which identity each member stands for, and records a new one before it can be given a role.
func (p *pass) identify(ctx context.Context) error {
	p.judgeIdentities()
	for _, m := range p.members {
		// A former identity stays on record until its role is gone.
		if m.live == nil || m.id == m.node.Status.NodeID || m.replaces == m.node.Status.NodeID && p.layout.Role(m.replaces) != nil {
			continue
		}
		if err := m.live.PatchStatus(ctx, func(node *v1beta1.GarageNode) { node.Status.NodeID = m.id }); err != nil {
			return err
		}
	}
	return nil
}

func (p *pass) judgeIdentities() {
	holders := map[string]*member{}
	for _, m := range p.members {
		if id := m.node.Status.NodeID; id != "" {
			holders[id] = m
		}
	}
	for _, m := range p.members {
		if m.client != nil {
			p.judge(m)
		}
		if holder := holders[m.id]; holder != nil && holder != m {
			m.refusal = fault.Waiting(reason.DuplicateIdentity, fmt.Sprintf("%s has the id %.16s, which is that of %s", m.name, m.id, holder.name),
				"give it a metadata volume of its own, or delete it")
			m.id, m.replaces = m.node.Status.NodeID, ""
		} else if m.id != "" {
			holders[m.id] = m
		}
	}
}

// judge compares the identity in a member's Pod with the one on record.
func (p *pass) judge(m *member) {
	seen := m.info.NodeID
	if m.id == "" && p.layout.Role(seen) == nil {
		m.id = p.formerIdentity(m)
	}
	stranger := m.id != seen && p.layout.Role(seen) == nil
	switch {
	case stranger && m.sees.LayoutVersion > 0 && !p.status.Node(seen).IsUp && m.sees.Node(seen).Role != nil && !p.sharesLayout(m):
		m.refusal = fault.Waiting(reason.ForeignLayout,
			fmt.Sprintf("Pod %s started on the metadata of node %.16s, which has a role in another layout", m.pod.Name, seen),
			"give it an empty metadata volume, or its own")
	case m.id == "" || m.id == seen:
		m.id = seen
	case m.node.PinnedID() != "":
		m.refusal = fault.Waiting(reason.IdentityChanged,
			fmt.Sprintf("Pod %s has the node id %s, and spec.nodeId is %s", m.pod.Name, seen, m.id), "give it the metadata volume with that node's key")
	case m.node.Spec.Gateway, p.cluster.Status.LayoutVersion == 0 && p.layout.Version == 0,
		topology.LostID(m.node) == m.id && !topology.Leaving(p.cluster, m.node):
		m.id, m.replaces = seen, m.id
	default:
		m.refusal = fault.Waiting(reason.IdentityChanged,
			fmt.Sprintf("Pod %s came back with the node id %.16s in place of %.16s, so it has lost its metadata", m.pod.Name, seen, m.id),
			fmt.Sprintf("restore its metadata volume, or refill it from the other nodes by annotating GarageNode %s with %s=%s",
				m.name, core.AnnotationAcknowledgeLostSource, m.id))
	}
}

// sharesLayout reports whether the layout on a member's disk is an earlier one of this Garage, as on a claim that
// was retained at a scale-down.
func (p *pass) sharesLayout(m *member) bool {
	return slices.ContainsFunc(m.sees.Nodes, func(node garage.Node) bool {
		return node.Role != nil && (p.layout.Role(node.ID) != nil || slices.Contains(node.Role.Tags, p.uidTag()))
	})
}

// formerIdentity finds by its tags the role that a member had, when there is no status to say: an edge's Pod has
// none, nor has a node that was restored from a backup.
func (p *pass) formerIdentity(m *member) string {
	for _, role := range p.layout.Roles {
		if p.ours(&role, m.zone) && slices.Contains(role.Tags, m.pod.Name) && role.Stores() != m.node.Spec.Gateway &&
			!p.status.Node(role.ID).IsUp && p.member(role.ID) == nil {
			return role.ID
		}
	}
	return ""
}
