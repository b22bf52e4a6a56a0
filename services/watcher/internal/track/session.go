package track

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/bus"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
	"github.com/pitcrew/pitcrew/services/watcher/internal/catalog"
	"github.com/pitcrew/pitcrew/services/watcher/internal/change"
)

// Session is one unbroken stretch of publishing. It starts from what the streams hold and from
// nothing else, so starting another is the one answer to every trouble with the bus.
type Session struct {
	JetStream jetstream.JetStream
	Kube      *kube.Client
	Log       *slog.Logger
	Limits    bus.StreamLimits
	// Namespaces limits the watches; empty means all.
	Namespaces []string
	// Retention is how long a deleted object's history stays on the public streams.
	Retention time.Duration
	// Started is called once the streams have been read.
	Started func()
}

// stream is one stream as a session found it.
type stream struct {
	feed.Stream
	js          jetstream.JetStream
	incarnation string
	horizon     atomic.Uint64
	ledgers     map[string]*ledger
}

// Run publishes until ctx ends or the bus fails.
func (s Session) Run(ctx context.Context) error {
	reconnects := s.JetStream.Conn().Stats().Reconnects
	if err := bus.EnsureStreams(ctx, s.JetStream, s.Limits); err != nil {
		return err
	}
	source, err := s.source(ctx)
	if err != nil {
		return err
	}
	public, err := s.load(ctx, feed.Changes, source)
	if err != nil {
		return err
	}
	internal, err := s.load(ctx, bus.Internal, source)
	if err != nil {
		return err
	}
	// Before anything is published, since a purge is what makes room in a full stream.
	purge := func(ctx context.Context) error {
		legacy := &stream{Stream: feed.Legacy, js: s.JetStream}
		return errors.Join(public.purge(ctx, s.Retention), legacy.purge(ctx, s.Retention), internal.purge(ctx, min(s.Retention, time.Hour)))
	}
	if err := purge(ctx); err != nil {
		return err
	}
	s.Started()

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return every(ctx, min(time.Hour, s.Retention/4), purge) })
	group.Go(func() error { // NATS may have come back empty, and a quiet system would not notice until the next heartbeat.
		return every(ctx, 200*time.Millisecond, func(context.Context) error {
			if s.JetStream.Conn().Stats().Reconnects != reconnects {
				return errors.New("the connection to NATS was lost")
			}
			return nil
		})
	})
	for _, w := range s.watchers(public, internal) {
		group.Go(func() error { return w.run(ctx) })
	}
	for _, st := range []*stream{public, internal} {
		for _, l := range st.ledgers {
			group.Go(func() error { return every(ctx, feed.CheckpointInterval, l.checkpoint) })
			group.Go(func() error { return l.prune(ctx, "", l.unwatched) })
		}
	}
	return group.Wait()
}

// source identifies the Kubernetes cluster, since a resource version means nothing in another.
func (s Session) source(ctx context.Context) (string, error) {
	system, err := kinds.Namespace.Get(ctx, s.Kube, kube.Ref{Name: "kube-system"})
	if err != nil {
		return "", err
	}
	if system == nil {
		return "", errors.New("the API server has not made the kube-system namespace yet")
	}
	return string(system.Object.UID), nil
}

var errLoaded = errors.New("loaded")

// load reads a stream's snapshot into one ledger per kind.
func (s Session) load(parent context.Context, of feed.Stream, source string) (*stream, error) {
	st := &stream{Stream: of, js: s.JetStream, ledgers: map[string]*ledger{}}
	for _, entry := range catalog.Entries {
		if bus.StreamOf(entry.Type) == of {
			st.ledgers[entry.Kind] = s.newLedger(entry, st, source)
		}
	}
	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	var end feed.Cursor
	checkpointed := false
	err := feed.Follow(ctx, s.JetStream.Conn(), feed.FollowConfig{Filter: feed.Filter{Stream: of}, Tombstones: true, OnError: fail},
		func(_ context.Context, event feed.Event) error {
			if l := st.ledgers[event.Change.GetKind()]; l != nil {
				ref := kube.Ref{Namespace: event.Change.GetNamespace(), Name: event.Change.GetName()}
				l.objects[ref] = record{Last: change.LastOf(event.Change), sequence: event.Cursor.Sequence}
			}
			if l := st.ledgers[event.Checkpoint.GetKind()]; l != nil {
				checkpointed = true
				l.resume(event.Checkpoint, event.Cursor.Sequence)
			}
			if end = event.Cursor; event.Type == feed.Synced {
				return errLoaded
			}
			return nil
		})
	if !errors.Is(err, errLoaded) {
		return nil, fmt.Errorf("read %s: %w", of.Name, errors.Join(context.Cause(ctx), err))
	}
	st.incarnation = end.Incarnation
	if !checkpointed && end.Sequence > 0 {
		return nil, s.startOver(ctx, of)
	}
	return st, nil
}

// startOver replaces a stream that someone has purged. Deletions may have gone with the purge, so
// readers must start over too, and a new incarnation is what tells them.
func (s Session) startOver(ctx context.Context, of feed.Stream) error {
	return errors.Join(fmt.Errorf("%s has lost its checkpoints and is being rebuilt", of.Name), s.JetStream.DeleteStream(ctx, of.Name))
}

func (s Session) newLedger(entry catalog.Entry, st *stream, source string) *ledger {
	l := &ledger{entry: entry, stream: st, source: source, objects: map[kube.Ref]record{}, scopes: map[string]*scope{}}
	namespaces := s.Namespaces
	if entry.ClusterScoped || len(namespaces) == 0 {
		namespaces = []string{""}
	}
	for _, namespace := range namespaces {
		l.scopes[namespace] = &scope{health: behind, message: "the watch is starting"}
	}
	return l
}

// resume takes up where a checkpoint left off. The snapshot's objects are all loaded by then.
func (l *ledger) resume(c *pitcrewv1.Checkpoint, sequence uint64) {
	l.checkpointSeq = sequence
	if c.GetSource() != l.source {
		return
	}
	for namespace, s := range l.scopes {
		s.resourceVersion = c.GetResourceVersions()[namespace]
	}
	for ref, last := range l.objects {
		last.ahead = last.sequence > sequence
		l.objects[ref] = last
	}
}

// unwatched reports whether an object lies in a namespace that is no longer watched.
func (l *ledger) unwatched(ref kube.Ref) bool {
	return l.scopes[""] == nil && l.scopes[ref.Namespace] == nil
}

func (s Session) watchers(streams ...*stream) []watcher {
	var (
		watchers []watcher
		wakers   []chan struct{}
	)
	wakeAll := func() {
		for _, wake := range wakers {
			select {
			case wake <- struct{}{}:
			default:
			}
		}
	}
	for _, st := range streams {
		for _, l := range st.ledgers {
			for namespace := range l.scopes {
				wake := make(chan struct{}, 1)
				w := watcher{
					ledger: l, client: s.Kube, log: s.Log.With("kind", l.entry.Kind), crdChanged: wake, published: func() {},
					query: kube.Query{Namespace: namespace, Selector: l.entry.Selector, MetadataOnly: l.entry.MetadataOnly},
				}
				if l.entry.Type == kinds.CRD.Type {
					w.published = wakeAll
				}
				watchers, wakers = append(watchers, w), append(wakers, wake)
			}
		}
	}
	return watchers
}

func every(ctx context.Context, interval time.Duration, do func(context.Context) error) error {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-ticker.C:
			if err := do(ctx); err != nil {
				return err
			}
		}
	}
}
