package compute

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/otel/trace"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/feed"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

func isTraced(t *testing.T, c cloud, s tenant) {
	s.reserve(1, "")
	ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
	defer cancel()
	var created trace.TraceID
	config := feed.ConsumeConfig{
		Durable: s.Name, Filter: feed.Filter{Kinds: []string{"ComputeReservation"}, Namespace: s.Name},
	}
	_ = feed.Consume(ctx, c.Connect(t, stack.Subscriber), config, func(ctx context.Context, event feed.Event) error {
		if event.Change != nil && !created.IsValid() {
			created = trace.SpanContextFromContext(ctx).TraceID()
			cancel()
		}
		return nil
	})
	require.True(t, created.IsValid())
	const pass = "pitcrew-watcher publish ComputeReservation > pitcrew-compute handle ComputeReservation > pitcrew-compute "
	rig.Eventually(t, func(t *assert.CollectT) {
		assert.Subset(t, c.traces.Paths(created), []string{pass + "google POST", pass + "kubernetes PATCH"})
	})
}
