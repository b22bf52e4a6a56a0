package legacy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/convert"
)

func TestAChangeKeepsItsIdentityAndGetsLegacyPaths(t *testing.T) {
	current := &pitcrewv1.Change{
		Id: "id", PreviousId: "before", ApiVersion: convert.V1beta2,
		ChangedPaths: []string{
			"spec.gateway.replicas", "spec.storage.data.size", "spec.storage.nodeLocalPools",
			"spec.storage.resources.limits.cpu",
		},
		ObjectJson: []byte(`{"apiVersion":"garage.rajsingh.info/v1beta2","kind":"GarageCluster","spec":{"storage":{"replicas":1}}}`),
	}
	change := asLegacy(current, 1000)
	assert.Equal(t, []string{"id", "before", convert.V1beta1}, []string{
		change.GetId(), change.GetPreviousId(), change.GetApiVersion(),
	})
	assert.Equal(t, []string{"metadata.annotations", "spec.resources.limits.cpu", "spec.storage.data.size"},
		change.GetChangedPaths())
	assert.Contains(t, string(change.GetObjectJson()), `"gateway":false,"replicas":1`)

	assert.True(t, asLegacy(current, 100).GetObjectOmitted(), "one that has grown too large")
	current.ObjectJson = []byte("7")
	assert.NotEmpty(t, asLegacy(current, 1000).GetDecodeError(), "one that does not convert must not hold up the next")
}
