package feed

import (
	"cmp"
	"context"
	"maps"
	"slices"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

// snapshot collects the latest change to each object, and each kind's latest checkpoint.
// An object has one subject per verb, so nothing can be delivered until the newest of them is known.
type snapshot struct {
	tombstones  bool
	objects     map[objectName]Event
	checkpoints map[string]Event
	// last is the sequence of the last message that was read.
	last uint64
}

func newSnapshot(tombstones bool) *snapshot {
	return &snapshot{tombstones: tombstones, objects: map[objectName]Event{}, checkpoints: map[string]Event{}}
}

// read goes on until nothing is pending, and returns the stream's extent as of then.
// It cannot stop at what was the stream's end at first. A message that arrives meanwhile may replace one that is still
// to be read, which may then be removed.
func (s *snapshot) read(ctx context.Context, r *reader, pending uint64) (Extent, error) {
	for {
		_, now, err := r.stream.open(ctx, r.js)
		if err != nil || pending == 0 || s.last >= now.Last {
			return now, err
		}
		for pending > 0 && s.last < now.Last {
			_, event, more, err := r.next(ctx)
			if err != nil {
				return now, err
			}
			pending = more
			s.add(event)
		}
	}
}

func (s *snapshot) add(event Event) {
	s.last = event.Cursor.Sequence
	switch {
	case event.Type == Checkpointed:
		s.checkpoints[event.Checkpoint.GetKind()] = event
	case event.Change.GetVerb() == pitcrewv1.Verb_VERB_DELETED && !s.tombstones:
		delete(s.objects, nameOf(event.Change))
	case event.Type == Changed:
		event.Type = Snapshot
		s.objects[nameOf(event.Change)] = event
	}
}

// events returns the objects, and then the checkpoints.
func (s *snapshot) events() []Event {
	bySequence := func(a, b Event) int { return cmp.Compare(a.Cursor.Sequence, b.Cursor.Sequence) }
	return slices.Concat(
		slices.SortedFunc(maps.Values(s.objects), bySequence), slices.SortedFunc(maps.Values(s.checkpoints), bySequence))
}
