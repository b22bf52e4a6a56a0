package problem

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/status"
)

func TestAFaultComesBackInItsPartsWhateverItsTextHolds(t *testing.T) {
	var s v1beta1.GarageKeyStatus
	bucket := types.NamespacedName{Namespace: "team", Name: "photos"}
	waiting := fault.Waiting("BucketNotFound", `"a; b" does not exist`, "create it; or do not").
		For(core.KindBucket, bucket)

	Conclude(&s.Conditions, &s.Problems, 1, fmt.Errorf("set rights: %w", waiting), "", "")
	ready := meta.FindStatusCondition(s.Conditions, status.Ready)
	assert.Equal(t, waiting.About("set rights"), FromCondition(ready, s.Problems))

	Conclude(&s.Conditions, &s.Problems, 1, nil, "KeyReady", "")
	assert.Empty(t, s.Problems)
}

func TestAnEntryThatAnEarlierReleaseLeftBehindIsIgnored(t *testing.T) {
	stale := []core.Problem{{Condition: status.Ready, Cause: "an old cause", Remedy: "an old remedy"}}
	ready := &metav1.Condition{Type: status.Ready, Reason: "Conflict", Message: "a new cause; a new remedy"}
	assert.Equal(t, fault.Waiting("Conflict", ready.Message, ""), FromCondition(ready, stale))
}

func TestEachWriterLeavesTheOthersEntryAlone(t *testing.T) {
	var problems []core.Problem
	Record(&problems, status.Ready, errors.New("first"))
	Record(&problems, core.ConditionJoined, errors.New("second"))
	Record(&problems, status.Ready, nil)
	assert.Equal(t, []core.Problem{{Condition: core.ConditionJoined, Cause: "second"}}, problems)
}

func TestAnEntryIsBoundedWhateverASpecHolds(t *testing.T) {
	huge := strings.Repeat("x", 1<<20)
	var problems []core.Problem
	Record(&problems, status.Ready,
		fault.Waiting("SecretNotFound", huge, huge).For("Secret", types.NamespacedName{Namespace: huge, Name: huge}))
	p := problems[0]
	assert.Equal(t, []int{status.LongestMessage, status.LongestMessage, 63, 253},
		[]int{len(p.Cause), len(p.Remedy), len(p.WaitsFor.Namespace), len(p.WaitsFor.Name)})
}
