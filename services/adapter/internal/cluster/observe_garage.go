package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// readCluster asks the lead about the whole cluster. recalled means that its own view is not from this look.
func (r *memory) readCluster(ctx context.Context, lead *garage.Client, sight *nodemodel.Sight, recalled bool) error {
	var status *layout.Status
	if sight.Upstream == nil && !recalled {
		status = nodemodel.Lead(sight.Members).Sees
	} else {
		var err error
		status, err = lead.Status(ctx)
		if err != nil {
			return err
		}
	}
	read, err := r.readBeyondStatus(ctx, lead, status)
	if err != nil {
		return err
	}

	down := map[string]time.Time{}
	for _, node := range status.Nodes {
		if !node.IsUp {
			lastSeen := sight.Now.Add(-time.Duration(*optional.OrZero(node.LastSeenSecsAgo)) * time.Second)
			down[node.ID] = cmp.Or(r.downSince[node.ID], lastSeen)
		}
	}
	r.downSince = down
	sight.Status, sight.DownSince = status, down
	sight.Layout, sight.History, sight.Health = read.layout, read.history, read.health
	return nil
}

// readBeyondStatus reads the layout, its history and the health. All but the staging area and the progress of a sync
// follow from the status, so for a few seconds they are asked for again only if that has changed.
func (r *memory) readBeyondStatus(ctx context.Context, lead *garage.Client, status *layout.Status) (reading, error) {
	of := fmt.Sprint(lead.Endpoint(), status.LayoutVersion)
	for _, node := range status.Nodes {
		of += fmt.Sprint(node.ID, node.IsUp, node.Draining)
	}
	if read := r.read; read.of == of && r.pauses.holds("read") && layout.Staged(read.layout).Empty() {
		if len(read.history.Trackers) == 0 {
			return read, nil
		}
		history, err := lead.LayoutHistory(ctx)
		if err != nil {
			return reading{}, err
		}
		if history.CurrentVersion == read.layout.Version && len(history.Trackers) > 0 {
			read.history = history
			return read, nil
		}
	}

	r.read = reading{}
	have, history, err := readLayout(ctx, lead)
	if err != nil {
		return reading{}, err
	}
	// Last, so that it never counts a node which the layout has already let go.
	health, err := lead.Health(ctx)
	if err != nil {
		return reading{}, err
	}
	r.read = reading{of, have, history, health}
	r.pauses.start("read", slowestPoll)
	return r.read, nil
}

// readLayout makes sure that the history is about the version that was read.
func readLayout(ctx context.Context, lead *garage.Client) (*layout.Layout, *layout.History, error) {
	for range 3 {
		have, err := lead.Layout(ctx)
		if err != nil {
			return nil, nil, err
		}
		history, err := lead.LayoutHistory(ctx)
		if err != nil {
			return nil, nil, err
		}
		if history.CurrentVersion == have.Version {
			return have, history, nil
		}
	}
	return nil, nil, errors.New("the layout keeps changing")
}

// readWork reads the workers: at each look while a proof can go on, and otherwise every few seconds for the report.
// They are read after the layout, so that a repair which a later look finds above their ids began after it settled.
func (r *memory) readWork(ctx context.Context, lead *garage.Client, sight *nodemodel.Sight) {
	proving := nodemodel.Proving(sight.Cluster) && len(layout.Unsettled(sight.History, sight.Status)) == 0
	// One hung node hangs the call, and a stopping one is likely to.
	hazard := slices.ContainsFunc(sight.Members, func(m *nodemodel.Member) bool { return stopping(m.Pod) })
	if !hazard && (proving || !r.pauses.holds("workers")) {
		r.pauses.start("workers", slowestPoll)
		brief, cancel := context.WithTimeout(ctx, probeTimeout)
		defer cancel()
		workers, err := lead.Workers(brief, garage.AllNodes)
		r.workers, sight.WorkersFresh = workers.Success, err == nil
	}
	sight.Workers = r.workers

	drain := optional.OrZero(sight.Cluster.Status.StorageDrain)
	if proving && len(drain.RepairWorkerIDs) > 0 && !r.pauses.holds("sources") {
		r.pauses.start("sources", slowestPoll)
		sight.SourcesEmpty = sourcesEmpty(ctx, lead, drain)
	}
}

func sourcesEmpty(ctx context.Context, lead *garage.Client, drain *v1beta2.StorageDrain) bool {
	if len(drain.UnavailableSourceNodeIDs) > 0 {
		return false
	}
	for _, id := range drain.RemovedStorageNodeIDs {
		if empty, err := lead.HoldsNoBlocks(ctx, id); err != nil || !empty {
			return false
		}
	}
	return true
}

// listFailedBlocks lists the blocks that fail to resync, sorted. It makes a call only if a worker has counted some.
func listFailedBlocks(ctx context.Context, lead *garage.Client, workers map[string][]layout.Worker) []string {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var hashes []string
	for id := range workers {
		if resyncOf(workers[id]).PersistentErrors == 0 {
			continue
		}
		failed, _ := lead.BlockErrors(ctx, id) // The count is reported without them.
		for _, block := range failed.Success[id] {
			hashes = append(hashes, block.BlockHash)
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}
