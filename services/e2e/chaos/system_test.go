//go:build chaos

package chaos

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/local/programs"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

const anyPort = "127.0.0.1:0"

// system is a world in which every service reaches NATS and Kubernetes, and is reached, through links of its own.
type system struct {
	*rig.World
	toNATS, toKubernetes map[string]*rig.Link
	toWebhook            *rig.Link
	// atRest is how many goroutines each service had before any fault.
	atRest map[string]float64
}

func newSystem(t *testing.T) *system {
	s := &system{toNATS: map[string]*rig.Link{}, toKubernetes: map[string]*rig.Link{}}
	flags := map[string][]string{
		// Watches of these go straight to etcd, so a compaction expires them.
		programs.APIServer: {"--watch-cache-sizes=secrets#0,namespaces#0,pods#0"},
	}
	rig.Amend = func(program string, usual []string) []string { return append(usual, flags[program]...) }
	s.World = rig.NewWorld(t)
	for _, name := range rig.Services {
		s.toNATS[name] = rig.NewLink(t, anyPort, s.Address(stack.PortNATS))
		flags[name] = []string{"--nats-url=nats://" + s.toNATS[name].Address, "--log-level=debug"}
		if name == "gateway" {
			continue
		}
		s.toKubernetes[name] = rig.NewLink(t, anyPort, s.Address(stack.PortKubernetes))
		kubeconfig := s.Path("credentials", name, "linked-kubeconfig")
		require.NoError(t, stack.WriteFile(kubeconfig, s.Kubeconfig("https://"+s.toKubernetes[name].Address, name)))
		flags[name] = append(flags[name], "--kubeconfig="+kubeconfig)
	}
	behindLink := s.Address(stack.PortCount - 1)
	s.toWebhook = rig.NewLink(t, s.Address(stack.PortWebhook), behindLink)
	flags["converter"] = append(flags["converter"], "--webhook-listen="+behindLink)
	s.StartWebhooks(t)
	return s
}

func (s *system) noteRest(t *testing.T) {
	if s.atRest == nil {
		s.atRest = s.countGoroutines(t)
	}
}

func (s *system) countGoroutines(t require.TestingT) map[string]float64 {
	counts := map[string]float64{}
	for _, name := range rig.Services {
		counts[name] = s.Metric(t, name, "go_goroutines")
		require.Positive(t, counts[name], "the %s does not tell its goroutines", name)
	}
	return counts
}

// keepEvidence copies the logs and the run's objects to where they outlast the test.
func (r *run) keepEvidence() {
	dir, err := os.MkdirTemp("", "pitcrew-chaos-")
	require.NoError(r.t, err)
	require.NoError(r.t, os.CopyFS(dir, os.DirFS(r.Path("logs"))))
	require.NoError(r.t, os.CopyFS(filepath.Join(dir, "seed"), os.DirFS(r.garage.Path("logs"))))
	objects := r.Kubectl(r.t, "", "get", "garagebuckets,garagekeys", "--all-namespaces", "--output=yaml")
	require.NoError(r.t, stack.WriteFile(filepath.Join(dir, "seed", "objects.yaml"), objects.Stdout))
	require.NoError(r.t, stack.WriteFile(filepath.Join(dir, "seed", "timeline.log"), strings.Join(r.timeline.all(), "\n")))
	r.t.Logf("The logs are in %s; the namespaces were %s and %s", dir, r.home.Name, r.guest.Name)
}
