package node

import (
	"slices"
	"strings"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
)

// A cluster that is deleted and applied again, or restored, starts on volumes of which no status tells anything.

// unheard returns a storage member that has not answered, while the layout is still that of an earlier cluster.
// Those that have may all be on claims that a scale-down left behind, with a version that is not the last.
func (s *Survey) unheard() *Member {
	tagged := func(tag string) bool {
		return slices.ContainsFunc(s.Layout.Roles, func(role layout.Role) bool { return slices.Contains(role.Tags, tag) })
	}
	if !tagged(s.clusterTag()) || tagged(s.uidTag()) {
		return nil
	}
	for _, m := range s.Members {
		node := m.Node
		ownStorage := !node.Spec.Gateway && node.Spec.External == nil
		if m.Sees == nil && ownStorage && !node.Suspended() && !topology.Leaving(s.Cluster, node) {
			return m
		}
	}
	return nil
}

// retagCanWait reports whether a member's role lacks only the cluster's new UID, while a storage node is down.
// That version could not settle, and Pods get no requests until it has.
func (s *Survey) retagCanWait(m *Member) bool {
	have := s.Layout.Role(m.ID)
	if have == nil || slices.Contains(have.Tags, s.uidTag()) {
		return false
	}
	namesUID := func(tag string) bool { return strings.HasPrefix(tag, topology.TagClusterUID) }
	retagged, want := *have, s.WantedRole(m)
	retagged.Tags = append(slices.DeleteFunc(slices.Clone(have.Tags), namesUID), s.uidTag())
	storageDown := func(role layout.Role) bool { return role.Stores() && !s.Status.Node(role.ID).IsUp }
	return layout.Same(&retagged, &want) && slices.ContainsFunc(s.Layout.Roles, storageDown)
}

// mayHoldBlocks reports whether a role is a storage node's, or became a gateway's in a drain that never ended.
func mayHoldBlocks(role *layout.Role) bool {
	return role.Stores() || slices.Contains(role.Tags, topology.TagTier+core.TierStorage)
}
