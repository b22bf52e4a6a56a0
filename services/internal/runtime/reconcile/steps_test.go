package reconcile

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// counter returns steps that raise a number to three by adding gain at a time, and then report the outcome.
func counter(gain int, outcome, failure error) Steps[struct{}, int, int] {
	count := 0
	return Steps[struct{}, int, int]{
		Observe: func(context.Context, *kube.Live[struct{}]) (int, error) { return count, nil },
		Plan: func(have int, _ Done[int], _ time.Time) ([]int, error) {
			if have < 3 {
				return []int{gain}, outcome
			}
			return nil, outcome
		},
		Apply: func(_ context.Context, _ *kube.Live[struct{}], _, step int) error {
			count += step
			return failure
		},
	}
}

func TestAPlannersOutcomeCountsOnlyOnceItsStepsAreDone(t *testing.T) {
	unmet := errors.New("unmet")
	pass, err := counter(1, unmet, nil).Converge(t.Context(), nil)
	assert.Equal(t, 3, pass.Snapshot)
	assert.Equal(t, unmet, err)
}

func TestAFailedStepEndsThePass(t *testing.T) {
	refused := errors.New("refused")
	pass, err := counter(1, nil, refused).Converge(t.Context(), nil)
	assert.Zero(t, pass.Snapshot)
	assert.Equal(t, refused, err)
}

func TestStepsThatHaveNoEffectEndThePass(t *testing.T) {
	_, err := counter(0, nil, nil).Converge(t.Context(), nil)
	assert.ErrorContains(t, err, "keeps being needed")
}

func TestThePlannerHearsOfARefusalAndTheLaterStepsAreDropped(t *testing.T) {
	taken := fault.Waiting("Conflict", "taken", "")
	steps := counter(1, nil, taken)
	steps.Plan = func(_ int, done Done[int], _ time.Time) ([]int, error) {
		if first, tried := Find[int](done, nil); tried {
			return nil, first.Refusal
		}
		return []int{1, 10}, nil
	}
	pass, err := steps.Converge(t.Context(), nil)
	assert.Equal(t, Pass[int, int]{Snapshot: 1, Done: Done[int]{{Step: 1, Refusal: taken}}, Finished: true}, pass)
	assert.Equal(t, taken, err)
}

func TestALongPlanIsSpreadOverPasses(t *testing.T) {
	steps := counter(1, nil, nil)
	steps.Plan = func(int, Done[int], time.Time) ([]int, error) { return make([]int, 1000), nil }
	pass, err := steps.Converge(t.Context(), nil)
	assert.Len(t, pass.Done, StepsPerPass)
	assert.True(t, fault.Is(err, fault.ReasonApplying), err)
}

func TestAFinalStepEndsThePassWithoutAnotherObservation(t *testing.T) {
	steps := counter(1, errors.New("unmet"), nil)
	steps.Final = func(int) bool { return true }
	pass, err := steps.Converge(t.Context(), nil)
	assert.NoError(t, err)
	assert.Equal(t, Pass[int, int]{Done: Done[int]{{Step: 1}}, Finished: true}, pass)
}
