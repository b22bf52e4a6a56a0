package garage

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A sample is read whatever lines come before it, and no page yields a value that is not a count.
func FuzzMetrics(f *testing.F) {
	f.Add("# HELP garage_replication_factor copies 3\n# TYPE garage_replication_factor gauge", "key", uint32(7))
	f.Add("garage_replication_factor NaN\na +Inf\nb -1\nc 1e300", "a b", uint32(0))
	f.Add("<html>\r\n 1\r\nx 2\r", `"} 5`, uint32(math.MaxUint32))
	f.Fuzz(func(t *testing.T, before, label string, count uint32) {
		series := fmt.Sprintf("table_internal_update_counter{table_name=%q}", label)
		samples := parseMetrics(fmt.Sprintf("%s\n%s %d\n", before, series, count))
		require.Contains(t, samples, series)
		require.Equal(t, float64(count), samples[series])
		for name, value := range samples {
			require.False(t, strings.HasPrefix(name, "#"), "%q is a comment", name)
			require.True(t, value >= 0 && value < math.MaxInt64, "%q is %v, which does not convert to a count", name, value)
		}
	})
}
