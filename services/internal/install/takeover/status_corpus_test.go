//go:build corpus

package takeover

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A field that is in neither list would be removed on the way back, or go stale after a takeover.
func TestEveryStatusFieldOfARealInstallationIsAccountedFor(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(os.Getenv("PITCREW_TEST_DATA"), "corpus", "takeover", "three-nodes.json"))
	require.NoError(t, err, "set PITCREW_TEST_DATA")
	var dump struct{ Items []statusObject }
	require.NoError(t, json.Unmarshal(text, &dump))
	dump.Items = slices.DeleteFunc(dump.Items, func(o statusObject) bool { return sharedFields[o.Kind] == nil })
	require.NotEmpty(t, dump.Items)
	for _, object := range dump.Items {
		// garage-operator writes repairInProgress only because it is a boolean, and it is always false.
		known := slices.Concat(sharedFields[object.Kind], operatorsFields[object.Kind],
			[]string{"conditions", "repairInProgress"})
		for field := range object.Status {
			assert.Contains(t, known, field, object.Kind)
		}
	}
}
