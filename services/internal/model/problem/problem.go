// Package problem keeps a fault's parts in status.problems, beside the condition that gives them as one message.
// So whoever repeats or explains a condition never has to take a message apart.
//
// An entry has the same writer as its condition.
package problem

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

// Conclude is [status.Conclude], and also records why the object is not Ready.
func Conclude(
	conditions *[]metav1.Condition, problems *[]core.Problem, generation int64, outcome error, why, message string,
) {
	status.Conclude(conditions, generation, outcome, why, message)
	Record(problems, status.Ready, outcome)
}

// Record replaces a condition's entry with the parts of the outcome, or removes it if the outcome is nil.
func Record(problems *[]core.Problem, condition string, outcome error) {
	kept := slices.DeleteFunc(slices.Clone(*problems), func(p core.Problem) bool { return p.Condition == condition })
	if outcome != nil {
		f := fault.Of(outcome)
		// The outcome may wrap the fault, and what it adds belongs to the cause.
		cause := strings.TrimSuffix(outcome.Error(), "; "+f.Remedy)
		entry := core.Problem{
			Condition: condition,
			Cause:     status.Clip(cause, status.LongestMessage),
			Remedy:    status.Clip(f.Remedy, status.LongestMessage),
		}
		if f.WaitsFor != (fault.Object{}) {
			// The names come from a spec that admission may not have seen, and other objects repeat the entry.
			entry.WaitsFor = &core.AwaitedObject{
				Kind:      f.WaitsFor.Kind,
				Namespace: status.Clip(f.WaitsFor.Namespace, validation.DNS1123LabelMaxLength),
				Name:      status.Clip(f.WaitsFor.Name, validation.DNS1123SubdomainMaxLength),
			}
		}
		kept = append(kept, entry)
	}
	slices.SortFunc(kept, func(a, b core.Problem) int { return strings.Compare(a.Condition, b.Condition) })
	*problems = kept
}

// FromCondition returns the fault that a condition reports, as a waiting one.
// If an earlier release wrote the condition, it has no entry of its own, and its whole message is the cause.
func FromCondition(condition *metav1.Condition, problems []core.Problem) *fault.Fault {
	for _, p := range problems {
		if p.Condition == condition.Type && strings.HasPrefix(condition.Message, p.Cause) {
			f := fault.Waiting(condition.Reason, p.Cause, p.Remedy)
			f.WaitsFor = fault.Object(ptr.Deref(p.WaitsFor, core.AwaitedObject{}))
			return f
		}
	}
	return fault.Waiting(condition.Reason, condition.Message, "")
}
