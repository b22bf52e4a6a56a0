package compute

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// BenchmarkReservations ends no operation until all are pending, so it cannot finish if one holds a worker.
func BenchmarkReservations(b *testing.B) {
	c := newCloud(b)
	converge := func(count int) float64 {
		s := c.tenant(b)
		defer s.awaitDone(count, 0, 0)
		return rig.Took(func() {
			s.atGoogle(func(p *project) { p.paused = true })
			for i := range count {
				s.Apply(manifestOf(fmt.Sprint("r", i), fmt.Sprint("r", i), 1, ""))
			}
			s.awaitGoogle(func(c *assert.CollectT, p *project) { assert.Len(c, p.reservations, count) })
			s.atGoogle(func(p *project) { p.paused = false })
			for i := range count {
				rig.Ready(s.Space, catalog.Reservation, fmt.Sprint("r", i))
			}
		})
	}
	rig.Report(b, rig.Figure{
		What: "100 simulated reservations, all pending at once, until Ready", Value: converge(100), Unit: "s",
		Beside: "one alone", Baseline: converge(1),
	})
}
