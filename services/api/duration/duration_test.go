package duration_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/api/duration"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"7d": 168 * time.Hour, "1.5d": 36 * time.Hour, "1d12h": 36 * time.Hour, "-1d": -24 * time.Hour,
		" 2d\n": 48 * time.Hour, "90m": 90 * time.Minute, "100ms": 100 * time.Millisecond, "0": 0,
	} {
		have, err := duration.Parse(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, have, text)
	}
	for _, text := range []string{"", "7", "d", "7 d", "7days", "1w", "1.2.3d", "1e3d", "999999d"} {
		_, err := duration.Parse(text)
		assert.ErrorContains(t, err, "7d", text)
	}
}
