package service

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// These tests are of the timing alone. The end-to-end tests run the same code on a real API server.

type sharedLease struct {
	sync.Mutex
	spec coordinationv1.LeaseSpec
}

// link is one replica's way to the Lease, which can be cut.
type link struct {
	*sharedLease
	cut atomic.Bool
	// overtaken makes the next write conflict.
	overtaken atomic.Bool
}

func (l *link) swap(_ context.Context, edit func(*coordinationv1.LeaseSpec) error) error {
	if l.cut.Load() {
		return errors.New("no route")
	}
	if l.overtaken.Swap(false) {
		return apierrors.NewConflict(coordinationv1.Resource("leases"), "l", errors.New("it has changed"))
	}
	l.Lock()
	defer l.Unlock()
	spec := l.spec.DeepCopy()
	err := edit(spec)
	if err == nil {
		l.spec = *spec
	}
	return err
}

// contest is a leader that keeps its Lease, and a standby that has waited for it for a minute.
type contest struct {
	link            *link
	leader          *lease
	resign          context.CancelFunc
	deposed, gained chan time.Time
}

func newContest(t *testing.T) contest {
	shared, log := new(sharedLease), slog.New(slog.DiscardHandler)
	c := contest{link: &link{sharedLease: shared}, deposed: make(chan time.Time, 1), gained: make(chan time.Time, 1)}
	c.leader = &lease{store: c.link, replica: "a", log: log}
	standby := &lease{store: &link{sharedLease: shared}, replica: "b", log: log}
	require.True(t, c.leader.acquire(t.Context()))
	var leading context.Context
	leading, c.resign = context.WithCancel(t.Context())
	go func() { c.leader.keepRenewing(leading); c.deposed <- time.Now() }()
	go func() { standby.acquire(t.Context()); c.gained <- time.Now() }()
	time.Sleep(time.Minute + time.Second)
	require.Empty(t, c.gained)
	require.Empty(t, c.deposed)
	return c
}

func TestALeaderThatIsCutOffStopsBeforeTheStandbyStarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, cut := newContest(t), time.Now()
		c.link.cut.Store(true)
		deposed := <-c.deposed
		assert.False(t, c.leader.fresh())
		gained := <-c.gained
		assert.GreaterOrEqual(t, gained.Sub(deposed), leaseDuration-leadFor)
		assert.LessOrEqual(t, gained.Sub(cut), leaseDuration+2*pollEvery)
	})
}

func TestAShortOutageKeepsTheLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newContest(t)
		c.link.cut.Store(true)
		time.Sleep(leadFor - renewEvery - pollEvery)
		c.link.cut.Store(false)
		time.Sleep(time.Minute)
		assert.Empty(t, c.deposed)
		assert.Empty(t, c.gained)
	})
}

func TestAReleasedLeaseIsTakenAtTheNextLook(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newContest(t)
		c.resign()
		stopped := <-c.deposed
		c.link.overtaken.Store(true)
		c.leader.release(t.Context())
		released := time.Now()
		assert.Less(t, released.Sub(stopped), pollEvery)
		assert.LessOrEqual(t, (<-c.gained).Sub(released), pollEvery)
	})
}

func TestDeletingTheLeaseMakesNoSecondLeader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newContest(t)
		c.link.Lock()
		c.link.spec = coordinationv1.LeaseSpec{}
		c.link.Unlock()
		time.Sleep(time.Minute)
		assert.Empty(t, c.gained)
		assert.Empty(t, c.deposed)
	})
}

func TestALeaderStopsOnceAnotherIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c, named := newContest(t), time.Now()
		require.NoError(t, c.link.swap(t.Context(), func(spec *coordinationv1.LeaseSpec) error {
			spec.HolderIdentity = new("c")
			return nil
		}))
		assert.LessOrEqual(t, (<-c.deposed).Sub(named), renewEvery)
	})
}
