package bus

import (
	"context"

	"github.com/nats-io/nats.go"
	"go.opentelemetry.io/otel/propagation"
	"google.golang.org/protobuf/proto"

	"github.com/pitcrew/pitcrew/services/feed"
)

// Message encodes a payload, with the context's trace and, unless it is empty, the stream's incarnation.
func Message(ctx context.Context, subject, incarnation string, payload proto.Message) (*nats.Msg, error) {
	data, err := proto.Marshal(payload)
	if err != nil {
		return nil, err
	}
	msg := &nats.Msg{Subject: subject, Data: data, Header: nats.Header{}}
	if incarnation != "" {
		msg.Header.Set(feed.HeaderIncarnation, incarnation)
	}
	trace := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, trace)
	for key, value := range trace {
		msg.Header.Set(key, value)
	}
	return msg, nil
}
