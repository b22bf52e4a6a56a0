//go:build cluster

package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestALostIdentityIsNeverSilentlyAccepted(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("garage", 3, 3, "", "")
	ids := nodeIDs(s.ready("garage"))
	store := s.fill("garage", 30)

	const node, pod = "garage-storage-1", "garage-storage-1-0"
	s.loseDisk("metadata-" + pod)
	s.Delete(kube.Pod.Type, pod)
	message := rig.Because(s.Space, catalog.Cluster, "garage", "IdentityChanged")
	assert.Contains(t, message, core.AnnotationAcknowledgeLostSource+"="+ids[pod])
	cluster := rig.Get(s.Space, catalog.Cluster, "garage")
	assert.EqualValues(t, 1, cluster.Status.LayoutVersion)
	assert.Equal(t, ids[pod], rig.Get(s.Space, catalog.Node, node).Status.NodeID)
	store.verify()

	s.step("acknowledged")
	s.annotate(catalog.Node.Type, node, core.AnnotationAcknowledgeLostSource, ids[pod])
	cluster = s.ready("garage")
	assert.NotEqual(t, ids[pod], nodeIDs(cluster)[pod])
	assert.Equal(t, nodeIDs(cluster)[pod], rig.Ready(s.Space, catalog.Node, node).Status.NodeID)
	assert.Equal(t, v1beta2.Health{
		Status: "healthy", Healthy: true, Available: true, KnownNodes: cluster.Status.Health.KnownNodes, ConnectedNodes: 3,
		StorageNodes: 3, StorageNodesOK: 3, Partitions: 256, PartitionsQuorum: 256, PartitionsAllOK: 256,
	}, *cluster.Status.Health)
	rig.Await(s.Space, kube.Pod, pod, func(c *assert.CollectT, pod *corev1.Pod) {
		assert.Equal(c, "storage", pod.Labels[core.LabelTier])
	})
	store.via(s, "garage").verify()
	s.step("done")
}
