package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/adapter/internal/layout"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// admitReplacements takes the acknowledged new disks in one at a time, and marks each as refilling before it can get
// a role. The mark is a compare-and-swap, so it cannot cross the withdrawal of the acknowledgement.
func (p *pass) admitReplacements(ctx context.Context) error {
	for _, m := range p.members {
		if !p.admitsReplacement(m) {
			continue
		}
		err := m.live.PatchStatus(ctx, func(node *v1beta1.GarageNode) {
			setRefilled(node, fault.Waiting(reason.Refilling, "", ""))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// admitsReplacement reports whether a member's new disk is to start refilling now. If it must wait for another, the
// member goes back to its old identity.
func (p *pass) admitsReplacement(m *member) bool {
	neverHeldData := p.layout.Version == 0 && p.cluster.Status.LayoutVersion == 0
	if m.node.Spec.Gateway || m.replaces == "" || neverHeldData || topology.Refilling(m.node) != nil {
		return false
	}
	blocker := topology.RemovalBlocker(p.nodes, m.node, m.replaces)
	// When every disk is lost, there is no layout to refill from, and the first one needs all the nodes.
	if blocker == nil || p.layout.Version == 0 {
		return true
	}
	m.id, m.replaces = m.replaces, ""
	m.refusal = fault.Waiting(reason.IdentityChanged, "the acknowledgement is held: "+blocker.Cause, blocker.Remedy)
	return false
}

// advanceRefills takes the proof of each refilling member one step on.
func (p *pass) advanceRefills(ctx context.Context) error {
	proofs := map[string]*v1beta2.StorageDrain{}
	for _, m := range p.members {
		if topology.Refilling(m.node) == nil {
			continue
		}
		progress, err := p.verifyRefill(ctx, m)
		if err != nil {
			return err
		}
		if err := m.live.MergeStatus(ctx, func(node *v1beta1.GarageNode) { setRefilled(node, progress.Waiting) }); err != nil {
			return err
		}
		if progress.Waiting != nil {
			proofs[m.id] = progress.Drain
		}
	}
	p.refills = proofs
	return nil
}

func (p *pass) verifyRefill(ctx context.Context, m *member) (layout.Progress, error) {
	if !p.settled() {
		return layout.Progress{Waiting: p.unsyncedLayout()}, nil
	}
	workers, err := p.lead.Workers(ctx, garage.AllNodes)
	if err != nil {
		return layout.Progress{}, connection.ExplainForNodes(err)
	}
	sight := layout.Observation{Now: time.Now(), Layout: p.layout, Status: p.status, Settled: true, Workers: workers.Success}
	progress := layout.VerifyRefill(m.id, p.refills[m.id], sight)
	return progress, p.fetchBlocks(ctx, progress)
}

// setRefilled records what a node's refill waits for. Nil means that it is done.
func setRefilled(node *v1beta1.GarageNode, waiting *fault.Fault) {
	why, message := reason.Refilled, "the new disk holds its blocks"
	if waiting != nil {
		why, message = reason.Refilling, node.Name+" has a new disk that is not yet shown to hold its blocks"
	}
	if waiting != nil && waiting.Remedy != "" {
		message = fmt.Sprintf("%s (%v)", message, waiting)
	}
	status.Set(&node.Status.Conditions, node.Generation, topology.ConditionRefilled, waiting == nil, why, message)
}

func (p *pass) refillingMember() *fault.Fault {
	for _, m := range p.members {
		if refilling := topology.Refilling(m.node); refilling != nil {
			return refilling
		}
	}
	return nil
}
