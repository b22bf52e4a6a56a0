package e2e

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/gen/pitcrew/v1/pitcrewv1connect"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/runtime/bus"
)

func TestSlowWatcherIsCutOffAndSlowsNobody(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	namespace := w.Space(t).Name
	ctx, cancel := context.WithTimeout(t.Context(), 2*rig.Patience)
	defer cancel()
	open := func(api pitcrewv1connect.QueryServiceClient, cursor string) *connect.ServerStreamForClient[pb.WatchResponse] {
		stream, err := api.Watch(ctx, connect.NewRequest(&pb.WatchRequest{
			Kinds: []string{"OperatorCondition"}, Namespace: namespace, Cursor: cursor, IncludeObjects: true,
		}))
		require.NoError(t, err)
		return stream
	}
	api := queries(w, connect.WithAcceptCompression("gzip", nil, nil))
	slow, quick := open(api, ""), open(api, "")
	watchUntil(t, slow, "SYNCED")
	watchUntil(t, quick, "SYNCED")

	// More than any buffer holds. They are deletions of a kind that nothing acts on, published straight to the stream.
	js, err := jetstream.New(w.Connect(t, stack.Admin))
	require.NoError(t, err)
	stream, err := js.Stream(ctx, feed.Changes.Name)
	require.NoError(t, err)
	const count = 700
	for i := range count {
		change := &pb.Change{
			Kind: "OperatorCondition", Namespace: namespace, Name: fmt.Sprint(i), Verb: deleted,
			ObjectJson: []byte(strings.Repeat(" ", 40<<10)),
		}
		msg, err := bus.Message(ctx, feed.Changes.ChangeSubject(change),
			feed.ExtentOf(stream.CachedInfo()).Incarnation, change)
		require.NoError(t, err)
		_, err = js.PublishMsg(ctx, msg)
		require.NoError(t, err)
		watchUntil(t, quick, fmt.Sprint("CHANGE ", i))
	}
	require.NoError(t, quick.Close())
	rig.Eventually(t, func(c *assert.CollectT) { // The gateway has given up once the slow watch's consumer has no reader.
		for info := range stream.ListConsumers(ctx).Info() {
			if strings.Contains(strings.Join(info.Config.FilterSubjects, " "), namespace) {
				assert.True(c, info.NumPending == 0 && info.NumWaiting == 0 ||
					info.Delivered.Last != nil && time.Since(*info.Delivered.Last) > 10*time.Second)
			}
		}
	})
	received := 0
	for slow.Receive() {
		if slow.Msg().GetChange() != nil {
			received++
		}
		require.Less(t, received, count, "it was not cut off")
	}
	var failure *connect.Error
	require.ErrorAs(t, slow.Err(), &failure)
	require.Equal(t, connect.CodeResourceExhausted, failure.Code())
	events, _ := watchUntil(t, open(api, failure.Meta().Get("Pitcrew-Cursor")), "SYNCED")
	assert.Len(t, events, count-received+1, "the cursor leads to exactly the rest")
}
