//go:build cluster

package upgrade

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	pitcrewv1 "github.com/pitcrew/pitcrew/gen/pitcrew/v1"
	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/internal/local/programs"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
)

// An API server's identity is its host name, so the second needs a UTS namespace, and that needs root.
func TestTwoAPIServersThatDisagreeHoldAMigration(t *testing.T) {
	w := newWorld(t)
	w.storeAsLegacy(3)
	const identity = "-l=apiserver.kubernetes.io/identity=kube-apiserver"
	firstLease := w.kubectl("", "-n", "kube-system", "get", "lease", identity, "-o", "jsonpath={.items[0].metadata.name}")
	start := func(name, program string, args ...string) *stack.Child {
		child, err := stack.StartChild(name, w.Path("logs", name+".log"), exec.Command(program, args...))
		require.NoError(t, err)
		t.Cleanup(child.Kill)
		return child
	}
	second := start("second", "unshare", slices.Concat(
		[]string{"--uts", "sh", "-c", `hostname second && exec "$@"`, "-", w.Programs[programs.APIServer]},
		w.APIServerFlags(), []string{
			"--emulated-version=1.33", fmt.Sprint("--secure-port=", w.PortBase+int(stack.PortCount)-1),
		})...)
	w.published("StorageVersion", "networking.k8s.io.ipaddresses", func(c *assert.CollectT, s *pitcrewv1.Summary) {
		assert.Len(c, s.GetStorageVersion().GetStorageVersions(), 2)
		assert.Equal(c, reason.APIServersDisagree, s.GetStorageVersion().GetState().GetReason())
	})

	w.install()
	w.migration(pitcrewapi.MigrationPaused, "networking.k8s.io/v1 and networking.k8s.io/v1beta1")
	w.verdict(1, "APIServersDisagree, StorageVersion networking.k8s.io.ipaddresses")
	assert.Equal(t, map[string]int{"v1beta1": 3}, w.stored(t))

	second.Kill()
	start("collector", w.Programs[programs.ControllerManager], "--kubeconfig="+w.KubeconfigPath(stack.Admin),
		"--secure-port=0", "--leader-elect=false", "--kube-api-qps=200",
		"--controllers=storageversion-garbage-collector-controller",
		"--feature-gates=StorageVersionAPI=true,APIServerIdentity=true")
	w.kubectl("", "-n", "kube-system", "delete", "lease", identity, "--field-selector=metadata.name!="+firstLease)
	w.migration(pitcrewapi.MigrationSucceeded, "")
	assert.Equal(t, map[string]int{"v1beta2": 3}, w.stored(t))
	w.verdict(0)
}
