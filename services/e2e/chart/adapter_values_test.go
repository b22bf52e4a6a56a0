//go:build cluster

package chart

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGarageOperatorsMetricsAreAnOption(t *testing.T) {
	on := template(t, `{monitoring: {podMonitor: true, garageOperatorMetrics: true}}`).OK(t)
	off := template(t, `{monitoring: {podMonitor: true}}`).OK(t)
	for _, text := range []string{"--garage-operator-metrics", "honorLabels: true"} {
		assert.Contains(t, on, text)
		assert.NotContains(t, off, text)
	}
}

func TestTheUpgradeCheckTakesDays(t *testing.T) {
	assert.Contains(t, template(t, `{upgradeCheck: {timeout: 1d}}`).OK(t), "--timeout=1d")
	assert.Contains(t, template(t, `{upgradeCheck: {timeout: soon}}`).Stderr, "upgradeCheck.timeout")
}
