package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
)

// expectStop runs a service with flags and variables that override the usual ones, and expects it to end by itself.
func expectStop(t *testing.T, w *rig.World, service, says string, settings ...string) {
	t.Helper()
	own := map[string][]string{"gateway": {"--listen=127.0.0.1:0"}, "converter": {"--webhook-listen=127.0.0.1:0"}}[service]
	if service != "gateway" && service != "notifier" {
		own = append(own, "--replica=wrong")
	}
	cmd := rig.Command(t, slices.Concat([]string{service}, w.ServiceFlags(service), own)...)
	for _, setting := range settings {
		if strings.HasPrefix(setting, "--") {
			cmd.Args = append(cmd.Args, setting)
		} else {
			cmd.Env = append(cmd.Env, setting)
		}
	}
	child, err := stack.StartChild(service, filepath.Join(t.TempDir(), "log"), cmd)
	require.NoError(t, err)
	defer time.AfterFunc(rig.Patience, child.Kill).Stop()
	assert.Positive(t, child.ExitCode(), "%s %s", service, settings)
	assert.Regexp(t, "pitcrew: .*"+says, child.Wait().Error(), "%s %s", service, settings)
}

func writeFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestAWrongValueStopsAServiceWhileItsDependenciesAreDown(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	nowhere := (&stack.Stack{PortBase: rig.PortBase(t)}).Address(stack.PortNATS)
	for service, settings := range map[string][]string{
		"watcher": {
			"--stream-replicas=9", "--watch-namespaces=A", "PITCREW_STREAM_REPLICAS=many", "--no-such-flag",
			"--log-level=loud", "--health-listen=nonsense",
			"--nats-url=nonsense", "--nats-password-file=/no/such/file", "--nats-ca-file=/dev/null",
			"--nats-credentials-file=/dev/null", "--nats-key-file=/dev/null",
			"--kubeconfig=/no/such/file", "--namespace=A", "OTEL_EXPORTER_OTLP_ENDPOINT=collector:4318",
		},
		"reconciler": {"--cluster-domain=a b", "--garage-image=a b", "--garage-operator-namespaces=a b"},
		"adapter":    {"--cluster-domain=", "--drift-interval=0s", "--garage-operator-namespaces=a,,b"},
		"converter": {
			"--migration-rate=0", "--webhook-listen=nonsense", "--webhook-cert-dir=/no/such/dir",
			"--webhook-path-file=/dev/null",
		},
		"compute":  {"--google-poll=0s"},
		"gateway":  {"--max-streams=0", "--token-file=/dev/null"},
		"notifier": {"--notify-url=", "--notify-url=nonsense", "--notify-config=/no/such/file", "--notify-config=/dev/null"},
	} {
		down := []string{"--nats-url=nats://" + nowhere}
		if service != "gateway" && service != "notifier" {
			down = append(down, "--kubeconfig="+writeFile(t, w.Kubeconfig("https://"+nowhere, service)))
		}
		for _, setting := range settings {
			name, _, _ := strings.Cut(setting, "=")
			expectStop(t, w, service, name, append(down, setting)...)
		}
	}
}

func TestAWrongCredentialStopsEveryService(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	stranger := "--kubeconfig=" + writeFile(t, w.Kubeconfig("https://"+w.Address(stack.PortKubernetes), "stranger"))
	for _, service := range rig.Services {
		expectStop(t, w, service, "--nats-password-file", "--nats-password-file="+writeFile(t, "wrong"))
		if service != "gateway" {
			expectStop(t, w, service, "--kubeconfig", stranger)
		}
	}
	expectStop(t, w, "gateway", "--nats-user", "--nats-user=compute",
		"--nats-password-file="+w.Path("credentials", "compute", "nats-password"))
}

func TestInstallRefusesAMalformedRandomSecret(t *testing.T) {
	t.Parallel()
	for _, value := range []string{"name", "Name/key", "name/a,name/b"} {
		assert.Contains(t, rig.Shared(t).Pitcrew(t, "", "install", "--random-secret="+value).Stderr,
			"--random-secret is", value)
	}
}

func TestYourOwnNATSWithTLS(t *testing.T) {
	t.Parallel()
	w := rig.Shared(t)
	file := func(name string) string { return w.Path("credentials", "kubernetes", name) }
	certificate, err := tls.LoadX509KeyPair(file("tls.crt"), file("tls.key"))
	require.NoError(t, err)
	authority := x509.NewCertPool()
	require.True(t, authority.AppendCertsFromPEM([]byte(w.CA)))
	own, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, NoSigs: true, NoLog: true, TLSTimeout: rig.Patience.Seconds(),
		TLSConfig: &tls.Config{
			Certificates: []tls.Certificate{certificate}, ClientCAs: authority,
			ClientAuth: tls.RequireAndVerifyClientCert,
		},
	})
	require.NoError(t, err)
	own.Start()
	defer own.Shutdown()
	require.True(t, own.ReadyForConnections(rig.Patience))

	url, trust := "--nats-url="+own.ClientURL(), "--nats-ca-file="+file("ca.crt")
	expectStop(t, w, "gateway", "--nats-ca-file", url)
	expectStop(t, w, "gateway", "--nats-ca-file", trust)
	expectStop(t, w, "gateway", "--nats-cert-file", url, trust)

	gateway := w.Replica(t, "gateway", "--listen=127.0.0.1:0", url, trust, "--nats-cert-file="+file("etcd.crt"),
		"--nats-key-file="+file("etcd.key"))
	defer gateway.Stop()
	rig.Eventually(t, func(c *assert.CollectT) {
		connections, err := own.Connz(nil)
		require.NoError(c, err)
		require.Len(c, connections.Conns, 1)
		assert.Equal(c, "pitcrew-gateway", connections.Conns[0].Name)
	})
}
