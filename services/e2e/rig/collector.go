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
	// Env holds the variables that make a service report to this collector.
	Env []string

	mu      sync.Mutex
	spans   map[string]span
	metrics []string
	raw     []byte
}

type span struct{ name, trace, parent string }

// NewCollector returns a collector that listens until the test ends.
func NewCollector(t testing.TB) *Collector {
	c := &Collector{spans: map[string]span{}}
	server := httptest.NewServer(http.HandlerFunc(c.receive))
	t.Cleanup(server.Close)
	c.Env = []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + server.URL, "OTEL_BSP_SCHEDULE_DELAY=50"}
	return c
}

func (c *Collector) receive(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	// On the wire, these messages are the same as the export requests.
	var (
		traces  tracepb.TracesData
		metrics metricspb.MetricsData
	)
	switch r.URL.Path {
	case "/v1/traces":
		err = proto.Unmarshal(body, &traces)
	case "/v1/metrics":
		err = proto.Unmarshal(body, &metrics)
	default:
		http.NotFound(w, r)
		return
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw = append(c.raw, body...)
	c.addSpans(&traces)
	c.addMetrics(&metrics)
}

func (c *Collector) addSpans(traces *tracepb.TracesData) {
	for _, resource := range traces.GetResourceSpans() {
		var service string
		for _, attribute := range resource.GetResource().GetAttributes() {
			if attribute.GetKey() == "service.name" {
				service = attribute.GetValue().GetStringValue()
			}
		}
		for _, scope := range resource.GetScopeSpans() {
			for _, s := range scope.GetSpans() {
				c.spans[hex.EncodeToString(s.GetSpanId())] = span{
					name:   service + " " + s.GetName(),
					trace:  hex.EncodeToString(s.GetTraceId()),
					parent: hex.EncodeToString(s.GetParentSpanId()),
				}
			}
		}
	}
}

func (c *Collector) addMetrics(metrics *metricspb.MetricsData) {
	for _, resource := range metrics.GetResourceMetrics() {
		for _, scope := range resource.GetScopeMetrics() {
			for _, metric := range scope.GetMetrics() {
				c.metrics = append(c.metrics, metric.GetName())
			}
		}
	}
}

// Paths returns, for each span of a trace, the names of the spans from the root down to that one.
func (c *Collector) Paths(id trace.TraceID) (paths []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.spans {
		if s.trace != id.String() {
			continue
		}
		path := s.name
		for s.parent != "" {
			s = c.spans[s.parent]
			path = s.name + " > " + path
		}
		paths = append(paths, path)
	}
	return paths
}

// Received returns the names of the metrics that have arrived, and the bodies of all requests.
func (c *Collector) Received() (metrics []string, raw string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.metrics), string(c.raw)
}
