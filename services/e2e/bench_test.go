package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/kube"
)

// bench is a whole system with its default settings, and a subscriber that counts what is Ready.
type bench struct {
	*tenant
	mu    sync.Mutex
	ready map[string]bool
	moved chan struct{}
}

func newBench(b *testing.B) *bench {
	w := rig.NewWorld(b)
	w.StartWebhooks(b)
	w.Start(b, rig.Services...)
	n := &bench{tenant: newTenantWithoutHandle(b, w), ready: map[string]bool{}, moved: make(chan struct{}, 1)}
	n.Handle(n.handle)
	nc := w.Connect(b, "subscriber")
	background(b, func(ctx context.Context) {
		_ = feed.Follow(ctx, nc, feed.FollowConfig{Filter: feed.Filter{Kinds: []string{core.KindBucket, core.KindKey}}}, func(_ context.Context, e feed.Event) error {
			n.mu.Lock()
			defer n.mu.Unlock()
			n.ready[e.Change.GetKind()+e.Change.GetName()] = feed.Common(e.Change.GetSummary()).GetState().GetReady()
			select {
			case n.moved <- struct{}{}:
			default:
			}
			return nil
		})
	})
	n.provision("warm-up", 1)
	return n
}

func (n *bench) await(name string) {
	for {
		n.mu.Lock()
		done := n.ready[core.KindBucket+name] && n.ready[core.KindKey+name]
		n.mu.Unlock()
		if done {
			return
		}
		select {
		case <-n.moved:
		case <-time.After(rig.Patience):
			n.T.Fatal(name, "did not become Ready")
		}
	}
}

func (n *bench) createPair(name, cluster string) (*kube.Live[v1beta1.GarageBucket], *kube.Live[v1beta1.GarageKey]) {
	meta, ref := metav1.ObjectMeta{Namespace: n.Name, Name: name}, core.ClusterReference{Name: cluster}
	bucket, err := kinds.Bucket.Create(context.Background(), n.Kube, &v1beta1.GarageBucket{ObjectMeta: meta, Spec: v1beta1.GarageBucketSpec{ClusterRef: ref}})
	assert.NoError(n.T, err)
	key, err := kinds.Key.Create(context.Background(), n.Kube, &v1beta1.GarageKey{ObjectMeta: meta, Spec: v1beta1.GarageKeySpec{ClusterRef: ref,
		BucketPermissions: []v1beta1.BucketPermission{{BucketRef: &v1beta1.Reference{Name: name}, Access: v1beta1.Access{Read: true, Write: true}}},
	}})
	assert.NoError(n.T, err)
	return bucket, key
}

// eight does something for each of count names, eight at a time.
func eight(prefix string, count int, do func(name string)) {
	var writers errgroup.Group
	writers.SetLimit(8)
	for i := range count {
		writers.Go(func() error { do(fmt.Sprint(prefix, "-", i)); return nil })
	}
	_ = writers.Wait()
}

// provision returns how long it takes until that many new pairs are Ready.
func (n *bench) provision(prefix string, count int) time.Duration {
	started := time.Now()
	eight(prefix, count, func(name string) { n.createPair(name, "garage") })
	for i := range count {
		n.await(fmt.Sprint(prefix, "-", i))
	}
	return time.Since(started)
}

// writes counts the API server's writes to all that a pair can touch.
func (n *bench) writes() (sum float64) {
	page, err := n.Kube.REST().Get().AbsPath("/metrics").DoRaw(context.Background())
	require.NoError(n.T, err)
	for _, resource := range []string{"garagebuckets", "garagekeys", "garageclusters", "secrets", "events"} {
		for _, verb := range []string{"POST", "PUT", "PATCH", "APPLY", "DELETE"} {
			sum += rig.Sum(string(page), "apiserver_request_total", `resource="`+resource+`"`, `verb="`+verb+`"`)
		}
	}
	return sum
}

// settle waits until the adapter has finished what follows Ready, such as listing a key on its bucket.
func (n *bench) settle() {
	for last := -1.0; last != n.writes(); time.Sleep(time.Second) {
		last = n.writes()
	}
}

func percentile(times []time.Duration, p int) float64 {
	slices.Sort(times)
	return float64(times[(len(times)-1)*p/100]) / float64(time.Millisecond)
}

func residentMiB(b *testing.B, w *rig.World, service string) float64 {
	return w.Metric(b, service, "process_resident_memory_bytes") / (1 << 20)
}

func BenchmarkWarmUp(b *testing.B) {
	l := newLocal(b)
	first, _ := l.start(l.command())
	first.Stop()
	started := time.Now()
	l.start(l.command())
	info, err := os.Stat(l.dir + "/env")
	require.NoError(b, err)
	b.ReportMetric(info.ModTime().Sub(started).Seconds(), "s-until-ready")
}

func BenchmarkBucketsAndKeys(b *testing.B) {
	n := newBench(b)
	var times []time.Duration
	for i := range 19 {
		times = append(times, n.provision(fmt.Sprint("one-", i), 1))
	}
	b.ReportMetric(percentile(times, 50), "ms-median-until-usable")

	n.settle()
	calls, writes := len(n.proxy.Calls()), n.writes()
	time.Sleep(time.Minute) // The window that is measured.
	b.ReportMetric(float64(len(n.proxy.Calls())-calls), "calls/min-at-rest")
	b.ReportMetric(n.writes()-writes, "writes/min-at-rest")

	n.provision("more", 30)
	n.settle()
	id := rig.Get(n.Space, kinds.Bucket, "warm-up-0").Status.BucketID // The last that a sweep reaches.
	repairs, started := n.proxy.Count("UpdateBucket"), time.Now()
	n.garage.Call(b, "UpdateBucket?id="+id, `{"quotas":{"maxObjects":1}}`, nil)
	require.Eventually(b, func() bool { return n.proxy.Count("UpdateBucket") > repairs }, rig.Patience, 10*time.Millisecond)
	b.ReportMetric(time.Since(started).Seconds(), "s-drift-at-50")

	n.createPair("early", "late")
	rig.Because(n.Space, kinds.Key, "early", "ClusterNotFound")
	rig.Because(n.Space, kinds.Bucket, "early", "ClusterNotFound")
	late := n.handle
	late.Ref, started = n.Ref("late"), time.Now()
	require.NoError(b, late.Apply(b.Context(), n.Kube))
	n.await("early")
	b.ReportMetric(time.Since(started).Seconds(), "s-late-dependency")
}

// BenchmarkProvisioning compares the services with the floor: the same work done by hand, with the acting services stopped.
func BenchmarkProvisioning(b *testing.B) {
	for _, count := range []int{200, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			n, pairs := newBench(b), float64(count)
			calls, writes := len(n.proxy.Calls()), n.writes()
			ours := n.provision("ours", count)
			n.settle()
			b.ReportMetric(ours.Seconds(), "s")
			b.ReportMetric(float64(len(n.proxy.Calls())-calls)/pairs, "calls/pair")
			b.ReportMetric((n.writes()-writes)/pairs, "writes/pair")
			b.ReportMetric(residentMiB(b, n.w, "adapter"), "MiB-adapter")

			n.w.Stop(b, "adapter")
			n.w.Start(b, "adapter")
			b.ReportMetric(n.provision("after-restart", 1).Seconds(), "s-new-pair-after-restart")

			for _, service := range slices.DeleteFunc(slices.Clone(rig.Services), func(name string) bool { return name == "converter" }) {
				n.w.Stop(b, service)
			}
			b.ReportMetric(ours.Seconds()/pairs/n.floor(200).Seconds()*200, "x-floor")
		})
	}
}

func (n *bench) floor(count int) time.Duration {
	started, ctx := time.Now(), context.Background()
	eight("floor", count, func(name string) {
		bucket, key := n.createPair(name, "garage")
		var (
			made rig.Bucket
			pair rig.Key
		)
		n.garage.Call(n.T, "CreateBucket", fmt.Sprintf(`{"globalAlias":%q}`, name), &made)
		n.garage.Call(n.T, "CreateKey", fmt.Sprintf(`{"name":%q}`, name), &pair)
		n.garage.Call(n.T, "AllowBucketKey", fmt.Sprintf(`{"bucketId":%q,"accessKeyId":%q,"permissions":{"read":true,"write":true}}`, made.ID, pair.AccessKeyID), nil)
		_, err := kinds.Secret.Create(ctx, n.Kube, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: n.Name, Name: name}, StringData: map[string]string{"key": pair.SecretAccessKey}})
		assert.NoError(n.T, errors.Join(err,
			bucket.PatchStatus(ctx, func(b *v1beta1.GarageBucket) { b.Status.BucketID = made.ID }),
			key.PatchStatus(ctx, func(k *v1beta1.GarageKey) { k.Status.AccessKeyID = pair.AccessKeyID })))
	})
	return time.Since(started)
}
