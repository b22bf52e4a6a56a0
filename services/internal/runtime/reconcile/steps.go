package reconcile

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

const (
	// StepsPerPass is the most steps of one plan that a pass takes. It then ends, so that other objects get their turn.
	StepsPerPass = 32
	// maxRounds bounds a pass whose steps never take effect, such as one that fights another controller.
	maxRounds = 12
	// maxRefusals bounds a pass whose steps are refused one after another.
	maxRefusals = 32
)

// Steps is the middle of a pass, for a handler whose decisions are all in a pure planner.
type Steps[T, Snapshot, Step any] struct {
	// Observe reads everything that the planner needs. It writes nothing.
	Observe func(context.Context, *kube.Live[T]) (Snapshot, error)
	// Plan returns the steps to take now, given what this pass has done so far. It does no I/O.
	// Its error says why the object is not as its spec says, and counts only once there are no more steps.
	Plan func(Snapshot, Done[Step], time.Time) ([]Step, error)
	// Apply takes one step, which must be safe to repeat.
	// A waiting or terminal fault is a refusal: the later steps are dropped, and the planner is asked again.
	// Any other error ends the pass.
	Apply func(context.Context, *kube.Live[T], Snapshot, Step) error
	// Final, if it is set, reports whether a step that succeeds ends the pass, with no need to observe again.
	Final func(Step) bool
}

// Result is a step that was taken. Refusal is nil if it succeeded.
type Result[Step any] struct {
	Step    Step
	Refusal error
}

// Done is the steps that a pass has taken, in order.
type Done[Step any] []Result[Step]

// Find returns the last step of type Kind that matches, with its refusal. A nil match takes any step of that type.
func Find[Kind, Step any](done Done[Step], match func(Kind) bool) (result Result[Kind], found bool) {
	for _, taken := range slices.Backward(done) {
		if step, isKind := any(taken.Step).(Kind); isKind && (match == nil || match(step)) {
			return Result[Kind]{Step: step, Refusal: taken.Refusal}, true
		}
	}
	return result, false
}

// Pass is what a report is made from.
type Pass[Snapshot, Step any] struct {
	// Snapshot is the last whole observation. It is the zero value if there was none.
	Snapshot Snapshot
	Done     Done[Step]
	// Finished says that the snapshot needed no further step.
	Finished bool
}

// Converge observes, plans and applies until a fresh snapshot needs no step.
func (s Steps[T, Snapshot, Step]) Converge(ctx context.Context, live *kube.Live[T]) (Pass[Snapshot, Step], error) {
	var pass Pass[Snapshot, Step]
	for rounds, refusals := 0, 0; ; {
		snapshot, err := s.Observe(ctx, live)
		if err != nil {
			return pass, err
		}
		pass.Snapshot = snapshot
		steps, outcome := s.Plan(snapshot, pass.Done, time.Now())
		if len(steps) == 0 {
			pass.Finished = true
			return pass, outcome
		}
		if rounds == maxRounds {
			return pass, fmt.Errorf("a step of type %T keeps being needed; something else may be undoing it", steps[0])
		}

		err = s.apply(ctx, live, &pass, steps[:min(len(steps), StepsPerPass)])
		switch {
		case err != nil && (!isRefusal(err) || refusals == maxRefusals):
			return pass, err
		case err != nil:
			refusals++
		case len(steps) > StepsPerPass:
			return pass, fault.Waiting(fault.ReasonApplying, "many changes are being made", "").After(time.Millisecond)
		case s.Final != nil && s.Final(steps[len(steps)-1]):
			pass.Finished = true
			return pass, nil
		default:
			rounds++
		}
	}
}

// apply takes steps until one fails, and notes in the pass each step that had an answer.
func (s Steps[T, Snapshot, Step]) apply(
	ctx context.Context, live *kube.Live[T], pass *Pass[Snapshot, Step], steps []Step,
) error {
	for _, step := range steps {
		err := s.Apply(ctx, live, pass.Snapshot, step)
		if err == nil || isRefusal(err) {
			pass.Done = append(pass.Done, Result[Step]{Step: step, Refusal: err})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func isRefusal(err error) bool { return fault.Of(err).Class != fault.ClassTransient }
