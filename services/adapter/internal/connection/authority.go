package connection

import (
	"context"
	"crypto/x509"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/lru"

	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/reason"
	"github.com/pitcrew/pitcrew/services/internal/runtime/fault"
)

const defaultCACertKey = "ca.crt"

// newTrustingClients returns the store of HTTP clients, by the PEM that each trusts. One that falls out is made again.
func newTrustingClients() *lru.Cache {
	return lru.NewWithEvictionFunc(128, func(_ lru.Key, client any) { client.(*http.Client).CloseIdleConnections() })
}

// HTTPFor returns the client for a target's Admin API and S3. It trusts the target's CA besides the system's.
// Clients with different CAs share no connection, so one namespace's CA vouches for nobody else's endpoint.
func (r *Registry) HTTPFor(t Target) *http.Client {
	if t.CACerts == "" {
		return r.HTTP
	}
	if client, found := r.trusting.Get(t.CACerts); found {
		return client.(*http.Client)
	}
	authorities, err := x509.SystemCertPool()
	if err != nil { // The private CA alone may be all that is needed.
		authorities = x509.NewCertPool()
	}
	authorities.AppendCertsFromPEM([]byte(t.CACerts))
	client := newHTTP(authorities)
	r.trusting.Add(t.CACerts, client)
	return client
}

// Close closes the connections that are idle.
func (r *Registry) Close() {
	r.HTTP.CloseIdleConnections()
	r.trusting.Clear()
}

// caCerts returns the PEM that connectTo.caCertSecretRef names, or nothing if ref is nil.
func (r *Resolver) caCerts(ctx context.Context, ref *corev1.SecretKeySelector) (string, error) {
	if ref == nil {
		return "", nil
	}
	ref = v1beta2.WithKey(ref, defaultCACertKey)
	text, err := r.secret(ctx, ref)
	if err != nil {
		return "", err
	}
	if !x509.NewCertPool().AppendCertsFromPEM([]byte(text)) {
		cause := fmt.Sprintf("Secret %s/%s has no certificate under the key %q", r.namespace, ref.Name, ref.Key)
		return "", fault.Waiting(reason.CertificateUntrusted, cause, "put the CA's certificate there, in PEM")
	}
	return text + "\n", nil
}
