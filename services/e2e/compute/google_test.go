//go:build google

package compute

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
)

// TestAgainstGoogle holds two small machines for a few minutes, which Google bills.
func TestAgainstGoogle(t *testing.T) {
	key, err := os.ReadFile(os.Getenv("PITCREW_GOOGLE_KEY"))
	require.NoError(t, err, "set PITCREW_GOOGLE_KEY to the key file of a service account that may manage reservations")
	w := rig.NewWorld(t)
	w.Start(t, "watcher", "compute")
	s := tenant{Space: w.Space(t)}
	s.secret(map[string]string{"credentials": string(key)})
	t.Logf("if this test is cut short, delete reservation %s in us-central1-a", s.Name)

	defer s.Remove(catalog.Reservation.Type, "r")
	for count := range int64(2) {
		s.Apply(`{kind: ComputeReservation, metadata: {name: r}, spec: {providerRef: {name: google}, name: $NS, zone: us-central1-a,
  specificReservation: [{count: %d, instanceProperties: [{machineType: n2-standard-2}]}]}}`, count+1)
		assert.Equal(t, count+1, s.ready().Status.Output.Machines().Count)
	}
}
