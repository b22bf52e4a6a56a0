package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

func TestABadContainerOnOneNodeChangesNoWorkload(t *testing.T) {
	w := runningWorld(t)
	assert.Empty(t, w.reasonOf(core.ConditionPodExtrasValid))
	w.cluster.Spec.Image = "garage:new"
	w.nodes[0].Spec.ExtraContainers = []core.PodPart{{Name: "s", Raw: []byte(`{"name": "s", "imgae": "i"}`)}}
	steps, why := w.pass(t)
	assert.Subset(t, []string{"patch Secret c-rpc-secret: outlive the cluster"}, steps)
	assert.Equal(t, fault.ReasonInvalidSpec, why)
	assert.Equal(t, reason.DecodeError, w.reasonOf(core.ConditionPodExtrasValid))

	w.nodes[0].Spec.ExtraContainers[0].Raw = []byte(`{"name": "s", "image": "i"}`)
	_, why = w.pass(t)
	assert.Equal(t, reason.RollingOut, why)
	assert.Equal(t, reason.Valid, w.reasonOf(core.ConditionPodExtrasValid))
}

func TestAChangedTokenIsPendingWhileAPodHasTheOldOne(t *testing.T) {
	w := runningWorld(t)
	assert.Empty(t, w.reasonOf(core.ConditionStaticCredentialsRotationPending))
	w.secrets.get("c-admin-token").Data["admin-token"] = []byte("another")
	w.pass(t)
	assert.Equal(t, reason.WaitingForOperatorAdminToken, w.reasonOf(core.ConditionStaticCredentialsRotationPending))
}
