package certificate

import (
	"crypto/x509"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"
)

func TestACertificateIsTrustedBeforeAndAfterItIsServed(t *testing.T) {
	const life = 100 * time.Hour
	var certs, trusted ring
	served, now := sets.New[string](), time.Now()
	for range 30 {
		data, err := certs.data()
		require.NoError(t, err)
		certs, err = parseRing(data).renewed("converter.pitcrew.svc", now, life)
		require.NoError(t, err)
		require.LessOrEqual(t, len(certs), 3)

		serving := certs.newestIn(trusted).Leaf
		served.Insert(serving.SerialNumber.String())
		// It must hold until the next round, under the bundle of this round and of the last.
		for _, bundle := range []ring{certs, trusted} {
			if roots := x509.NewCertPool(); roots.AppendCertsFromPEM(bundle.bundle()) {
				_, err = serving.Verify(x509.VerifyOptions{
					Roots: roots, DNSName: "converter.pitcrew.svc", CurrentTime: now.Add(life / 10),
				})
				require.NoError(t, err)
			}
		}
		trusted, now = certs, now.Add(life/10)
	}
	assert.GreaterOrEqual(t, len(served), 5)
}

func TestANewHostOrADamagedSecretGetsANewCertificate(t *testing.T) {
	certs, err := parseRing(map[string][]byte{"a.pem": []byte("damaged")}).renewed("old", time.Now(), time.Hour)
	require.NoError(t, err)
	certs, err = certs.renewed("::1", time.Now(), time.Hour)
	require.NoError(t, err)
	require.Len(t, certs, 1)
	assert.NoError(t, certs[0].Leaf.VerifyHostname("::1"))
}

func TestAMountedCertificateIsReloadedAndOutlastsAHalfWrittenOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		mount := func(host string, files ...string) {
			cert, err := issue(host, time.Now(), time.Hour)
			require.NoError(t, err)
			data, err := ring{cert}.data()
			require.NoError(t, err)
			for _, file := range files {
				require.NoError(t, os.WriteFile(filepath.Join(dir, file), slices.Collect(maps.Values(data))[0], 0o600))
			}
		}
		_, err := Mounted(dir)
		require.Error(t, err)

		mount("first", "tls.crt", "tls.key")
		reloader, err := Mounted(dir)
		require.NoError(t, err)
		go reloader.Run(t.Context(), slog.New(slog.DiscardHandler))
		serving := func() string {
			time.Sleep(reloader.Every)
			synctest.Wait()
			cert, err := reloader.Get(nil)
			require.NoError(t, errors.Join(err, reloader.Ready()))
			return cert.Leaf.DNSNames[0]
		}
		assert.Equal(t, "first", serving())
		mount("half", "tls.crt")
		assert.Equal(t, "first", serving())
		mount("second", "tls.crt", "tls.key")
		assert.Equal(t, "second", serving())
	})
}
