package track

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/pitcrew/pitcrew/services/internal/runtime/telemetry"
)

// registerMetrics reports on the streams of the latest session, until the registration is ended.
func (s *Session) registerMetrics() metric.Registration {
	meter := telemetry.Meter()
	s.trimmed = telemetry.Must(meter.Int64Counter("pitcrew.stream.trimmed",
		metric.WithDescription("Messages of history that were removed to make room.")))
	used := telemetry.Must(meter.Float64ObservableGauge("pitcrew.stream.used_ratio",
		metric.WithDescription("How full a stream is. History is trimmed above 0.75.")))
	omitted := telemetry.Must(meter.Int64ObservableGauge("pitcrew.stream.objects_omitted",
		metric.WithDescription("Objects that were too large for a message, or for their namespace's share.")))
	return telemetry.Must(meter.RegisterCallback(func(_ context.Context, o metric.Observer) error {
		for _, st := range s.latestStreams() {
			name := metric.WithAttributes(attribute.String("stream", st.Name))
			o.ObserveFloat64(used, float64(st.used.Load())/float64(st.limit), name)
			if st.ledgers != nil {
				o.ObserveInt64(omitted, st.omitted.Load(), name)
			}
		}
		return nil
	}, used, omitted))
}
