//go:build cluster

package cluster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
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
			dir := s.world.VolumeDir(rig.Get(s.Space, kinds.Claim, claim))
			require.NoError(t, os.Rename(dir, filepath.Join(t.TempDir(), "lost")))
			require.NoError(t, os.Mkdir(dir, 0o777))
		}
		s.Delete(kinds.Pod.Type, pod)
		rig.Because(s.Space, kinds.Cluster, "garage", "IdentityChanged")
		s.annotate(kinds.Node.Type, node, core.AnnotationAcknowledgeLostSource, ids[pod])
		s.ready("garage")
		require.Equal(t, objects, s.blocksOn("data-"+pod), "the cluster is Ready only once the new disk is full")
	}
	store.via(s, "garage").verify()
}
