// Package certificate gives the webhook server its certificate: one that the replicas issue and
// rotate together, or one that is mounted from elsewhere.
package certificate

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"path/filepath"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/internal/runtime/service"
)

// Reloader holds the certificate that is being served. It is safe for concurrent use.
type Reloader struct {
	// Refresh returns the certificate to serve from now on, or nil while the converter is not registered.
	Refresh func(context.Context) (*tls.Certificate, error)
	// Every is how often Refresh is called once there is a certificate.
	Every time.Duration

	serving atomic.Pointer[tls.Certificate]
	problem atomic.Pointer[error]
}

// Run refreshes the certificate until ctx ends. A failure leaves the last good one in place.
func (k *Reloader) Run(ctx context.Context, log *slog.Logger) {
	for {
		cert, err := k.Refresh(ctx)
		last := k.problem.Swap(&err)
		if err != nil && ctx.Err() == nil && (last == nil || *last == nil) {
			log.Warn("certificate was not refreshed", "err", err)
		}
		if cert != nil {
			old := k.serving.Swap(cert)
			if old == nil || !old.Leaf.Equal(cert.Leaf) {
				log.Info("serving a certificate", "expires", cert.Leaf.NotAfter)
			}
		}
		pause := k.Every
		if cert == nil {
			pause = min(pause, time.Second)
		}
		if !service.Sleep(ctx, pause) {
			return
		}
	}
}

// Ready returns nil once there is a certificate, or if no webhook is registered that would need one.
func (k *Reloader) Ready() error {
	if k.serving.Load() != nil {
		return nil
	}
	if problem := k.problem.Load(); problem != nil {
		return *problem
	}
	return errors.New("the webhook certificate is not loaded yet")
}

// Get is a [tls.Config.GetCertificate].
func (k *Reloader) Get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if cert := k.serving.Load(); cert != nil {
		return cert, nil
	}
	return nil, errors.New("there is no webhook certificate yet")
}

// Mounted returns a reloader of tls.crt and tls.key in dir. It fails if they are not there now.
func Mounted(dir string) (*Reloader, error) {
	load := func(context.Context) (*tls.Certificate, error) {
		cert, err := tls.LoadX509KeyPair(filepath.Join(dir, corev1.TLSCertKey),
			filepath.Join(dir, corev1.TLSPrivateKeyKey))
		if err != nil {
			return nil, err
		}
		return &cert, nil
	}
	_, err := load(context.Background())
	return &Reloader{Refresh: load, Every: 2 * time.Second}, err
}
