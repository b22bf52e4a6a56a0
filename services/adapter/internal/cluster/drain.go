package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// retryPause spaces out the retries of blocks that a drain waits for.
const retryPause = 10 * time.Second

// advanceDrain takes the drain in flight one step on. unwritten is why this pass made no layout change, if one was due.
func (p *pass) advanceDrain(ctx context.Context, unwritten error) error {
	drain := p.cluster.Status.StorageDrain
	if drain == nil || drain.CompletedAt != nil {
		return nil
	}
	if p.drain = p.drainBlocker(); p.drain != nil {
		return nil
	}
	if unwritten != nil && slices.ContainsFunc(drain.RemovedStorageNodeIDs, func(id string) bool { return p.layout.Role(id).Stores() }) {
		p.drain = fault.Of(unwritten)
		return nil
	}

	sight := layout.Observation{Layout: p.layout, Status: p.status, Settled: p.settled()}
	if sight.Settled {
		// Read after the layout, so that a repair which a later look finds above these ids began after it settled.
		workers, err := p.lead.Workers(ctx, garage.AllNodes)
		if err != nil {
			return connection.ExplainForNodes(err)
		}
		sight.Workers = workers.Success
		sight.SourcesEmpty = len(drain.RepairWorkerIDs) > 0 && !p.pauses.holds("sources") && p.sourcesEmpty(ctx, drain)
	}
	sight.Now = time.Now()
	progress := layout.Verify(drain, sight)
	if p.drain = progress.Waiting; !sight.Settled && fault.Is(asError(p.drain), reason.LayoutSyncing) {
		p.drain = p.unsyncedLayout() // It can name the node.
	}
	if err := p.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) { c.Status.StorageDrain = progress.Drain }); err != nil {
		return err
	}

	if err := p.fetchBlocks(ctx, progress); err != nil {
		return err
	}
	if progress.Waiting == nil {
		p.env.Record(ctx, p.live, service.Activity{Action: "Drained", Cause: service.CauseRequested, Message: fmt.Sprintf(
			"the other nodes hold all the data of %s %s, as of layout version %d", drain.Actor.Kind, drain.Actor.Name, p.layout.Version)})
	}
	return nil
}

// fetchBlocks starts the repairs and the retries that a proof asks for.
func (p *pass) fetchBlocks(ctx context.Context, progress layout.Progress) error {
	for _, id := range progress.Repair {
		if err := p.lead.Repair(ctx, id, garage.RepairBlocks); err != nil {
			return connection.ExplainForNodes(err)
		}
	}
	for _, id := range progress.Retry {
		if !p.pauses.holds("retry " + id) {
			p.pauses.start("retry "+id, retryPause)
			if err := p.lead.RetryAllBlocks(ctx, id); err != nil {
				return connection.ExplainForNodes(err)
			}
		}
	}
	return nil
}

func (p *pass) sourcesEmpty(ctx context.Context, drain *v1beta2.StorageDrain) bool {
	p.pauses.start("sources", slowestPoll)
	return len(drain.UnavailableSourceNodeIDs) == 0 && !slices.ContainsFunc(drain.RemovedStorageNodeIDs, func(id string) bool {
		empty, err := p.lead.HoldsNoBlocks(ctx, id)
		return err != nil || !empty
	})
}

// evidence returns what is proved about a member's data, which is nothing once it is no longer leaving.
func (p *pass) evidence(m *member) *v1beta1.DrainEvidence {
	node, drain := m.node, p.cluster.Status.StorageDrain
	inDrain := topology.InDrain(p.cluster, node)
	switch {
	case !inDrain && !topology.Leaving(p.cluster, node):
		return nil
	case p.lead == nil:
		return node.Status.Drained
	case p.layout.Role(m.id).Stores():
		return nil
	case node.Status.Drained != nil:
		return node.Status.Drained
	case inDrain && drain.CompletedAt != nil:
		return &v1beta1.DrainEvidence{
			NodeID: node.Status.NodeID, PodUID: string(optional.OrZero(m.pod).UID), LayoutVersion: drain.LayoutVersion,
			Emptied: drain.RequiresEmptyQueue && len(drain.UnavailableSourceNodeIDs) == 0,
		}
	case p.layout.Version == 0 && p.cluster.Status.LayoutVersion == 0 && m.id != "":
		return &v1beta1.DrainEvidence{NodeID: node.Status.NodeID, PodUID: string(optional.OrZero(m.pod).UID)}
	}
	return nil
}

// preparation returns what still stands between a leaving member and its deletion, or nil.
func (p *pass) preparation(m *member, evidence *v1beta1.DrainEvidence) *fault.Fault {
	node := m.node
	proved := evidence != nil || node.Spec.Gateway || node.Status.NodeID == ""
	switch {
	case proved && (topology.Retiring(node) || p.lead == nil && !node.Status.InLayout || p.lead != nil && p.layout.Role(m.id) == nil):
		return nil
	case p.lead == nil:
		return fault.Waiting(reason.NoNodeAnswers, "waiting for Garage to answer", "")
	case proved:
		return fault.Waiting(reason.RemovingRole, "it holds no data that the others lack; waiting for its role to go", "")
	case topology.InDrain(p.cluster, node):
		return cmp.Or(p.drain, fault.Waiting(reason.GarageUnreachable, "waiting for Garage to answer", ""))
	}
	targets := []*v1beta1.GarageNode{node}
	if topology.DrainsSite(p.cluster) {
		targets = p.nodes
	}
	if blocker := p.blockerOf(targets); blocker != nil {
		return blocker
	}
	return fault.Waiting(reason.DrainQueued, "waiting for its turn: a cluster has one drain or rollout at a time, and none while it is suspended", "")
}
