package query

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"connectrpc.com/connect"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
)

// mostMessages is how many of a stream's newest messages one call keeps.
const mostMessages = 5000

// GetHistory implements the RPC.
func (s *Service) GetHistory(
	ctx context.Context, r requestOf[pb.GetHistoryRequest],
) (responseOf[pb.GetHistoryResponse], error) {
	t, err := kindNamed(r.Msg.GetKind())
	if err != nil {
		return nil, err
	}
	ref, err := refOf(t, r.Msg)
	if err != nil {
		return nil, err
	}
	freshness, err := s.freshness(t)
	if err != nil {
		return nil, err
	}
	changes, err := readStream[pb.Change](ctx, s, feed.Changes.Name,
		feed.Changes.ObjectSubjects(t.Kind, ref.Namespace, ref.Name))
	if err != nil {
		return nil, err
	}
	activities, err := readStream[pb.Activity](ctx, s, feed.ActivityStream,
		feed.ActivitySubject(t.Kind, ref.Namespace, ref.Name))
	if err != nil {
		return nil, err
	}
	var entries []*pb.HistoryEntry
	for _, change := range changes {
		entries = append(entries, &pb.HistoryEntry{
			Time: change.GetTime(), What: &pb.HistoryEntry_Change{Change: withoutObject(change)},
		})
	}
	for _, activity := range activities {
		entries = append(entries, &pb.HistoryEntry{
			Time: activity.GetTime(), What: &pb.HistoryEntry_Activity{Activity: activity},
		})
	}
	if len(entries) == 0 {
		if _, err := s.freshnessIn(ref.Namespace, t); err != nil {
			return nil, err
		}
		return nil, connect.NewError(connect.CodeNotFound,
			fmt.Errorf("the feed holds nothing about %s %s", t.Kind, strings.TrimPrefix(ref.String(), "/")))
	}
	newestFirst := func(e *pb.HistoryEntry) string {
		return fmt.Sprintf("%019d%s%s", math.MaxInt64-e.GetTime().AsTime().UnixNano(), e.GetChange().GetId(),
			e.GetActivity().GetId())
	}
	slices.SortFunc(entries, func(a, b *pb.HistoryEntry) int { return strings.Compare(newestFirst(a), newestFirst(b)) })
	page, next, err := pageOf(r.Msg, entries, newestFirst)
	return reply(&pb.GetHistoryResponse{Entries: page, NextPageToken: next, Freshness: freshness}, err)
}

// readStream returns the messages that a stream now holds on some subjects, oldest first.
func readStream[T any, M interface {
	*T
	proto.Message
}](ctx context.Context, s *Service, stream, subjects string) (messages []M, err error) {
	leave, err := s.reads.enter("reads of history or inventory")
	if err != nil {
		return nil, err
	}
	defer leave()
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	err = s.eachMessage(ctx, stream, subjects, func(data []byte) {
		if message := M(new(T)); proto.Unmarshal(data, message) == nil {
			messages = append(messages[max(0, len(messages)+1-mostMessages):], message)
		}
	})
	if err != nil {
		return nil, connect.NewError(connect.CodeUnavailable, fmt.Errorf("read %s: %w", stream, err))
	}
	return messages, nil
}

func (s *Service) eachMessage(ctx context.Context, stream, subjects string, handle func([]byte)) error {
	consumer, err := s.js.CreateConsumer(ctx, stream, jetstream.ConsumerConfig{
		FilterSubject: subjects, AckPolicy: jetstream.AckNonePolicy,
		MemoryStorage: true, Replicas: 1, InactiveThreshold: 10 * time.Second,
	})
	if err != nil {
		return err
	}
	defer s.js.DeleteConsumer(ctx, stream, consumer.CachedInfo().Name) //nolint:errcheck // It also expires.
	for left := int(consumer.CachedInfo().NumPending); left > 0; {
		batch, err := consumer.FetchNoWait(min(left, 256))
		if err != nil {
			return err
		}
		before := left
		for msg := range batch.Messages() {
			handle(msg.Data())
			left--
		}
		// An empty batch means that the remaining messages have been purged meanwhile.
		if err := errors.Join(batch.Error(), ctx.Err()); err != nil || left == before {
			return err
		}
	}
	return nil
}
