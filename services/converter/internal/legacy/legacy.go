// Package legacy republishes the changes to GarageClusters as v1beta1, for subscribers that know
// only that shape. Its input is the public feed, so what it converts is already redacted.
package legacy

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.opentelemetry.io/otel/trace"
	"google.golang.org/protobuf/proto"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

// headerSource holds the cursor of the message from which a legacy message was made. So the newest message
// says how far the copy has come, which keeps a redelivery from being published twice.
const headerSource = "Pitcrew-Source"

var (
	errEmptied   = errors.New("the legacy stream was emptied")
	everySubject = feed.Legacy.Root + ".>"
)

// Run copies changes until ctx ends. Only the leader may call it.
func Run(ctx context.Context, env *service.Env) {
	var said string
	for ctx.Err() == nil {
		durable, err := durableName(ctx, env)
		if err != nil {
			if service.Sleep(ctx, time.Second) && err.Error() != said {
				said = err.Error()
				env.Log.Warn("legacy feed has not started, and will try again", "err", err)
			}
			continue
		}
		consuming, restart := context.WithCancelCause(ctx)
		c := &copier{js: env.JetStream, maxBytes: env.NATS.MaxPayload}
		err = feed.Consume(consuming, env.NATS, feed.ConsumeConfig{
			Durable: durable, Filter: feed.Filter{Kinds: []string{core.KindCluster}},
			OnError: func(err error) {
				if errors.Is(err, errEmptied) {
					restart(err)
				}
				if !errors.Is(err, jetstream.ErrStreamNotFound) && err.Error() != said { // The watcher makes the streams.
					said = err.Error()
					env.Log.Warn("legacy feed interrupted, and will go on", "err", err)
				}
			},
		}, c.handle)
		// Without its position the consumer starts over, and so fills the stream again.
		if errors.Is(context.Cause(consuming), errEmptied) {
			err = env.JetStream.DeleteConsumer(ctx, feed.Changes.Name, durable)
		}
		restart(nil)
		if err != nil && service.Sleep(ctx, time.Second) {
			env.Log.Warn("legacy feed stopped and will start again", "err", err)
		}
	}
}

type copier struct {
	js       jetstream.JetStream
	maxBytes func() int64
	// fresh is the incarnation of the legacy stream that the last reset left empty.
	fresh string
}

func (c *copier) handle(ctx context.Context, event feed.Event) error {
	if event.Change != nil {
		var span trace.Span
		ctx, span = telemetry.Tracer().
			Start(ctx, "republish "+core.KindCluster, trace.WithSpanKind(trace.SpanKindProducer))
		defer span.End()
	}
	stream, err := c.js.Stream(ctx, feed.Legacy.Name)
	if err != nil {
		return err
	}
	if event.Type == feed.Reset {
		return c.reset(ctx, stream)
	}
	last, err := c.newest(ctx, stream)
	if err != nil {
		return err
	}
	copied, _ := feed.ParseCursor(last.Header.Get(headerSource)) // A message that is not ours has none.
	if copied.Incarnation == event.Cursor.Incarnation && copied.Sequence >= event.Cursor.Sequence {
		return nil
	}
	msg, err := c.message(ctx, event, stream.CachedInfo())
	if err != nil {
		return err
	}
	msg.Header.Set(headerSource, event.Cursor.String())
	// The precondition stops a replica that has lost the Lease and does not know it yet. A precondition on the stream's
	// last sequence would pass after a purge. This one, on the subject, fails, so the purge is noticed.
	_, err = c.js.PublishMsg(ctx, msg, jetstream.WithExpectLastSequenceForSubject(last.Sequence, everySubject))
	c.fresh = "" // From here on an empty stream may have been purged.
	return err
}

// reset empties the legacy stream, because the whole history is about to be delivered again.
func (c *copier) reset(ctx context.Context, stream jetstream.Stream) error {
	if stream.CachedInfo().State.Msgs > 0 {
		if err := stream.Purge(ctx); err != nil {
			return err
		}
	}
	if stream.CachedInfo().State.LastSeq > 0 {
		if err := bus.RenewIncarnation(ctx, c.js, feed.Legacy); err != nil {
			return err
		}
	}
	info, err := stream.Info(ctx)
	if err == nil {
		c.fresh = feed.ExtentOf(info).Incarnation
	}
	return err
}

// newest returns the last message of the legacy stream.
// It returns a zero message if a reset has just emptied the stream.
func (c *copier) newest(ctx context.Context, stream jetstream.Stream) (*jetstream.RawStreamMsg, error) {
	info := stream.CachedInfo()
	if info.State.Msgs == 0 {
		if feed.ExtentOf(info).Incarnation != c.fresh {
			return nil, errEmptied
		}
		return &jetstream.RawStreamMsg{}, nil
	}
	return stream.GetLastMsgForSubject(ctx, everySubject)
}

func (c *copier) message(ctx context.Context, event feed.Event, info *jetstream.StreamInfo) (*nats.Msg, error) {
	extent := feed.ExtentOf(info)
	if event.Type == feed.Checkpointed {
		checkpoint := proto.CloneOf(event.Checkpoint)
		checkpoint.Incarnation, checkpoint.PurgeHorizon = extent.Incarnation, extent.Horizon
		return bus.Message(ctx, feed.Legacy.CheckpointSubject(core.KindCluster), extent.Incarnation, checkpoint)
	}
	const headerRoom = 1024
	// No object may take the stream's last bytes. The copy would stop there, for every namespace.
	free := info.Config.MaxBytes/16*15 - int64(info.State.Bytes)
	change := asLegacy(event.Change, int(min(c.maxBytes(), free))-headerRoom)
	return bus.Message(ctx, feed.Legacy.ChangeSubject(change), extent.Incarnation, change)
}
