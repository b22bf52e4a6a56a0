package e2e

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"connectrpc.com/connect"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	pb "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
	"github.com/pitcrew/pitcrew/services/internal/stack"
)

func timed(count int, do func(i int)) (times []time.Duration) {
	for i := range count {
		started := time.Now()
		do(i)
		times = append(times, time.Since(started))
	}
	return times
}

// BenchmarkQueries runs the watcher and the gateway over 10,000 GarageBuckets, which no adapter handles.
func BenchmarkQueries(b *testing.B) {
	const count = 10_000
	w, ctx := rig.NewWorld(b), b.Context()
	s, api := w.Space(b), queries(w)
	create := func(name string) {
		_, err := kinds.Bucket.Create(ctx, w.Kube, &v1beta1.GarageBucket{
			ObjectMeta: metav1.ObjectMeta{Namespace: s.Name, Name: name, Labels: map[string]string{"team": name[len(name)-2:] + "x"}},
			Spec:       v1beta1.GarageBucketSpec{ClusterRef: core.ClusterReference{Name: "garage"}},
		})
		assert.NoError(b, err)
	}
	eight("bucket", count, func(name string) { create(fmt.Sprintf("%s0%s", name[:7], name[7:])) })
	w.Start(b, "watcher", "gateway")
	w.Stop(b, "gateway")
	started := time.Now()
	w.Launch(b, "gateway")
	require.Eventually(b, func() bool {
		list, err := api.ListBuckets(ctx, connect.NewRequest(&pb.ListBucketsRequest{PageSize: 1}))
		return err == nil && list.Msg.GetTotalSize() == count
	}, rig.Patience, 20*time.Millisecond)
	b.ReportMetric(time.Since(started).Seconds(), "s-until-serving")

	b.ReportMetric(percentile(timed(2000, func(i int) {
		_, err := api.GetBucket(ctx, connect.NewRequest(&pb.GetBucketRequest{Namespace: s.Name, Name: fmt.Sprint("bucket-0", i)}))
		require.NoError(b, err)
	}), 99), "ms-p99-get")
	ours := percentile(timed(100, func(int) {
		list, err := api.ListBuckets(ctx, connect.NewRequest(&pb.ListBucketsRequest{LabelSelector: "team=42x"}))
		require.NoError(b, err)
		require.Len(b, list.Msg.GetBuckets(), 100)
	}), 50)
	b.ReportMetric(ours, "ms-filtered-list")
	b.ReportMetric(percentile(timed(20, func(int) {
		list, err := kinds.Bucket.List(ctx, w.Kube, "", "team=42x")
		require.NoError(b, err)
		require.Len(b, list, 100)
	}), 50)/ours, "x-faster-than-apiserver")
	b.ReportMetric(percentile(feedDelays(b, w, s, create), 99), "ms-p99-behind-a-watch")

	var watches []*connect.ServerStreamForClient[pb.WatchResponse]
	for range 200 {
		stream, err := api.Watch(ctx, connect.NewRequest(&pb.WatchRequest{Kinds: []string{"gb"}, Name: "watched-00"}))
		require.NoError(b, err)
		watchUntil(b, stream, "SYNCED")
		watches = append(watches, stream)
	}
	started = time.Now()
	create("watched-00")
	for _, stream := range watches {
		watchUntil(b, stream, "CHANGE watched-00")
	}
	b.ReportMetric(float64(time.Since(started).Milliseconds()), "ms-to-200-watchers")
	b.ReportMetric(residentMiB(b, w, "gateway"), "MiB-gateway")
	http.DefaultClient.CloseIdleConnections()
}

// feedDelays returns how much later than a direct watch a subscriber hears of each of 300 creations.
func feedDelays(b *testing.B, w *rig.World, s *rig.Space, create func(string)) (delays []time.Duration) {
	heard, synced, nc := make(chan time.Time, 1), make(chan struct{}, 1), w.Connect(b, stack.Subscriber)
	defer background(b, func(ctx context.Context) {
		_ = feed.Follow(ctx, nc, feed.FollowConfig{Filter: feed.Filter{Kinds: []string{core.KindBucket}}}, func(_ context.Context, e feed.Event) error {
			switch e.Type {
			case feed.Changed:
				heard <- time.Now()
			case feed.Synced:
				synced <- struct{}{}
			}
			return nil
		})
	})()
	<-synced
	create("first-00")
	<-heard
	direct, err := kinds.Bucket.Watch(b.Context(), w.Kube, kube.Query{}, rig.Get(s, kinds.Bucket, "first-00").ResourceVersion)
	require.NoError(b, err)
	defer direct.Close()
	watched := make(chan time.Time, 1)
	go func() {
		for event, err := direct.Next(); err == nil; event, err = direct.Next() {
			if event.Type == "ADDED" {
				watched <- time.Now()
			}
		}
	}()
	for i := range 300 {
		create(fmt.Sprint("late-0", i))
		delays = append(delays, (<-heard).Sub(<-watched))
	}
	return delays
}
