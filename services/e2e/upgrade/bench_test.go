package upgrade

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
	"github.com/pitcrew/pitcrew/services/internal/replica"
)

// BenchmarkListThroughConversion compares listing 500 clusters as v1beta1 with listing them as they are stored.
func BenchmarkListThroughConversion(b *testing.B) {
	w := newWorld(b)
	w.create(0, 500)
	list := func(version string) time.Duration {
		resource, started := kinds.Cluster.Type, time.Now()
		resource.Version = version
		body, err := resource.Request(w.World.Kube, "GET", kube.Ref{}).DoRaw(b.Context())
		took := time.Since(started)
		require.NoError(b, err)
		require.Equal(b, 500, bytes.Count(body, []byte(`"kind":"GarageCluster"`)))
		return took
	}
	var stored, converted time.Duration
	for b.Loop() {
		stored, converted = stored+list("v1beta2"), converted+list("v1beta1")
	}
	b.ReportMetric(stored.Seconds()*1000/float64(b.N), "stored-ms")
	b.ReportMetric(converted.Seconds()*1000/float64(b.N), "converted-ms")
	b.ReportMetric(float64(converted)/float64(stored), "ratio")
}

// BenchmarkMigration reports the time from the end of the settling wait, and the converter's peak memory.
func BenchmarkMigration(b *testing.B) {
	for _, count := range []int{500, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				w := newWorld(b)
				w.storeAsLegacy(count)
				w.install()
				for done := false; !done; <-time.After(250 * time.Millisecond) {
					progress := rig.Get(w.Space, kinds.StorageReport, replica.ReportName(kinds.Cluster.Type)).Status.Migration
					require.NotEqual(b, pitcrewapi.MigrationFailed, progress.Phase, progress.Message)
					if done = progress.Phase == pitcrewapi.MigrationSucceeded; done {
						b.ReportMetric(time.Since(progress.AgreedSince.Time).Seconds(), "migration-s")
					}
				}
				require.Equal(b, map[string]int{"v1beta2": count}, w.stored(b))
				memory, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.Process("converter").PID()))
				require.NoError(b, err)
				peak, err := strconv.Atoi(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(string(memory))[1])
				require.NoError(b, err)
				b.ReportMetric(float64(peak)/1024, "peak-MiB")
			}
		})
	}
}
