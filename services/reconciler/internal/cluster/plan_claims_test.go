package cluster

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

func TestAClassReachesTheClaimsAndRestartsNothing(t *testing.T) {
	w := runningWorld(t)
	expect := func(want string) {
		t.Helper()
		steps, why := w.pass(t)
		assert.NotContains(t, steps, "delete Pod c-storage-2-0")
		assert.Equal(t, reason.ClusterReady, why)
		assert.Equal(t, want, w.reasonOf(core.ConditionStorageVolumeAttributesReady))
	}
	expect("")

	w.cluster.Spec.Storage.Data.VolumeAttributesClassName = new("fast")
	w.refused = map[string]error{"patch PersistentVolumeClaim data-c-storage-1-0: set the attributes class": errors.New("no")}
	expect(reason.Unsupported)
	w.refused = nil
	expect(reason.ModifyInProgress)

	for _, claim := range w.claims {
		claim.Status.CurrentVolumeAttributesClassName = claim.Spec.VolumeAttributesClassName
	}
	expect(reason.Applied)

	claim := w.claims.get("data-c-storage-0-0")
	claim.Status.CurrentVolumeAttributesClassName = nil
	claim.Status.ModifyVolumeStatus = &corev1.ModifyVolumeStatus{TargetVolumeAttributesClassName: "fast", Status: "Infeasible"}
	expect(reason.Infeasible)
	claim.Status = corev1.PersistentVolumeClaimStatus{}
	expect(reason.WaitingForBind)
}

func TestAClaimThatMayNotGrowIsReportedUntilItDoes(t *testing.T) {
	w := runningWorld(t)
	w.cluster.Spec.Storage.Data.Size = new(resource.MustParse("2Gi"))
	w.refused = map[string]error{
		"grow PersistentVolumeClaim data-c-storage-0-0": fault.Waiting(reason.ClaimNotExpandable, "no", ""),
	}
	w.pass(t)
	assert.Equal(t, reason.PVCExpansionRejected, w.reasonOf(core.ConditionStoragePVCExpansionReady))
	w.refused = nil
	w.pass(t)
	assert.Empty(t, w.reasonOf(core.ConditionStoragePVCExpansionReady))
}
