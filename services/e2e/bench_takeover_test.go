package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

// BenchmarkTakeover signals the leaders of five services at once, and times the slowest standby to hold its Lease.
func BenchmarkTakeover(b *testing.B) {
	w := rig.NewWorld(b)
	takeover := func(end func(*stack.Child)) float64 {
		w.Start(b, leased...)
		for _, service := range leased {
			defer startStandby(b, w, service).Stop()
			defer w.Kill(b, service) // So that the next round starts it again.
		}
		return rig.Took(func() {
			for _, service := range leased {
				go end(w.Process(service))
			}
			for _, service := range leased {
				require.Eventually(b, func() bool { return leaderOf(b, w, service) == "standby" }, rig.Patience,
					20*time.Millisecond)
			}
		})
	}
	stop := max(takeover((*stack.Child).Stop), takeover((*stack.Child).Stop), takeover((*stack.Child).Stop))
	kill := takeover((*stack.Child).Kill)
	rig.Report(b, rig.Figure{
		What: "A standby leads after a clean stop, worst of 15", Value: stop, Unit: "s", Target: rig.AtMost(2),
	})
	rig.Report(b, rig.Figure{
		What: "A standby leads after a kill, worst of 5", Value: kill, Unit: "s", Target: rig.AtMost(20),
		Beside: "a clean stop", Baseline: stop,
	})
}
