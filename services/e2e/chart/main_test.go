//go:build cluster

// Package chart tests the Helm chart: what it renders, and its life on real kubelets. See package nodes.
package chart

import (
	"os"
	"os/exec"
	"testing"

	"github.com/pitcrew/pitcrew/services/e2e/nodes"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
)

func TestMain(m *testing.M) { nodes.Main(m) }

const home = "pitcrew-system"

var chart = rig.Root("deploy", "chart")

// helm runs a command whose input is values, for the flag --values=-.
func helm(t *testing.T, kubeconfig, values string, args ...string) rig.Result {
	t.Helper()
	cmd := exec.Command("helm", append(args, "--namespace="+home)...)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "KUBECONFIG=" + kubeconfig}
	return rig.Run(t, cmd, values)
}
