package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// longestHistory is the schema's limit on status.layoutHistory.versions.
const longestHistory = 64

func (p *pass) describeLayout(s *v1beta2.GarageClusterStatus) {
	// A lower version is that of a node which has lost its metadata, unless no other is left to say otherwise.
	if p.layout.Version >= s.LayoutVersion || len(p.answering()) == len(p.members) && p.refusedMember() == nil {
		s.LayoutVersion = p.layout.Version
	}
	s.LayoutHistory = &v1beta2.LayoutHistory{CurrentVersion: p.history.CurrentVersion, MinAck: p.history.MinAck}
	for _, v := range p.history.Versions[:min(len(p.history.Versions), longestHistory)] {
		s.LayoutHistory.Versions = append(s.LayoutHistory.Versions, v1beta2.LayoutVersion(v))
	}

	staged := layout.Staged(p.layout)
	s.StagedRoles, s.StagedLayoutVersion, s.LayoutPreview = count(len(staged.Roles)), nil, nil
	if !staged.Empty() {
		s.StagedLayoutVersion, s.LayoutPreview = new(p.layout.Version+1), p.preview(staged)
	}

	s.GatewayNodesNotInLayout, s.PendingGatewayTombstones = nil, nil
	for _, m := range p.answering() {
		if m.node.Spec.Gateway && p.layout.Role(m.id) == nil && !topology.Leaving(p.cluster, m.node) {
			s.GatewayNodesNotInLayout = append(s.GatewayNodesNotInLayout, m.name)
		}
	}
	for _, role := range p.layout.Roles {
		if p.isTombstone(&role) {
			s.PendingGatewayTombstones = append(s.PendingGatewayTombstones, role.ID)
		}
	}
	slices.Sort(s.PendingGatewayTombstones)
}

func (p *pass) preview(staged layout.Change) *v1beta2.LayoutPreview {
	preview, zones := &v1beta2.LayoutPreview{}, sets.New[string]()
	for _, change := range staged.Roles {
		role := p.layout.Role(change.ID)
		zones.Insert(distinct(change.Zone, optional.OrZero(role).Zone)...)
		list := &preview.NodesModified
		if change.Remove {
			list = &preview.NodesRemoved
		} else if role == nil {
			list = &preview.NodesAdded
		}
		*list = append(*list, change.ID)
		slices.Sort(*list)
	}
	preview.ZonesAffected = sets.List(zones)
	return preview
}
