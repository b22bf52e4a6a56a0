// Package readiness decides whether Pitcrew can be upgraded. It is pure, and the one place where that
// is decided: `pitcrew upgrade check`, the gateway and the Upgradeable condition all ask it.
package readiness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

// The kinds that blockers and gates name, besides clusters and nodes.
const (
	KindStorageVersion    = "StorageVersion"
	KindStorageReport     = "StorageReport"
	KindUpgradeCondition  = "UpgradeCondition"
	KindOperatorCondition = "OperatorCondition"
)

// Blocker is one reason not to upgrade.
type Blocker struct {
	Reason        string
	Kind          string
	Object        types.NamespacedName
	Cause, Remedy string
}

// Facts are what a decision rests on.
type Facts struct {
	// Blockers are those that the Of functions found.
	Blockers []Blocker
	// APIServersKnown says that StorageVersions could be read.
	APIServersKnown bool
	// Gate is the object that holds overrides; nil if there is none.
	Gate *Gate
}

// Decide gives the answer. An override wins over everything else.
func Decide(facts Facts) *pitcrewv1.UpgradeReadiness {
	blockers := ordered(facts.Blockers)
	answer := &pitcrewv1.UpgradeReadiness{ApiServers: apiServers(facts)}
	// A condition that is False only repeats the blockers, when there are any.
	if held := facts.Gate.Holds(); held != nil && (held.Reason != reason.ReportedNotUpgradeable || len(blockers) == 0) {
		blockers = append(blockers, *held)
	}
	answer.Safe = len(blockers) == 0
	if override := facts.Gate.override(); override != nil {
		answer.Safe = override.Status == metav1.ConditionTrue
		answer.Overrides = []*pitcrewv1.UpgradeOverride{{
			Object: reference(facts.Gate.Kind, facts.Gate.Object), Allows: answer.Safe, Reason: override.Reason,
			Message: override.Message,
		}}
	}
	for _, b := range blockers {
		answer.Blockers = append(answer.Blockers, &pitcrewv1.UpgradeBlocker{
			Reason: b.Reason, Object: reference(b.Kind, b.Object), Message: b.Cause, Remedy: b.Remedy,
		})
	}
	return answer
}

// Upgradeable returns the condition that Pitcrew reports. The same blockers give the same condition.
func Upgradeable(blockers []Blocker) metav1.Condition {
	condition := metav1.Condition{
		Type: pitcrewapi.ConditionUpgradeable, Status: metav1.ConditionTrue, Reason: reason.NothingInProgress,
		Message: "nothing is in progress",
	}
	if len(blockers) == 0 {
		return condition
	}
	first := ordered(blockers)[0]
	condition.Status, condition.Reason = metav1.ConditionFalse, first.Reason
	condition.Message = fmt.Sprintf("%s %s: %s; %s", first.Kind, strings.TrimPrefix(first.Object.String(), "/"),
		first.Cause, first.Remedy)
	if len(blockers) > 1 {
		condition.Message += fmt.Sprintf(" (`pitcrew upgrade check` lists %d more)", len(blockers)-1)
	}
	return condition
}

// ordered sorts blockers, and keeps one for each reason and object. Each declaration that would stop working is kept.
func ordered(blockers []Blocker) []Blocker {
	order := func(a, b Blocker) int {
		return cmp.Or(cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Object.String(), b.Object.String()))
	}
	return slices.CompactFunc(slices.SortedStableFunc(slices.Values(blockers), order), func(a, b Blocker) bool {
		return order(a, b) == 0 && (a.Reason != reason.BucketScopeUnstated || a.Cause == b.Cause)
	})
}

func apiServers(facts Facts) pitcrewv1.Agreement {
	switch {
	case slices.ContainsFunc(facts.Blockers, func(b Blocker) bool { return b.Reason == reason.APIServersDisagree }):
		return pitcrewv1.Agreement_AGREEMENT_DISAGREED
	case facts.APIServersKnown:
		return pitcrewv1.Agreement_AGREEMENT_AGREED
	}
	return pitcrewv1.Agreement_AGREEMENT_UNKNOWN
}

func reference(kind string, name types.NamespacedName) *pitcrewv1.Reference {
	return &pitcrewv1.Reference{Kind: kind, Namespace: name.Namespace, Name: name.Name}
}

func nameOf(object metav1.Object) types.NamespacedName {
	return types.NamespacedName{Namespace: object.GetNamespace(), Name: object.GetName()}
}
