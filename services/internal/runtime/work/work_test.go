package work

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// runFor runs a loop on the test's own clock, and checks that it leaves no goroutine behind.
func runFor(t *testing.T, d time.Duration, loop Loop) {
	ctx, cancel := context.WithTimeout(t.Context(), d)
	defer cancel()
	defer loop.Queue.Close()
	loop.Run(ctx, "test", slog.New(slog.DiscardHandler), func(context.Context) error { return nil })
}

func TestAnErrorsClassDecidesItsRetries(t *testing.T) {
	for name, tc := range map[string]struct {
		handle func() error
		passes int
	}{
		"success is not retried":       {func() error { return nil }, 1},
		"a terminal fault is not":      {func() error { return fault.Terminal("R", "c", "") }, 1},
		"a wait backs off from 2 s":    {func() error { return fault.Waiting("R", "c", "") }, 3},
		"a wait may name its delay":    {func() error { return fault.Waiting("R", "c", "").After(3 * time.Second) }, 4},
		"anything else backs off fast": {func() error { return errors.New("oops") }, 7},
		"and so does a panic":          {func() error { panic("oops") }, 7},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				queue, passes := NewQueue("Thing"), 0
				queue.Add(t.Context(), kube.Ref{Name: "a"})
				runFor(t, 10*time.Second, Loop{
					Queue: queue, Handle: func(context.Context, kube.Ref) error { passes++; return tc.handle() },
				})
				assert.Equal(t, tc.passes, passes)
			})
		})
	}
}

func TestAUsersChangeGoesAheadOfASweep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue, order := NewQueue("Thing"), ""
		for _, name := range []string{"a", "b", "c", "U"} {
			queue.Add(t.Context(), kube.Ref{Name: name})
		}
		runFor(t, time.Second/2, Loop{Queue: queue, Urgent: func(ref kube.Ref) bool { return ref.Name == "U" },
			Handle: func(ctx context.Context, ref kube.Ref) error {
				order += ref.Name
				if ref.Name == "a" {
					queue.Add(ctx, kube.Ref{Name: "V"})
				}
				time.Sleep(time.Millisecond)
				return nil
			}})
		assert.Equal(t, "UaVbc", order)
	})
}

func TestABacklogWaitsForUsersOfAJoinedQueueButNotForItsSweeps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		buckets, keys, start := NewQueue("Bucket"), NewQueue("Key"), time.Now()
		Join(buckets, keys)
		keys.Add(t.Context(), kube.Ref{Name: "user"})
		keys.Later(kube.Ref{Name: "key sweep"})
		buckets.Later(kube.Ref{Name: "bucket sweep"})
		var (
			began   sync.Map
			running sync.WaitGroup
		)
		for _, queue := range []*Queue{keys, buckets} {
			running.Go(func() {
				runFor(t, time.Second/2, Loop{Queue: queue, Handle: func(_ context.Context, ref kube.Ref) error {
					began.Store(ref.Name, time.Since(start))
					time.Sleep(100 * time.Millisecond)
					return nil
				}})
			})
			synctest.Wait()
		}
		running.Wait()
		for _, name := range []string{"key sweep", "bucket sweep"} {
			at, _ := began.Load(name)
			assert.Equal(t, 100*time.Millisecond, at, name)
		}
	})
}

func TestANameThatAWorkerHasJustTakenHoldsBacklogsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		buckets, keys := NewQueue("Bucket"), NewQueue("Key")
		Join(buckets, keys)
		keys.Add(t.Context(), kube.Ref{Name: "user"})
		for _, queue := range []*Queue{buckets, keys} {
			queue.prepare(Loop{Workers: 2})
			queue.Later(kube.Ref{Name: "sweep"})
		}
		taken, _ := keys.begin()
		for _, queue := range []*Queue{buckets, keys} {
			_, began := queue.begin()
			assert.False(t, began)
		}

		keys.end(taken.ref)
		for _, queue := range []*Queue{buckets, keys} {
			_, began := queue.begin()
			assert.True(t, began)
		}
	})
}
