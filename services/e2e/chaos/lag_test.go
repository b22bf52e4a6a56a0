//go:build chaos

package chaos

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// restartBehindTheFeed is an order of faults that chance seldom finds: the adapter gives a right on
// a new bucket, and is restarted before the feed shows whose bucket that is.
func restartBehindTheFeed(t *testing.T, r *run) {
	r.model.keys[guestKey] = &key{life: 100, asks: map[string]rights{"archive": read}}
	require.NoError(t, r.users.applyKey(t.Context(), guestKey))
	r.await(r.statuses)

	mendGarage := trouble(rig.Trouble{Stall: true}, r.garageLink)
	r.model.buckets["archive"] = &bucket{life: 101, alias: "archive"}
	require.NoError(t, r.users.applyBucket(t.Context(), "archive"))
	rig.Await(r.home, catalog.Bucket, "archive", func(c *assert.CollectT, b *v1beta1.GarageBucket) { assert.NotEmpty(c, b.Finalizers) })
	defer trouble(rig.Trouble{Stall: true}, r.toKubernetes["watcher"])()
	mendGarage()
	restart := func() { r.Kill(t, "adapter"); r.Start(t, "adapter") }
	rig.Ready(r.home, catalog.Bucket, "archive")
	restart() // Only its backoff would wake the key otherwise, perhaps once the feed is too old to act on.
	r.await(r.statuses, r.access)

	restart()
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.GreaterOrEqual(c, r.Metric(c, "adapter", "pitcrew_pass_duration_seconds_count", `kind="GarageKey"`), float64(len(r.model.keys)))
	})
	assert.Empty(t, r.access(t))
}
