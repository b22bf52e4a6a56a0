package feed

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

// CheckpointInterval is how often the watcher repeats each kind's checkpoint.
const CheckpointInterval = 5 * time.Second

// FollowConfig says what [Follow] reads.
type FollowConfig struct {
	Filter
	// After resumes behind an earlier event, with no snapshot if the stream still allows that.
	After Cursor
	// Tombstones adds to each snapshot the deletions that the stream still holds.
	Tombstones bool
	// OnError, if set, is called with each failure that Follow is about to retry.
	OnError func(error)
}

// Follow calls handle with Reset, a Snapshot per object, each kind's latest checkpoint and Synced,
// and from then on with every change and checkpoint. It resumes by itself after an outage, and
// says Synced again once it has caught up. Where it cannot resume it starts over with Reset.
//
// It returns when ctx ends, nc is closed, or handle returns an error, which it passes on.
func Follow(ctx context.Context, nc *nats.Conn, cfg FollowConfig, handle Handler) error {
	if err := cfg.Validate(); err != nil {
		return err
	}
	f := &follower{cfg: cfg, handle: handle, cursor: cfg.After, seen: lastSeen{}}
	return retry(ctx, nc, cfg.OnError, func(js jetstream.JetStream) error { return f.run(ctx, js) })
}

type follower struct {
	cfg    FollowConfig
	handle Handler
	cursor Cursor
	seen   lastSeen
}

func (f *follower) run(ctx context.Context, js jetstream.JetStream) error {
	stream, extent, err := f.cfg.stream().open(ctx, js)
	if err != nil {
		return err
	}
	config := jetstream.OrderedConsumerConfig{
		FilterSubjects: f.cfg.subjects(nil), InactiveThreshold: time.Minute, MaxResetAttempts: 1,
	}
	reason := extent.resetReason(f.cursor)
	if reason == "" {
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, f.cursor.Sequence+1
	} else {
		config.DeliverPolicy = jetstream.DeliverLastPerSubjectPolicy
		if err := f.emit(ctx, Event{Type: Reset, Reason: reason}); err != nil {
			return err
		}
		f.cursor = Cursor{} // If the snapshot is interrupted, the next attempt must start with a Reset again.
	}
	consumer, err := stream.OrderedConsumer(ctx, config)
	if err != nil {
		return err
	}
	pending := consumer.CachedInfo().NumPending
	r, end, err := f.cfg.stream().read(ctx, js, consumer, extent.Incarnation, 256)
	if err != nil {
		return err
	}
	defer end()

	if reason == "" {
		err = f.catchUp(ctx, r, extent, pending)
	} else {
		err = f.snapshot(ctx, r, extent, pending)
	}
	if err != nil {
		return err
	}
	if err := f.emit(ctx, Event{Type: Synced, Cursor: f.cursor}); err != nil {
		return err
	}
	for {
		if _, err := f.deliverNext(ctx, r); err != nil {
			return err
		}
	}
}

func (f *follower) deliverNext(ctx context.Context, r *reader) (pending uint64, err error) {
	msg, event, pending, err := r.next(ctx)
	if err != nil {
		return 0, err
	}
	f.cursor = event.Cursor
	if event.Type == 0 {
		return pending, nil
	}
	event.Gap = event.Type == Changed && f.seen.note(event.Change)
	return pending, f.emit(traced(ctx, msg.Headers()), event)
}

// catchUp delivers what was published while the reader was away.
func (f *follower) catchUp(ctx context.Context, r *reader, start Extent, pending uint64) (err error) {
	from := f.cursor
	for pending > 0 && f.cursor.Sequence < start.Last {
		pending, err = f.deliverNext(ctx, r)
		if err != nil {
			return err
		}
	}
	_, now, err := r.stream.open(ctx, r.js)
	if err == nil && now.resetReason(from) != "" {
		f.cursor, err = from, errStreamMoved // The stream was purged past the cursor while we were reading.
	}
	return err
}

// snapshot reads the last message of every subject. An object has one subject per verb, so
// nothing can be delivered until the newest of them is known.
func (f *follower) snapshot(ctx context.Context, r *reader, start Extent, pending uint64) error {
	// A message that arrived just before the consumer was made may have replaced an older one on its subject.
	// So the snapshot reads up to the stream's present end, and not just to start.Last.
	_, made, err := r.stream.open(ctx, r.js)
	if err != nil {
		return err
	}
	objects, checkpoints := map[objectName]Event{}, map[string]Event{}
	var last uint64
	for pending > 0 && last < made.Last {
		_, event, more, err := r.next(ctx)
		if err != nil {
			return err
		}
		pending, last = more, event.Cursor.Sequence
		switch {
		case event.Type == Checkpointed:
			checkpoints[event.Checkpoint.GetKind()] = event
		case event.Change.GetVerb() == pitcrewv1.Verb_VERB_DELETED && !f.cfg.Tombstones:
			delete(objects, nameOf(event.Change))
		case event.Type == Changed:
			event.Type = Snapshot
			objects[nameOf(event.Change)] = event
		}
	}
	_, now, err := r.stream.open(ctx, r.js)
	if err != nil {
		return err
	}
	if now.Incarnation != start.Incarnation || now.Horizon != start.Horizon {
		return errStreamMoved
	}

	clear(f.seen)
	bySequence := func(a, b Event) int { return cmp.Compare(a.Cursor.Sequence, b.Cursor.Sequence) }
	events := slices.SortedFunc(maps.Values(objects), bySequence)
	events = append(events, slices.SortedFunc(maps.Values(checkpoints), bySequence)...)
	for _, event := range events {
		if event.Type == Snapshot {
			f.seen.note(event.Change)
		}
		if err := f.emit(ctx, event); err != nil {
			return err
		}
	}
	f.cursor = Cursor{start.Incarnation, max(last, start.Last)}
	return nil
}

func (f *follower) emit(ctx context.Context, event Event) error {
	if err := f.handle(ctx, event); err != nil {
		return stop{err}
	}
	return nil
}
