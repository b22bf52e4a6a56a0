//go:build cluster

package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/nodes"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestAClusterIsCreatedAndScaledUpAndDown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("garage", 3, 3, "podDisruptionBudget: {}", "")
	cluster := s.ready("garage")
	s.step("created")

	status := cluster.Status
	assert.Equal(t, core.PhaseRunning, status.Phase)
	assert.EqualValues(t, 1, status.LayoutVersion, "one layout for all the nodes")
	assert.Equal(t, []int32{3, 3, 3, 3, 3}, []int32{
		status.Replicas, status.ReadyReplicas, status.StorageReplicas, status.StorageReadyReplicas, status.ScaleReplicas,
	})
	assert.True(t, status.Health.Healthy)
	assert.Equal(t, "garage."+s.Name+".svc."+nodes.Domain+":3900", status.Endpoints.S3)
	assert.NotEmpty(t, status.BuildInfo.Version)
	require.Len(t, status.Nodes, 3)
	first, pods := nodeIDs(cluster), s.podUIDs("garage")
	assert.Equal(t, first["garage-storage-0-0"], rig.Ready(s.Space, catalog.Node, "garage-storage-0").Status.NodeID)
	store := s.fill("garage", 50)

	s.Apply(`
{kind: GarageBucket, metadata: {name: photos}, spec: {clusterRef: {name: garage}}}
---
{kind: GarageKey, metadata: {name: app}, spec: {clusterRef: {name: garage}, bucketPermissions: [{bucketRef: {name: photos}, read: true, write: true}]}}`)
	rig.Ready(s.Space, catalog.Key, "app")
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, s.S3("app").Put("photos", "one", "through the Service"))
	})

	stop := store.keepReading()
	s.kubectl("scale", "garagecluster", "garage", "--replicas=5").OK(t)
	cluster = s.ready("garage")
	s.step("scaled to 5")
	fourth := nodeIDs(cluster)["garage-storage-3-0"]
	assert.Equal(t, 5, cluster.Status.Health.StorageNodes)
	assert.Equal(t, 4, rig.Get(s.Space, kube.DisruptionBudget, "garage").Spec.MinAvailable.IntValue())
	for range 50 {
		require.NoError(t, store.write())
	}
	store.verify()

	s.kubectl("scale", "garagecluster", "garage", "--replicas=3").OK(t)
	cluster = s.ready("garage")
	s.step("scaled to 3")
	stop()
	assert.Equal(t, first, nodeIDs(cluster))
	assert.Equal(t, pods, s.podUIDs("garage"), "scaling restarts nothing")
	assert.Nil(t, cluster.Status.StorageDrain)
	rig.Get(s.Space, kube.Claim, "data-garage-storage-4-0")
	store.verify()
	for name := range pods {
		assert.Equal(t, store.count(), s.blocksOn("data-"+name), "%s has a copy of every block", name)
	}

	s.kubectl("scale", "garagecluster", "garage", "--replicas=2").OK(t)
	assert.Contains(t,
		because(s, catalog.Cluster, "garage", core.ConditionStorageScaleDownBlocked, "BelowReplicationFactor"),
		"would leave 2 storage nodes")
	assert.Empty(t, rig.Ready(s.Space, catalog.Node, "garage-storage-2").Annotations[core.AnnotationDrain])
	s.kubectl("scale", "garagecluster", "garage", "--replicas=4").OK(t)
	assert.Equal(t, fourth, nodeIDs(s.ready("garage"))["garage-storage-3-0"], "the retained claims are used again")

	version := s.ready("garage").Status.LayoutVersion
	s.destroy("garage")
	assert.Nil(t, rig.Get(s.Space, kube.Claim, "data-garage-storage-0-0").DeletionTimestamp, "claims are retained")

	s.step("applied again with a node too few, it serves, and says what is missing")
	s.create("garage", 3, 3, "", "")
	assert.Contains(t, because(s, catalog.Cluster, "garage", topology.ConditionLayoutReady, "UnclaimedRole"), fourth)
	store.via(s, "garage").verify()
	assert.Equal(t, version, rig.Get(s.Space, catalog.Cluster, "garage").Status.LayoutVersion)
	s.kubectl("scale", "garagecluster", "garage", "--replicas=4").OK(t)
	assert.Equal(t, fourth, nodeIDs(s.ready("garage"))["garage-storage-3-0"])
}
