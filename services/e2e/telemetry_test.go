package e2e

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

func TestOneTraceRunsFromTheWatcherToGarageAndASubscriber(t *testing.T) {
	n := newTenant(t)
	rig.Ready(n.Space, catalog.Cluster, "garage")
	traced, plain := []string{"watcher", "reconciler", "adapter", "converter"}, n.w.Env
	live, err := n.w.Connect(t, stack.Subscriber).
		SubscribeSync("pitcrew.v1.change.garagebucket." + n.Name + ".quiet.created")
	require.NoError(t, err)

	t.Log("with no OTEL_ variable, nothing is traced or sent")
	earlier := map[string]int{}
	for _, service := range traced {
		earlier[service] = len(n.w.Log(service))
	}
	n.bucket("quiet", "")
	n.bucketID("quiet")
	msg, err := live.NextMsg(rig.Patience)
	require.NoError(t, err)
	assert.Empty(t, msg.Header.Get("traceparent"))
	for _, service := range traced {
		n.w.Stop(t, service) // An exporter would now send what it holds, and log that nobody listens.
		assert.NotRegexp(t, "telemetry was|trace_id=", n.w.Log(service)[earlier[service]:])
	}

	c := rig.NewCollector(t)
	n.w.Env = slices.Concat(plain, c.Env)
	n.w.Start(t, traced...)
	n.w.Env = plain
	var heard sync.Map // From the name of a new object to the trace in which a subscriber heard of it.
	nc := n.w.Connect(t, stack.Subscriber)
	for prefix, stream := range map[string]feed.Stream{"": feed.Changes, "legacy ": feed.Legacy} {
		background(t, func(ctx context.Context) {
			_ = feed.Consume(ctx, nc, feed.ConsumeConfig{
				Durable: n.Name, Filter: feed.Filter{Stream: stream, Namespace: n.Name},
			}, func(ctx context.Context, e feed.Event) error {
				if e.Change.GetVerb() == created {
					heard.Store(prefix+e.Change.GetName(), trace.SpanContextFromContext(ctx).TraceID())
				}
				return nil
			})
		})
	}
	expectTrace := func(name string, paths ...string) (id trace.TraceID) {
		rig.Eventually(t, func(t *assert.CollectT) {
			found, ok := heard.Load(name)
			require.True(t, ok)
			id = found.(trace.TraceID)
			assert.Subset(t, c.Paths(id), paths)
		})
		return id
	}

	n.bucket("photos", "")
	const bucket = "pitcrew-watcher publish GarageBucket > pitcrew-adapter handle GarageBucket > pitcrew-adapter "
	id := expectTrace("photos", bucket+"garage CreateBucket", bucket+"kubernetes PATCH")
	assert.Regexp(t, "action=BucketCreated.*trace_id="+id.String(), n.w.Log("adapter"))
	n.Apply(`{kind: GarageReferenceGrant, metadata: {name: open}, spec: {from: [{kind: GarageKey, namespace: other}]}}`)
	expectTrace("open", "pitcrew-watcher publish GarageReferenceGrant > "+
		"pitcrew-reconciler handle GarageReferenceGrant > pitcrew-reconciler kubernetes PATCH")
	n.Apply(`{kind: GarageCluster, metadata: {name: other}, spec: {storage: {replicas: 0}}}`)
	assert.Equal(t, expectTrace("other"),
		expectTrace("legacy other", "pitcrew-watcher publish GarageCluster > pitcrew-converter republish GarageCluster"))
	n.key("traced", "")
	n.keyID("traced")

	for _, service := range traced {
		n.w.Stop(t, service)
	}
	metrics, raw := c.Received()
	assert.Contains(t, metrics, "pitcrew.garage.calls")
	for _, secret := range []string{
		n.handle.AdminToken, string(rig.Get(n.Space, kube.Secret, "traced").Data["secret-access-key"]),
	} {
		assert.NotContains(t, raw, secret)
	}
}
