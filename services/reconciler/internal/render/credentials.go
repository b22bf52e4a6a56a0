package render

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/pitcrew/pitcrew/services/api/garage/core"
	"github.com/pitcrew/pitcrew/services/api/garage/v1beta2"
	"github.com/pitcrew/pitcrew/services/internal/model/topology"
	"github.com/pitcrew/pitcrew/services/internal/runtime/optional"
)

// LabelCredentials marks the copies of a cluster's credentials.
const LabelCredentials = core.Group + "/static-credentials-snapshot"

const (
	consulCA    = "consul-ca-cert"
	consulCert  = "consul-client-cert"
	consulKey   = "consul-client-key"
	consulToken = "consul-token"
)

// Credentials are the values of the Secrets that Garage reads once, at its start. Pods mount an immutable copy, so
// that a changed Secret reaches them one at a time, and the token that each one accepts stays known.
type Credentials struct {
	// Values is indexed by the Key of each CredentialSource.
	Values map[string][]byte
	// RPCSecret is the HMAC key of the digests in object names. A plain digest would let a weak token be guessed.
	RPCSecret []byte
}

// CredentialSource says where one of the Credentials comes from.
type CredentialSource struct {
	Key string
	Ref *corev1.SecretKeySelector
	// Field is the path of the reference in the spec, or empty if there is none and the Secret is generated.
	Field string
}

// CredentialSources lists the credentials that a cluster's Pods need.
func CredentialSources(c *v1beta2.GarageCluster) []CredentialSource {
	var sources []CredentialSource
	add := func(key, field string, ref *corev1.SecretKeySelector, defaultKey string, required bool) {
		if ref != nil {
			sources = append(sources, CredentialSource{key, v1beta2.WithKey(ref, defaultKey), field})
		} else if required {
			name := corev1.LocalObjectReference{Name: c.Name + "-" + key}
			sources = append(sources, CredentialSource{
				Key: key, Ref: &corev1.SecretKeySelector{LocalObjectReference: name, Key: key},
			})
		}
	}
	admin := optional.OrZero(c.Spec.Admin)
	add(topology.VolumeAdminToken, "spec.admin.adminTokenSecretRef", admin.AdminTokenSecretRef,
		v1beta2.DefaultAdminTokenKey, true)
	add(topology.VolumeMetricsToken, "spec.admin.metricsTokenSecretRef", admin.MetricsTokenSecretRef,
		v1beta2.DefaultMetricsTokenKey, admin.MetricsRequireToken)
	if consul := optional.OrZero(optional.OrZero(c.Spec.Discovery).Consul); consul.Enabled {
		add(consulCA, "spec.discovery.consul.caCertSecretRef", consul.CACertSecretRef, "ca.crt", false)
		add(consulCert, "spec.discovery.consul.clientCertSecretRef", consul.ClientCertSecretRef, "tls.crt", false)
		add(consulKey, "spec.discovery.consul.clientKeySecretRef", consul.ClientKeySecretRef, "tls.key", false)
		add(consulToken, "spec.discovery.consul.tokenSecretRef", consul.TokenSecretRef, "token", false)
	}
	return sources
}

func (c Credentials) has(key string) bool { return c.Values[key] != nil }

func (c Credentials) digest(text string) string {
	mac := hmac.New(sha256.New, c.RPCSecret)
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))[:16]
}

// CredentialsSecret returns the copy of the credentials that the Pods mount.
func (c Cluster) CredentialsSecret() *corev1.Secret {
	var content []byte
	for _, key := range slices.Sorted(maps.Keys(c.Credentials.Values)) {
		content = fmt.Appendf(content, "%s=%x\n", key, c.Credentials.Values[key])
	}
	meta := c.Meta(c.Name + "-credentials-" + c.Credentials.digest(string(content)))
	meta.Labels[LabelCredentials] = "true"
	return &corev1.Secret{ObjectMeta: meta, Immutable: new(true), Data: c.Credentials.Values}
}
