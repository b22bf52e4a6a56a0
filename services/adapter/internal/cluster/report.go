package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/model/problem"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// report turns a snapshot into the statuses of a cluster and its nodes.
type report struct {
	snapshot
	proofs nodemodel.Proofs
}

// write writes the cluster's status before its nodes'. The reconciler takes a node's word that its new Pod was seen
// to mean that the cluster's health is at least as new.
func (r *report) write(ctx context.Context, live *liveCluster, outcome error) error {
	// Package handle describes a handle's Garage.
	if r.Cluster.Shape() != v1beta2.ShapeHandle {
		if err := r.reportCluster(ctx, live, outcome); err != nil {
			return err
		}
	}
	var err error
	for _, m := range r.Members {
		if m.Declared {
			err = errors.Join(err, r.reportNode(ctx, m))
		}
	}
	return err
}

func (r *report) reportCluster(ctx context.Context, live *liveCluster, outcome error) error {
	var obstacle *fault.Fault
	if outcome != nil {
		obstacle = fault.Of(outcome)
	}
	failedBlocks := r.failedBlocks(ctx)
	err := live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) {
		s := &c.Status
		why, message := reason.Converged, "all nodes are connected and have synced the layout"
		if r.Closing() {
			why, message = reason.RolesRemoved, "the gateways have no roles any more"
		}
		setOutcome(&s.Conditions, c.Generation, topology.ConditionLayoutReady, obstacle, why, message)
		problem.Record(&s.Problems, topology.ConditionLayoutReady, outcome)
		if s.LayoutDiagnosis = ""; obstacle != nil {
			s.LayoutDiagnosis = status.Clip(obstacle.Cause, 256)
		}
		if !r.Observed() {
			describeSilence(s, c.Generation)
		} else {
			r.describeCluster(s)
			r.describeWork(s, failedBlocks)
			r.setConditions(s)
		}
		if c.Spec.Storage != nil {
			redundancy := r.FullyReplicated(r.proofs)
			redundancy.ObservedGeneration, redundancy.Message = c.Generation, status.Clip(
				redundancy.Message,
				status.LongestMessage,
			)
			meta.SetStatusCondition(&s.Conditions, redundancy)
		}
		if c.Shape() == v1beta2.ShapeEdge {
			setOutcome(
				&s.Conditions,
				c.Generation,
				core.ConditionGatewayConnected,
				r.disconnection(obstacle),
				reason.Connected,
				"the gateways and the storage nodes reach each other",
			)
		}
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func (r *report) disconnection(obstacle *fault.Fault) *fault.Fault {
	if !r.Observed() {
		return obstacle
	}
	for _, m := range r.Members {
		if !r.Status.Node(m.ID).IsUp || !r.ReachesStorage(m) {
			return cmp.Or(r.Absence(m), fault.Waiting(reason.NodeDisconnected, m.Name+" reaches no storage node", ""))
		}
	}
	return nil
}

// describeSilence takes back the good news, which nothing vouches for while no node answers.
func describeSilence(s *v1beta2.GarageClusterStatus, generation int64) {
	for kind, alarm := range map[string]bool{core.ConditionQuorumAtRisk: true, core.ConditionRemoteClustersHealthy: false} {
		if meta.FindStatusCondition(s.Conditions, kind) != nil {
			status.Set(&s.Conditions, generation, kind, alarm, reason.NoNodeAnswers, "no node answers")
		}
	}
	if was := s.Health; was != nil {
		s.Health = &v1beta2.Health{
			Status:       layout.Unavailable,
			KnownNodes:   was.KnownNodes,
			StorageNodes: was.StorageNodes,
			Partitions:   was.Partitions,
		}
	}
	if s.StorageStats != nil {
		s.StorageStats.HealthyPartitions = 0
	}
	for i := range s.Nodes {
		s.Nodes[i].Connected = false
	}
}

func (r *report) describeCluster(s *v1beta2.GarageClusterStatus) {
	s.Health = r.Health.Reported()
	s.Nodes = r.roleStatuses(s.Nodes)
	s.TotalNodes, s.StorageStats = len(s.Nodes), storageStats(s.Nodes, r.Health)
	if len(s.Nodes) > 0 {
		s.ClusterID = cmp.Or(s.ClusterID, s.Nodes[0].NodeID)
		if r.Layout.Role(s.GarageID) == nil {
			s.GarageID = s.Nodes[0].NodeID
		}
	}
	if answering := r.Answering(); len(answering) > 0 {
		info := answering[0].Info
		s.BuildInfo = &v1beta2.BuildInfo{
			Version:     info.GarageVersion,
			RustVersion: info.RustVersion,
			Features:    info.GarageFeatures,
		}
	}

	s.DrainingNodes, s.UnreachablePeers = 0, nil
	for _, node := range r.Status.Nodes {
		if node.Draining || slices.Contains(optional.OrZero(s.StorageDrain).RemovedStorageNodeIDs, node.ID) {
			s.DrainingNodes++
		}
		if node.Role != nil && r.IsLongDown(node.ID) {
			s.UnreachablePeers = append(s.UnreachablePeers, node.ID)
		}
	}
	r.describeLayout(s)
}

func tierOf(role *layout.Role) string {
	if role.Stores() {
		return core.TierStorage
	}
	return core.TierGateway
}

// roleStatuses describes every node that has a role, sorted by id. was is the last such list.
func (r *report) roleStatuses(was []v1beta2.NodeStatus) []v1beta2.NodeStatus {
	var nodes []v1beta2.NodeStatus
	for _, role := range r.Layout.Roles {
		node := v1beta2.NodeStatus{NodeID: role.ID}
		if i := slices.IndexFunc(was, func(n v1beta2.NodeStatus) bool { return n.NodeID == role.ID }); i >= 0 {
			node = was[i]
		}
		self := r.selfReport(role.ID)
		node.Tier, node.Zone, node.Gateway, node.Capacity = tierOf(&role), role.Zone, !role.Stores(), nil
		node.Connected, node.Version, node.PodName = r.Status.Node(
			role.ID,
		).IsUp, cmp.Or(
			self.GarageVersion,
			node.Version,
		), ""
		if role.Stores() {
			node.Capacity = bytes(*role.Capacity)
		}
		if m := r.Member(role.ID); m != nil && m.ID == role.ID && m.Pod != nil {
			node.PodName = m.Pod.Name
		}
		if space := self.DataPartition; space != nil {
			node.DataDiskAvailable, node.DataDiskTotal = steady(node.DataDiskAvailable, *space), bytes(space.Total)
		}
		if space := self.MetadataPartition; space != nil {
			node.MetadataDiskAvailable, node.MetadataDiskTotal = steady(
				node.MetadataDiskAvailable,
				*space,
			), bytes(
				space.Total,
			)
		}
		nodes = append(nodes, node)
	}
	slices.SortFunc(nodes, func(a, b v1beta2.NodeStatus) int { return strings.Compare(a.NodeID, b.NodeID) })
	return nodes
}

func storageStats(nodes []v1beta2.NodeStatus, health *layout.Health) *v1beta2.StorageStats {
	var total, available int64
	for _, node := range nodes {
		if !node.Gateway {
			total, available = total+optional.OrZero(node.DataDiskTotal).
				Value(),
				available+optional.OrZero(node.DataDiskAvailable).
					Value()
		}
	}
	return &v1beta2.StorageStats{
		TotalCapacity: bytes(total), AvailableCapacity: bytes(available), UsedCapacity: bytes(total - available),
		TotalPartitions: count(health.Partitions), HealthyPartitions: count(health.PartitionsAllOK),
	}
}

func (r *report) setConditions(s *v1beta2.GarageClusterStatus) {
	alarm := func(kind string, raised bool, calm, calmMessage, why, message string) {
		if !raised {
			why, message = calm, calmMessage
		}
		status.Set(&s.Conditions, r.Cluster.Generation, kind, raised, why, message)
	}
	alarm(
		core.ConditionQuorumAtRisk,
		r.Health.PartitionsQuorum < r.Health.Partitions,
		reason.AllPartitionsQuorate,
		"every partition has a write quorum",
		reason.QuorumLost,
		fmt.Sprintf("%d of %d partitions have a write quorum", r.Health.PartitionsQuorum, r.Health.Partitions),
	)
	alarm(core.ConditionPeerUnreachable, len(s.UnreachablePeers) > 0,
		reason.AllReachable, "no node has been down for long",
		reason.PeersDown, fmt.Sprintf("down for over 10 minutes: %.16s", s.UnreachablePeers))
	alarm(core.ConditionGatewayLayoutDegraded, len(s.GatewayNodesNotInLayout) > 0,
		reason.GatewayRolesPresent, "every running gateway has its role",
		reason.GatewayRolesMissing, "without a role, and so without keys: "+strings.Join(s.GatewayNodesNotInLayout, ", "))
	alarm(
		core.ConditionGatewayTombstones,
		len(s.PendingGatewayTombstones) > 0,
		reason.NoTombstones,
		"no gateway has left a role behind",
		reason.TombstonesPending,
		fmt.Sprintf("the gateways %.16s are gone, and their roles still count towards the quorum for keys and buckets; "+
			"set spec.layoutManagement.autoApply to remove them", s.PendingGatewayTombstones),
	)
	if ignored := ignoredSettings(r.Cluster, *optional.OrZero(s.BuildInfo)); ignored != "" {
		status.Set(&s.Conditions, r.Cluster.Generation, ConditionSettingsIgnored, true, reason.SettingIgnored, ignored)
	} else {
		meta.RemoveStatusCondition(&s.Conditions, ConditionSettingsIgnored)
	}
	r.describeFederation(s)
}

func (r *report) describeFederation(s *v1beta2.GarageClusterStatus) {
	was := s.RemoteClusters
	if s.RemoteClusters = nil; !r.Cluster.Federated() {
		meta.RemoveStatusCondition(&s.Conditions, core.ConditionFederationConfigured)
		meta.RemoveStatusCondition(&s.Conditions, core.ConditionRemoteClustersHealthy)
		return
	}
	var troubles []string
	for _, remote := range r.Remotes {
		site, trouble := r.RemoteStatus(remote)
		i := slices.IndexFunc(was, func(old v1beta2.RemoteClusterStatus) bool { return old.Name == site.Name })
		if i >= 0 {
			site.LastSeen = was[i].LastSeen
		}
		if site.Connected != (i >= 0 && was[i].Connected) {
			site.LastSeen = &metav1.Time{Time: r.Now}
		}
		s.RemoteClusters = append(s.RemoteClusters, site)
		if trouble != "" {
			troubles = append(troubles, trouble)
		}
	}
	var unhealthy, unaddressed *fault.Fault
	if len(troubles) > 0 {
		unhealthy = fault.Waiting(reason.RemoteUnhealthy, strings.Join(troubles, "; "), "")
	}
	if len(s.PublicAddresses) == 0 && optional.OrZero(r.Cluster.Spec.Network).RPCPublicAddrSubnet == "" {
		unaddressed = fault.Waiting(
			reason.NoPublicAddress,
			"other sites can reach these nodes only at their Pods' addresses",
			"unless those are routed, set spec.publicEndpoint or spec.storage.rpcPublicAddr",
		)
	}
	setOutcome(
		&s.Conditions,
		r.Cluster.Generation,
		core.ConditionRemoteClustersHealthy,
		unhealthy,
		reason.Connected,
		"every other site answers, and all its nodes are connected",
	)
	setOutcome(
		&s.Conditions,
		r.Cluster.Generation,
		core.ConditionFederationConfigured,
		unaddressed,
		reason.Configured,
		"the nodes have addresses for other sites",
	)
}
