package query

import (
	"sort"
	"sync"

	"google.golang.org/protobuf/proto"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
)

const (
	// backlogBytes bounds the changes that are kept for all watches together.
	backlogBytes = 8 << 20
	// decodedOverhead is about how much more memory a decoded change takes than its encoding.
	decodedOverhead = 2 << 10
)

// backlog holds the newest changes that the view has read. The watches share it, and each keeps only its cursor,
// so a watch that falls behind costs no memory. It is safe for concurrent use.
type backlog struct {
	mu      sync.RWMutex
	changes []recentChange
	bytes   int
	// The changes are those after start, up to end. Both are zero while the view reads a snapshot.
	start, end feed.Cursor
	// trimmedAt is the sequence at which the view last learnt that it may have missed trimmed changes.
	trimmedAt uint64
	// moved is closed and replaced whenever end changes.
	moved chan struct{}
}

type recentChange struct {
	*pb.Change
	cursor feed.Cursor
	size   int
}

func newBacklog() *backlog { return &backlog{moved: make(chan struct{})} }

// add is the view's hook.
func (b *backlog) add(_ feed.Stream, event feed.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	loading := b.end == feed.Cursor{}
	switch {
	case event.Type == feed.Reset:
		b.changes, b.bytes, b.start, b.end, b.trimmedAt = nil, 0, feed.Cursor{}, feed.Cursor{}, 0
		return
	case loading && event.Type != feed.Synced:
		return
	case loading:
		b.start = event.Cursor
	case event.Type == feed.Changed:
		b.push(recentChange{event.Change, event.Cursor, proto.Size(event.Change) + decodedOverhead})
	}
	if event.Trimmed {
		b.trimmedAt = event.Cursor.Sequence
	}
	b.end = event.Cursor
	close(b.moved)
	b.moved = make(chan struct{})
}

func (b *backlog) push(change recentChange) {
	b.changes, b.bytes = append(b.changes, change), b.bytes+change.size
	for b.bytes > backlogBytes && len(b.changes) > 1 {
		b.start, b.bytes = b.changes[0].cursor, b.bytes-b.changes[0].size
		b.changes[0] = recentChange{} // The array would otherwise keep it in memory.
		b.changes = b.changes[1:]
	}
}

// progress is how a watch goes on from its cursor.
type progress struct {
	// outOfReach means that the backlog does not hold what follows the cursor. The other fields are then empty.
	outOfReach bool
	// change is the next that the watch wants, or nil if there is none yet. moved says when to look again.
	change *pb.Change
	moved  <-chan struct{}
	// cursor is that of the change, or how far the watch has come without finding one.
	cursor  feed.Cursor
	trimmed bool
}

// after looks for the first change after a cursor that is wanted.
func (b *backlog) after(cursor feed.Cursor, wanted func(*pb.Change) bool) progress {
	b.mu.RLock()
	defer b.mu.RUnlock()
	next := progress{cursor: cursor, moved: b.moved}
	switch {
	case b.end == feed.Cursor{}:
		return next
	case cursor.Incarnation != b.start.Incarnation || cursor.Sequence < b.start.Sequence:
		return progress{outOfReach: true}
	}
	next.cursor.Sequence = max(cursor.Sequence, b.end.Sequence)
	first := sort.Search(len(b.changes), func(i int) bool { return b.changes[i].cursor.Sequence > cursor.Sequence })
	for _, recent := range b.changes[first:] {
		if wanted(recent.Change) {
			next.change, next.cursor = recent.Change, recent.cursor
			break
		}
	}
	next.trimmed = cursor.Sequence < b.trimmedAt && b.trimmedAt <= next.cursor.Sequence
	return next
}

// newest returns how far the view has read.
func (b *backlog) newest() feed.Cursor {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.end
}

// turnedOver reports whether more changes than the backlog holds have come since a cursor.
func (b *backlog) turnedOver(since feed.Cursor) bool {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return since.Incarnation == b.start.Incarnation && since.Sequence < b.start.Sequence
}
