//go:build cluster

package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestReplacingEveryDiskInTurnLosesNothing(t *testing.T) {
	t.Parallel()
	const objects = 20
	s := newSite(t)
	s.create("garage", 3, 3, "", "")
	ids := nodeIDs(s.ready("garage"))
	store := s.fill("garage", objects)

	for _, node := range []string{"garage-storage-0", "garage-storage-1", "garage-storage-2"} {
		s.step(node + " loses its disks")
		pod := node + "-0"
		for _, claim := range []string{"metadata-" + pod, "data-" + pod} {
			s.loseDisk(claim)
		}
		s.Delete(kube.Pod.Type, pod)
		rig.Because(s.Space, catalog.Cluster, "garage", "IdentityChanged")
		s.annotate(catalog.Node.Type, node, core.AnnotationAcknowledgeLostSource, ids[pod])
		s.ready("garage")
		require.Equal(t, objects, s.blocksOn("data-"+pod), "the cluster is Ready only once the new disk is full")
	}
	store.via(s, "garage").verify()
}

func TestAnotherDatabaseEngineNeverReachesAPod(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("garage", 1, 1, "", "database: {engine: sqlite}")
	require.Equal(t, "sqlite", s.ready("garage").Status.DatabaseEngine)
	store, pods := s.fill("garage", 3), s.podUIDs("garage")

	refusal := s.kubectl("patch", "garagecluster", "garage", "--type=merge", "-p", `{"spec": {"database": null}}`)
	assert.Contains(t, refusal.Stderr, "the metadata is in sqlite")

	// Admission goes by the status, so a wrong record lets the change through. The record is then removed,
	// as on a cluster that an earlier release made.
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {maintenance: {suspended: true}}}`)
	rig.Because(s.Space, catalog.Cluster, "garage", "Suspended")
	s.setStatus("garagecluster", "garage", `{"databaseEngine": "lmdb"}`)
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {database: null}}`)
	s.setStatus("garagecluster", "garage", `{"databaseEngine": null}`)
	s.Patch(catalog.Cluster.Type, "garage", `{spec: {maintenance: null}}`)
	assert.Contains(t, rig.Because(s.Space, catalog.Cluster, "garage", "DatabaseEngineChanged"), "set it to sqlite")

	s.Patch(catalog.Cluster.Type, "garage", `{spec: {database: {engine: sqlite}}}`)
	s.ready("garage")
	assert.Equal(t, pods, s.podUIDs("garage"))
	store.verify()
}
