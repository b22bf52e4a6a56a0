package connection

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

// NewHTTP returns a client for Garage that traces and counts its calls.
func NewHTTP() *http.Client { return newHTTP(nil) }

// newHTTP trusts the given authorities, or the system's if they are nil.
func newHTTP(authorities *x509.CertPool) *http.Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = &tls.Config{RootCAs: authorities}
	transport.Protocols = new(http.Protocols)
	transport.Protocols.SetHTTP1(true) // With HTTP/2, a connection that hangs would hold up the calls of every lane.
	transport.MaxIdleConnsPerHost = callsInFlight
	traced := telemetry.Transport(transport, func(r *http.Request) string { return "garage " + callOf(r) })
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: counted{traced, transport, telemetry.Must(telemetry.Meter().Int64Counter("pitcrew.garage.calls",
			metric.WithDescription("Calls to Garage, by Admin API operation, or Metrics or S3.")))},
	}
}

type counted struct {
	next  http.RoundTripper
	base  *http.Transport
	calls metric.Int64Counter
}

func (c counted) RoundTrip(r *http.Request) (*http.Response, error) {
	c.calls.Add(r.Context(), 1, metric.WithAttributes(attribute.String("call", callOf(r))))
	return c.next.RoundTrip(r)
}

func (c counted) CloseIdleConnections() { c.base.CloseIdleConnections() }

func callOf(r *http.Request) string {
	if i := strings.LastIndex(r.URL.Path, "/v2/"); i >= 0 {
		return r.URL.Path[i+len("/v2/"):]
	}
	if strings.HasSuffix(r.URL.Path, "/metrics") {
		return "Metrics"
	}
	return "S3"
}
