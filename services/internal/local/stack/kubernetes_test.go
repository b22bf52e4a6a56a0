package stack

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"
)

// compose.yaml cannot call Go, so it repeats these flags. Only addresses and the way of stopping may differ.
func TestComposeRunsTheSameAPIServer(t *testing.T) {
	text, err := os.ReadFile("../../../../compose.yaml")
	require.NoError(t, err)
	var compose struct {
		Services map[string]struct{ Command []string }
	}
	require.NoError(t, yaml.Unmarshal(text, &compose))
	shared := func(flags []string) []string {
		return slices.DeleteFunc(flags, func(flag string) bool {
			name, _, _ := strings.Cut(flag, "=")
			return slices.Contains([]string{"--bind-address", "--advertise-address", "--secure-port", "--etcd-servers",
				"--shutdown-watch-termination-grace-period"}, name)
		})
	}
	var local []string
	for _, flag := range (&Stack{Dir: "/"}).APIServerFlags() {
		local = append(local, strings.Replace(flag, "/credentials/kubernetes/", "/credentials/", 1))
	}
	assert.ElementsMatch(t, shared(local), shared(compose.Services["kube-apiserver"].Command))
}
