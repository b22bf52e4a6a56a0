package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

func TestDriftAndUsageAreFoundByTheCounters(t *testing.T) {
	w := rig.Shared(t)
	w.Stop(t, "adapter")
	w.Launch(t, "adapter", "--drift-interval=25s") // The slow round then comes later than any wait ends.
	defer w.Stop(t, "adapter")
	drifting, filling := newTenant(t), newTenant(t)
	rig.Eventually(t, func(c *assert.CollectT) {
		assert.Positive(c, min(drifting.proxy.Count("metrics"), filling.proxy.Count("metrics")))
	})

	// The adapter discounts its own writes. If it discounts too much, a stranger's write right after them is hidden.
	id, _ := drifting.pair()
	drifting.garage.Call(t, "UpdateBucket?id="+id, `{"quotas":{"maxObjects":1}}`, nil)

	filling.pair()
	filling.bucket("photos", "quotas: {maxObjects: 1}")
	filling.bucketID("photos")
	require.NoError(t, filling.S3("app").Put("photos", "only", "x"))

	drifting.expectActivity(catalog.Bucket.Type, "photos", "SettingsChanged", "Drift")
	rig.Condition(filling.Space, catalog.Bucket, "photos", core.ConditionQuotaNearlyFull, is(metav1.ConditionTrue))
}
