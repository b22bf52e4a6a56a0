package e2e

import (
	"context"
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"
	metricspb "go.opentelemetry.io/proto/otlp/metrics/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/kinds"
	"github.com/pitcrew/pitcrew/services/internal/stack"
)

// collector receives OTLP over HTTP.
type collector struct {
	mu      sync.Mutex
	spans   map[string]span
	metrics []string
	raw     []byte
}

type span struct{ name, trace, parent string }

func (c *collector) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	var (
		traces  tracepb.TracesData // On the wire, the same as an export request.
		metrics metricspb.MetricsData
	)
	if err != nil || proto.Unmarshal(body, map[string]proto.Message{"/v1/traces": &traces, "/v1/metrics": &metrics}[r.URL.Path]) != nil {
		http.Error(w, "not OTLP", http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw = append(c.raw, body...)
	for _, resource := range traces.GetResourceSpans() {
		var service string
		for _, attribute := range resource.GetResource().GetAttributes() {
			if attribute.GetKey() == "service.name" {
				service = attribute.GetValue().GetStringValue()
			}
		}
		for _, scope := range resource.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				c.spans[hex.EncodeToString(s.GetSpanId())] = span{service + " " + s.GetName(), hex.EncodeToString(s.GetTraceId()), hex.EncodeToString(s.GetParentSpanId())}
			}
		}
	}
	for _, resource := range metrics.GetResourceMetrics() {
		for _, scope := range resource.GetScopeMetrics() {
			for _, metric := range scope.GetMetrics() {
				c.metrics = append(c.metrics, metric.GetName())
			}
		}
	}
}

// paths returns, for each span of a trace, the names from the root down to it.
func (c *collector) paths(id trace.TraceID) (paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.spans {
		if path := s.name; s.trace == id.String() {
			for ; s.parent != ""; path = s.name + " > " + path {
				s = c.spans[s.parent]
			}
			paths = append(paths, path)
		}
	}
	return paths
}

func TestOneTraceRunsFromTheWatcherToGarageAndASubscriber(t *testing.T) {
	n := newTenant(t)
	rig.Ready(n.Space, kinds.Cluster, "garage")
	traced, plain := []string{"watcher", "reconciler", "adapter"}, n.w.Env
	live, err := n.w.Connect(t, stack.Subscriber).SubscribeSync("pitcrew.v1.change.garagebucket." + n.Name + ".quiet.created")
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

	c := &collector{spans: map[string]span{}}
	receiver := httptest.NewServer(c)
	defer receiver.Close()
	n.w.Env = append(slices.Clone(plain), "OTEL_EXPORTER_OTLP_ENDPOINT="+receiver.URL, "OTEL_BSP_SCHEDULE_DELAY=50")
	n.w.Start(t, traced...)
	n.w.Env = plain
	var heard sync.Map // From the name of a new object to the trace in which a subscriber heard of it.
	nc := n.w.Connect(t, stack.Subscriber)
	background(t, func(ctx context.Context) {
		_ = feed.Consume(ctx, nc, feed.ConsumeConfig{Durable: n.Name, Filter: feed.Filter{Namespace: n.Name}}, func(ctx context.Context, e feed.Event) error {
			if e.Change.GetVerb() == created {
				heard.Store(e.Change.GetName(), trace.SpanContextFromContext(ctx).TraceID())
			}
			return nil
		})
	})
	expectTrace := func(name string, paths ...string) (id trace.TraceID) {
		rig.Eventually(t, func(t *assert.CollectT) {
			found, ok := heard.Load(name)
			require.True(t, ok)
			id = found.(trace.TraceID)
			assert.Subset(t, c.paths(id), paths)
		})
		return id
	}

	n.bucket("photos", "")
	const bucket = "pitcrew-watcher publish GarageBucket > pitcrew-adapter handle GarageBucket > pitcrew-adapter "
	id := expectTrace("photos", bucket+"garage CreateBucket", bucket+"kubernetes PATCH")
	assert.Regexp(t, "action=BucketCreated.*trace_id="+id.String(), n.w.Log("adapter"))
	n.Apply(`{kind: GarageReferenceGrant, metadata: {name: open}, spec: {from: [{kind: GarageKey, namespace: other}]}}`)
	expectTrace("open", "pitcrew-watcher publish GarageReferenceGrant > pitcrew-reconciler handle GarageReferenceGrant > pitcrew-reconciler kubernetes PATCH")
	n.key("traced", "")
	n.keyID("traced")

	for _, service := range traced {
		n.w.Stop(t, service)
	}
	receiver.Close()
	assert.Contains(t, c.metrics, "pitcrew.garage.calls")
	for _, secret := range []string{n.handle.AdminToken, string(rig.Get(n.Space, kinds.Secret, "traced").Data["secret-access-key"])} {
		assert.NotContains(t, string(c.raw), secret)
	}
}
