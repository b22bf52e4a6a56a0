package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// writeLayout makes at most one layout version. It returns nil if no change is due, or the one that was is made.
//
// Garage has one staging area for everyone, and applies or reverts all of it. So what we are about to stage is first
// written to status.ownStagedChanges, and while anything else is staged we do neither.
func (p *pass) writeLayout(ctx context.Context) error {
	if err := p.skipTheDead(ctx); err != nil {
		return err
	}
	if p.plan().Empty() && len(p.cluster.Status.OwnStagedChanges) == 0 {
		return nil
	}
	unlock, err := p.clients.LockLayout(ctx, p.cluster, p.lead, p.status)
	if err != nil {
		return err
	}
	defer unlock()
	if err := p.readLayout(ctx); err != nil {
		return connection.ExplainForNodes(err)
	}

	change := p.plan()
	if err := p.clearStaging(ctx, change); err != nil {
		return err
	}
	if change.Empty() {
		return p.recordIntent(ctx, nil, false)
	}
	if waiting := p.mayChange(change); waiting != nil {
		return waiting
	}
	return p.apply(ctx, change)
}

// clearStaging leaves nothing staged that is not part of the change, or says who is in the way.
func (p *pass) clearStaging(ctx context.Context, change layout.Change) error {
	unwanted := layout.Staged(p.layout).Except(slices.Concat(change.Digests(), p.offered().Digests()))
	foreign := unwanted.Except(p.cluster.Status.OwnStagedChanges)
	switch {
	case unwanted.Empty(), change.Empty() && len(foreign.Digests()) == len(unwanted.Digests()):
		return nil
	case !foreign.Empty():
		return foreignStaging(foreign)
	}
	reverted, err := p.lead.RevertLayout(ctx)
	if err != nil {
		return connection.ExplainForNodes(err)
	}
	p.layout = reverted
	return nil
}

func foreignStaging(foreign layout.Change) error {
	return fault.Waiting(reason.ForeignStagedChanges, fmt.Sprintf("someone else has staged layout changes (%s)", foreign),
		"apply them with `garage layout apply`, or drop them with the annotation "+core.AnnotationRevertLayout+"=true")
}

func (p *pass) mayChange(change layout.Change) *fault.Fault {
	if waiting := p.behindRemote(); waiting != nil {
		return waiting
	}
	for _, m := range p.members {
		ahead := m.answers() && m.sees.LayoutVersion > p.layout.Version
		silent := !m.answers() && m.node.Status.InLayout && m.node.Spec.External == nil && !topology.Lost(m.node) && p.layout.Version < p.cluster.Status.LayoutVersion
		if ahead || silent {
			return fault.Waiting(reason.LayoutPending, fmt.Sprintf("waiting for the newer layout that %s holds", m.name), "")
		}
	}
	if p.layout.Version == 0 && p.cluster.Shape() == v1beta2.ShapeEdge {
		return fault.Waiting(reason.LayoutPending, "waiting for the layout of the Garage behind spec.connectTo", "")
	}
	if p.layout.Version == 0 && p.awaited() != nil {
		return fault.Waiting(reason.LayoutPending, fmt.Sprintf("waiting for %s, so that the first layout has every node", p.awaited().name), "")
	}
	if m := p.unheard(); m != nil {
		return fault.Waiting(reason.LayoutPending, fmt.Sprintf("the layout is from an earlier cluster of this name, and %s may hold a newer one", m.name),
			"bring it up, or take it out of the spec")
	}
	if p.cluster.Spec.Storage != nil && len(p.remotes) == 0 {
		if waiting := p.tooFewNodes(change); waiting != nil {
			return waiting
		}
	}
	if p.refused == p.attempt(change) {
		return p.refusal
	}
	return nil
}

func (p *pass) tooFewNodes(change layout.Change) *fault.Fault {
	if nodes, factor := change.StorageNodes(p.layout), p.cluster.ReplicationFactor(); nodes < factor {
		return fault.Waiting(reason.TooFewNodes, fmt.Sprintf("the layout would have %d storage nodes, and spec.replication.factor is %d", nodes, factor), "add nodes")
	}
	return nil
}

// attempt names a change to this version of the layout.
func (p *pass) attempt(change layout.Change) string {
	return fmt.Sprint(p.layout.Version, change.Digests(), p.offered().Digests())
}

func (p *pass) apply(ctx context.Context, change layout.Change) error {
	attempt, drainBegins := p.attempt(change), p.beginsDrain(change)
	if err := p.recordIntent(ctx, change.Digests(), drainBegins); err != nil {
		return err
	}
	if !change.Except(layout.Staged(p.layout).Digests()).Empty() {
		staged, err := p.lead.StageLayout(ctx, change.Roles, change.Parameters)
		if errors.Is(err, garage.ErrInvalid) {
			return p.refuse(ctx, attempt, drainBegins, err)
		}
		if err != nil {
			return connection.ExplainForNodes(err)
		}
		if staged.Version != p.layout.Version {
			return errors.New("the layout changed while the next one was being staged")
		}
		p.layout = staged
	}
	whole := layout.Staged(p.layout)
	if foreign := whole.Except(slices.Concat(change.Digests(), p.offered().Digests())); !foreign.Empty() {
		return foreignStaging(foreign)
	}
	if p.layout.Version == 0 && len(p.remotes) > 0 {
		if !p.firstSite(false) {
			return fault.Waiting(reason.LayoutPending, "waiting for the site whose zone sorts first to apply the first layout", "")
		}
		if waiting := p.tooFewNodes(whole); waiting != nil {
			return waiting // Our roles stay staged, for other sites to add theirs.
		}
	}

	applied, err := p.lead.ApplyLayout(ctx, p.layout.Version+1)
	if failure, answered := errors.AsType[*garage.Error](err); answered && failure.Code == "InternalError" && !errors.Is(err, garage.ErrLayoutStale) {
		return p.refuse(ctx, attempt, drainBegins, err)
	}
	if err != nil {
		return connection.ExplainForNodes(err)
	}
	p.env.Record(ctx, p.live, service.Activity{
		Action: "LayoutApplied", Cause: service.CauseDeclared, Message: fmt.Sprintf("layout version %d: %s", applied.Version, whole),
	})
	if err := p.recordIntent(ctx, nil, false); err != nil {
		return err
	}
	return connection.ExplainForNodes(p.readCluster(ctx))
}

// refuse takes back a change that Garage will not have, and keeps its answer so as not to ask again.
func (p *pass) refuse(ctx context.Context, attempt string, drainBegan bool, answer error) error {
	version := p.layout.Version
	if err := p.readLayout(ctx); err != nil {
		return connection.ExplainForNodes(err)
	}
	if p.layout.Version != version {
		return answer // It may have been applied after all.
	}
	if err := p.clearStaging(ctx, layout.Change{}); err != nil {
		return err
	}
	err := p.live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) {
		if c.Status.OwnStagedChanges = nil; drainBegan && c.Status.StorageDrain != nil {
			c.Status.StorageDrain.LayoutVersion = 0
		}
	})
	if err != nil {
		return err
	}
	switch {
	case errors.Is(answer, garage.ErrTooFewZones):
		p.refusal = fault.Waiting(reason.TooFewZones, answer.Error(),
			"add storage nodes in another zone, lower spec.replication.zoneRedundancyMinZones, or put gateways in a zone that has storage nodes")
	case errors.Is(answer, garage.ErrTooFewNodes):
		p.refusal = fault.Waiting(reason.TooFewNodes, answer.Error(), "add nodes")
	default:
		return fault.Transient(reason.LayoutRefused, answer)
	}
	p.refused = attempt
	return p.refusal
}

// beginsDrain reports whether a change is the first of the drain in flight, after which it cannot be withdrawn.
func (p *pass) beginsDrain(change layout.Change) bool {
	drain := p.cluster.Status.StorageDrain
	if drain == nil {
		return false
	}
	// The version is recorded ahead of the change, so an attempt that was cut short has left one too.
	untouched := len(drain.RemovedStorageNodeIDs) > 0 && drain.LayoutVersion > p.layout.Version &&
		!slices.ContainsFunc(drain.RemovedStorageNodeIDs, func(id string) bool { return !p.layout.Role(id).Stores() })
	return (drain.LayoutVersion == 0 || untouched) &&
		slices.ContainsFunc(change.Roles, func(c garage.RoleChange) bool { return slices.Contains(drain.RoleRemovalNodeIDs, c.ID) })
}

// recordIntent is a compare-and-swap when a drain begins, so that it cannot cross the reconciler's withdrawing it.
func (p *pass) recordIntent(ctx context.Context, digests []string, drainBegins bool) error {
	if !drainBegins {
		return p.live.MergeStatus(ctx, func(c *v1beta2.GarageCluster) { c.Status.OwnStagedChanges = digests })
	}
	return p.live.PatchStatus(ctx, func(c *v1beta2.GarageCluster) {
		c.Status.OwnStagedChanges, c.Status.StorageDrain.LayoutVersion = digests, p.layout.Version+1
	})
}

// skipTheDead lets a layout version finish without the nodes that are known not to be back, or to hold no data.
func (p *pass) skipTheDead(ctx context.Context) error {
	// What a handle's Garage waits for is its owner's business, unless we have nodes in it.
	if len(p.members) == 0 && !p.closing() || p.destroying() || !layout.CanSkipDeadNodes(p.history, p.status, p.lostIDs()) {
		return nil
	}
	if err := p.lead.SkipDeadNodes(ctx, p.layout.Version, false); err != nil && !errors.Is(err, garage.ErrInvalid) {
		return connection.ExplainForNodes(err)
	}
	p.env.Record(ctx, p.live, service.Activity{
		Action: "DeadNodesSkipped", Cause: service.CauseDeclared,
		Message: fmt.Sprintf("layout version %d no longer waits for stopped gateways and lost nodes", p.layout.Version),
	})
	return connection.ExplainForNodes(p.readCluster(ctx))
}

func (p *pass) lostIDs() (ids []string) {
	for _, node := range p.nodes {
		ids = append(ids, topology.LostID(node))
	}
	return distinct(ids...)
}
