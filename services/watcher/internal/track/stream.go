package track

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/metric"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/watcher/internal/change"
	"github.com/pitcrew/pitcrew/services/watcher/internal/room"
)

// stream is one stream as a session found it.
type stream struct {
	feed.Stream
	js          jetstream.JetStream
	log         *slog.Logger
	incarnation string
	horizon     atomic.Uint64
	// acknowledged is a sequence that the stream is known to have reached.
	acknowledged atomic.Uint64
	// ledgers is nil for the legacy stream, which the converter writes. seen is how far that stream has come.
	ledgers map[string]*ledger
	seen    atomic.Pointer[mark]

	// maintenance is held by whoever removes messages, or rewrites the stream's metadata.
	maintenance sync.Mutex
	limit       int64
	// used is about how many bytes the stream holds. Once that is more than trimAt, grown asks for a trim.
	used, trimAt atomic.Int64
	grown        chan struct{}
	trimmed      metric.Int64Counter

	shares *room.Shares
	// omitted counts the objects that were left out. reducible is the size of the latest changes that are not bare.
	omitted, reducible atomic.Int64
	// pastShare holds the namespaces about which a warning has been logged.
	pastShare sync.Map
}

func (s *Session) newStream(of feed.Stream) *stream {
	limit := s.Limits.Of(of.Name)
	st := &stream{
		Stream: of, js: s.JetStream, log: s.Log.With("stream", of.Name), limit: limit, grown: make(chan struct{}, 1),
		trimmed: s.trimmed, shares: room.NewShares(limit),
	}
	st.trimAt.Store(room.TrimAbove(limit))
	return st
}

// mark returns how far the stream is known to have come.
func (s *stream) mark() mark {
	if seen := s.seen.Load(); seen != nil {
		return *seen
	}
	return mark{Incarnation: s.incarnation, Sequence: s.acknowledged.Load()}
}

// noteExtent records how far a stream has come that we do not write. Within one incarnation the mark never goes back.
func (s *stream) noteExtent(now feed.Extent) {
	if was := s.mark(); was.Incarnation != now.Incarnation || was.Sequence < now.Last {
		s.seen.Store(&mark{Incarnation: now.Incarnation, Sequence: now.Last})
	}
}

// acknowledge raises acknowledged to a sequence. The ledgers of all kinds call it concurrently.
func (s *stream) acknowledge(sequence uint64) {
	for known := s.acknowledged.Load(); known < sequence && !s.acknowledged.CompareAndSwap(known, sequence); {
		known = s.acknowledged.Load()
	}
}

var errLoaded = errors.New("loaded")

// load reads a stream's snapshot into one ledger per kind.
func (s *Session) load(parent context.Context, of feed.Stream, source string) (*stream, error) {
	st := s.newStream(of)
	st.ledgers = map[string]*ledger{}
	for _, descriptor := range catalog.Watched {
		if catalog.StreamOf(descriptor.Type) == of {
			st.ledgers[descriptor.Kind] = s.newLedger(descriptor, st, source)
		}
	}
	ctx, fail := context.WithCancelCause(parent)
	defer fail(nil)
	var end feed.Cursor
	checkpointed := false
	config := feed.FollowConfig{Filter: feed.Filter{Stream: of}, Tombstones: true, OnError: fail}
	err := feed.Follow(ctx, s.JetStream.Conn(), config, func(_ context.Context, event feed.Event) error {
		if l := st.ledgers[event.Change.GetKind()]; l != nil {
			ref := kube.Ref{Namespace: event.Change.GetNamespace(), Name: event.Change.GetName()}
			l.remember(ref, record{
				Last: change.LastOf(event.Change), sequence: event.Cursor.Sequence, footprint: st.footprintOf(event.Change),
			})
		}
		if l := st.ledgers[event.Checkpoint.GetKind()]; l != nil {
			checkpointed = true
			l.resume(event.Checkpoint, event.Cursor.Sequence)
		}
		end = event.Cursor
		if event.Type == feed.Synced {
			return errLoaded
		}
		return nil
	})
	if !errors.Is(err, errLoaded) {
		return nil, fmt.Errorf("read %s: %w", of.Name, errors.Join(context.Cause(ctx), err))
	}
	st.incarnation = end.Incarnation
	st.acknowledged.Store(end.Sequence)
	if !checkpointed && end.Sequence > 0 {
		return nil, s.startOver(ctx, of, "has lost its checkpoints")
	}
	return st, nil
}

// loadLegacy looks at the legacy stream, which the watcher only keeps in order.
func (s *Session) loadLegacy(ctx context.Context) (*stream, error) {
	handle, err := s.JetStream.Stream(ctx, feed.Legacy.Name)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", feed.Legacy.Name, err)
	}
	st := s.newStream(feed.Legacy)
	st.noteExtent(feed.ExtentOf(handle.CachedInfo()))
	return st, nil
}

// startOver deletes a stream that cannot be gone on with, so that the next session rebuilds it. A stream that was
// purged or put back to an earlier state may have lost deletions, and may use sequences again that readers have passed.
// The rebuilt stream has a new incarnation, which tells the readers to start over too.
func (s *Session) startOver(ctx context.Context, of feed.Stream, cause string) error {
	err := s.JetStream.DeleteStream(ctx, of.Name)
	return errors.Join(fmt.Errorf("%s is being rebuilt: it %s", of.Name, cause), err)
}

func (s *Session) newLedger(descriptor catalog.Descriptor, st *stream, source string) *ledger {
	l := &ledger{
		descriptor: descriptor, stream: st, source: source, objects: map[kube.Ref]record{}, scopes: map[string]*scope{},
	}
	namespaces := s.Namespaces
	if descriptor.ClusterScoped || len(namespaces) == 0 {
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
		s := cmp.Or(l.scopes[""], l.scopes[ref.Namespace])
		if last.ahead && s != nil && !reached(s.replayUntil, last.ResourceVersion) {
			s.replayUntil = last.ResourceVersion
		}
	}
}

// unwatched reports whether an object lies in a namespace that is no longer watched.
func (l *ledger) unwatched(ref kube.Ref) bool {
	return l.scopes[""] == nil && l.scopes[ref.Namespace] == nil
}
