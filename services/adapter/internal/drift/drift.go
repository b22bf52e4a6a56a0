// Package drift decides when settled buckets and keys are worth another look. Garage has no change
// feed and each look costs it a call, so this goes by its write counters, and otherwise by a budget.
package drift

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/pitcrew/pitcrew/services/adapter/internal/connection"
	"github.com/pitcrew/pitcrew/services/adapter/internal/directory"
	"github.com/pitcrew/pitcrew/services/adapter/internal/garage/cache"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/work"
)

const (
	// ticksPerLook is how seldom the slow round looks at one object while the counters can be read.
	ticksPerLook = 6
	// usagePerTick is how many buckets of one Garage have their usage read in a tick, while objects are being written.
	usagePerTick = 8
	// Full sweeps may spend one call in this long on average, and this far ahead.
	callEvery  = 200 * time.Millisecond
	spendAhead = time.Minute
)

type sweeper struct {
	*directory.Directory
	tick  time.Duration
	queue *work.Queue
	// states holds a *state for each cluster. The queue lets one worker at a time at it.
	states sync.Map
}

type state struct {
	garage *cache.Cache
	// told is what the cluster's objects have last been told of it.
	told     told
	signs    cache.Signs
	lastTick time.Time
	ticks    int
	// round counts the slow round's looks, and usage is the buckets whose usage is still to be read.
	round int
	usage []kube.Ref
	// usageTurn is when the next of them may be read, if that has been booked.
	usageTurn time.Time
	// spentUntil is when the budget will have paid for the sweeps so far.
	spentUntil time.Time
	report     report
}

// told is what buckets and keys show of their cluster.
type told struct {
	down          bool
	s3            connection.S3
	webRootDomain string
}

// Loop returns the loop that watches over each cluster's buckets and keys, once per tick.
func Loop(d *directory.Directory, changes *connection.Changes, tick time.Duration) work.Loop {
	s := &sweeper{Directory: d, tick: tick, queue: work.NewQueue("Sweep")}
	changes.OnChange(s.queue.Add)
	return work.Loop{Queue: s.queue, Workers: 4, Handle: s.handle}
}

func (s *sweeper) handle(ctx context.Context, cluster kube.Ref) error {
	stored, known := s.states.LoadOrStore(cluster, new(state))
	st := stored.(*state)
	found, err := s.Connections.Open(ctx, cluster)
	if err != nil && st.told.down {
		found, err = s.Connections.Probe(ctx, cluster)
	}
	was := st.told
	switch {
	case fault.Is(err, reason.ClusterNotFound):
		s.states.Delete(cluster)
		s.revisit(cluster, nil)
		return nil
	case err != nil: // What is Ready stays so: its bucket is no less there.
		st.told.down = true
		if f := fault.Of(err); f.Reason == reason.ClusterNotReady {
			return f.After(connection.RetryEvery)
		}
		return err
	}

	st.told = told{s3: found.S3, webRootDomain: found.WebRootDomain}
	if was.down {
		s.WakeUnsettled(ctx, cluster)
	}
	if was.down = false; known && was != st.told {
		s.revisit(cluster, nil)
	}
	if time.Since(st.lastTick) >= s.tick*9/10 {
		st.lastTick = time.Now()
		s.look(ctx, cluster, st, found.Garage)
	}
	s.queue.After(cluster, time.Until(st.lastTick.Add(s.tick)))
	return s.publish(ctx, cluster, &st.report, found.Garage)
}

func (s *sweeper) look(ctx context.Context, cluster kube.Ref, st *state, g *cache.Cache) {
	signs := g.Signs(ctx, s.tick*8/10)
	if st.garage != g {
		st.garage, st.signs = g, signs
	}
	if now := time.Now(); signs.Foreign != st.signs.Foreign && st.spentUntil.Before(now.Add(spendAhead)) {
		st.signs.Foreign = signs.Foreign
		calls := s.revisit(cluster, g)
		st.spentUntil = now.Add(max(0, st.spentUntil.Sub(now)) + time.Duration(calls)*callEvery)
		return
	}
	if signs.Usage != st.signs.Usage && len(st.usage) == 0 {
		st.signs.Usage, st.usage = signs.Usage, s.byUrgency(cluster)
	}
	for _, ref := range st.dueForUsage(g, s.tick) {
		s.revisitBucket(ref, g)
	}
	if st.ticks++; signs.Blind || st.ticks%ticksPerLook == 0 {
		s.lookAtNext(cluster, st, g)
	}
}

// dueForUsage takes the buckets whose usage is to be read now.
func (st *state) dueForUsage(g *cache.Cache, tick time.Duration) (due []kube.Ref) {
	count := min(len(st.usage), usagePerTick)
	if count > 0 && st.usageTurn.IsZero() {
		st.usageTurn = g.Book(tick * 9 / 10 * time.Duration(count) / usagePerTick) // Ticks can be that close.
	}
	if time.Now().Before(st.usageTurn) {
		return nil
	}
	due, st.usage, st.usageTurn = st.usage[:count], st.usage[count:], time.Time{}
	return due
}

// lookAtNext is the slow round, which finds whatever the counters hide: each object in turn, and then the lists.
func (s *sweeper) lookAtNext(cluster kube.Ref, st *state, g *cache.Cache) {
	buckets, keys := s.BucketsIn.Get(cluster), s.KeysIn.Get(cluster)
	switch turn := st.round % (len(buckets) + len(keys) + 1); {
	case turn < len(buckets):
		s.revisitBucket(buckets[turn].Ref, g)
	case turn < len(buckets)+len(keys):
		s.revisitKey(keys[turn-len(buckets)].Ref, g)
	default:
		g.Relist()
	}
	st.round++
}

// byUrgency returns the buckets with a quota before the rest.
func (s *sweeper) byUrgency(cluster kube.Ref) []kube.Ref {
	var limited, rest []kube.Ref
	for _, bucket := range s.BucketsIn.Get(cluster) {
		if bucket.Facts.HasQuota {
			limited = append(limited, bucket.Ref)
		} else {
			rest = append(rest, bucket.Ref)
		}
	}
	return slices.Concat(limited, rest)
}

// revisit queues all of a cluster's objects behind users' changes, and returns how many. Given a mirror, each is read from Garage again.
func (s *sweeper) revisit(cluster kube.Ref, g *cache.Cache) int {
	buckets, keys := s.BucketsIn.Get(cluster), s.KeysIn.Get(cluster)
	for _, bucket := range buckets {
		s.revisitBucket(bucket.Ref, g)
	}
	for _, key := range keys {
		s.revisitKey(key.Ref, g)
	}
	return len(buckets) + len(keys)
}

func (s *sweeper) revisitBucket(ref kube.Ref, g *cache.Cache) {
	if entry := s.Buckets.Get(ref); entry != nil && g != nil {
		g.ForgetBucket(entry.Facts.ID)
	}
	s.BucketQueue.Later(ref)
}

func (s *sweeper) revisitKey(ref kube.Ref, g *cache.Cache) {
	if entry := s.Keys.Get(ref); entry != nil && g != nil {
		g.ForgetKey(entry.Facts.ID)
	}
	s.KeyQueue.Later(ref)
}
