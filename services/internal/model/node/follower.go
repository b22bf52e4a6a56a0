package node

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// Follows reports whether the layout is another site's to change. Garage checks a new version only against its own
// copy, and the staging area is replaced whole, so a Follower does not even stage.
func (s *Survey) Follows() bool {
	return s.Cluster.Follows() || s.Upstream != nil && s.Upstream.Follows
}

// AwaitedFromWriter returns the first change that a Follower needs from the Writer, or nil.
func (s *Survey) AwaitedFromWriter() *fault.Fault {
	if !s.Follows() {
		return nil
	}
	return cmp.Or(s.rolesAwaited(), s.tombstonesAwaited(), s.redundancyAwaited())
}

// rolesAwaited looks only at whether a member has a role of the right kind. The rest of it is the Writer's choice.
func (s *Survey) rolesAwaited() *fault.Fault {
	var missing, surplus *fault.Fault
	for _, m := range s.Members {
		role, leaving := s.Layout.Role(m.ID), topology.Leaving(s.Cluster, m.Node) || s.deleting()
		switch {
		case m.ID == "" || m.Refusal != nil:
		case leaving && role != nil:
			surplus = cmp.Or(surplus, awaitRemoval(m.Name, m.ID))
		case !leaving && (role == nil || !m.Node.Spec.Gateway && !role.Stores()):
			missing = cmp.Or(missing, fault.Waiting(reason.NodesWithoutRole,
				fmt.Sprintf("waiting for the Writer to give %s a role", m.Name),
				fmt.Sprintf("declare it there as a GarageNode with external, and with nodeId %s", m.ID)))
		}
		if s.Layout.Role(m.Replaces) != nil {
			surplus = cmp.Or(surplus, awaitRemoval("the former identity of "+m.Name, m.Replaces))
		}
	}
	return cmp.Or(missing, surplus)
}

func awaitRemoval(name, id string) *fault.Fault {
	return fault.Waiting(reason.PendingRoleRemoval, "waiting for the Writer to remove the role of "+name,
		fmt.Sprintf("drain and delete the GarageNode with nodeId %s there", id))
}

func (s *Survey) tombstonesAwaited() *fault.Fault {
	i := slices.IndexFunc(s.Layout.Roles, func(role layout.Role) bool { return s.IsTombstone(&role) })
	if i < 0 {
		return nil
	}
	return fault.Waiting(reason.PendingTombstones,
		fmt.Sprintf("gateway %s is gone, and still has its role", s.Layout.Roles[i].ID), "remove it at the Writer")
}

func (s *Survey) redundancyAwaited() *fault.Fault {
	spec := optional.OrZero(s.Cluster.Spec.Replication)
	stated := layout.ZoneRedundancy(*optional.OrZero(spec.ZoneRedundancyMinZones))
	if spec.ZoneRedundancyMode == "" || s.Layout.Version == 0 || stated == s.Layout.Parameters.ZoneRedundancy {
		return nil
	}
	return fault.Waiting(reason.ReplicationChange, "the layout has another zone redundancy than spec.replication",
		"set it at the Writer")
}
