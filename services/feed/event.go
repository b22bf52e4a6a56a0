package feed

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/protobuf/proto"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

// EventType says what an [Event] means. Later releases may add types; ignore those you do not know.
type EventType int

const (
	// Reset says that the feed starts over: this is the first read, the stream was rebuilt, or
	// the reader was too far behind. What follows replaces everything from before.
	Reset EventType = iota + 1
	// Snapshot carries the latest change to an object that exists.
	Snapshot
	// Synced says that the reader has reached the end of the stream. A kind is complete only once
	// it has also had a checkpoint for which [Vouches] is true: an empty stream proves nothing.
	Synced
	// Changed carries a change.
	Changed
	// Checkpointed carries a checkpoint.
	Checkpointed
)

// Event is one step of the feed.
type Event struct {
	Type EventType
	// Change is set for Snapshot and Changed.
	Change *pitcrewv1.Change
	// Checkpoint is set for Checkpointed.
	Checkpoint *pitcrewv1.Checkpoint
	// Cursor is the event's place in the stream. Resume only from that of Synced or a later event.
	Cursor Cursor
	// Gap says that this call has missed changes to the object since it last delivered one. Change still holds its
	// whole state. After a restart, or where several processes share a durable name, compare Change.PreviousId
	// yourself.
	Gap bool
	// Trimmed says that changes which this reader had not received may have been trimmed to make room in the stream.
	// Each object's latest change still arrives. It may be set on any type of event, up to one checkpoint after the loss.
	Trimmed bool
	// Reason says why there was a Reset.
	Reason string
}

// Handler receives events one at a time, in order. Its context carries the publisher's trace.
type Handler func(context.Context, Event) error

// Vouches reports whether a checkpoint says that the stream holds every object of its kind.
func Vouches(c *pitcrewv1.Checkpoint) bool {
	return c.GetHealth() == pitcrewv1.WatchHealth_WATCH_HEALTH_CURRENT ||
		c.GetHealth() == pitcrewv1.WatchHealth_WATCH_HEALTH_NOT_SERVED
}

// Cursor is a position in a stream. The zero value is no position.
type Cursor struct {
	Incarnation string
	Sequence    uint64
}

// String returns the form that [ParseCursor] reads.
func (c Cursor) String() string {
	if c == (Cursor{}) {
		return ""
	}
	return c.Incarnation + ":" + strconv.FormatUint(c.Sequence, 10)
}

// ParseCursor reads what [Cursor.String] wrote.
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return Cursor{}, nil
	}
	incarnation, digits, _ := strings.Cut(text, ":")
	sequence, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || incarnation == "" {
		return Cursor{}, fmt.Errorf(
			"%.80q is not a cursor; pass one from an earlier event, or none to start from a snapshot", text)
	}
	return Cursor{incarnation, sequence}, nil
}

// Extent is what a stream holds now.
type Extent struct {
	Incarnation string
	// Horizon is the sequence up to which deletions may have been purged.
	Horizon uint64
	// Last is the sequence of the newest message.
	Last uint64
	// TrimHorizon is the sequence up to which changes may have been trimmed, if a later one had replaced them.
	TrimHorizon uint64
}

// ExtentOf reads the extent from a stream's description.
func ExtentOf(info *jetstream.StreamInfo) Extent {
	metadata := info.Config.Metadata
	trimHorizon, _ := strconv.ParseUint(metadata[MetadataTrimHorizon], 10, 64) // It is absent until the first trim.
	return Extent{
		Incarnation: metadata[MetadataIncarnation], Horizon: horizonIn(metadata), Last: info.State.LastSeq,
		TrimHorizon: trimHorizon,
	}
}

func horizonIn(metadata map[string]string) uint64 {
	horizon, _ := strconv.ParseUint(metadata[MetadataHorizon], 10, 64) // The entry is absent until the first purge.
	return horizon
}

// resetReason says why a reader cannot go on from the cursor. It returns "" if the reader can.
func (e Extent) resetReason(c Cursor) string {
	switch {
	case c == Cursor{}:
		return "first read"
	case c.Incarnation != e.Incarnation || c.Sequence > e.Last:
		return "the stream was rebuilt"
	case c.Sequence < e.Horizon:
		return "the cursor is older than the purge horizon"
	}
	return ""
}

// decode returns an event with no Type for a message that is not Pitcrew's, which readers pass over.
func (s Stream) decode(msg jetstream.Msg, sequence uint64) Event {
	event := Event{Cursor: Cursor{msg.Headers().Get(HeaderIncarnation), sequence}}
	if event.Cursor.Incarnation == "" {
		return event
	}
	if strings.HasPrefix(msg.Subject(), s.checkpointRoot()) {
		if checkpoint := new(pitcrewv1.Checkpoint); proto.Unmarshal(msg.Data(), checkpoint) == nil {
			event.Type, event.Checkpoint = Checkpointed, checkpoint
		}
	} else if change := new(pitcrewv1.Change); proto.Unmarshal(msg.Data(), change) == nil {
		event.Type, event.Change = Changed, change
	}
	return event
}

// traced continues the publisher's trace. NATS headers are case-sensitive, and W3C spells these in lower case.
func traced(ctx context.Context, header nats.Header) context.Context {
	if header.Get("traceparent") == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{
		"traceparent": header.Get("traceparent"), "tracestate": header.Get("tracestate"),
	})
}

// lastSeen holds the id of each object's latest change, in order to detect gaps.
type lastSeen map[objectName]string

type objectName struct{ kind, namespace, name string }

func nameOf(c *pitcrewv1.Change) objectName {
	return objectName{c.GetKind(), c.GetNamespace(), c.GetName()}
}

// note records a change and reports whether some were missed before it.
func (l lastSeen) note(c *pitcrewv1.Change) (gap bool) {
	last, known := l[nameOf(c)]
	if c.GetVerb() == pitcrewv1.Verb_VERB_DELETED {
		delete(l, nameOf(c))
	} else {
		l[nameOf(c)] = c.GetId()
	}
	return known && last != c.GetPreviousId() && last != c.GetId()
}
