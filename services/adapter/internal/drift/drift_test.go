package drift

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/cache"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestClustersOfOneGarageShareItsReadsOfUsage(t *testing.T) {
	const ticks, tick = 90, 8 * time.Second
	for _, clusters := range []int{1, 10} {
		synctest.Test(t, func(t *testing.T) {
			g, states, reads := cache.New(nil), make([]state, clusters), make([]int, clusters)
			for range ticks {
				for i := range states {
					states[i].usage = make([]kube.Ref, 100)
					reads[i] += len(states[i].dueForUsage(g, tick))
				}
				time.Sleep(tick)
			}
			for _, count := range reads {
				assert.InEpsilon(t, ticks*usagePerTick/clusters, count, 0.25, "of %d clusters", clusters)
			}
		})
	}
}
