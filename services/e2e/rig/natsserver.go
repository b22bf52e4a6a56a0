package rig

import (
	"os"
	"os/exec"
	"testing"
)

// NATSServer returns the path of the nats-server program, built from the module that `pitcrew up` embeds.
func NATSServer(t testing.TB) string {
	t.Helper()
	path := Root("bin", "test", "nats-server")
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", path, "github.com/nats-io/nats-server/v2")
	cmd.Dir, cmd.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	Run(t, cmd, "").OK(t)
	return path
}
