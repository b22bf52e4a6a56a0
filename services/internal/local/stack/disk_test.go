package stack

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheStreamsFitTheDisk(t *testing.T) {
	for room, want := range map[int64]int64{100 << 30: 1 << 30, 4 << 30: 1 << 30, 1_900_000_000: 256 << 20, 32 << 20: 8 << 20} {
		size, fits := streamSizeFor(room)
		assert.True(t, fits, room)
		assert.Equal(t, want, size, room)
	}
	_, fits := streamSizeFor(31 << 20)
	assert.False(t, fits)
}
