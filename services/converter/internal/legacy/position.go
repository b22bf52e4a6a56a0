package legacy

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// releasedDurable is the name that the copy's durable consumer had in the first release.
const releasedDurable = "pitcrew-legacy"

// durableName returns the name of the copy's durable consumer, which a subscriber must not be able to guess.
// NATS lets a request's body name the consumer to change, where no permission applies.
// The UID of the converter's Lease is the same for every replica, and no subscriber can read it.
func durableName(ctx context.Context, env *service.Env) (string, error) {
	lease, err := kube.Lease.Get(ctx, env.Kube, kube.Ref{Namespace: env.Namespace, Name: "pitcrew-" + env.Name})
	if err != nil {
		return "", fmt.Errorf("read the converter's Lease: %w", err)
	}
	if lease == nil {
		return "", errors.New("the converter's Lease is gone")
	}
	name := releasedDurable + "-" + string(lease.Object.UID)
	return name, inheritPosition(ctx, env.JetStream, name)
}

// inheritPosition replaces the first release's consumer with one of the given name, at the same position.
// Without that the copy would start over, and so would every subscriber of the legacy feed.
func inheritPosition(ctx context.Context, js jetstream.JetStream, name string) error {
	released, err := js.Consumer(ctx, feed.Changes.Name, releasedDurable)
	if errors.Is(err, jetstream.ErrConsumerNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) ||
		errors.Is(err, jetstream.ErrNotPullConsumer) {
		return nil
	}
	if err != nil {
		return err
	}
	config, acknowledged := released.CachedInfo().Config, released.CachedInfo().AckFloor.Stream
	if config.Durable == "" {
		return nil // A subscriber made it. Only the converter may make a durable consumer of this name.
	}
	horizon, _ := strconv.ParseUint(config.Metadata[feed.MetadataHorizon], 10, 64)
	config.Name, config.Durable = name, name
	config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, acknowledged+1
	// Until its first acknowledgement, feed.Consume takes a consumer's position from the horizon in its metadata.
	config.Metadata = map[string]string{
		feed.MetadataIncarnation: config.Metadata[feed.MetadataIncarnation],
		feed.MetadataHorizon:     strconv.FormatUint(max(horizon, acknowledged), 10),
	}
	_, err = js.CreateConsumer(ctx, feed.Changes.Name, config)
	if err != nil && !errors.Is(err, jetstream.ErrConsumerExists) {
		return err
	}
	return js.DeleteConsumer(ctx, feed.Changes.Name, releasedDurable)
}
