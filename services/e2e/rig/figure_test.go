package rig

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFiguresRow(t *testing.T) {
	for want, figure := range map[string]Figure{
		"| Get | 3.69 ms | ≤ 5 ms | 120 ms: the floor |": {
			What: "Get", Value: 3.692, Unit: "ms", Target: AtMost(5), Beside: "the floor", Baseline: 120.4,
		},
		"| Calls | 4.01 | ≤ 4, **missed** | |":    {What: "Calls", Value: 4.01, Target: AtMost(4)},
		"| Faster | 9 × | ≥ 10 ×, **missed** | |": {What: "Faster", Value: 9, Unit: "×", Target: AtLeast(10)},
		"| Writes | 0 | ≤ 0 | |":                  {What: "Writes", Target: AtMost(0)},
	} {
		assert.Equal(t, want, strings.Join(strings.Fields(figure.Row()), " "))
	}
}
