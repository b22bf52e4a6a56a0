//go:build cluster && slow

package cluster

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
)

// It takes 12 minutes: Garage empties a node 610 s after the layout change.
func TestClaimsAreDeletedOnceTheirNodeIsEmpty(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.create("garage", 2, 1, "pvcRetentionPolicy: {whenScaled: Delete}", "")
	s.ready("garage")
	store := s.fill("garage", 40)
	disk := s.world.VolumeDir(rig.Get(s.Space, kinds.Claim, "data-garage-storage-1-0"))
	require.NotZero(t, blocksIn(t, disk))

	s.Patch(kinds.Cluster.Type, "garage", `{spec: {storage: {replicas: 1}}}`)
	require.Eventually(t, func() bool {
		claim, err := kinds.Claim.Get(t.Context(), s.Kube, s.Ref("data-garage-storage-1-0"))
		return err == nil && claim == nil
	}, 15*time.Minute, 2*time.Second)
	s.step("deleted")
	assert.Zero(t, blocksIn(t, disk))
	s.ready("garage")
	store.verify()
}
