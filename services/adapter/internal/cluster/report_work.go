package cluster

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/layout"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// longestList bounds the lists of errors in a status.
const longestList = 10

// resyncOf returns the resync worker that reports its node's queue.
func resyncOf(workers []layout.Worker) (first layout.Worker) {
	for _, w := range workers {
		if w.ResyncsBlocks() && w.Tranquility != nil && (first.ID == 0 || w.ID < first.ID) {
			first = w
		}
	}
	return first
}

func repairing(w layout.Worker) bool {
	name := strings.ToLower(w.Name)
	return w.State != layout.Done && (strings.Contains(name, "repair") || strings.Contains(name, "rebalance"))
}

// describeWork reports on background work, leaving out what moves in a healthy cluster at rest, such as which of the
// periodic workers happen to be busy.
func (r *report) describeWork(s *v1beta2.GarageClusterStatus) {
	if len(r.Workers) == 0 {
		return
	}
	summary := &v1beta2.WorkersStatus{Variables: wantedVariables(r.Cluster)}
	scrub := &v1beta2.ScrubStatus{}
	byID := func(a, b layout.Worker) int { return cmp.Compare(a.ID, b.ID) }
	var blockErrors int64
	s.ResyncQueueLength, s.ActiveRepairs = 0, nil
	for _, id := range slices.Sorted(maps.Keys(r.Workers)) {
		workers := slices.SortedFunc(slices.Values(r.Workers[id]), byID)
		s.ResyncQueueLength += resyncOf(workers).QueueLength
		blockErrors += resyncOf(workers).PersistentErrors
		for _, w := range workers {
			addWorker(summary, w)
			if repairing(w) {
				s.ActiveRepairs = append(s.ActiveRepairs, v1beta2.Repair{Type: w.Name, NodeID: id, Progress: w.Progress})
			}
			if w.Scrubs() {
				addScrub(scrub, id, w)
			}
		}
	}
	// An idle scrub worker goes on showing the value that it last ran with.
	if wanted := optional.OrZero(r.Cluster.Spec.Workers).ScrubTranquility; wanted != nil {
		scrub.TranquilityLevel = int(*wanted)
	}
	s.Workers, s.WorkerCount, s.WorkersFailed, s.ScrubStatus = summary, summary.Total, summary.Errored, scrub
	s.BlockErrors, s.BlockErrorDetails = count(blockErrors), nil
	if blockErrors > 0 {
		s.BlockErrorDetails = &v1beta2.BlockErrorDetails{Count: s.BlockErrors}
		for _, hash := range r.failedBlocks[:min(len(r.failedBlocks), longestList)] {
			s.BlockErrorDetails.TopErrors = append(s.BlockErrorDetails.TopErrors, v1beta2.BlockError{BlockHash: hash})
		}
	}
}

func addWorker(summary *v1beta2.WorkersStatus, w layout.Worker) {
	if w.State != layout.Done {
		summary.Total++
	}
	if w.ConsecutiveErrors == 0 || w.LastError == nil {
		return
	}
	summary.Errored++
	if len(summary.Errors) < longestList {
		failure := v1beta2.WorkerError{WorkerID: w.ID, Name: w.Name, LastError: status.Clip(w.LastError.Message, 256)}
		summary.Errors = append(summary.Errors, failure)
	}
}

func addScrub(scrub *v1beta2.ScrubStatus, id string, w layout.Worker) {
	paused := slices.ContainsFunc(w.Freeform, func(line string) bool { return strings.HasPrefix(line, "Scrub paused") })
	running := w.Progress != "" && !paused
	node := v1beta2.NodeScrubStatus{NodeID: id, Running: running, ErrorsFound: count(w.PersistentErrors)}
	scrub.NodeStatuses = append(scrub.NodeStatuses, node)
	scrub.Running = scrub.Running || node.Running
	scrub.Paused = scrub.Paused || paused
	scrub.Progress = cmp.Or(scrub.Progress, w.Progress)
	scrub.CorruptedBlocks += node.ErrorsFound
	scrub.TranquilityLevel = max(scrub.TranquilityLevel, int(*optional.OrZero(w.Tranquility)))
	for _, line := range w.Freeform {
		at, err := time.Parse(time.RFC3339, strings.TrimPrefix(line, "Last scrub completed at "))
		if err == nil && at.Unix() > 0 && at.After(optional.OrZero(scrub.LastCompleted).Time) {
			scrub.LastCompleted = &metav1.Time{Time: at}
		}
	}
}
