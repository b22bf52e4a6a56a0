package rig

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"go.opentelemetry.io/otel/trace"
	metricspb "go.opentelemetry.io/proto/otlp/metrics/v1"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// Collector receives OTLP over HTTP.
type Collector struct {
	// Env makes a service report to it.
	Env []string

	mu      sync.Mutex
	spans   map[string]span
	metrics []string
	raw     []byte
}

type span struct{ name, trace, parent string }

// NewCollector returns one that listens until the test ends.
func NewCollector(t testing.TB) *Collector {
	c := &Collector{spans: map[string]span{}}
	server := httptest.NewServer(http.HandlerFunc(c.receive))
	t.Cleanup(server.Close)
	c.Env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, "OTEL_BSP_SCHEDULE_DELAY=50"}
	return c
}

func (c *Collector) receive(w http.ResponseWriter, r *http.Request) {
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

// Paths returns, for each span of a trace, the names from the root down to it.
func (c *Collector) Paths(id trace.TraceID) (paths []string) {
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

// Received returns the names of the metrics so far, and every byte.
func (c *Collector) Received() (metrics []string, raw string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.metrics), string(c.raw)
}
