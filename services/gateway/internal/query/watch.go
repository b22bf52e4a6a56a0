package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

const (
	// A client is cut off once it has been watchBacklog events behind for watchPatience.
	watchBacklog  = 256
	watchPatience = 5 * time.Second
	// CursorTrailer tells a client that was cut off where to resume.
	CursorTrailer = "Pitcrew-Cursor"
)

var (
	errSlow      = errors.New("the client is not keeping up; resume from the last cursor")
	errStartOver = errors.New("the feed has started over")
)

// watch is one Watch call. Its snapshots come from the tables, and its changes from a consumer of its own.
type watch struct {
	*Service
	request *pb.WatchRequest
	types   []kube.Type
	cursor  feed.Cursor
	events  chan *pb.WatchResponse
	// trouble is why the call's own consumer has stopped delivering, if it has.
	trouble atomic.Pointer[error]
}

// Watch implements the RPC.
func (s *Service) Watch(
	ctx context.Context, r requestOf[pb.WatchRequest], stream *connect.ServerStream[pb.WatchResponse],
) error {
	w, err := s.newWatch(r.Msg)
	if err != nil {
		return err
	}
	leave, err := s.watches.enter("watches")
	if err != nil {
		return err
	}
	defer leave()

	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() {
		ended <- w.produce(ctx)
		close(ended)
	}()
	defer func() {
		cancel()
		<-ended
	}()
	heartbeat := time.NewTicker(feed.CheckpointInterval)
	defer heartbeat.Stop()
	for sent := r.Msg.GetCursor(); ; {
		var event *pb.WatchResponse
		select {
		case err := <-ended:
			return cutOff(err, sent)
		case event = <-w.events:
		case <-heartbeat.C:
			event = &pb.WatchResponse{
				Type: pb.WatchEventType_WATCH_EVENT_TYPE_HEARTBEAT, Cursor: sent, Freshness: w.currentFreshness(),
			}
		}
		// A checkpoint only moves the cursor, which keeps a quiet watch ahead of the purge horizon.
		if event.GetType() != pb.WatchEventType_WATCH_EVENT_TYPE_UNSPECIFIED {
			if err := stream.Send(event); err != nil {
				return err
			}
		}
		sent = event.GetCursor()
	}
}

func cutOff(cause error, cursor string) error {
	failure := connect.NewError(connect.CodeUnavailable,
		fmt.Errorf("the watch has ended; resume from the last cursor: %w", cause))
	if errors.Is(cause, errSlow) {
		failure = connect.NewError(connect.CodeResourceExhausted, cause)
	}
	failure.Meta().Set(CursorTrailer, cursor)
	return failure
}

func (s *Service) newWatch(request *pb.WatchRequest) (w *watch, err error) {
	w = &watch{Service: s, request: request, events: make(chan *pb.WatchResponse, watchBacklog)}
	for _, name := range request.GetKinds() {
		t, err := catalog.Named(name)
		if err != nil {
			return nil, invalid("kinds", err)
		}
		if !slices.Contains(w.types, t) {
			w.types = append(w.types, t)
		}
	}
	if w.types == nil {
		w.types = catalog.Public
	}
	w.cursor, err = feed.ParseCursor(request.GetCursor())
	if err != nil {
		return nil, invalid("cursor", err)
	}
	if err := checkNames(request.GetNamespace(), request.GetName()); err != nil {
		return nil, err
	}
	_, err = s.freshnessIn(request.GetNamespace(), w.types...)
	return w, err
}

func (w *watch) currentFreshness() *pb.Freshness {
	freshness, err := w.freshness(w.types...)
	if err != nil {
		return &pb.Freshness{Stale: true, Message: err.Error()}
	}
	if trouble := w.trouble.Load(); trouble != nil && !freshness.GetStale() {
		freshness.Stale, freshness.Message = true, "this watch cannot read the feed: "+(*trouble).Error()
	}
	return freshness
}

func (w *watch) produce(ctx context.Context) error {
	filter := feed.Filter{Namespace: w.request.GetNamespace(), Name: w.request.GetName()}
	for _, t := range w.types {
		filter.Kinds = append(filter.Kinds, t.Kind)
	}
	reason, resumed := "first read", w.cursor != feed.Cursor{}
	for ; ; resumed = false {
		if !resumed {
			if err := w.snapshot(ctx, reason); err != nil {
				return err
			}
		}
		synced := !resumed
		config := feed.FollowConfig{Filter: filter, After: w.cursor, OnError: func(err error) { w.trouble.Store(&err) }}
		err := feed.Follow(ctx, w.js.Conn(), config, func(ctx context.Context, e feed.Event) error {
			w.trouble.Store(nil)
			event := &pb.WatchResponse{Cursor: e.Cursor.String()}
			switch {
			case e.Type == feed.Reset:
				reason = e.Reason
				return errStartOver
			case e.Type == feed.Changed:
				event.Type = pb.WatchEventType_WATCH_EVENT_TYPE_CHANGE
				event.Change, event.Gap = w.trimmed(e.Change), e.Gap
			case e.Type == feed.Synced && !synced:
				synced = true
				event.Type, event.Freshness = pb.WatchEventType_WATCH_EVENT_TYPE_SYNCED, w.currentFreshness()
			}
			w.cursor = e.Cursor
			return w.emit(ctx, event)
		})
		if !errors.Is(err, errStartOver) {
			return err
		}
	}
}

// snapshot sends the tables as they are at one cursor.
// After the stream has been rebuilt, it waits until the tables have been filled from the new stream.
func (w *watch) snapshot(ctx context.Context, reason string) error {
	var (
		objects   []*entry
		freshness *pb.Freshness
		cursor    feed.Cursor
	)
	for {
		var err error
		w.view.Consistently(func() {
			objects, cursor = nil, w.view.Freshness(w.types[0].Kind).Cursor
			freshness, err = w.freshness(w.types...)
			for _, t := range w.types {
				objects = append(objects, w.tables[t].Select(w.matches)...)
			}
		})
		if err == nil && w.usable(ctx, cursor) {
			break
		}
		if !service.Sleep(ctx, 250*time.Millisecond) {
			return ctx.Err()
		}
	}
	if err := w.emit(ctx, &pb.WatchResponse{Type: pb.WatchEventType_WATCH_EVENT_TYPE_RESET, Reason: reason}); err != nil {
		return err
	}
	for _, e := range objects {
		event := &pb.WatchResponse{Type: pb.WatchEventType_WATCH_EVENT_TYPE_SNAPSHOT, Change: w.trimmed(e.Facts.change)}
		if err := w.emit(ctx, event); err != nil {
			return err
		}
	}
	w.cursor = cursor
	return w.emit(ctx, &pb.WatchResponse{
		Type: pb.WatchEventType_WATCH_EVENT_TYPE_SYNCED, Cursor: cursor.String(), Freshness: freshness,
	})
}

// usable reports whether a snapshot at a cursor is worth sending. The first always is, even while NATS is down.
func (w *watch) usable(ctx context.Context, cursor feed.Cursor) bool {
	if w.cursor == (feed.Cursor{}) {
		return true
	}
	stream, err := w.js.Stream(ctx, feed.Changes.Name)
	return err == nil && feed.ExtentOf(stream.CachedInfo()).Incarnation == cursor.Incarnation && cursor != w.cursor
}

func (w *watch) matches(e *entry) bool {
	namespace, name := w.request.GetNamespace(), w.request.GetName()
	return (namespace == "" || e.Namespace == namespace) && (name == "" || e.Name == name)
}

func (w *watch) emit(ctx context.Context, event *pb.WatchResponse) error {
	select {
	case w.events <- event:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(watchPatience):
		return errSlow
	}
}

func (w *watch) trimmed(change *pb.Change) *pb.Change {
	if w.request.GetIncludeObjects() {
		return change
	}
	return withoutObject(change)
}

// withoutObject returns a shallow copy, since the tables share their changes.
func withoutObject(change *pb.Change) *pb.Change {
	light := new(pb.Change)
	change.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		light.ProtoReflect().Set(field, value)
		return true
	})
	light.ObjectJson = nil
	return light
}
