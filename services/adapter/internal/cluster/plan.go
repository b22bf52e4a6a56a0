package cluster

import (
	"strings"
	"time"

	nodemodel "github.com/pitcrew/pitcrew/services/internal/model/node"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
)

// plan asks the node model for the next steps. Every decision about nodes is made there.
func plan(seen snapshot, done reconcile.Done[nodemodel.Step], _ time.Time) ([]nodemodel.Step, error) {
	if seen.Survey == nil {
		return nil, nil
	}
	decision := decide(seen, done)
	return decision.Steps, decision.Outcome
}

func decide(seen snapshot, done reconcile.Done[nodemodel.Step]) nodemodel.Decision {
	var taken []nodemodel.Taken
	for _, result := range done {
		taken = append(taken, nodemodel.Taken(result))
	}
	return nodemodel.Plan(seen.Survey, taken)
}

// situation puts into words everything that the cluster is waiting for. It is empty at rest.
func situation(s *nodemodel.Survey, proofs nodemodel.Proofs, outcome error) string {
	var parts []string
	if outcome != nil {
		parts = append(parts, outcome.Error())
	}
	if proofs.DrainWaits != nil {
		parts = append(parts, proofs.DrainWaits.Error())
	}
	if proofs.RedundancyWaits != nil && !proofs.Resting {
		parts = append(parts, proofs.RedundancyWaits.Error())
	}
	for _, m := range s.Members {
		if m.Starting() {
			parts = append(parts, m.Name)
		}
	}
	return strings.Join(parts, "; ")
}
