package plan

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAnIDTellsItsGenerationAndItsRequestOnlyToItsOwnKey(t *testing.T) {
	rpcSecret := strings.Repeat("ab", 32)
	own, other := LineageOf(rpcSecret, "home", "app"), LineageOf(rpcSecret, "home", "other")
	first := own.Next("GKfirst", "", 0)
	second := own.Next(first.ID, "march", 0)

	assert.Regexp(t, `^GK[0-9a-f]{24} [0-9a-f]{64}$`, second.ID+" "+second.Secret, "Garage 2.2 takes no other form")
	assert.Equal(t, []int{0, 1, 2, 5}, []int{
		own.Generation("GKfirst"), own.Generation(first.ID), own.Generation(second.ID), own.Generation(own.Next(second.ID, "", 2).ID),
	})
	assert.Equal(t, second, own.Pair(second.ID))
	assert.True(t, own.Serves(second.ID, "march"))
	assert.False(t, own.Serves(second.ID, "april"))
	assert.NotEqual(t, first.ID, own.Next("GKanother", "", 0).ID, "a key that is made again starts elsewhere")

	assert.Zero(t, other.Generation(second.ID))
	assert.Zero(t, own.Generation(second.ID[:10]+"9"+second.ID[11:]), "a generation cannot be forged")
	assert.Zero(t, LineageOf("short", "home", "app").Generation(second.ID))

	// Keys that are stored in Garage are found by this form, so it must never change.
	assert.Equal(t, "GK529700002d7f6c991fc31f31 cdbd526c", second.ID+" "+second.Secret[:8])
}
