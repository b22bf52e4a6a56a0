package track

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/watcher/internal/room"
)

// recordOverhead is what NATS' file store adds to a message that has headers.
const recordOverhead = 34

// scan lists a stream's messages by object. It reads headers only, and remembers nothing between two trims.
func (s *stream) scan(ctx context.Context, handle jetstream.Stream) ([]room.Object, error) {
	consumer, err := handle.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{
		HeadersOnly: true, InactiveThreshold: 5 * time.Second, MaxResetAttempts: 1,
	})
	if err != nil {
		return nil, err
	}
	messages, err := consumer.Messages()
	if err != nil {
		return nil, err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()

	objects := map[string]room.Object{}
	for more := true; more; {
		msg, err := messages.Next(jetstream.NextMaxWait(publishTimeout))
		if err != nil {
			return nil, err
		}
		meta, err := msg.Metadata()
		if err != nil {
			return nil, err
		}
		more = meta.NumPending > 0 && meta.Sequence.Stream < handle.CachedInfo().State.LastSeq
		name, namespace, verb := s.parseSubject(msg.Subject())
		if msg.Headers().Get(feed.HeaderIncarnation) == "" { // Readers skip a message that is not ours.
			name = msg.Subject()
		}
		objects[name] = room.Object{Namespace: namespace, Messages: append(objects[name].Messages, room.Message{
			Sequence: meta.Sequence.Stream, Size: storedSize(msg),
			Tombstone: verb == feed.VerbToken(pitcrewv1.Verb_VERB_DELETED),
		})}
	}
	return slices.Collect(maps.Values(objects)), nil
}

// parseSubject returns the part of a subject that names an object, and its tokens for the namespace and the verb.
// A checkpoint's subject has neither token.
func (s *stream) parseSubject(subject string) (name, namespace, verb string) {
	rest, isChange := strings.CutPrefix(subject, s.Root+".change.")
	tokens := strings.Split(rest, ".")
	if !isChange || len(tokens) != 4 {
		return subject, "", ""
	}
	return strings.Join(tokens[:3], "."), tokens[1], tokens[3]
}

// storedSize returns about how much of the stream's limit a message takes, given its headers alone.
func storedSize(msg jetstream.Msg) int64 {
	payload, _ := strconv.ParseInt(msg.Headers().Get(nats.MsgSize), 10, 64) // NATS sets it for such a consumer.
	return payload + recordOverhead + int64((&nats.Msg{Subject: msg.Subject(), Header: msg.Headers()}).Size())
}
