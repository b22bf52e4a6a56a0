package certificate

import (
	"context"
	"crypto/tls"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/pitcrew/pitcrew/services/internal/runtime/kube"
)

// SecretName is the Secret through which the replicas share their certificates.
const SecretName = "pitcrew-converter-tls"

// SelfIssued returns a reloader of certificates that live for lifetime.
//
// Any replica may add a certificate to the Secret and tell the API server to trust it. A replica serves a certificate
// only after it has seen it trusted in the round before, and the old one stays trusted until it expires. So the API
// server always knows the certificate that it is shown.
func SelfIssued(client *kube.Client, namespace string, lifetime time.Duration) *Reloader {
	i := &issuer{client: client, secret: kube.Ref{Namespace: namespace, Name: SecretName}, lifetime: lifetime}
	return &Reloader{Refresh: i.refresh, Every: min(30*time.Second, lifetime/10)}
}

type issuer struct {
	client   *kube.Client
	secret   kube.Ref
	lifetime time.Duration
	trusted  ring // These were registered at the end of the last round.
}

func (i *issuer) refresh(ctx context.Context) (cert *tls.Certificate, err error) {
	lostRace := func(err error) bool { return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) }
	err = retry.OnError(retry.DefaultRetry, lostRace, func() (err error) {
		cert, err = i.round(ctx)
		return err
	})
	return cert, err
}

func (i *issuer) round(ctx context.Context) (*tls.Certificate, error) {
	// These are read before the Secret and written under a precondition, so a slow replica cannot put back an older
	// bundle.
	registered, err := readRegistrations(ctx, i.client)
	if err != nil || registered.address.IsZero() {
		return nil, err
	}
	certs, err := i.share(ctx, registered.address.Host())
	if err != nil {
		return nil, err
	}
	if err := registered.trust(ctx, certs.bundle()); err != nil {
		return nil, err
	}
	cert := certs.newestIn(i.trusted)
	i.trusted = certs
	return cert, nil
}

// share brings the Secret up to date, and returns what it holds.
func (i *issuer) share(ctx context.Context, host string) (ring, error) {
	secret, err := kube.Secret.Get(ctx, i.client, i.secret)
	if err != nil {
		return nil, err
	}
	var certs ring
	if secret != nil {
		certs = parseRing(secret.Object.Data)
	}
	certs, err = certs.renewed(host, time.Now(), i.lifetime)
	if err != nil {
		return nil, err
	}
	data, err := certs.data()
	if err != nil {
		return nil, err
	}
	if secret != nil {
		return certs, secret.Patch(ctx, func(s *corev1.Secret) { s.Data = data })
	}
	_, err = kube.Secret.Create(ctx, i.client, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: i.secret.Namespace, Name: i.secret.Name}, Data: data,
	})
	return certs, err
}
