package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
)

// The adapter discounts its own writes from Garage's counters. If it discounts too much, a stranger's write hides behind them.
func TestDriftRightAfterProvisioningIsFoundByTheCounters(t *testing.T) {
	w := rig.Shared(t)
	w.Stop(t, "adapter")
	w.Launch(t, "adapter", "--drift-interval=25s") // The slow round then comes later than any wait ends.
	defer w.Stop(t, "adapter")
	n := newTenant(t)
	rig.Eventually(t, func(c *assert.CollectT) { assert.Positive(c, n.proxy.Count("metrics")) })
	id, _ := n.pair()
	n.garage.Call(t, "UpdateBucket?id="+id, `{"quotas":{"maxObjects":1}}`, nil)
	n.expectActivity(kinds.Bucket.Type, "photos", "SettingsChanged", "Drift")
}
