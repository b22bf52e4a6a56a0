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
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// BenchmarkQueries runs the watcher and the gateway over 10,000 GarageBuckets, which no adapter handles.
func BenchmarkQueries(b *testing.B) {
	const count = 10_000
	w, ctx := rig.NewWorld(b), b.Context()
	s, api := w.Space(b), queries(w)
	create := func(name string) {
		_, err := catalog.Bucket.Create(ctx, w.Kube, &v1beta1.GarageBucket{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: s.Name, Name: name, Labels: map[string]string{"team": name[len(name)-2:] + "x"},
			},
			Spec: v1beta1.GarageBucketSpec{ClusterRef: core.ClusterReference{Name: "garage"}},
		})
		assert.NoError(b, err)
	}
	eight("bucket", count, func(name string) { create(fmt.Sprintf("%s0%s", name[:7], name[7:])) })
	w.Start(b, "watcher", "gateway")
	w.Stop(b, "gateway")
	milliseconds := func(what string, value float64, target rig.Target, beside string, baseline float64) {
		rig.Report(b, rig.Figure{
			What: "10000 buckets: " + what, Value: 1000 * value, Unit: "ms", Target: target, Beside: beside,
			Baseline: 1000 * baseline,
		})
	}
	listLive := func(selector string, want int) {
		list, err := catalog.Bucket.List(ctx, w.Kube, "", selector)
		require.NoError(b, err)
		require.Len(b, list, want)
	}
	milliseconds("the gateway's start, until it serves", rig.Took(func() {
		w.Launch(b, "gateway")
		require.Eventually(b, func() bool {
			list, err := api.ListBuckets(ctx, connect.NewRequest(&pb.ListBucketsRequest{PageSize: 1}))
			return err == nil && list.Msg.GetTotalSize() == count
		}, rig.Patience, 20*time.Millisecond)
	}), rig.AtMost(5000), "listing them from kube-apiserver", rig.Took(func() { listLive("", count) }))

	milliseconds("Get, p99", rig.Sample(2000, func(i int) {
		_, err := api.GetBucket(ctx,
			connect.NewRequest(&pb.GetBucketRequest{Namespace: s.Name, Name: fmt.Sprint("bucket-0", i)}))
		require.NoError(b, err)
	}).Percentile(99), rig.AtMost(5), "kube-apiserver", rig.Sample(2000, func(i int) {
		bucket, err := catalog.Bucket.Get(ctx, w.Kube, s.Ref(fmt.Sprint("bucket-0", i)))
		require.NoError(b, err)
		require.NotNil(b, bucket)
	}).Percentile(99))

	ours, theirs := rig.Sample(100, func(int) {
		list, err := api.ListBuckets(ctx, connect.NewRequest(&pb.ListBucketsRequest{LabelSelector: "team=42x"}))
		require.NoError(b, err)
		require.Len(b, list.Msg.GetBuckets(), 100)
	}).Percentile(50), rig.Sample(20, func(int) { listLive("team=42x", 100) }).Percentile(50)
	milliseconds("100 of them listed by label, median", ours, rig.Target{}, "kube-apiserver", theirs)
	rig.Report(b, rig.Figure{
		What: "10000 buckets: the same, faster by", Value: theirs / ours, Unit: "×", Target: rig.AtLeast(10),
	})

	behind, direct := feedDelays(b, w, s, create)
	milliseconds("a subscriber behind a direct watch, p99", behind.Percentile(99), rig.AtMost(5),
		"that watch behind the request", direct.Percentile(99))

	var watches []*connect.ServerStreamForClient[pb.WatchResponse]
	for range 200 {
		stream, err := api.Watch(ctx, connect.NewRequest(&pb.WatchRequest{Kinds: []string{"gb"}, Name: "watched-00"}))
		require.NoError(b, err)
		watchUntil(b, stream, "SYNCED")
		watches = append(watches, stream)
	}
	milliseconds("a create, until 200 watchers have it", rig.Took(func() {
		create("watched-00")
		for _, stream := range watches {
			watchUntil(b, stream, "CHANGE watched-00")
		}
	}), rig.Target{}, "one direct watch, median", direct.Percentile(50))
	rig.Report(b, rig.Figure{
		What:  "10000 buckets: the gateway's peak resident memory",
		Value: rig.MemoryMiB(b, w.Process("gateway").PID(), "VmHWM"), Unit: "MiB", Target: rig.AtMost(256),
	})
	http.DefaultClient.CloseIdleConnections()
}

// feedDelays returns, for 1,000 creations, how long after a direct watch a subscriber hears of each,
// and how long that watch takes.
func feedDelays(b *testing.B, w *rig.World, s *rig.Space, create func(string)) (behind, watch rig.Samples) {
	heard, synced, nc := make(chan time.Time, 1), make(chan struct{}, 1), w.Connect(b, stack.Subscriber)
	defer background(b, func(ctx context.Context) {
		_ = feed.Follow(ctx, nc, feed.FollowConfig{Filter: feed.Filter{Kinds: []string{core.KindBucket}}},
			func(_ context.Context, e feed.Event) error {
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
	direct, err := catalog.Bucket.Watch(b.Context(), w.Kube, kube.Query{},
		rig.Get(s, catalog.Bucket, "first-00").ResourceVersion)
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
	for i := range 1000 {
		asked := time.Now()
		create(fmt.Sprint("late-0", i))
		seen := <-watched
		behind, watch = append(behind, (<-heard).Sub(seen).Seconds()), append(watch, seen.Sub(asked).Seconds())
	}
	return behind, watch
}
