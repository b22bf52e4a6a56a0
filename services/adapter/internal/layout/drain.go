package layout

import (
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

// quietTime is how long a node's resync workers must be seen idle, in at least two observations.
const quietTime = 2 * time.Second

// Observation is the state of a Garage in which a drain is under way.
type Observation struct {
	Now     time.Time
	Layout  *garage.Layout
	Status  *garage.Status
	Settled bool
	// Workers is by node id, and lacks the nodes that did not answer.
	Workers map[string][]garage.Worker
	// SourcesEmpty means that each drained node has said that it holds no block.
	SourcesEmpty bool
}

// Progress is where a drain stands after one observation.
type Progress struct {
	// Drain is the record to store. Its CompletedAt is set once the proof is complete.
	Drain *v1beta2.StorageDrain
	// Repair and Retry name the nodes on which to start a block repair, and to retry failed blocks.
	Repair, Retry []string
	// Waiting says what is still missing. It is nil once the drain is complete.
	Waiting *fault.Fault
}

// Verify advances a drain by one observation. Garage calls a layout change done when the metadata has moved, although
// no block has moved yet. So the proof is made on the nodes that stay. Each must finish a block repair that began after
// the layout settled, and then work off everything that the repair queued, without an error.
func Verify(drain *v1beta2.StorageDrain, observed Observation) Progress {
	p := Progress{Drain: drain.DeepCopy()}
	if drain.CompletedAt != nil {
		return p
	}
	p.Waiting = notReadyForProof(drain, observed)
	if p.Waiting != nil {
		return p
	}
	if drain.LayoutVersion != observed.Layout.Version || drain.RepairBaselines == nil {
		if movingReferences(observed) {
			p.Waiting = syncing(observed)
			return p
		}
		p.restart(observed.Layout)
	}

	next := p.Drain
	next.QueueLength, next.ErrorCount = 0, 0
	for _, id := range next.VerificationNodeIDs {
		p.verifyNode(id, observed)
	}
	if p.Waiting == nil && next.RequiresEmptyQueue && !observed.SourcesEmpty {
		p.Waiting = fault.Waiting(reason.AwaitingEmptying,
			"the other nodes hold all the data; as its volumes are to be deleted, "+
				"waiting for the node to report no block, about 11 minutes after the layout change", "")
	}
	if p.Waiting == nil {
		next.CompletedAt = &metav1.Time{Time: observed.Now}
	}
	return p
}

func notReadyForProof(drain *v1beta2.StorageDrain, observed Observation) *fault.Fault {
	for _, id := range drain.RemovedStorageNodeIDs {
		if observed.Layout.Role(id).Stores() {
			return fault.Waiting(reason.RemovingRole,
				fmt.Sprintf("waiting for node %.16s to lose its share of the layout", id), "")
		}
		if !observed.Status.Node(id).IsUp && !slices.Contains(drain.UnavailableSourceNodeIDs, id) {
			return fault.Waiting(reason.DrainNodeDown,
				fmt.Sprintf("node %.16s went down while it was handing over its data", id),
				"bring it back, or give it up with the acknowledge-lost-source annotation")
		}
	}
	if !observed.Settled {
		return syncing(observed)
	}
	return nil
}

func syncing(observed Observation) *fault.Fault {
	return fault.Waiting(reason.LayoutSyncing,
		fmt.Sprintf("waiting for metadata to move to layout version %d", observed.Layout.Version), "")
}

// movingReferences reports whether a node is still telling others which blocks are theirs, which a repair must know.
// A version can settle before that: on a quorum's word, or because someone told Garage to stop waiting.
func movingReferences(observed Observation) bool {
	for _, workers := range observed.Workers {
		if slices.ContainsFunc(workers,
			func(w garage.Worker) bool { return w.SyncsBlockReferences() && w.State != garage.Idle }) {
			return true
		}
	}
	return false
}

// restart forgets a proof that was about another layout.
func (p *Progress) restart(have *garage.Layout) {
	next := p.Drain
	next.LayoutVersion, next.VerificationNodeIDs, next.VerifiedNodeIDs = have.Version, nil, nil
	next.RepairBaselines, next.RepairWorkerIDs, next.IdleSince = map[string]int64{}, nil, nil
	for _, role := range have.Roles {
		if role.Stores() {
			next.VerificationNodeIDs = append(next.VerificationNodeIDs, role.ID)
		}
	}
	slices.Sort(next.VerificationNodeIDs)
}

// await records why the proof is incomplete. The first node's reason is kept, unless a later one needs a person.
func (p *Progress) await(reason, cause, remedy string) {
	if p.Waiting == nil || p.Waiting.Remedy == "" && remedy != "" {
		p.Waiting = fault.Waiting(reason, cause, remedy)
	}
}

func (p *Progress) unverify(id string) {
	delete(p.Drain.IdleSince, id)
	p.Drain.VerifiedNodeIDs = slices.DeleteFunc(p.Drain.VerifiedNodeIDs,
		func(verified string) bool { return verified == id })
}

func (p *Progress) verifyNode(id string, observed Observation) {
	next, node := p.Drain, summarize(observed.Workers[id])
	if !node.resyncs {
		p.unverify(id)
		p.await(reason.DrainNodeDown, fmt.Sprintf("node %.16s, which is to take over data, does not answer", id),
			"bring it back")
		return
	}
	next.QueueLength += node.queue
	next.ErrorCount += node.errors

	// Worker ids start again with the process, so a repair from before a restart is not found.
	baseline, started := next.RepairBaselines[id]
	if !started || node.repair.ID <= baseline {
		p.unverify(id)
		next.RepairBaselines[id] = node.highestID
		delete(next.RepairWorkerIDs, id)
		p.Repair = append(p.Repair, id)
	} else {
		put(&next.RepairWorkerIDs, id, node.repair.ID)
	}

	idleSince, wasIdle := next.IdleSince[id]
	switch {
	case next.RepairWorkerIDs[id] == 0 || node.repair.State != garage.Done:
		p.unverify(id)
		p.await(reason.FindingBlocks, "waiting for the remaining nodes to list the blocks that they lack", "")
	case node.errors > 0:
		p.unverify(id)
		p.Retry = append(p.Retry, id)
		p.await(reason.BlockErrors, fmt.Sprintf("node %.16s cannot fetch some blocks", id),
			"see status.blockErrorDetails; bring back the node that has them, "+
				"or give them up with the purge-blocks annotation")
	case slices.Contains(next.VerifiedNodeIDs, id):
		// The queue is ordered by time, so what has kept the workers busy since is newer than the repair.
	case node.idle && wasIdle && observed.Now.Sub(idleSince.Time) >= quietTime, observed.SourcesEmpty:
		// Under writes so heavy that the workers never rest, the drained node's own offloading ends the wait.
		next.VerifiedNodeIDs = append(next.VerifiedNodeIDs, id)
	default:
		if !node.idle {
			delete(next.IdleSince, id)
		} else if !wasIdle {
			put(&next.IdleSince, id, metav1.Time{Time: observed.Now})
		}
		p.await(reason.CopyingBlocks, "waiting for the remaining nodes to fetch their blocks", "")
	}
}

func put[V any](into *map[string]V, key string, value V) {
	if *into == nil {
		*into = map[string]V{}
	}
	(*into)[key] = value
}

// blockWork is what a node's workers say about its blocks.
type blockWork struct {
	highestID     int64
	repair        garage.Worker // The newest block repair.
	resyncs, idle bool
	queue, errors int64
}

func summarize(workers []garage.Worker) blockWork {
	work := blockWork{idle: true}
	for _, w := range workers {
		work.highestID = max(work.highestID, w.ID)
		if w.RepairsBlocks() && w.ID > work.repair.ID {
			work.repair = w
		}
		if w.ResyncsBlocks() {
			work.resyncs, work.idle = true, work.idle && w.State == garage.Idle
			work.queue, work.errors = max(work.queue, w.QueueLength), max(work.errors, w.PersistentErrors)
		}
	}
	return work
}
