package reconcile

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// counter returns steps that raise a number to three by adding gain at a time, and then report the outcome.
func counter(gain int, outcome, failure error) Steps[struct{}, int, int] {
	count := 0
	return Steps[struct{}, int, int]{
		Observe: func(context.Context, *kube.Live[struct{}]) (int, error) { return count, nil },
		Plan: func(have int, _ time.Time) ([]int, error) {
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
	snapshot, err := counter(1, unmet, nil).Converge(t.Context(), nil)
	assert.Equal(t, 3, snapshot)
	assert.Equal(t, unmet, err)
}

func TestAFailedStepEndsThePass(t *testing.T) {
	refused := errors.New("refused")
	snapshot, err := counter(1, nil, refused).Converge(t.Context(), nil)
	assert.Zero(t, snapshot)
	assert.Equal(t, refused, err)
}

func TestStepsThatHaveNoEffectEndThePass(t *testing.T) {
	_, err := counter(0, nil, nil).Converge(t.Context(), nil)
	assert.ErrorContains(t, err, "keeps being needed")
}
