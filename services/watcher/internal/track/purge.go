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

// purge forgets objects that were deleted more than retention ago. An object takes two rounds. The first removes the
// messages before its tombstone, so that no snapshot can hold the object without the tombstone. It also moves the
// horizon past the tombstone, so that a reader who misses it can tell. The second round removes the tombstone.
func (s *stream) purge(ctx context.Context, retention time.Duration) error {
	s.maintenance.Lock()
	defer s.maintenance.Unlock()
	handle, err := s.js.Stream(ctx, s.Name)
	if err != nil {
		return err
	}
	announced := feed.ExtentOf(handle.CachedInfo()).Horizon
	horizon := announced
	for next := uint64(1); ; {
		tombstone, err := handle.GetMsg(ctx, next, jetstream.WithGetMsgSubject(s.Tombstones()))
		if errors.Is(err, jetstream.ErrMsgNotFound) {
			break
		}
		if err == nil && time.Since(tombstone.Time) < retention {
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
	s.horizon.Store(horizon)
	if horizon == announced {
		return nil
	}
	return bus.SetHorizon(ctx, s.js, s.Stream, horizon)
}

// forget purges an object's messages before its tombstone and, if whole is set, the tombstone too.
// A later object of the same name keeps its messages.
func (s *stream) forget(
	ctx context.Context, handle jetstream.Stream, tombstone *jetstream.RawStreamMsg, whole bool,
) error {
	var c pitcrewv1.Change
	if proto.Unmarshal(tombstone.Data, &c) != nil {
		return nil // The message is not ours, and readers skip it too.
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
		ref := kube.Ref{Namespace: c.GetNamespace(), Name: c.GetName()}
		if l.objects[ref].sequence == tombstone.Sequence {
			s.replace(l.objects[ref].footprint, footprint{})
			delete(l.objects, ref)
		}
	}
	return handle.Purge(ctx, jetstream.WithPurgeSubject(s.ObjectSubjects(c.GetKind(), c.GetNamespace(), c.GetName())),
		jetstream.WithPurgeSequence(keepFrom))
}
