//go:build cluster && corpus

package cluster

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTakeoverOfARealInstallation(t *testing.T) {
	data := os.Getenv("PITCREW_TEST_DATA")
	require.NotEmpty(t, data, "set PITCREW_TEST_DATA")
	takeOver(t, filepath.Join(data, "corpus", "takeover", "three-nodes.json"))
}
