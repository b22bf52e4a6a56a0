package e2e

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// BenchmarkIsolation measures how much one tenant's work delays another's.
func BenchmarkIsolation(b *testing.B) {
	n := newBench(b)

	const pairs = 20
	alone := n.provision("alone", pairs)
	other := newTenantWithoutHandle(b, n.w)
	other.Handle(other.handle)
	rig.Ready(other.Space, catalog.Cluster, "garage")
	n.settle()
	recovers := hangAllButHealth(b, other.proxy)
	other.manyBuckets("hangs", 30)
	beside := n.provision("beside", pairs) // The breaker is still closed, so the other Garage holds all its workers.
	rig.Report(b, rig.Figure{
		What: "20 pairs beside a Garage that hangs with 30 buckets", Value: beside, Unit: "s",
		Beside: "alone", Baseline: alone,
	})
	rig.Report(b, rig.Figure{What: "The same, against alone", Value: beside / alone, Unit: "×", Target: rig.AtMost(2)})
	recovers()
	for i := range 30 {
		other.bucketID(fmt.Sprint("hangs-", i))
	}

	quiet := n.neighbour()
	n.admit(quiet)
	oneBucket := func(prefix string) rig.Samples {
		return rig.Sample(5, func(i int) {
			quiet.bucket(fmt.Sprint(prefix, i), "")
			quiet.bucketID(fmt.Sprint(prefix, i))
		})
	}
	idle := oneBucket("idle-")
	created := n.calls("CreateBucket")
	n.manyBuckets("many", 400)
	behind := oneBucket("behind-")
	require.Less(b, n.calls("CreateBucket")-created, 400.0, "the 400 were done before the measurement was")
	rig.Report(b, rig.Figure{
		What: "One bucket behind another namespace's 400; worst of 5", Value: behind.Percentile(100), Unit: "s",
		Target: rig.AtMost(2), Beside: "with nothing ahead of it", Baseline: idle.Percentile(100),
	})
}
