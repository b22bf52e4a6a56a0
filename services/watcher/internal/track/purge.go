package track

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// purge forgets objects that were deleted more than retention ago. It takes two rounds. The first removes what comes
// before a tombstone, so that no snapshot can hold the object without it, and moves the horizon past it, so that no
// reader can lose it without being able to tell. The second removes the tombstone.
func (s *stream) purge(ctx context.Context, retention time.Duration) error {
	handle, err := s.js.Stream(ctx, s.Name)
	if err != nil {
		return err
	}
	announced := feed.ExtentOf(handle.CachedInfo()).Horizon
	horizon := announced
	for next := uint64(1); ; {
		tombstone, err := handle.GetMsg(ctx, next, jetstream.WithGetMsgSubject(s.Tombstones()))
		if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && tombstone.Sequence > announced && time.Since(tombstone.Time) < retention {
			break
		}
		if err == nil {
			err = s.forget(ctx, handle, tombstone, tombstone.Sequence <= announced)
		}
		if err != nil {
			return fmt.Errorf("purge %s: %w", s.Name, err)
		}
		horizon, next = max(horizon, tombstone.Sequence), tombstone.Sequence+1
	}
	if s.horizon.Store(horizon); horizon == announced {
		return nil
	}
	return bus.SetHorizon(ctx, s.js, s.Stream, horizon)
}

// forget purges a name's messages before a tombstone, and that too if whole. A later object of that name keeps its own.
func (s *stream) forget(ctx context.Context, handle jetstream.Stream, tombstone *jetstream.RawStreamMsg, whole bool) error {
	var c pitcrewv1.Change
	if proto.Unmarshal(tombstone.Data, &c) != nil {
		return nil // Not ours; readers pass over it too.
	}
	keepFrom := tombstone.Sequence
	if whole {
		keepFrom++
	} else if keepFrom == 1 { // Nothing is before it, and NATS would take this for no bound.
		return nil
	}
	if l := s.ledgers[c.GetKind()]; l != nil && whole {
		l.mu.Lock()
		defer l.mu.Unlock()
		if ref := (kube.Ref{Namespace: c.GetNamespace(), Name: c.GetName()}); l.objects[ref].sequence == tombstone.Sequence {
			delete(l.objects, ref)
		}
	}
	return handle.Purge(ctx, jetstream.WithPurgeSubject(s.ObjectSubjects(c.GetKind(), c.GetNamespace(), c.GetName())),
		jetstream.WithPurgeSequence(keepFrom))
}
