package track

import (
	"context"
	"errors"
	"time"

	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
)

// streamSet is the streams of state, as one run of a session found them.
type streamSet struct {
	public, internal, legacy *stream
	retention                time.Duration
}

func (set streamSet) all() []*stream { return []*stream{set.public, set.internal, set.legacy} }

// open makes and reads the streams, and records their position. It fails after deleting any that cannot be trusted.
func (s *Session) open(ctx context.Context) (set streamSet, err error) {
	server := serverOf(s.JetStream.Conn())
	if err := bus.DropUnwritable(ctx, s.JetStream); err != nil {
		return set, err
	}
	if err := bus.EnsureStreams(ctx, s.JetStream, s.Limits); err != nil {
		return set, err
	}
	source, err := s.source(ctx)
	if err != nil {
		return set, err
	}
	known, err := s.readPosition(ctx)
	if err != nil {
		return set, err
	}
	set, err = s.loadAll(ctx, source)
	if err != nil {
		return set, err
	}
	var rebuilt []error
	for _, st := range set.all() {
		if doubt := known.doubt(st.Stream, st.mark(), server); doubt != "" {
			rebuilt = append(rebuilt, s.startOver(ctx, st.Stream, doubt))
		}
	}
	if rebuilt != nil {
		return set, errors.Join(rebuilt...)
	}

	s.server = server
	s.streams.Store(new(set.all()))
	return set, s.writePosition(ctx, s.position(false))
}

func (s *Session) loadAll(ctx context.Context, source string) (set streamSet, err error) {
	set.retention = s.Retention
	set.public, err = s.load(ctx, feed.Changes, source)
	if err != nil {
		return set, err
	}
	set.internal, err = s.load(ctx, bus.Internal, source)
	if err != nil {
		return set, err
	}
	set.legacy, err = s.loadLegacy(ctx)
	return set, err
}

// prepareRoom comes before anything is published, since a stream may be full, or hold too much for a lowered limit.
func (s *Session) prepareRoom(ctx context.Context, set streamSet) error {
	if err := set.purge(ctx); err != nil {
		return err
	}
	for _, st := range set.all() {
		if err := st.makeRoom(ctx); err != nil {
			return err
		}
		if st.overfull() {
			return s.startOver(ctx, st.Stream, "holds more whole objects than --stream-size has room for")
		}
	}
	return bus.EnsureStreams(ctx, s.JetStream, s.Limits)
}

func (set streamSet) purge(ctx context.Context) error {
	publicErr := set.public.purge(ctx, set.retention)
	legacyErr := set.legacy.purge(ctx, set.retention)
	internalErr := set.internal.purge(ctx, min(set.retention, time.Hour))
	return errors.Join(publicErr, legacyErr, internalErr)
}

// checkStore fails if NATS can no longer write some stream. The next run then makes that stream again.
func (set streamSet) checkStore(ctx context.Context) error {
	if err := bus.DropUnwritable(ctx, set.internal.js); err != nil {
		return err
	}
	set.internal.maintenance.Lock()
	defer set.internal.maintenance.Unlock()
	return bus.CheckDirectory(ctx, set.internal.js, bus.Internal)
}
