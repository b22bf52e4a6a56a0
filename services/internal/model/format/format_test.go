package format

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSize(t *testing.T) {
	assert.Equal(t, []string{"12 B", "1.0 KiB", "1.5 GiB", "8.0 EiB"}, []string{
		Size(12), Size(1024), Size(3 << 29), Size(math.MaxInt64),
	})
}

func TestRights(t *testing.T) {
	assert.Equal(t, []string{"none", "read,owner"}, []string{Rights(false, false, false), Rights(true, false, true)})
}
