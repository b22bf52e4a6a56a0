package service

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

// switchedGate returns a gate that is closed for the given cause until its switch is turned on.
func switchedGate(name string, cause error) (Gate, *atomic.Bool) {
	open := new(atomic.Bool)
	return Gate{
		Name: name,
		Closed: func() error {
			if open.Load() {
				return nil
			}
			return cause
		},
		Wait: func(ctx context.Context) error {
			for !open.Load() && Sleep(ctx, time.Second) {
			}
			return ctx.Err()
		},
	}, open
}

func TestAServiceActsOnlyWhileAllGatesAreOpenAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		feed, feedOpen := switchedGate("feed", errors.New("stale"))
		lease, leaseOpen := switchedGate("lease", errStandby)
		passed := make(chan error, 1)
		feedOpen.Store(true)
		go func() { passed <- gates{feed, lease}.wait(t.Context()) }()
		synctest.Wait()

		feedOpen.Store(false)
		leaseOpen.Store(true)
		time.Sleep(time.Minute)
		assert.Empty(t, passed, "the feed went stale while the Lease was awaited")

		feedOpen.Store(true)
		assert.NoError(t, <-passed)
	})
}

func TestReadinessNamesTheClosedGateAndAStandbyIsReady(t *testing.T) {
	feed, feedOpen := switchedGate("feed", errors.New("stale"))
	lease, _ := switchedGate("lease", errStandby)
	assert.EqualError(t, gates{feed, lease}.ready(), "gate feed is closed: stale")

	feedOpen.Store(true)
	assert.NoError(t, gates{feed, lease}.ready())
}
