package upgrade

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/programs"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/upgrade/replica"
)

// BenchmarkListThroughConversion compares listing 500 clusters as v1beta1 with listing them as they are stored.
// The API server's cache, which is on by default, converts each object once and not once a list.
func BenchmarkListThroughConversion(b *testing.B) {
	b.Run("cached", func(b *testing.B) { listThroughConversion(b, "") })
	b.Run("uncached", func(b *testing.B) {
		usual := rig.Amend
		defer func() { rig.Amend = usual }()
		rig.Amend = func(program string, flags []string) []string {
			if program == programs.APIServer {
				return append(flags, "--watch-cache-sizes="+catalog.Cluster.CRDName()+"#0")
			}
			return flags
		}
		listThroughConversion(b, ", cache off")
	})
}

func listThroughConversion(b *testing.B, how string) {
	const lists = 15
	w := newWorld(b)
	w.create(0, 500)
	conversions := func() float64 {
		return rig.Sum(w.kubectl("", "get", "--raw", "/metrics"),
			"apiserver_crd_conversion_webhook_duration_seconds_count", `to_version="v1beta1"`)
	}
	list := func(version string) float64 {
		resource := catalog.Cluster.Type
		resource.Version = version
		return 1000 * rig.Sample(lists, func(int) {
			body, err := resource.Request(w.World.Kube, "GET", kube.Ref{}).DoRaw(b.Context())
			require.NoError(b, err)
			require.Equal(b, 500, bytes.Count(body, []byte(`"kind":"GarageCluster"`)))
		}).Percentile(50)
	}
	before := conversions()
	stored, converted := list("v1beta2"), list("v1beta1")
	about := "500 clusters listed as v1beta1" + how
	rig.Report(b, rig.Figure{What: about + ": median", Value: converted, Unit: "ms", Beside: "as stored", Baseline: stored})
	rig.Report(b, rig.Figure{
		What: about + ": against as stored", Value: converted / stored, Unit: "×", Target: rig.AtMost(3),
	})
	rig.Report(b, rig.Figure{What: about + ": webhook calls per list", Value: (conversions() - before) / lists})
}

// BenchmarkMigration takes the time from the end of the settling wait.
func BenchmarkMigration(b *testing.B) {
	migrate := func(b *testing.B, count int) (took, created, peak float64) {
		w := newWorld(b)
		created = rig.Took(func() { w.storeAsLegacy(count) })
		w.install()
		for ; took == 0; <-time.After(250 * time.Millisecond) {
			progress := rig.Get(w.Space, catalog.StorageReport, replica.ReportName(catalog.Cluster.Type)).Status.Migration
			require.NotEqual(b, pitcrewapi.MigrationFailed, progress.Phase, progress.Message)
			if progress.Phase == pitcrewapi.MigrationSucceeded {
				took = time.Since(progress.AgreedSince.Time).Seconds()
			}
		}
		require.Equal(b, map[string]int{"v1beta2": count}, w.stored(b))
		return took, created, rig.MemoryMiB(b, w.Process("converter").PID(), "VmHWM")
	}
	const few, many = 500, 2000
	var small float64
	b.Run(fmt.Sprint(few), func(b *testing.B) { _, _, small = migrate(b, few) })
	b.Run(fmt.Sprint(many), func(b *testing.B) {
		took, created, peak := migrate(b, many)
		rig.Report(b, rig.Figure{
			What: "2000 clusters migrated", Value: took, Unit: "s", Target: rig.AtMost(60), Beside: "creating them",
			Baseline: created,
		})
		rig.Report(b, rig.Figure{
			What: "2000 clusters migrated: the converter's peak memory", Value: peak, Unit: "MiB", Beside: "with 500",
			Baseline: small,
		})
	})
}
