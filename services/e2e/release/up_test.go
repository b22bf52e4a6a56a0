package release

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

// running is `pitcrew up` of one build, with a shell that has read its env file.
type running struct {
	rig.Shell
	t       *testing.T
	process *stack.Child
}

// up starts `pitcrew up` with further variables, and returns once it is ready.
func (b Build) up(t *testing.T, dir string, portBase int, variables ...string) running {
	rig.Programs(t)
	cmd := b.command(t, "up", "--dir", dir, fmt.Sprint("--port-base=", portBase))
	cmd.Dir, cmd.Env = t.TempDir(), append(cmd.Env, variables...)
	log := filepath.Join(cmd.Dir, "log")
	process, err := stack.StartChild("up", log, cmd)
	require.NoError(t, err)
	process.Grace = rig.Patience
	t.Cleanup(process.Kill)
	rig.Eventually(t, func(c *assert.CollectT) {
		output, _ := os.ReadFile(log)
		assert.FileExists(c, filepath.Join(dir, "env"), "%s", output)
	})
	return running{rig.Source(t, filepath.Join(dir, "env")), t, process}
}

func (r running) stop() {
	r.process.Signal(os.Interrupt)
	require.Zero(r.t, r.process.ExitCode(), r.process.Wait())
}

// declare applies a GarageBucket or a GarageKey with further fields in its spec, and waits until it is Ready.
func (r running) declare(kind, name, spec string) {
	r.t.Helper()
	manifest := fmt.Sprintf(`{apiVersion: garage.rajsingh.info/v1beta1, kind: %s, metadata: {name: %s},
		spec: {clusterRef: {name: garage}, %s}}`, kind, name, spec)
	r.Pitcrew(manifest, "apply", "-f", "-", "--wait="+rig.Patience.String()).OK(r.t)
}

func (r running) bucketID(name string) string {
	return r.Kubectl("get", "garagebucket", name, "-o", "jsonpath={.status.bucketId}").OK(r.t)
}
