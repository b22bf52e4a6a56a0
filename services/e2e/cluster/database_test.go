//go:build cluster

package cluster

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestANodeWithoutAWorkingDatabaseIsNamedAndGetsNoRequests(t *testing.T) {
	t.Parallel()
	// A rollout starts with this node, and the adapter calls it about buckets.
	const node, pod = "garage-storage-2", "garage-storage-2-0"
	s := newSite(t)
	s.create("garage", 3, 3, "", "")
	s.ready("garage")
	store := s.fill("garage", 20)
	rig.Await(s.Space, catalog.Cluster, "garage", func(c *assert.CollectT, cluster *v1beta2.GarageCluster) {
		require.NotNil(c, cluster.Status.Redundancy)
		for _, held := range cluster.Status.Redundancy.Copies {
			assert.Contains(c, held.Tables, "bucket_v2")
		}
	})
	database := filepath.Join(s.world.VolumeDir(rig.Get(s.Space, kube.Claim, "metadata-"+pod)), "db.lmdb")

	s.step("a rollout's first Pod opens an empty database")
	before := s.podUIDs("garage")
	require.NoError(t, os.Rename(database, database+".own"))
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {blocks: {compressionLevel: "3"}}}`)
	assert.Contains(t, rig.Because(s.Space, catalog.Cluster, "garage", "TablesLost"), node)
	store.awaitOutOfService(pod)
	store.verify()
	assert.Equal(t, without(maps.Clone(before), pod), without(s.podUIDs("garage"), pod), "the rollout has stopped")

	s.step("it gets its own database back")
	require.NoError(t, os.Rename(database, database+".empty"))
	require.NoError(t, os.Rename(database+".own", database))
	s.Delete(kube.Pod.Type, pod)
	s.replaced("garage", before)
	store.via(s, "garage").verify()

	s.step("the database is damaged while it runs")
	damage(t, filepath.Join(database, "data.mdb"))
	assert.Contains(t, rig.Because(s.Space, catalog.Cluster, "garage", "DatabaseDamaged"), node)
	because(s, catalog.Node, node, core.ConditionJoined, "DatabaseDamaged")
	because(s, catalog.Cluster, "garage", core.ConditionFullyReplicated, "Partial")
	store.awaitOutOfService(pod)
	store.verify()
	s.step("done")
}

// damage zeroes an LMDB file in place, but for the two pages at its start that say where its tables are.
func damage(t *testing.T, path string) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	require.NoError(t, err)
	defer file.Close()
	info, err := file.Stat()
	require.NoError(t, err)
	header := int64(2 * os.Getpagesize())
	_, err = file.WriteAt(make([]byte, min(info.Size()-header, 16<<20)), header)
	require.NoError(t, err)
}

// awaitOutOfService waits until the cluster's Service leads to the two other Pods alone.
func (st *store) awaitOutOfService(pod string) {
	s := st.site
	s.T.Helper()
	rig.Eventually(s.T, func(c *assert.CollectT) {
		pods := strings.Fields(s.kubectl("get", "endpointslices", "-l", "kubernetes.io/service-name=garage",
			"-o", "jsonpath={.items[*].endpoints[*].targetRef.name}").Stdout)
		assert.Len(c, pods, 2)
		assert.NotContains(c, pods, pod)
	})
	// The Nodes' routes follow the endpoints a moment later. Until then, one request in three still reaches the Pod.
	rig.Eventually(s.T, func(c *assert.CollectT) {
		for i := range 2 * st.count() {
			require.NoError(c, st.read(i%st.count()))
		}
	})
}
