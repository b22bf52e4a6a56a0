package bucket

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/pitcrew/pitcrew/services/adapter/internal/mark"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/model/access"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/reconcile"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// planRules returns the next steps for one set of rules. Rules are read back after they are set.
func planRules(s snapshot, past done, set *ruleSet) []step {
	b := s.bucket
	have, read := s.rules.have[set]
	if !read || rulesFailure(s, past, set) != nil {
		return nil
	}
	_, wasPut := reconcile.Find(past, func(earlier putRules) bool { return earlier.set == set })
	switch {
	case have == set.want(b.Spec) && !set.declared(b.Spec):
		return []step{recordRules{set, false}}
	case have == set.want(b.Spec):
		return nil
	case wasPut: // A rule that has lost its filter would expire everything.
		return []step{clearRules{set, have}}
	}
	last := meta.FindStatusCondition(b.Status.Conditions, set.condition)
	if last == nil || !set.setByUs(&b.Status) {
		return []step{recordRules{set, true}, putRules{set, service.CauseDeclared}}
	}
	if last.Reason == reason.Applied && last.ObservedGeneration == b.Generation {
		return []step{putRules{set, service.CauseDrift}}
	}
	return []step{putRules{set, service.CauseDeclared}}
}

// rulesFailure returns why a set of rules is not as the spec says, if this pass has found a cause.
func rulesFailure(s snapshot, past done, set *ruleSet) error {
	put, _ := reconcile.Find(past, func(earlier putRules) bool { return earlier.set == set })
	cleared, wasCleared := reconcile.Find(past, func(earlier clearRules) bool { return earlier.set == set })
	if wasCleared && cleared.Refusal == nil {
		cause := fmt.Sprintf("Garage changed the rules to %s, so they were all removed", cleared.Step.kept)
		return fault.Terminal(reason.RulesNotKept, cause, "correct the rule that differs")
	}
	return cmp.Or(cleared.Refusal, put.Refusal, s.rules.failures[set])
}

// reservedRightsSteps gives the adapter's own key exactly the rights that it needs, which on most buckets is none.
func reservedRightsSteps(s snapshot) []step {
	var needs v1beta1.Access
	for _, set := range ruleSets {
		if set.managed(s.bucket) && s.bucket.DeletionTimestamp == nil {
			needs = access.Union(needs, set.needs)
		}
	}
	var steps []step
	for _, key := range s.have.Keys {
		if extra := access.Without(v1beta1.Access(key.Permissions), needs); mark.IsKey(key.AccessKeyID) && extra.Any() {
			steps = append(steps, setReservedRights{keyID: key.AccessKeyID, rights: extra})
		}
	}
	if id := s.rules.reservedKeyID; id != "" && access.Without(needs, rightsOf(s.have, id)).Any() {
		steps = append(steps, setReservedRights{keyID: id, rights: needs, allow: true})
	}
	return steps
}
