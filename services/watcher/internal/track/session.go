package track

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// Session is one unbroken stretch of publishing. It starts from what the streams hold,
// so any trouble with the bus is handled by starting another session.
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

	// earlier holds each stream as the session before left it.
	earlier map[feed.Stream]*stream
}

// Run publishes until ctx ends or the bus fails.
func (s *Session) Run(ctx context.Context) error {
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
	// The first purge comes before anything is published, since a purge is what makes room in a full stream.
	purge := func(ctx context.Context) error {
		legacy := &stream{Stream: feed.Legacy, js: s.JetStream}
		publicErr := public.purge(ctx, s.Retention)
		legacyErr := legacy.purge(ctx, s.Retention)
		internalErr := internal.purge(ctx, min(s.Retention, time.Hour))
		return errors.Join(publicErr, legacyErr, internalErr)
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
			group.Go(func() error { return l.dropUnwatched(ctx, l.unwatched) })
		}
	}
	return group.Wait()
}

// source identifies the Kubernetes cluster, since a resource version means nothing in another.
func (s *Session) source(ctx context.Context) (string, error) {
	system, err := kube.Namespace.Get(ctx, s.Kube, kube.Ref{Name: "kube-system"})
	if err != nil {
		return "", err
	}
	if system == nil {
		return "", errors.New("the API server has not made the kube-system namespace yet")
	}
	return string(system.Object.UID), nil
}

func (s *Session) watchers(streams ...*stream) []watcher {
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
					ledger: l, client: s.Kube, log: s.Log.With("kind", l.descriptor.Kind), crdChanged: wake,
					published: func() {},
					query: kube.Query{
						Namespace: namespace, Selector: l.descriptor.Selector, MetadataOnly: l.descriptor.MetadataOnly,
					},
				}
				if l.descriptor.Type == kube.CRD.Type {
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
