package layout

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/adapter/internal/garage"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

func TestARefillIsProvedOnItsNodeAlone(t *testing.T) {
	s := newScene(t)
	delete(s.Workers, "b")
	var progress Progress
	look := func() *Progress {
		s.Now = s.Now.Add(3 * time.Second)
		progress = VerifyRefill("a", progress.Drain, s.Observation)
		return &progress
	}
	assert.Equal(t, []string{"a"}, look().Repair)
	s.repair(garage.Done, "a")
	s.resync("a").PersistentErrors = 1
	require.Equal(t, reason.BlockErrors, look().Waiting.Reason)
	s.resync("a").PersistentErrors = 0
	require.Equal(t, reason.CopyingBlocks, look().Waiting.Reason)
	assert.Nil(t, look().Waiting)

	assert.NotNil(t, VerifyRefill("without a role", nil, s.Observation).Waiting)
}
