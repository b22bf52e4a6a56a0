//go:build cluster

package cluster

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/e2e/nodes"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

func TestAPoolWithNoSpareNodeGetsANewDisk(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	serviced := nodes.Names[1]
	member := "garage-node-local-fast-" + serviced
	for _, host := range nodes.Names {
		s.kubectl("label", "node", host, s.Name+"=yes").OK(t)
	}
	s.Apply(`
kind: GarageCluster
metadata: {name: garage}
spec:
  replication: {factor: 2}
  storage:
    replicas: 0
    nodeLocalPools:
      - name: fast
        capacity: 1Gi
        selector: {matchLabels: {$NS: "yes"}}
        metadata: {hostPath: %[1]s/$NS/metadata, hostPathType: DirectoryOrCreate}
        data: {hostPath: %[1]s/$NS/data, hostPathType: DirectoryOrCreate}`, nodes.Disks)
	rig.Ready(s.Space, catalog.Node, member)
	s.ready("garage")
	store := s.fill("garage", 20)
	old := rig.Get(s.Space, catalog.Node, member).Status.NodeID

	s.step("the member stops, and keeps its role")
	s.annotate(catalog.Cluster.Type, "garage", core.AnnotationOutOfService, "fast/"+serviced)
	because(s, catalog.Cluster, "garage", core.ConditionNodeLocalPoolsReady, "OutOfService")
	require.Len(t, s.pods("garage"), 1)
	assert.True(t, rig.Get(s.Space, catalog.Node, member).Status.InLayout)

	s.step("it comes back on empty disks, and is refilled")
	require.NoError(t, os.RemoveAll(s.world.Disk(serviced, s.Name)))
	s.kubectl("annotate", "garagecluster", "garage", core.AnnotationOutOfService+"-").OK(t)
	rig.Because(s.Space, catalog.Node, member, "IdentityChanged")
	s.annotate(catalog.Cluster.Type, "garage", core.AnnotationReplaceIdentity, "fast/"+serviced+"/"+old)
	s.awaitCluster("garage", func(c *assert.CollectT, status v1beta2.GarageClusterStatus) {
		assert.EqualValues(c, 2, status.LayoutVersion, "one version swaps the identities")
	})
	// At factor 2, the one other copy is no quorum, so Garage waits for the user's word on the lost node's metadata.
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, rig.Because(s.Space, catalog.Cluster, "garage", "LayoutSyncing"), "skip-dead-nodes")
	})
	s.kubectl("annotate", "garagecluster", "garage",
		core.AnnotationAllowMissingData+"=true", core.AnnotationSkipDeadNodes+"=true").OK(t)
	s.ready("garage")
	assert.NotEqual(t, old, rig.Get(s.Space, catalog.Node, member).Status.NodeID)
	assert.Equal(t, 20, blocksIn(t, s.world.Disk(serviced, s.Name, "data")))
	store.verify()
	s.step("done")
}
