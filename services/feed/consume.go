package feed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"k8s.io/apimachinery/pkg/util/wait"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
)

// ConsumeConfig says what [Consume] reads.
type ConsumeConfig struct {
	// Durable names the position that the broker keeps: letters, digits, "-" and "_".
	// Processes that share a name share the work, one event at a time.
	Durable string
	Filter
	// Verbs chooses which changes to receive; all of them by default.
	Verbs []pitcrewv1.Verb
	// OnlyNew skips the stream's history when the position is first made or is reset.
	OnlyNew bool
	// OnError, if set, is called with each failure that Consume is about to retry, including the handler's.
	OnError func(error)
}

const (
	ackWait         = 10 * time.Second
	longestRedelay  = time.Minute
	shortestRedelay = 250 * time.Millisecond
	// horizonCheck is at most the time between the two rounds of a purge, even at the shortest retention.
	horizonCheck = 250 * time.Millisecond
)

var durableName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,128}$`)

// Consume calls handle with every change and checkpoint, in order and at least once. An event for
// which handle returns an error comes again after a growing delay, and holds back those behind it.
// Reset comes first when the position is new or was lost, and the stream's history follows it.
//
// It returns when ctx ends or nc is closed.
func Consume(ctx context.Context, nc *nats.Conn, cfg ConsumeConfig, handle Handler) error {
	if !durableName.MatchString(cfg.Durable) {
		return fmt.Errorf("the durable name %.80q is not valid; use 1 to 128 letters, digits, hyphens and underscores",
			cfg.Durable)
	}
	if err := cfg.Validate(); err != nil {
		return err
	}
	seen := lastSeen{}
	return retry(ctx, nc, cfg.OnError, func(js jetstream.JetStream) error {
		consumer, extent, err := cfg.position(ctx, js, func(reason string) error {
			clear(seen)
			return handle(ctx, Event{Type: Reset, Reason: reason})
		})
		if err != nil {
			return err
		}
		r, end, err := cfg.stream().read(ctx, js, consumer, extent.Incarnation, 1)
		if err != nil {
			return err
		}
		defer end()
		skipped := skips{position: positionOf(consumer.CachedInfo())}
		for at := extent.Horizon; ; {
			msg, event, _, err := r.next(ctx)
			if err != nil {
				return err
			}
			skipped.advance(event.Cursor.Sequence)
			if time.Since(skipped.checked) > horizonCheck { // While a handler is slow, what is ahead of it may be removed.
				_, now, err := r.stream.open(ctx, js)
				if err != nil || now.Horizon > at {
					return errors.Join(cmp.Or(err, errStreamMoved), msg.Nak())
				}
				event.Trimmed = skipped.settle(now)
			}
			at = max(at, event.Cursor.Sequence)
			event.Gap = event.Type == Changed && len(cfg.Verbs) == 0 && seen.note(event.Change)
			if err := cfg.deliver(ctx, msg, event, handle); err != nil {
				return err
			}
			r.lastMessage = time.Now()
		}
	})
}

// positionOf returns the sequence after which a consumer goes on.
func positionOf(info *jetstream.ConsumerInfo) uint64 {
	return max(info.AckFloor.Stream, max(info.Config.OptStartSeq, 1)-1)
}

// position returns the durable consumer. It calls reset before it makes a new one, so that a crash in between cannot
// make the handler miss the Reset.
func (cfg ConsumeConfig) position(
	ctx context.Context, js jetstream.JetStream, reset func(reason string) error,
) (jetstream.Consumer, Extent, error) {
	stream, extent, err := cfg.stream().open(ctx, js)
	if err != nil {
		return nil, extent, err
	}
	existing, err := stream.Consumer(ctx, cfg.Durable)
	if err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
		return nil, extent, err
	}
	var at Cursor
	if existing != nil {
		info := existing.CachedInfo()
		// Until its first acknowledgement, a consumer's position is the purge horizon at the time when it was made.
		at = Cursor{info.Config.Metadata[MetadataIncarnation], max(info.AckFloor.Stream, horizonIn(info.Config.Metadata))}
	}
	reason := extent.resetReason(at)
	if reason == "" {
		config := existing.CachedInfo().Config
		config.FilterSubject, config.FilterSubjects = "", cfg.subjects(cfg.Verbs)
		consumer, err := stream.UpdateConsumer(ctx, config)
		return consumer, extent, err
	}

	if err := reset(reason); err != nil {
		return nil, extent, err
	}
	if existing != nil {
		if err := stream.DeleteConsumer(ctx, cfg.Durable); err != nil {
			return nil, extent, err
		}
	}
	config := jetstream.ConsumerConfig{
		Durable: cfg.Durable, FilterSubjects: cfg.subjects(cfg.Verbs),
		AckPolicy: jetstream.AckExplicitPolicy, AckWait: ackWait, MaxAckPending: 1,
		Metadata: map[string]string{MetadataIncarnation: extent.Incarnation, MetadataHorizon: fmt.Sprint(extent.Horizon)},
	}
	if cfg.OnlyNew {
		config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, extent.Last+1
	}
	consumer, err := stream.CreateConsumer(ctx, config)
	return consumer, extent, err
}

// deliver calls handle until it succeeds, keeps the broker from redelivering meanwhile, and acknowledges.
func (cfg ConsumeConfig) deliver(ctx context.Context, msg jetstream.Msg, event Event, handle Handler) error {
	done := make(chan struct{})
	defer close(done)
	go func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(ackWait / 3):
				_ = msg.InProgress() // If this fails, the event is at worst delivered twice.
			}
		}
	}()
	backoff := wait.Backoff{Duration: shortestRedelay, Factor: 2, Cap: longestRedelay, Steps: math.MaxInt}
	for event.Type != 0 {
		err := handle(traced(ctx, msg.Headers()), event)
		if err == nil {
			break
		}
		if cfg.OnError != nil && ctx.Err() == nil {
			cfg.OnError(err)
		}
		sleep(ctx, backoff.Step())
		if ctx.Err() != nil {
			return errors.Join(ctx.Err(), msg.Nak())
		}
	}
	return msg.Ack()
}
