package status

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Check returns what is wrong with the conditions of an object whose generation has been handled.
// Tests put every status that they wait for through it.
func Check(conditions []metav1.Condition, generation int64) error {
	problems := []error{validation.ValidateConditions(conditions, field.NewPath("conditions")).ToAggregate()}
	ready := meta.FindStatusCondition(conditions, Ready)
	if ready == nil {
		return errors.New("there is no Ready condition")
	}
	reconciling, stalled := meta.FindStatusCondition(conditions, Reconciling),
		meta.FindStatusCondition(conditions, Stalled)
	for _, c := range []*metav1.Condition{ready, reconciling, stalled} {
		if c != nil && c.ObservedGeneration != generation {
			problems = append(problems,
				fmt.Errorf("%s is about generation %d, not %d", c.Type, c.ObservedGeneration, generation))
		}
		if c != nil && c != ready && c.Status != metav1.ConditionTrue {
			problems = append(problems, fmt.Errorf("%s is present but not True", c.Type))
		}
	}
	if ready.Status == metav1.ConditionTrue && (reconciling != nil || stalled != nil) {
		problems = append(problems, errors.New("the object is Ready, yet Reconciling or Stalled"))
	}
	if ready.Status != metav1.ConditionTrue && (reconciling == nil) == (stalled == nil) {
		problems = append(problems, errors.New("an object that is not Ready must be either Reconciling or Stalled"))
	}
	return errors.Join(problems...)
}
