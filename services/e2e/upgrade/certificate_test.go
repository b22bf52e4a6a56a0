//go:build slow

package upgrade

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/meta"

	pitcrewapi "github.com/pitcrew/pitcrew/services/api/pitcrew/v1"
	"github.com/pitcrew/pitcrew/services/e2e/rig"
	"github.com/pitcrew/pitcrew/services/internal/admission/registration"
	"github.com/pitcrew/pitcrew/services/internal/catalog"
	"github.com/pitcrew/pitcrew/services/internal/local/stack"
	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// This world's API server also has the StorageVersion API off, as most do.
// It is not parallel: a certificate that lives for seconds leaves a starved machine no time to rotate it.
func TestTwoReplicasRotateTheirCertificateWithNoRefusal(t *testing.T) {
	w := rig.NewWorld(t)
	w.APIServer.Kill()
	var err error
	w.APIServer, err = w.StartAPIServer(t.Context(), "--feature-gates=StorageVersionAPI=false",
		"--runtime-config=internal.apiserver.k8s.io/v1alpha1=false")
	require.NoError(t, err)
	s := w.Space(t)

	const lifetime = "--webhook-cert-lifetime=40s"
	addresses := []string{w.Address(stack.PortWebhook), w.Address(stack.PortCount - 1)}
	second := w.Replica(t, "converter", lifetime, "--replica=second", "--health-listen=127.0.0.1:0",
		"--webhook-listen="+addresses[1])
	defer second.Stop()
	w.StartWebhooks(t, lifetime)
	w.Start(t, "watcher")

	// The API server keeps its connection, so this does what it would do on a new one.
	handshake := func(address string) (serial string, err error) {
		roots := x509.NewCertPool()
		roots.AppendCertsFromPEM(rig.Get(s, kube.ValidatingWebhooks, registration.Name).Webhooks[0].ClientConfig.CABundle)
		conn, err := tls.Dial("tcp", address, &tls.Config{RootCAs: roots})
		if err != nil {
			return "", err
		}
		defer conn.Close()
		return conn.ConnectionState().PeerCertificates[0].SerialNumber.String(), nil
	}
	var first string
	rig.Eventually(t, func(c *assert.CollectT) {
		first, err = handshake(addresses[1])
		assert.NoError(c, err)
	})
	for rotated, round := 0, time.Tick(500*time.Millisecond); rotated < len(addresses); <-round {
		rotated = 0
		for _, address := range addresses {
			// This fails once the first has expired, which ends a rotation that never comes.
			serial, err := handshake(address)
			require.NoError(t, err)
			if serial != first {
				rotated++
			}
		}
		s.Apply(legacyCluster("probe", "replicas: 0, zone: z"+strings.ToLower(rand.Text())))
	}

	assert.Contains(t, w.Pitcrew(t, "", "upgrade", "check", "--wait").OK(t), "Whether the API servers agree is unknown")
	rig.Await(s, catalog.UpgradeCondition, "pitcrew", func(c *assert.CollectT, u *pitcrewapi.UpgradeCondition) {
		assert.True(c, meta.IsStatusConditionTrue(u.Status.Conditions, pitcrewapi.ConditionUpgradeable))
	})
}
