//go:build cluster

package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestANodeThatLostItsDataVolumeIsRefilled(t *testing.T) {
	t.Parallel()
	const node, pod, objects = "garage-storage-1", "garage-storage-1-0", 20
	s := newSite(t)
	s.create("garage", 3, 3, "", "")
	lost := nodeIDs(s.ready("garage"))[pod]
	store, metadata := s.fill("garage", objects), rig.Get(s.Space, kube.Claim, "metadata-"+pod).UID

	s.loseDisk("data-" + pod)
	s.Delete(kube.Pod.Type, pod)
	assert.Contains(t, rig.Because(s.Space, catalog.Cluster, "garage", "DataVolumeLost"),
		core.AnnotationAcknowledgeLostSource+"="+lost)
	assert.Nil(t, rig.Get(s.Space, kube.Claim, "metadata-"+pod).DeletionTimestamp, "nothing is deleted unasked")

	s.step("acknowledged, on a cluster whose claims are protected")
	s.annotate(catalog.Cluster.Type, "garage", core.AnnotationProtect, "true")
	defer s.annotate(catalog.Cluster.Type, "garage", core.AnnotationProtect, "false")
	s.annotate(catalog.Node.Type, node, core.AnnotationAcknowledgeLostSource, lost)
	assert.NotEqual(t, lost, nodeIDs(s.ready("garage"))[pod])
	assert.NotEqual(t, metadata, rig.Get(s.Space, kube.Claim, "metadata-"+pod).UID)
	assert.Equal(t, objects, s.blocksOn("data-"+pod))
	store.via(s, "garage").verify()
}

func TestTheRPCSecretAndTheEngineLastAsLongAsTheClaims(t *testing.T) {
	t.Parallel()
	const secret, metadata, data = "garage-rpc-secret", "metadata-garage-storage-0-0", "data-garage-storage-0-0"
	s := newSite(t)
	s.create("garage", 1, 1, "", "database: {engine: sqlite}")
	s.ready("garage")
	store, first := s.fill("garage", 3), rig.Get(s.Space, kube.Secret, secret)
	s.destroy("garage")
	s.awaitOwners(secret, metadata, data)

	s.step("applied again with no engine stated")
	s.create("garage", 1, 1, "", "")
	assert.Contains(t, rig.Because(s.Space, catalog.Cluster, "garage", "DatabaseEngineChanged"), "set it to sqlite")
	assert.Empty(t, s.pods("garage"))
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {database: {engine: sqlite}}}`)
	s.ready("garage")
	store.via(s, "garage").verify()
	assert.Equal(t, first.Data, rig.Get(s.Space, kube.Secret, secret).Data)
	s.awaitOwners(secret, metadata, data, "garage")

	s.step("the Secret goes with the last claim")
	s.kubectl("delete", "garagecluster", "garage", "--cascade=foreground").OK(t)
	s.Remove(kube.Claim.Type, metadata)
	s.awaitOwners(secret, data)
	s.Remove(kube.Claim.Type, data)
	s.Gone(kube.Secret.Type, secret)
}

// awaitOwners waits until a Secret has exactly these owners. Kubernetes drops an owner once it has seen that go.
func (s *site) awaitOwners(secret string, owners ...string) {
	s.T.Helper()
	rig.Await(s.Space, kube.Secret, secret, func(c *assert.CollectT, secret *corev1.Secret) {
		var names []string
		for _, owner := range secret.OwnerReferences {
			names = append(names, owner.Name)
		}
		assert.ElementsMatch(c, owners, names)
	})
}
