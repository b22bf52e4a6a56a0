package reconcile

import (
	"context"
	"fmt"
	"time"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// maxRounds bounds a pass whose steps never take effect, such as one that fights another controller.
const maxRounds = 12

// Steps is the middle of a pass, for a handler whose decisions are all in a pure planner.
type Steps[T, Snapshot, Step any] struct {
	// Observe reads everything that the planner needs. It writes nothing.
	Observe func(context.Context, *kube.Live[T]) (Snapshot, error)
	// Plan returns the steps to take now. It does no I/O.
	// Its error says why the object is not as its spec says, and counts only once there are no more steps.
	Plan func(Snapshot, time.Time) ([]Step, error)
	// Apply takes one step, which must be safe to repeat.
	Apply func(context.Context, *kube.Live[T], Snapshot, Step) error
}

// Converge observes, plans and applies until a fresh snapshot needs no step. It returns the last snapshot.
func (s Steps[T, Snapshot, Step]) Converge(ctx context.Context, live *kube.Live[T]) (Snapshot, error) {
	for round := 1; ; round++ {
		snapshot, err := s.Observe(ctx, live)
		if err != nil {
			return snapshot, err
		}
		steps, outcome := s.Plan(snapshot, time.Now())
		if len(steps) == 0 {
			return snapshot, outcome
		}
		if round > maxRounds {
			return snapshot, fmt.Errorf("a step of type %T keeps being needed; something else may be undoing it", steps[0])
		}
		for _, step := range steps {
			if err := s.Apply(ctx, live, snapshot, step); err != nil {
				return snapshot, err
			}
		}
	}
}
